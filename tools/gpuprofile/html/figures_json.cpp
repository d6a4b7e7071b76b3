#include <array>

#include "analysis/source/stall_reasons.h"
#include "html/document.h"
#include "report/sections/causes.h"
#include "report/views/view.h"
#include "text/brief_names.h"

namespace gpuprofile::tool::html {
namespace {

constexpr size_t max_figures_bytes = 1'500'000;
constexpr JsonLimits widest_limits = {.rows = 2000, .text_bytes = 2000, .is_packed = true};

/// Those whose tables the page can show of the steady loop alone.
constexpr std::array loop_sections = {
    &sections::overview, &sections::classes,     &sections::lines,     &sections::idle,
    &sections::gaps,     &sections::kernels,     &sections::copies,    &sections::graphs,
    &views::range,       &sections::collectives, &sections::processes, &views::torch_operator,
};

/// Each bin is made of whole buckets of the histogram, so it holds exactly the launches from its
/// edge up to the next one. Their ratios are about equal.
void write_bins(JsonWriter& out, const Durations& times) {
  constexpr int64_t most_bins = 24;
  const std::span buckets = times.histogram().buckets();
  std::vector<int64_t> counts;
  std::vector<Total> edges_ns;
  if (!buckets.empty()) {
    const int64_t first = Histogram::number_of_bucket(buckets.front().value);
    const int64_t all = Histogram::number_of_bucket(buckets.back().value) - first + 1;
    const int64_t each = (all + most_bins - 1) / most_bins;
    counts.resize((all + each - 1) / each);
    for (const auto& [ns, launches] : buckets) {
      int64_t& count = counts[(Histogram::number_of_bucket(ns) - first) / each];
      count = saturated(Total{count} + launches);
    }
    for (int64_t bin = 0; bin <= std::ssize(counts); ++bin)
      edges_ns.push_back(Histogram::start_of_bucket(first + (bin * each)));
  }
  out.key("bins").list(counts);
  out.key("edges_ns").list(edges_ns);
}

/// One for each row of `kernels`.
void write_kernel_extras(const Profile& profile, size_t rows, JsonWriter& out) {
  constexpr size_t in_a_table = 140;
  constexpr size_t in_a_block = 34;
  std::span kernels = profile.get<KernelTotals>().sorted();
  kernels = kernels.first(std::min(kernels.size(), rows));
  std::vector<std::string> names;
  for (const KernelSummary& kernel : kernels) names.push_back(kernel.name);
  const std::vector<std::string> brief = brief_names(names, in_a_table);
  const std::vector<std::string> briefest = brief_names(names, in_a_block);
  size_t row = 0;
  out.key("kernel_extras").objects(kernels, [&](const KernelSummary& kernel) {
    if (kernel.name.size() > in_a_table) out.field("brief", brief[row]);
    if (kernel.name.size() > in_a_block) out.field("briefest", briefest[row]);
    if (role_of(kernel.base_name) != Role::compute) out.field("communicates", true);
    write_bins(out, kernel.times);
    ++row;
  });
}

/// What stays exact when rows are cut.
void write_totals(const Profile& profile, JsonWriter& out) {
  const auto& kernels = profile.get<KernelTotals>();
  out.field("launches", kernels.launches());
  out.field("kernel_ns", kernels.total_ns());
  out.field("copy_ns", profile.get<CopyTotals>().total_ns());
  out.field("graph_ns", profile.get<GraphTotals>().total_ns());
  out.field("kernel_count", std::ssize(kernels.sorted()));
  out.field("process_count", Total{profile.processes().without_helpers()});
  out.field("device_count", profile.get<BusyTime>().total().devices);
  out.field("lost", profile.processes().lost_records());
}

Report report_on(const Report& report, const Study& study, const Profile& profile) {
  return {.study = study,
          .inputs = report.inputs,
          .findings = {},
          .with_source = report.with_source,
          .max_counters = report.max_counters,
          .profile = profile};
}

void write_figures(const Report& report, const GpuModels& models, size_t rows, JsonWriter& out) {
  write_report(report, out);
  for (const Section* section : {&views::range, &views::torch_operator}) section->json(report, out);
  write_totals(report.profile, out);
  write_kernel_extras(report.profile, rows, out);
  if (const Profile* steady = report.study.steady.get()) {
    out.key("loop").object([&] {
      const Report loop = report_on(report, report.study, *steady);
      for (const Section* section : loop_sections) section->json(loop, out);
      write_totals(*steady, out);
      write_kernel_extras(*steady, rows, out);
    });
  }
  out.key("models").objects(models.studies(), [&](const auto& each) {
    const auto& [model, study] = each;
    out.field("model", model);
    for (const Section* section : {&sections::kernels, &sections::limits})
      section->json(report_on(report, study, study.whole), out);
  });
  out.key("meanings").object([&] {
    for (const CauseRow& cause : all_causes) out.field(cause.name, cause.meaning);
  });
  out.key("stall_meanings").object([&] {
    for (const auto& [name, meaning] : stall_reasons) out.field(name, meaning);
  });
  out.field("part", report.inputs.part);
  out.field("with_source", report.with_source);
}

}  // namespace

std::string figures_json(const Report& report, const GpuModels& models) {
  for (JsonLimits limits = widest_limits;; limits.rows /= 2) {
    JsonWriter out(limits);
    out.object([&] {
      write_figures(report, models, limits.rows, out);
      out.field("cut_to_rows",
                out.rows_were_cut() ? std::optional<Total>(limits.rows) : std::nullopt);
    });
    std::string text = out.text();
    if (embedded_size(text) <= max_figures_bytes || limits.rows == 1) return text;
  }
}

}  // namespace gpuprofile::tool::html
