// From a log's records to rows that each stand on their own.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "format/launch_row.h"

namespace gpuprofile {

/// Remembers processes, devices and symbols, which a log gives before the launches that use them.
class RowMaker {
 public:
  /// Null unless the record is a launch. The row lasts as long as the record, or to the next call.
  const LaunchRow* take(std::string_view proc, const Record& record);

 private:
  struct Owner {
    Process process;
    std::map<int64_t, std::string> gpus;
  };

  Owner& owner(std::string_view proc);
  const LaunchRow* begin(std::string_view proc, OperationKind type, const Kernel& launch);

  std::map<std::string, Owner, std::less<>> owners_;
  std::map<std::string, Symbol, std::less<>> symbols_;
  LaunchRow row_;
};

}  // namespace gpuprofile
