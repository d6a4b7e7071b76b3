#include "nvprof/counted.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "metrics/old_names.h"
#include "nvprof/trace.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

constexpr size_t name_width = 42;
constexpr size_t figure_width = 12;

std::string level_text(long double value) {
  constexpr std::array words{"Idle", "Low", "Mid", "High", "Max"};
  // Any use at all is more than idle.
  const int level = static_cast<int>(std::clamp(std::round(value), value > 0 ? 1.0L : 0.0L, 10.0L));
  return formatted("{} ({})", words.at((level + 2) / 3), level);
}

/// nvprof had a short title for each. Today's metrics are their own.
std::map<std::string, std::string> descriptions_of(const std::vector<std::string>& names) {
  const std::vector<metrics::OldName> old = metrics::old_names();
  std::map<std::string, std::string> descriptions;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(old, lower_case(name), &metrics::OldName::name);
    descriptions[name] = found != old.end() ? found->meaning : name;
  }
  return descriptions;
}

size_t widest(const auto& pairs, auto member) {
  size_t width = name_width;
  for (const auto& pair : pairs) width = std::max(width, (pair.*member).size() + 2);
  return width;
}

Sheet totals_sheet(bool csv, bool are_events,
                   const std::map<std::string, std::string>& descriptions) {
  using Pair = std::pair<const std::string, std::string>;
  std::vector<Column> columns;
  if (csv) columns = {{"Device", 0, true}, {"Kernel", 0, true}};
  columns.push_back({"Invocations", 11});
  columns.push_back(
      {are_events ? "Event Name" : "Metric Name", widest(descriptions, &Pair::first), true});
  if (!are_events)
    columns.push_back({"Metric Description", widest(descriptions, &Pair::second), true});
  for (const char* title : {"Min", "Max", "Avg"}) columns.push_back({title, figure_width});
  if (are_events) columns.push_back({"Total", figure_width});
  return {csv, columns};
}

}  // namespace

bool Counted::is_in_scope(const LaunchRow& row, OfKernel& kernel) const {
  const Scope& scope = request_.scope;
  if (scope.context && scope.context != row.context) return false;
  if (scope.stream && scope.stream != row.stream) return false;
  ++kernel.invocations;
  return !row.counters.empty() &&
         kernel.invocations == scope.invocation.value_or(kernel.invocations);
}

void Counted::add(const LaunchRow& row) {
  if (row.type != OperationKind::kernel) return;
  const std::string device = device_label(row.gpu, row.device);
  OfKernel& kernel = devices_[{row.device, device}][activity_name(row)];
  if (!is_in_scope(row, kernel)) return;
  for (const auto& [name, value] : row.counters) {
    Figures& figures = kernel.counters[std::string(name)];
    figures.min = figures.launches == 0 ? value : std::min(figures.min, value);
    figures.max = figures.launches == 0 ? value : std::max(figures.max, value);
    figures.sum += value;
    ++figures.launches;
  }
  if (!request_.trace) return;
  launches_.push_back(
      {device, number_cell(row.context), number_cell(row.stream), activity_name(row)});
  for (const auto* names : {&request_.events, &request_.metrics}) {
    for (const std::string& name : *names) {
      const auto found = std::ranges::find(row.counters, name, &CounterValue::name);
      launches_.back().push_back(found != row.counters.end() ? value_text(name, found->value) : "");
    }
  }
}

std::string Counted::value_text(const std::string& name, long double value) const {
  const auto found = units_.find(name);
  const std::string unit = found != units_.end() ? found->second : "";
  const bool csv = request_.style.csv;
  if (unit == "level") return csv ? formatted(R"("{}")", level_text(value)) : level_text(value);
  if (unit == "percent") return formatted("{:.{}f}%", value, csv ? 6 : 2);
  if (unit == "byte/second")
    return csv ? formatted("{:.6f}GB/s", value / 1e9) : scaled_bytes(value, 1000, "/s");
  const bool is_count = !unit.empty() && unit.find('/') == std::string::npos;
  if (is_count && (value == std::floor(value) || value >= 1000)) return formatted("{:.0f}", value);
  return formatted("{:.6f}", value);
}

void Counted::print_totals(const Print& out, const std::vector<std::string>& names,
                           bool are_events) const {
  const bool csv = request_.style.csv;
  const auto descriptions = descriptions_of(names);
  const Sheet sheet = totals_sheet(csv, are_events, descriptions);
  out(sheet.head());
  for (const auto& [device, kernels] : devices_) {
    std::string headings = formatted("Device \"{}\"\n", printable(device.second));
    for (const auto& [kernel, found] : kernels) {
      std::string heading = formatted("    Kernel: {}\n", printable(kernel));
      for (const std::string& name : names) {
        if (!found.counters.contains(name)) continue;
        const Figures& figures = found.counters.at(name);
        std::vector<std::string> cells;
        if (csv) cells = {device.second, kernel};
        cells.insert(cells.end(), {std::to_string(figures.launches), name});
        if (!are_events) cells.push_back(descriptions.at(name));
        const long double mean = figures.sum / figures.launches;
        for (const long double value : {figures.min + 0.0L, figures.max + 0.0L,
                                        are_events ? std::floor(mean) : mean, figures.sum})
          cells.push_back(value_text(name, value));
        if (!csv) out(std::exchange(headings, "") + std::exchange(heading, ""));
        out(sheet.row(cells));
      }
    }
  }
}

void Counted::print_launches(const Print& out) const {
  std::vector<Column> columns{
      {"Device", 15, true}, {"Context", 17, true}, {"Stream", 17, true}, {"Kernel", 22, true}};
  for (const auto* names : {&request_.events, &request_.metrics}) {
    for (const std::string& name : *names)
      columns.push_back({name, std::max(name.size() + 2, figure_width)});
  }
  const Sheet sheet(request_.style.csv, columns, "-");
  out(sheet.head());
  for (const std::vector<std::string>& cells : launches_) out(sheet.row(cells));
}

std::vector<std::string> Counted::collected(const std::vector<std::string>& names) const {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const auto has_it = [&](const auto& kernel) { return kernel.second.counters.contains(name); };
    const auto on_device = [&](const auto& device) {
      return std::ranges::any_of(device.second, has_it);
    };
    if (std::ranges::any_of(devices_, on_device)) found.push_back(name);
  }
  return found;
}

void Counted::print(const Print& out, const Print& remark) const {
  const std::vector<std::string> events = collected(request_.events);
  const std::vector<std::string> metrics = collected(request_.metrics);
  if (events.empty() && metrics.empty()) return out("No events/metrics were profiled.\n");
  if (request_.trace) return print_launches(out);
  if (!events.empty()) {
    remark("Event result:");
    print_totals(out, events, true);
    if (!metrics.empty()) out("\n");
  }
  if (metrics.empty()) return;
  remark("Metric result:");
  print_totals(out, metrics, false);
}

}  // namespace gpuprofile::tool::nvprof
