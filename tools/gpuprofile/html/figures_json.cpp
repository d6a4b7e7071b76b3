#include <array>
#include <cmath>

#include "html/document.h"
#include "report/sections/causes.h"
#include "report/sections/section.h"

namespace gpuprofile::tool::html {
namespace {

constexpr size_t max_figures_bytes = 1'500'000;
constexpr JsonLimits widest_limits = {.rows = 2000, .text_bytes = 2000};
constexpr size_t histogram_bins = 24;

constexpr std::array shown_sections = {
    &sections::overview, &sections::findings, &sections::steps,  &sections::idle,
    &sections::kernels,  &sections::copies,   &sections::limits, &sections::ranks,
    &sections::warnings, &sections::missing,  &sections::inputs, &sections::processes,
    &sections::graphs,   &sections::phases,
};

/// Launches in bins of equal ratio, from the shortest time to the longest.
std::vector<int64_t> binned(const Durations& times) {
  if (times.histogram().buckets().empty()) return {};
  const auto min_ns = static_cast<double>(std::max<int64_t>(times.min_ns().value_or(1), 1));
  const double breadth = std::log(static_cast<double>(times.max_ns().value_or(1)) / min_ns);
  // A bin that is narrower than the histogram's own buckets would be empty for no reason.
  constexpr double narrowest = 1.0 / 64;
  const double count =
      breadth > narrowest ? std::min<double>(breadth / narrowest, histogram_bins) : 1;
  std::vector<int64_t> bins(static_cast<size_t>(count));
  const auto last = static_cast<double>(bins.size() - 1);
  for (const auto& [ns, launches] : times.histogram().buckets()) {
    const double above = std::log(std::max(static_cast<double>(ns) / min_ns, 1.0));
    const double place = last > 0 ? std::min(above / breadth * (last + 1), last) : 0;
    int64_t& bin = bins[static_cast<size_t>(place)];
    bin = saturated(Total{bin} + launches);
  }
  return bins;
}

/// What stays exact when rows are cut.
void write_totals(const Profile& profile, JsonWriter& out) {
  const auto& kernels = profile.get<KernelTotals>();
  out.field("launches", kernels.launches());
  out.field("kernel_ns", kernels.total_ns());
  out.field("graph_ns", profile.get<GraphTotals>().total_ns());
  out.field("kernel_count", std::ssize(kernels.sorted()));
  out.field("process_count", Total{profile.processes().without_helpers()});
  out.field("device_count", profile.get<BusyTime>().total().devices);
  out.field("lost", profile.processes().lost_records());
}

}  // namespace

std::string figures_json(const Report& report) {
  for (JsonLimits limits = widest_limits;; limits.rows /= 2) {
    JsonWriter out(limits);
    out.object([&] {
      for (const Section* section : shown_sections) section->json(report, out);
      write_totals(report.profile, out);
      out.key("meanings").object([&] {
        for (const CauseRow& cause : all_causes) out.field(cause.name, cause.meaning);
      });
      out.key("histograms")
          .objects(report.profile.get<KernelTotals>().sorted(), [&](const KernelSummary& kernel) {
            out.key("bins").list(binned(kernel.times));
          });
      out.field("cut_to_rows",
                out.rows_were_cut() ? std::optional<Total>(limits.rows) : std::nullopt);
    });
    std::string text = out.text();
    if (embedded_size(text) <= max_figures_bytes || limits.rows == 1) return text;
  }
}

}  // namespace gpuprofile::tool::html
