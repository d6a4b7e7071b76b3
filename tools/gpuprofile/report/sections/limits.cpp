// What limits each counted kernel, and its place on the roofline.
#include "analysis/counters/limits.h"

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
  for (const KernelSummary& kernel : report.profile.get<KernelTotals>().sorted()) {
    KernelLimits limits = limits_of(Readings(kernel.counters));
    if (limits.known()) list.push_back({&kernel, std::move(limits)});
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

Row limits_row(const LimitedKernel& one) {
  const auto& [memory, compute, stall, limiter, roofline] = one.limits;
  Row row{.name = one.kernel->name,
          .cells = {load_cell(memory),
                    load_cell(compute),
                    {std::string(limiter == Limiter::none ? "-" : word_for(limiter))}}};
  if (stall) {
    row.details.push_back({{formatted("    warps wait most for {}: {} of their time", stall->unit,
                                      percent_text(stall->share)),
                            Style::faint}});
  }
  return row;
}

Row roofline_row(const std::string& name, const Roofline& place) {
  const double roof = place.roof_flops_per_second();
  return {.name = name,
          .cells = {{std::string(place.precision)},
                    {number_text(place.flops_per_byte())},
                    {flops_text(place.flops_per_second)},
                    {flops_text(roof)},
                    {std::string(word_for(place.bound()))},
                    share_cell(place.flops_per_second / roof)}};
}

void limits_text(const Report& report, TerminalText& out) {
  const std::vector all = limited_kernels(report);
  if (all.empty()) return;
  const auto shown = report.shown(all);
  Table shares{
      .title = "Share of peak",
      .columns = {{"memory", Align::left}, {"compute", Align::left}, {"limiter", Align::left}}};
  Table roofline{.title = "Roofline",
                 .columns = {{"in", Align::left},
                             {"FLOP/B"},
                             {"rate"},
                             {"roof"},
                             {"set by", Align::left},
                             {"of the roof", Align::left}}};
  bool has_latency = false;
  for (const LimitedKernel& one : shown) {
    shares.rows.push_back(limits_row(one));
    has_latency = has_latency || one.limits.limiter == Limiter::latency;
    if (const auto& place = one.limits.roofline) {
      roofline.rows.push_back(roofline_row(one.kernel->name, *place));
    }
  }
  shares.draw(out);
  mention_rest(out, all.size(), report.top);
  if (has_latency) {
    out.line({{formatted("  latency: none of the units that were counted reaches {} of its peak",
                         percent_text(saturated_share)),
               Style::faint}});
  }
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

void limits_json(const Report& report, JsonWriter& out) {
  std::vector<std::pair<const KernelSummary*, Roofline>> places;
  out.key("limits").objects(limited_kernels(report), [&](const LimitedKernel& one) {
    write_kernel_identity(out, *one.kernel);
    out.text_or_null("limiter", word_for(one.limits.limiter));
    write_load(out, "memory", "unit", one.limits.memory);
    write_load(out, "compute", "unit", one.limits.compute);
    write_load(out, "stall", "reason", one.limits.stall);
    if (const auto& place = one.limits.roofline) places.emplace_back(one.kernel, *place);
  });
  out.key("roofline").objects(places, [&](const auto& placed) {
    const Roofline& place = placed.second;
    write_kernel_identity(out, *placed.first);
    out.field("precision", place.precision);
    out.field("flops_per_byte", place.flops_per_byte());
    JSON_MEMBERS(out, place, flops_per_second, bytes_per_second, peak_flops_per_second,
                 peak_bytes_per_second);
    out.field("bound", word_for(place.bound()));
  });
}

}  // namespace

const Section sections::limits = {.text = limits_text, .json = limits_json};

}  // namespace gpuprofile::tool
