#include "input/torch/torch_reader.h"

#include <array>

#include "base/text.h"
#include "input/torch/events.h"
#include "input/torch/replay.h"
#include "input/torch/trace_text.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool::torch {

bool is_trace(std::string_view head) {
  // Other tools write Chrome traces too, and so does our own export.
  constexpr auto signs = std::to_array<std::string_view>(
      {R"("deviceProperties")", R"("schemaVersion")", R"("External id")", R"("external id")"});
  const std::string_view text = trim(without_byte_order_mark(head));
  const bool has_events = text.starts_with('{')
                              ? contains(text, R"("traceEvents")")
                              : text.starts_with('[') && contains(text, R"("ph")");
  return has_events && has_any(text, signs);
}

int64_t read_trace(LineSource& source, const RecordSink& sink) try {
  TraceText text(source);
  int64_t traces = 0;
  int64_t skipped = 0;
  for (;;) {
    Trace trace;
    const TraceText::Takers takers{
        [&](std::string_view event) { add_event(event, trace); },
        [&](std::string_view key, std::string_view value) { add_member(key, value, trace); }};
    if (!text.read_trace(takers)) break;
    skipped += trace.unusable_events;
    if (!trace.has_work) continue;
    if (trace.lost_shapes) {
      source.warn(
          formatted(" has more than {} MiB of different shapes, so later ones are left out.",
                    read_limits::trace_shapes_bytes / read_limits::mebibyte));
    }
    replay(trace, formatted("{}#{}", source.path(), traces++), source, sink);
  }

  skipped += text.skipped_events();
  if (skipped > 0)
    source.warn(formatted(" has {} left out.", counted(skipped, "damaged event, which is",
                                                       "damaged events, which are")));
  if (traces > 0) return skipped;
  std::string cause =
      " is a trace of torch.profiler with no kernel or copy in it. Record with "
      "ProfilerActivity.CUDA among the activities, and without CUPTI's counters.";
  for (const std::string& warning : source.damage().warnings) cause += " " + warning;
  throw BadTrace{cause};
} catch (const BadTrace& bad) {
  throw ReadError(source.path() + bad.cause);
}

}  // namespace gpuprofile::tool::torch
