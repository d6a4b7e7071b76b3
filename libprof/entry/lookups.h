// Standing in for dlsym, by which programs find the driver's functions and CUPTI's.
#pragma once

namespace gpuprofile::capture {

/// The C library's.
using Dlsym = void*(void* handle, const char* name) noexcept;
Dlsym* real_dlsym() noexcept;

/// What is to answer a program's call of dlsym. That is nearly always the C library's.
Dlsym* answerer_of(void* handle, const char* name, const void* caller) noexcept;

/// Ours, under a name that always means ours.
void* look_up(void* handle, const char* name) noexcept;

/// When CUDA starts: whether all of the program's calls to the driver pass through our stand-ins.
bool calls_are_intercepted();
/// Once it is known that nobody will listen to them.
void stop_standing_in();

/// For a function of the driver's that we export: what a call of it goes on to.
void* driver_function(const char* name);

}  // namespace gpuprofile::capture
