// A launch as one row of a table, with what a log says of it on other lines.
#pragma once

#include <string_view>

#include "record/records.h"

namespace gpuprofile {

/// The `format` of a process that is known only from a table of such rows.
inline constexpr int64_t table_format = 0;

/// What the writers and readers of tables have in common. Like a record, it holds views.
struct LaunchRow : Kernel {
  OperationKind type{};
  std::string_view signature;
  std::string_view mangled;

  OptionalInt bytes;
  Memory from{};
  Memory to{};
  bool async = false;

  std::string_view proc;
  std::string_view host;
  OptionalInt pid;
  OptionalInt rank;
  std::string_view job;
  /// The device's name.
  std::string_view gpu;
};

}  // namespace gpuprofile
