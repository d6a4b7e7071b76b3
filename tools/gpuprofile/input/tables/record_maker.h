// From rows that each stand on their own to the records of a log: RowMaker's inverse.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "format/launch_row.h"
#include "input/readers/reading.h"
#include "names/kernel_name.h"

namespace gpuprofile::tool::tables {

/// Gives each process, device and symbol its record before the first launch that uses it.
class RecordMaker {
 public:
  explicit RecordMaker(const RecordSink& sink, int64_t format = table_format)
      : sink_(sink), format_(format) {}

  /// Each of these does nothing if there has been such a record.
  void add_process(std::string_view proc, const Process& process) { owner(proc, process); }
  void add_device(std::string_view proc, int64_t device, std::string_view name);
  void add_device(std::string_view proc, const Device& device);

  void add_launch(const LaunchRow& row);

  /// Makes `row` a launch of the kernel that `text` names, mangled or not.
  void name_kernel(LaunchRow& row, std::string_view text);

  /// A table has no last line to tell that it is whole, so each process is taken to have ended.
  void finish();

 private:
  struct Owner {
    std::set<int64_t> devices;
    int64_t kernels = 0;
  };

  Owner& owner(std::string_view proc, const Process& process = {});

  const RecordSink& sink_;
  int64_t format_;
  std::map<std::string, Owner, std::less<>> owners_;
  std::map<std::string, KernelName, std::less<>> names_;
  std::set<std::string, std::less<>> symbols_;
};

/// Makes `row` a copy in a direction such as "HtoD", in any letter case. False if it is none.
bool name_copy(LaunchRow& row, std::string_view direction);

/// From NVIDIA's word for it, such as "Pinned" or "Device Static".
Memory memory_named(std::string_view words);

}  // namespace gpuprofile::tool::tables
