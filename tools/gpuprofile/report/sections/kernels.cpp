// The kernels that took the most time, each with its counters. Also report --by kernel.
#include <algorithm>

#include "analysis/lines/line_text.h"
#include "analysis/lines/line_totals.h"
#include "report/sections/counter_label.h"
#include "report/sections/places.h"
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "report/views/view.h"
#include "text/columns.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t max_counter_name = 56;

/// "4096" or "32×32", without the dimensions of 1 at the end.
std::string extent_text(const std::optional<Extent>& extent) {
  if (!extent) return "-";
  const auto [x, y, z] = *extent;
  if (z != 1) return formatted("{}×{}×{}", x, y, z);
  return y != 1 ? formatted("{}×{}", x, y) : formatted("{}", x);
}

std::string shape_text(const KernelSummary& kernel) {
  const auto& [grid, block] = kernel.shape;
  if (!grid && !block) return "-";
  return formatted("{} / {}{}", extent_text(grid), extent_text(block),
                   kernel.shape_varies ? " *" : "");
}

std::string basis_of(const CombinedCounter& counter) {
  if (counter.launches == 1) return "in 1 launch";
  std::string text = formatted("{} of {}", word_for(counter.combine), grouped(counter.launches));
  if (counter.combine != Combine::sum) return text + " launches";
  return formatted("{}, {} each", text,
                   number_text(counter.value / static_cast<double>(counter.launches)));
}

