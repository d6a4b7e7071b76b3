// Hearing the program's calls to the driver without CUPTI, by standing in for the driver's functions.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "cupti/tracer.h"

namespace gpuprofile::cupti {

/// Every parameter of the driver's functions is an integer or a pointer. So one signature, with
/// more of them than any function that we stand in for, can pass each call on.
using Word = uint64_t;
using AnyFunction = int(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/// What a program is given when it looks up that function of the driver's: `real` itself, unless
/// launch sampling needs to hear its calls.
void* stand_in_for(std::string_view name, void* real);

/// Until there is a listener, each call is only passed on. So are launches of kernels and copies
/// while `wants_work` is false.
void intercept_for(Listener& listener, const std::atomic<bool>& wants_work);
void stop_intercepting();

}  // namespace gpuprofile::cupti
