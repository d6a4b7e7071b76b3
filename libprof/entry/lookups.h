// Standing in for dlsym, by which programs find the driver's functions and CUPTI's.
#pragma once

#include <string_view>

namespace gpuprofile::capture {

/// The C library's, or that of a library which was preloaded after us.
using Dlsym = void*(void* handle, const char* name) noexcept;
Dlsym* real_dlsym() noexcept;

/// What is to answer a program's call of dlsym. That is nearly always the real one.
Dlsym* answerer_of(void* handle, const char* name, const void* caller) noexcept;

/// Has dlsym call this first, when it is asked about a library that may just have been loaded.
void set_after_loading(void (*hook)() noexcept) noexcept;

/// Ours, for a program that would otherwise call the C library's. Else null.
void* dlsym_stand_in();

/// Whether a name that starts with "cu" is of the form that the driver's have.
bool is_drivers(std::string_view name);
/// For an import of that name. Null if it is to stay as it is.
void* driver_stand_in(const char* name, void* bound);

/// When CUDA starts: whether all of the program's calls to the driver pass through our stand-ins.
bool calls_are_intercepted();
/// Once it is known that nobody will listen to them.
void stop_standing_in();

}  // namespace gpuprofile::capture