/// The number, and its unit.
std::pair<std::string, std::string> reading_of(const CombinedCounter& counter) {
  if (counter.unit != "byte/second") return {number_text(counter.value), counter.unit};
  const std::string text = bandwidth_text(counter.value);
  return {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
}

void add_counters(const KernelSummary& kernel, Row& row) {
  size_t names = 0;
  size_t numbers = 0;
  size_t units = 0;
  for (const CombinedCounter& counter : kernel.counters) {
    const auto [number, unit] = reading_of(counter);
    names = std::max(names, std::min(width_of(printable(counter.name)), max_counter_name));
    numbers = std::max(numbers, number.size());
    units = std::max(units, width_of(printable(unit)));
  }
  for (const CombinedCounter& counter : kernel.counters) {
    const auto [number, unit] = reading_of(counter);
    const std::string reading =
        formatted("{}{}  {} {}  ", detail_indent, padded(counter_label(counter.name, names), names),
                  padded(number, numbers, Align::right), padded(unit, units));
    const std::string basis = basis_of(counter);
    if (width_of(reading) + basis.size() <= TerminalText::width) {
      row.details.push_back({{reading}, {basis, Style::faint}});
    } else {
      row.details.push_back({{reading}, {std::string(word_for(counter.combine)), Style::faint}});
    }
  }
}

std::vector<LaunchSite> known_lines(const Profile& profile, const KernelSummary& kernel) {
  std::vector<LaunchSite> sites = profile.places().native().sites_of(kernel.symbol);
  std::erase_if(sites, [](const LaunchSite& site) { return site.why != NoLine::none; });
  return sites;
}

Lines python_lines(const Profile& profile, const KernelSummary& kernel) {
  if (!profile.stacks().has_python_frames()) return {};
  Lines lines = lines_of_work(profile, kernel.base_name, kernel.symbol);
  std::erase_if(lines.rows, [](const LineCost& row) { return row.line.kind != FrameKind::python; });
  return lines;
}

void add_launch_lines(Row& row, const Profile& profile, const KernelSummary& kernel,
                      bool in_brief) {
  constexpr size_t most = 3;
  if (const Lines lines = python_lines(profile, kernel); !lines.rows.empty()) {
    // Stacks are kept by name, and not by variant.
    add_long_remark(
        row,
        formatted("{} at {}", kernel.build ? "its variants are launched" : "launched",
                  in_brief ? brief_line_text(profile.places(), lines.rows.front(), lines.total.ns)
                           : lines_text(profile.places(), lines)));
  }
  const std::vector<LaunchSite> sites = known_lines(profile, kernel);
  for (const LaunchSite& site : std::span(sites).first(std::min(sites.size(), most))) {
    add_remark(
        row, formatted("launched at {}:{}{}", site.file, site.line,
                       sites.size() > 1 ? formatted(" ({})", counted(site.stacks, "stack")) : ""));
  }
  if (sites.size() > most) add_remark(row, "and at " + counted(sites.size() - most, "other line"));
}

/// They would take more than a screen.
bool has_many_counters(const KernelSummary* kernel) { return kernel->counters.size() > 32; }

Row kernel_row(const KernelSummary& kernel, const KernelTotals& all, bool in_brief) {
  constexpr size_t surely_fits = 20;
  const Durations& times = kernel.times;
  Row row{.name = kernel.name, .cells = time_cells(times, all.total_ns())};
  row.cells.push_back({shape_text(kernel)});
  const bool is_whole =
      !in_brief || kernel.signature.size() + detail_indent.size() <= TerminalText::width;
  if (kernel.name != kernel.base_name && !kernel.build && is_whole) {
    add_remark(row,
               kernel.signature == kernel.base_name ? "symbol " + kernel.symbol : kernel.signature);
  } else if (!in_brief && kernel.name.size() > surely_fits) {
    add_long_remark(row, kernel.name);
  }
  add_doubts(row, times);
  if (kernel.disturbed > 0) {
    add_remark(row,
               "counting disturbed the time of " + counted(kernel.disturbed, "launch", "launches"));
  }
  if (!in_brief || !has_many_counters(&kernel)) add_counters(kernel, row);
  return row;
}

Row row_of_rest(std::span<const KernelSummary* const> rest, Total all_ns) {
  Durations times;
  for (const KernelSummary* kernel : rest) times.merge(kernel->times);
  std::vector<Cell> cells = time_cells(times, all_ns);
  cells.resize(3);  // A mean of unlike kernels says nothing.
  return {.name = formatted("({} more)", grouped(rest.size())), .cells = std::move(cells)};
}

void kernels_text(const Report& report, TerminalText& out) {
  const auto& all = report.profile.get<KernelTotals>();
  const std::vector chosen = report.kernels();
  if (chosen.empty()) return;
  const auto shown = report.shown(chosen);
  const auto rest = std::span(chosen).subspan(shown.size());

  const bool is_usual = report.view == nullptr;
  Table table{.title = "Kernels",
              .columns = {{"share", Align::left},
                          {"total"},
                          {"count"},
                          {"mean"},
                          {.title = "p50", .may_yield = is_usual},
                          {.title = "p99", .may_yield = is_usual},
                          {.title = "grid / block", .align = Align::left, .may_yield = is_usual}},
              .names_kernels = true};
  for (const KernelSummary* kernel : shown) {
    Row& row = table.rows.emplace_back(kernel_row(*kernel, all, is_usual));
    add_launch_lines(row, report.profile, *kernel, is_usual);
  }
  if (!rest.empty()) table.rows.push_back(row_of_rest(rest, all.total_ns()));
  const bool has_shapes = table.draw(out) == table.columns.size();
  if (has_shapes && std::ranges::any_of(shown, &KernelSummary::shape_varies)) {
    out.line({{"  * the shape of the longest launch; others differ", Style::faint}});
  }
  if (is_usual && std::ranges::any_of(shown, has_many_counters))
    out.line({{"  report --kernel NAME opens one in detail, with all its counters", Style::faint}});
}

void write_launch_lines(JsonWriter& out, const Profile& profile, const KernelSummary& kernel) {
  const Lines lines = python_lines(profile, kernel);
  std::vector<LaunchSite> sites;
  sites.reserve(lines.rows.size());
  for (const LineCost& row : lines.rows) {
    sites.push_back(
        {{{.file = std::string(row.line.file), .line = static_cast<int>(row.line.line)}},
         saturated(row.cost.count)});
  }
  std::ranges::move(known_lines(profile, kernel), std::back_inserter(sites));
  out.key("launched_at").objects(sites, [&](const LaunchSite& site) {
    out.field("file", site.file);
    out.field("line", int64_t{site.line});
    out.field("stacks", site.stacks);
  });
}

void write_counters(const KernelSummary& kernel, JsonWriter& out) {
  for (const CombinedCounter& counter : kernel.counters) {
    out.key(counter.name).object([&] {
      out.field("value", counter.value);
      out.text_or_null("unit", counter.unit);
      out.field("combine", word_for(counter.combine));
      out.field("launches", counter.launches);
    });
  }
}

void kernels_json(const Report& report, JsonWriter& out) {
  out.key("kernels").objects(report.kernels(), [&](const KernelSummary* each) {
    const KernelSummary& kernel = *each;
    JSON_MEMBERS(out, kernel, name, base_name, signature);
    out.text_or_null("symbol", kernel.symbol);
    write_durations(out, kernel.times);
    out.field("disturbed", kernel.disturbed);
    JSON_MEMBERS(out, kernel.shape, grid, block);
    out.field("shape_varies", kernel.shape_varies);
    const Resources& resources = kernel.needs.resources();
    JSON_MEMBERS(out, resources, regs, smem_bytes, local_bytes, occupancy);
    out.text_or_null("occupancy_limit", word_for(resources.occupancy_limit));
    out.field("mean_cpu_ns", kernel.needs.mean_cpu_ns());
    write_launch_lines(out, report.profile, kernel);
    out.key("counters").object([&] {
      if (kernel.counters.size() <= report.max_counters) write_counters(kernel, out);
    });
  });
}

}  // namespace

const Section sections::kernels = {.text = kernels_text, .json = kernels_json};
const Section views::kernel = {.text = kernels_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
