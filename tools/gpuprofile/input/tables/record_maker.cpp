#include "input/tables/record_maker.h"

#include <array>

#include "base/text.h"

namespace gpuprofile::tool::tables {

RecordMaker::Owner& RecordMaker::owner(std::string_view proc, const Process& process) {
  if (const auto found = owners_.find(proc); found != owners_.end()) return found->second;
  Process marked = process;
  marked.format = format_;
  sink_(proc, marked);
  return owners_[std::string(proc)];
}

void RecordMaker::add_device(std::string_view proc, int64_t device, std::string_view name) {
  if (!name.empty() && !owner(proc).devices.contains(device))
    add_device(proc, {.device = device, .name = std::string(name)});
}

void RecordMaker::add_device(std::string_view proc, const Device& device) {
  if (owner(proc).devices.insert(device.device).second) sink_(proc, device);
}

void RecordMaker::add_launch(const LaunchRow& row) {
  if (!owners_.contains(row.proc)) {
    add_process(row.proc, {.host = std::string(row.host),
                           .pid = row.pid,
                           .rank = row.rank,
                           .job = std::string(row.job)});
  }
  add_device(row.proc, row.device.value_or(0), row.gpu);
  const Operation& operation = row;
  if (row.type == OperationKind::memset) return sink_(row.proc, Memset{operation, row.bytes});
  if (row.type == OperationKind::graph) return sink_(row.proc, Graph{operation});
  if (row.type == OperationKind::copy) {
    Copy copy{operation, row.bytes, row.from, row.to};
    copy.async = row.async;
    return sink_(row.proc, copy);
  }
  if (!row.symbol.empty() && !row.signature.empty() && !symbols_.contains(row.symbol)) {
    sink_(row.proc, Symbol{*symbols_.emplace(row.symbol).first, std::string(row.mangled),
                           std::string(row.signature)});
  }
  ++owner(row.proc).kernels;
  sink_(row.proc, static_cast<const Kernel&>(row));
}

void RecordMaker::name_kernel(LaunchRow& row, std::string_view text) {
  auto found = names_.find(text);
  if (found == names_.end()) found = names_.emplace(text, name_by_signature(text)).first;
  const KernelName& kernel = found->second;
  row.type = OperationKind::kernel;
  row.name = kernel.name;
  row.symbol = kernel.symbol;
  row.mangled = kernel.mangled;
  row.signature = kernel.signature;
}

void RecordMaker::finish() {
  for (const auto& [proc, each] : owners_) sink_(proc, End{.kernels = each.kernels});
}

bool name_copy(LaunchRow& row, std::string_view direction) {
  constexpr auto names = std::to_array<std::string_view>(
      {"memcpy", "memcpyHtoD", "memcpyDtoH", "memcpyDtoD", "memcpyHtoA", "memcpyAtoH", "memcpyAtoA",
       "memcpyAtoD", "memcpyDtoA", "memcpyHtoH", "memcpyPtoP"});
  const std::string wanted = "memcpy" + lower_case(direction);
  for (const std::string_view name : names) {
    if (lower_case(name) != wanted) continue;
    row.type = OperationKind::copy;
    row.name = name;
    return true;
  }
  return false;
}

Memory memory_named(std::string_view words) {
  words = trim(words);
  return from_word<Memory>(lower_case(words.substr(0, words.find(' '))));
}

}  // namespace gpuprofile::tool::tables
