// The names that a log gives a kernel.
#pragma once

#include <string>
#include <string_view>

#include "record/records.h"

namespace gpuprofile {

struct KernelName : Symbol {
  /// For display: no return type or parameters, and only such template arguments as tell the uses
  /// of a generic wrapper apart.
  std::string name;
};

/// A name that is not mangled, or cannot be demangled, is its own signature.
KernelName name_kernel(std::string_view mangled);

/// For a name that another tool has demangled already, such as "void scale<float>(float*)".
KernelName name_by_signature(std::string_view signature);

}  // namespace gpuprofile
