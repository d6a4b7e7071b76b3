#include "report/sections/section.h"

#include "text/formatted.h"

namespace gpuprofile::tool {

void write_durations(JsonWriter& json, const Durations& times) {
  json.field("count", times.count());
  json.field("untimed", times.untimed());
  json.field("estimated", times.estimated());
  json.field("total_ns", times.total_ns());
  json.field("mean_ns", times.mean_ns());
  json.field("min_ns", times.min_ns());
  json.field("max_ns", times.max_ns());
  json.field("p50_ns", times.percentile_ns(50));
  json.field("p99_ns", times.percentile_ns(99));
}

void mention_rest(TerminalText& out, size_t all, size_t shown) {
  if (all <= shown) return;
  out.line({{formatted("  and {} more, which --top or --json shows", grouped(all - shown)),
             Style::faint}});
}

}  // namespace gpuprofile::tool
