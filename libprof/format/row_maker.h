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
  const LaunchRow* take(std::string_view proc, const Record& record) {
    const LaunchRow* row = nullptr;
    std::visit(Overloaded{
                   [&](const Process& process) { owner(proc).process = process; },
                   [&](const Device& device) { owner(proc).gpus[device.device] = device.name; },
                   [&](const Symbol& symbol) { symbols_[symbol.symbol] = symbol; },
                   [&](const Kernel& kernel) { row = begin(proc, OperationKind::kernel, kernel); },
                   [&](const Graph& graph) { row = begin(proc, OperationKind::graph, {graph}); },
                   [&](const Memset& memset) {
                     row = begin(proc, OperationKind::memset, {memset});
                     row_.bytes = memset.bytes;
                   },
                   [&](const Copy& copy) {
                     row = begin(proc, OperationKind::copy, {copy});
                     row_.bytes = copy.bytes;
                     row_.from = copy.from;
                     row_.to = copy.to;
                     row_.async = copy.async;
                   },
                   [](const auto&) {},
               },
               record);
    return row;
  }

 private:
  struct Owner {
    Process process;
    std::map<int64_t, std::string> gpus;
  };

  Owner& owner(std::string_view proc) {
    const auto found = owners_.find(proc);
    return found != owners_.end() ? found->second : owners_[std::string(proc)];
  }

  const LaunchRow* begin(std::string_view proc, OperationKind type, const Kernel& launch) {
    const auto& [process, gpus] = owner(proc);
    row_ = {launch, type};
    row_.proc = proc;
    row_.host = process.host;
    row_.pid = process.pid;
    row_.rank = process.rank;
    row_.job = process.job;
    if (const auto gpu = gpus.find(launch.device.value_or(0)); gpu != gpus.end())
      row_.gpu = gpu->second;
    if (const auto symbol = symbols_.find(launch.symbol); symbol != symbols_.end()) {
      row_.signature = symbol->second.signature;
      row_.mangled = symbol->second.mangled;
    }

    return &row_;
  }

  std::map<std::string, Owner, std::less<>> owners_;
  std::map<std::string, Symbol, std::less<>> symbols_;
  LaunchRow row_;
};

}  // namespace gpuprofile
