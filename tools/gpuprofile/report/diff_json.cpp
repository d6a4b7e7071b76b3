#include <cmath>

#include "analysis/compare/renames.h"
#include "report/diff.h"
#include "text/json_writer.h"

namespace gpuprofile::tool {
namespace {

Total whole_ns(double ns) { return static_cast<Total>(std::round(ns)); }

void write_shift(JsonWriter& out, const Shift& shift) {
  out.field("change", shift.change());
  out.field("noise", shift.noise());
}

void write_run(JsonWriter& out, double gpu_ns, const Usage& usage) {
  out.object([&] {
    out.field("gpu_ns", whole_ns(gpu_ns));
    out.field("busy_ns", usage.if_known(usage.busy_ns));
    out.field("span_ns", usage.if_known(usage.span_ns));
  });
}

void write_work(JsonWriter& out, const RunPart& work, const Timing& timing) {
  out.object([&] {
    out.field("count", work.count);
    out.field("total_ns", work.timed.total_ns);
    out.field("mean_ns",
              timing.mean_ns > 0 ? std::optional(whole_ns(timing.mean_ns)) : std::nullopt);
    out.field("strays", timing.strays);
  });
}

void write_change(JsonWriter& out, const Change& change) {
  out.field("kind", word_for(change.kind));
  JSON_MEMBERS(out, change, name, signature);
  out.text_or_null("old_name", change.old_name);
  out.field("verdict", word_for(change.verdict));
  out.field("effect_ns", whole_ns(change.in_all().growth_ns()));
  write_shift(out, change.per_launch().value_or(Shift()));
  write_work(out.key("old"), change.before, change.timings.before);
  write_work(out.key("new"), change.after, change.timings.after);
  out.key("counters").object([&] {
    for (const CounterShift& counter : change.counters) {
      out.key(counter.name).object([&] {
        out.field("old", counter.before);
        out.field("new", counter.after);
        out.field("change", counter.change());
        out.text_or_null("unit", counter.unit);
      });
    }
  });
}

void write_gate(JsonWriter& out, const std::optional<Gate>& gate) {
  if (!gate) return out.value(OptionalInt());
  const auto write_excess = [&](const Excess& excess) {
    out.text_or_null("name", excess.change != nullptr ? excess.change->name : "");
    write_shift(out, excess.shift);
  };
  out.object([&] {
    out.field("limit", gate->limit);
    out.field("passed", gate->passed());
    out.key("failures").objects(gate->failures, write_excess);
    out.key("too_noisy").objects(gate->doubts, write_excess);
  });
}

}  // namespace

std::string diff_json(const Diff& diff) {
  const Comparison& comparison = diff.comparison;
  const Shift total = comparison.total();
  JsonWriter out;
  out.object([&] {
    write_run(out.key("old"), total.before_ns, diff.before);
    write_run(out.key("new"), total.after_ns, diff.after);
    write_shift(out, total);
    out.field("length_ratio", comparison.length.ratio);
    out.field("length_by", comparison.length.by);
    write_gate(out.key("gate"), diff.gate);
    out.key("warnings").objects(diff.caveats, [&](const Caveat& caveat) {
      JSON_MEMBERS(out, caveat, code, text);
    });
    out.key("likely_pairs").objects(likely_renames(comparison), [&](const Rename& rename) {
      out.field("old", rename.from);
      out.field("new", rename.to);
    });
    out.key("changes").objects(comparison.changes,
                               [&](const Change& change) { write_change(out, change); });
  });
  return out.text();
}

}  // namespace gpuprofile::tool
