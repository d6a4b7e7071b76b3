// The processes, names, ranges and stacks of the logs, each kept once and known by a typed id.
#pragma once

#include <concepts>
#include <map>

#include "model/names.h"
#include "model/origins.h"
#include "model/processes.h"
#include "model/range_tree.h"
#include "model/stack_table.h"

namespace gpuprofile::tool {

/// The records of work that was sent to a GPU, which are nearly all of a large log.
template <class R>
concept GpuWork = std::same_as<R, Kernel> || std::same_as<R, Copy> || std::same_as<R, Memset> ||
                  std::same_as<R, Graph>;

/// What one record refers to in the catalog.
struct Ids {
  ProcessId process{};
  /// Of an operation, a call, a summary, a stack's total or an interval. Null for other records.
  const Name* name = nullptr;
  /// A range's own, or the innermost around a call or around work that has a place in time.
  RangeId range = RangeTree::root;
  /// Of an operation, a summary, a stack's total, a host sample, or a call that has a stack.
  OriginId origin = Origins::none;
};

struct Catalog {
  Processes processes;
  Names names;
  RangeTree ranges;
  StackTable stacks;
  Origins origins;
  /// Each kernel's mangled name, by its symbol.
  ByName<std::string> mangled_names;
  /// The text of device code, by file and line. Empty where two logs disagree.
  std::map<std::pair<std::string, int64_t>, std::string> device_lines;

  /// Takes the records in the order of the logs, which fixes their ids.
  Ids add(std::string_view proc, const Record& record);
};

}  // namespace gpuprofile::tool
