#include "model/catalog.h"

#include "model/durations.h"

namespace gpuprofile::tool {

Ids Catalog::add(std::string_view proc, const Record& record) {
  Ids ids{.process = processes.add(proc, record)};
  const Overloaded intern{
      [&]<std::derived_from<Operation> R>(const R& operation) {
        std::string_view symbol;
        if constexpr (requires { operation.symbol; }) symbol = operation.symbol;
        ids.name = &names.intern(operation.name, symbol);
        if (GpuWork<R> && is_placed(operation)) ids.range = ranges.id_of(operation.ranges);
      },
      [&](const Call& call) {
        ids.name = &names.intern(call.name);
        if (call.kind != CallType::launch && call.kind != CallType::window)
          ids.range = ranges.id_of(call.ranges);
      },
      [&](const Range& range) { ids.range = ranges.child(ranges.id_of(range.ranges), range.name); },
      [&](const Summary& summary) { ids.name = &names.intern(summary.name, summary.symbol); },
      [&](const Interval& /*interval*/) { ids.name = &names.intern("(summarised work)"); },
      []<class R>(const R& /*nameless*/)
        requires(!std::derived_from<R, Operation>)
      {},
      };
  std::visit(intern, record);
  return ids;
}

}  // namespace gpuprofile::tool
