// What limits each counted kernel, and its place on the roofline.
#include "analysis/counters/limits.h"

#include <set>

#include "report/sections/places.h"
#include "report/sections/section.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

struct LimitedKernel {
  const KernelSummary* kernel;
  KernelLimits limits;
};

std::vector<LimitedKernel> limited_kernels(const Report& report) {
  std::vector<LimitedKernel> list;
  for (const KernelSummary* kernel : report.kernels()) {
    KernelLimits limits = limits_of(*kernel);
    if (limits.known()) list.push_back({kernel, std::move(limits)});
  }
  return list;
}

Cell load_cell(const std::optional<Load>& load) {
  if (!load) return {"    -", Style::faint};
  return {formatted("{} {}", share_cell(load->share).text, load->unit), Style::accent};
}

/// "51.2 TFLOP/s"
std::string flops_text(double per_second) {
  std::string text = bandwidth_text(per_second);
  return text.replace(text.rfind('B'), 1, "FLOP");
}

/// "memory (l1)"
std::string limiter_text(const KernelLimits& limits) {
  if (limits.limiter == Limiter::none) return "-";
  const std::optional<Load>& load =
      limits.limiter == Limiter::memory ? limits.memory : limits.compute;
  if (limits.limiter == Limiter::latency || !load) return "latency";
  return formatted("{} ({})", word_for(limits.limiter), load->unit);
}

/// "mio_throttle 44.0%, barrier 20.5%", of up to `most` that reach `least_share`, and of the first.
std::string loads_text(std::span<const Load> loads, size_t most, double least_share) {
  std::string text;
  for (const Load& load : loads.first(std::min(loads.size(), most))) {
    if (!text.empty() && load.share < least_share) break;
    text += formatted("{}{} {}", text.empty() ? "" : ", ", load.unit, percent_text(load.share));
  }
  return text;
}

Row limits_row(const LimitedKernel& one, bool in_detail) {
  const KernelLimits& limits = one.limits;
  Row row{
      .name = one.kernel->name,
      .cells = {load_cell(limits.memory),
                load_cell(limits.compute),
                {std::string(limits.limiter == Limiter::none ? "-" : word_for(limits.limiter))}}};
  if (in_detail && !limits.units.empty())
    add_long_remark(row, "units: " + loads_text(limits.units, SIZE_MAX, 0));
  if (!limits.stalls.empty()) {
    add_long_remark(row, "warps wait for " + (in_detail ? loads_text(limits.stalls, 8, 0.01)
                                                        : loads_text(limits.stalls, 3, 0.1)));
  }
  return row;
}

Row roofline_row(const LimitedKernel& one, const Roofline& place) {
  const double roof = place.roof_flops_per_second();
  return {.name = one.kernel->name,
          .cells = {{std::string(place.precision)},
                    {number_text(place.flops_per_byte())},
                    {flops_text(place.flops_per_second)},
                    {flops_text(roof)},
                    share_cell(place.flops_per_second / roof),
                    {limiter_text(one.limits)}}};
}

void explain_limiters(std::span<const LimitedKernel> shown, TerminalText& out) {
  std::set<std::string_view> uncounted;
  bool has_latency = false;
  bool has_borderline = false;
  for (const auto& [kernel, limits] : shown) {
    has_latency |= limits.limiter == Limiter::latency;
    if (limits.limiter != Limiter::none) continue;
    has_borderline |= limits.uncounted.empty();
    uncounted.insert(limits.uncounted.begin(), limits.uncounted.end());
  }
  const auto note = [&](const std::string& lead, const std::string& text) {
    out.paragraph({text, Style::faint}, {lead, Style::faint});
  };
  const std::string threshold = percent_text(saturated_share);
  if (has_latency) note("  latency: ", formatted("no unit reaches {} of its peak", threshold));
  if (has_borderline) note("  -: ", formatted("too near to {} of the peak to tell", threshold));
  if (uncounted.empty()) return;
  std::string list;
  for (const std::string_view unit : uncounted) list.append(list.empty() ? "" : ", ").append(unit);
  note("  -: ", formatted("a unit that was not counted may be the busiest: {}. --config compute "
                          "counts them all, and so does full.",
                          list));
}

void limits_text(const Report& report, TerminalText& out) {
  const std::vector all = limited_kernels(report);
  if (all.empty()) return;
  const auto shown = report.shown(all);
  Table shares{
      .title = "Share of peak",
      .columns = {{"memory", Align::left}, {"compute", Align::left}, {"limiter", Align::left}},
      .names_kernels = true};
  Table roofline{.title = "Roofline",
                 .columns = {{"in", Align::left},
                             {"FLOP/B"},
                             {"rate"},
                             {"roof"},
                             {"of the roof", Align::left},
                             {"limiter", Align::left}},
                 .names_kernels = true};
  for (const LimitedKernel& one : shown) {
    shares.rows.push_back(limits_row(one, report.view != nullptr));
    if (const auto& place = one.limits.roofline) roofline.rows.push_back(roofline_row(one, *place));
  }
  shares.draw(out);
  mention_rest(out, all.size(), report.top);
  explain_limiters(shown, out);
  if (!roofline.rows.empty()) roofline.draw(out);
}

void write_load(JsonWriter& out, std::string_view side, std::string_view what,
                const std::optional<Load>& load) {
  out.field(formatted("{}_share", side), load ? MaybeNumber(load->share) : std::nullopt);
  out.text_or_null(formatted("{}_{}", side, what), load ? load->unit : "");
}

void write_kernel_identity(JsonWriter& out, const KernelSummary& kernel) {
  out.field("kernel", kernel.name);
  out.text_or_null("symbol", kernel.symbol);
  out.field("total_ns", kernel.times.total_ns());
}

void write_shares(JsonWriter& out, std::span<const Load> loads) {
  out.object([&] {
    for (const Load& load : loads) out.field(load.unit, load.share);
  });
}

void limits_json(const Report& report, JsonWriter& out) {
  std::vector kernels = limited_kernels(report);
  out.key("limits").objects(kernels, [&](const LimitedKernel& one) {
    const KernelLimits& limits = one.limits;
    write_kernel_identity(out, *one.kernel);
    out.text_or_null("limiter", word_for(limits.limiter));
    write_load(out, "memory", "unit", limits.memory);
    write_load(out, "compute", "unit", limits.compute);
    write_load(out, "stall", "reason",
               limits.stalls.empty() ? std::nullopt : std::optional(limits.stalls.front()));
    write_shares(out.key("units"), limits.units);
    write_shares(out.key("stalls"), limits.stalls);
    out.key("uncounted").list(limits.uncounted);
  });
  std::erase_if(kernels, [](const LimitedKernel& one) { return !one.limits.roofline; });
  out.key("roofline").objects(kernels, [&](const LimitedKernel& one) {
    const Roofline place = one.limits.roofline.value_or(Roofline());
    write_kernel_identity(out, *one.kernel);
    out.field("precision", place.precision);
    out.field("flops_per_byte", place.flops_per_byte());
    JSON_MEMBERS(out, place, flops_per_second, bytes_per_second, peak_flops_per_second,
                 peak_bytes_per_second);
    out.field("roof", word_for(place.roof()));
    out.text_or_null("bound", word_for(one.limits.limiter));
  });
}

}  // namespace

const Section sections::limits = {.text = limits_text, .json = limits_json};

}  // namespace gpuprofile::tool
