// Keeps the program's imports pointed at our stand-ins, as it loads more libraries.
//
// The library exports none of NVIDIA's names. Some programs have variables of those names, which
// would then be bound to our functions.
#pragma once

namespace gpuprofile::capture {

/// From now on, `redirect_new_imports` has work to do. If we were not preloaded, that takes in the
/// functions of the C library that we stand in for.
void begin_redirecting(bool preloaded);

/// Deals with the libraries that were loaded since the last call. It never waits for another
/// thread that is doing so.
void redirect_new_imports() noexcept;

/// Whether an import of the driver's has been redirected.
bool has_redirected_driver();

/// Does that, and returns a number that rises with each library which can change an executable
/// graph. One may have done so before we could hear it.
int libraries_that_change_graphs();

}  // namespace gpuprofile::capture
