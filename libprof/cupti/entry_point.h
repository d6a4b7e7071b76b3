// Calling into NVIDIA's libraries, which are opened at run time and never linked.
#pragma once

#include <dlfcn.h>

#include <string>

#include "base/for_each.h"

namespace gpuprofile::cupti {

/// What a call returned. CUPTI, the driver and NVML all use 0 for success.
struct Status {
  /// The code when this release of the library has no such function.
  static constexpr int missing = -1;

  int code = 0;
  const char* function = "";

  bool ok() const { return code == 0; }
  /// "cuptiSubscribe returned 39"
  std::string text() const {
    return function + (code == missing ? " is missing" : " returned " + std::to_string(code));
  }
};

template <class Function>
class EntryPoint {
 public:
  EntryPoint(void* library, const char* name)
      : name_(name),
        function_(library ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr) {}

  template <class... Arguments>
  Status operator()(Arguments... arguments) const {
    return {function_ ? static_cast<int>(function_(arguments...)) : Status::missing, name_};
  }

 private:
  const char* name_;
  Function* function_;
};

/// Declares these members of a function table, whose first member is `void* handle`.
#define GPUPROFILE_ENTRY_POINTS(...) FOR_EACH(GPUPROFILE_ENTRY_POINT, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name, which takes none.
#define GPUPROFILE_ENTRY_POINT(name) EntryPoint<decltype(::name)> name{handle, #name};
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace gpuprofile::cupti
