// Each part of the report is one file here, and a row in report/report.cpp.
#pragma once

#include "report/report.h"
#include "text/formatted.h"
#include "text/json_writer.h"
#include "text/table.h"

namespace gpuprofile::tool {

struct Section {
  /// Adds no text if it has nothing to say.
  void (*text)(const Report&, TerminalText&);
  /// Adds its keys to the report's object, always the same ones.
  void (*json)(const Report&, JsonWriter&);
};

inline void no_text(const Report& /*report*/, TerminalText& /*out*/) {}

namespace sections {

extern const Section overview;
extern const Section kernels;
extern const Section copies;
extern const Section processes;
extern const Section findings;
extern const Section warnings;
extern const Section inputs;
extern const Section phases;
extern const Section steps;
extern const Section stacks;
extern const Section classes;
extern const Section outside;
extern const Section lines;
extern const Section idle;
extern const Section gaps;
extern const Section memory;
extern const Section health;
extern const Section missing;
extern const Section limits;
extern const Section source;
extern const Section samples;
extern const Section graphs;
extern const Section ranks;
extern const Section collectives;

}  // namespace sections

/// The keys that kernels and copies share: `count`, `total_ns`, `p50_ns` and the like.
inline void write_durations(JsonWriter& json, const Durations& times) {
  json.field("count", times.count());
  json.field("untimed", times.untimed());
  json.field("estimated", times.estimated());
  json.field("total_ns", times.total_ns());
  json.field("error_ns", times.error().ns());
  json.field("mean_ns", times.mean_ns());
  json.field("min_ns", times.min_ns());
  json.field("max_ns", times.max_ns());
  json.field("p50_ns", times.percentile_ns(50));
  json.field("p99_ns", times.percentile_ns(99));
}

/// Says how many rows or paragraphs did not fit in `Report::top`, if any.
inline void mention_rest(TerminalText& out, size_t all, size_t shown) {
  if (all <= shown) return;
  out.line({{formatted("  and {} more, which --top or --json shows", grouped(all - shown)),
             Style::faint}});
}

/// Draws the table with a row for each item that fits in `Report::top`, unless there is none.
void draw_top(const Report& report, TerminalText& out, Table table, const auto& items,
              auto&& row_of) {
  for (const auto& item : report.shown(items)) table.rows.push_back(row_of(item));
  if (!items.empty()) table.draw(out);
  mention_rest(out, items.size(), report.top);
}

}  // namespace gpuprofile::tool
