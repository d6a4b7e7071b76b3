#include "model/catalog.h"

#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

void add_texts(const PcSamples& sampled, auto& texts) {
  constexpr size_t most_lines = 200'000;
  const size_t depth = std::min({sampled.files.size(), sampled.lines.size(), sampled.texts.size()});
  for (size_t at = 0; at < depth && texts.size() < most_lines; ++at) {
    std::string& text =
        texts.try_emplace({sampled.files[at], sampled.lines[at]}, sampled.texts[at]).first->second;
    if (text != sampled.texts[at]) text.clear();
  }
}

}  // namespace

Ids Catalog::add(std::string_view proc, const Record& record) {
  Ids ids{.process = processes.add(proc, record)};
  const Overloaded intern{
      [&]<std::derived_from<Operation> R>(const R& operation) {
        std::string_view symbol;
        if constexpr (requires { operation.symbol; }) symbol = operation.symbol;
        ids.name = &names.intern(operation.name, symbol);
        ids.origin = origins.intern(ids.name, operation.stack);
        if (GpuWork<R> && is_placed(operation)) ids.range = ranges.id_of(operation.ranges);
      },
      [&](const Call& call) {
        ids.name = &names.intern(call.name);
        if (call.stack) {
          ids.origin = origins.intern(
              call.kernel.empty() ? ids.name : &names.intern(call.kernel, call.symbol), call.stack);
        }
        if (call.kind != CallType::launch && call.kind != CallType::window)
          ids.range = ranges.id_of(call.ranges);
      },
      [&](const Range& range) { ids.range = ranges.child(ranges.id_of(range.ranges), range.name); },
      [&](const Summary& summary) {
        ids.name = &names.intern(summary.name, summary.symbol);
        ids.origin = origins.intern(ids.name, std::nullopt);
      },
      [&](const StackTotal& total) {
        ids.name = &names.intern(total.name, total.symbol);
        ids.origin = origins.intern(ids.name, total.stack);
      },
      [&](const HostSample& sample) { ids.origin = origins.intern(nullptr, sample.stack); },
      [&](const Symbol& symbol) {
        names.define(symbol.symbol, symbol.signature);
        // Where two lines disagree, the greater wins, so that their order does not matter.
        std::string& mangled = entry(mangled_names, symbol.symbol);
        mangled = std::max(mangled, symbol.mangled);
      },
      [&](const PcSamples& sampled) { add_texts(sampled, device_lines); },
      [&](const Interval& /*interval*/) { ids.name = &names.intern("(summarised work)"); },
      [&]<class R>(const R& nameless)
        requires(!std::derived_from<R, Operation>)
      {
        if constexpr (requires { stacks.add(nameless); }) stacks.add(nameless);
      },
      };
  std::visit(intern, record);
  return ids;
}

}  // namespace gpuprofile::tool
