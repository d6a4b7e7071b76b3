#include "export/chrome/labels.h"

#include <cmath>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool::chrome {
namespace {

/// Having a stream is what marks an event as the GPU's, so there is one even if the log has none.
Members arguments_of(const Operation& work) {
  return Members()
      .add("device", work.device)
      .add("context", work.context)
      .add("stream", work.stream.value_or(0))
      .add("correlation", work.id)
      .add("graph", work.graph)
      .add("node", work.node);
}

Members transfer_arguments(const Operation& work, OptionalInt bytes) {
  Members arguments = arguments_of(work).add("bytes", bytes);
  if (bytes && work.gpu_ns) arguments.add("memory bandwidth (GB/s)", ratio(*bytes, *work.gpu_ns));
  return arguments;
}

Members values_of(CounterValues counters) {
  Members values;
  for (const auto& [name, value] : counters) {
    if (std::isfinite(value)) values.add(name, value);
  }
  return values;
}

Members annotation_arguments(const auto& annotation) {
  Members arguments = Members().add_text("domain", annotation.domain);
  Members payload;
  for (const auto& each : annotation.payload) {
    std::visit(Overloaded{[&](uint64_t number) { payload.add(each.first, Total{number}); },
                          [&](const auto& value) { payload.add(each.first, value); }},
               each.second);
  }
  if (!annotation.payload.empty()) arguments.add("payload", payload);
  return arguments;
}

/// "Memcpy HtoD (Pinned -> Device)"
std::string name_of(const Copy& copy) {
  constexpr std::string_view prefix = "memcpy";
  const std::string_view direction =
      copy.name.substr(copy.name.starts_with(prefix) ? prefix.size() : 0);
  std::string name = direction.empty() ? "Memcpy" : formatted("Memcpy {}", direction);
  if (!word_for(copy.from).empty() && !word_for(copy.to).empty())
    name +=
        formatted(" ({} -> {})", capitalised(word_for(copy.from)), capitalised(word_for(copy.to)));
  return name;
}

}  // namespace

Members label_of(const Kernel& kernel) {
  Members arguments = arguments_of(kernel);
  arguments.add_text("symbol", kernel.symbol)
      .add("grid", kernel.grid)
      .add("block", kernel.block)
      .add("cluster", kernel.cluster)
      .add("early_ns", kernel.early_ns)
      .add("registers per thread", kernel.regs)
      .add("occupancy", kernel.occupancy);
  if (kernel.smem_static || kernel.smem_dynamic) {
    arguments.add("shared memory",
                  Total{kernel.smem_static.value_or(0)} + kernel.smem_dynamic.value_or(0));
  }
  if (!kernel.counters.empty()) arguments.add("counters", values_of(kernel.counters));
  if (kernel.disturbed) arguments.add("disturbed", true);
  return labelled("kernel", kernel.name, arguments);
}

Members label_of(const Copy& copy) {
  return labelled("gpu_memcpy", name_of(copy), transfer_arguments(copy, copy.bytes));
}

Members label_of(const Memset& memset) {
  return labelled("gpu_memset", "Memset", transfer_arguments(memset, memset.bytes));
}

Members label_of(const Graph& graph) { return labelled("kernel", graph.name, arguments_of(graph)); }

Members label_of(const Migration& migration) {
  return labelled("unified_memory", word_for(migration.kind),
                  Members().add("bytes", migration.bytes).add("faults", migration.faults));
}

Members label_of(const Range& range) {
  Members arguments = annotation_arguments(range);
  if (!range.cpu_ns) arguments.add("unended", true);
  return labelled("user_annotation", range.name, arguments);
}

Members label_of(const Mark& mark) {
  return labelled("user_annotation", mark.name, annotation_arguments(mark));
}

Members label_of(const Call& call) {
  return labelled("cuda_driver", call.name,
                  Members()
                      .add_text("kind", word_for(call.kind))
                      .add_text("error", call.error)
                      .add_text("kernel", call.kernel)
                      .add_text("memory", word_for(call.memory))
                      .add("bytes", call.bytes)
                      .add("count", call.count));
}

Members label_of(const Health& health) {
  return labelled("counter", "health",
                  Members()
                      .add("sm_mhz", health.sm_mhz)
                      .add("memory_mhz", health.memory_mhz)
                      .add("power_mw", health.power_mw)
                      .add("temperature_c", health.temperature_c)
                      .add("memory_used_bytes", health.memory_used_bytes));
}

Members label_of(const Sample& sample) {
  return labelled("counter", "sample", values_of(sample.counters));
}

Members label_of_launch(const Operation& work, std::string_view launcher) {
  return labelled("cuda_runtime", work.node ? launcher_of(Graph{}) : launcher,
                  Members().add("correlation", work.id));
}

}  // namespace gpuprofile::tool::chrome
