#include "nvprof/results.h"

#include <algorithm>
#include <map>
#include <string>

#include "format/launch_row.h"
#include "format/row_maker.h"
#include "input/readers/read_log.h"
#include "model/durations.h"
#include "nvprof/counted.h"
#include "nvprof/sheet.h"
#include "nvprof/trace.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

/// The table of --print-gpu-summary.
class ActivityTotals {
 public:
  void add(const LaunchRow& row) {
    if (const OptionalInt ns = measured_ns(row)) by_name_[activity_name(row)].add(ns);
  }

  void print(const Print& out, Style style) const {
    if (by_name_.empty()) return out("No kernels were profiled.\n");
    std::vector<std::pair<std::string, Durations>> rows(by_name_.begin(), by_name_.end());
    std::ranges::sort(rows, {}, [](const auto& row) {
      return std::pair(-row.second.total_ns(), std::string_view(row.first));
    });
    Total all_ns = 0;
    int64_t longest_ns = 0;
    for (const auto& [name, totals] : rows) {
      all_ns += totals.total_ns();
      longest_ns = std::max(longest_ns, *totals.max_ns());
    }

    const Times sums(style, rows.front().second.total_ns());
    const Times each(style, longest_ns);
    const bool is_bare = style.has_units_row();
    const Sheet sheet(style.csv, {{"Type", 16, true},
                                  {"Time(%)", 9, false, is_bare ? "%" : ""},
                                  {"Time", 10, false, sums.unit()},
                                  {"Calls", 10},
                                  {"Avg", 10, false, each.unit()},
                                  {"Min", 10, false, each.unit()},
                                  {"Max", 10, false, each.unit()},
                                  {"Name", 0, true}});
    out(sheet.head());
    std::string type = style.csv ? "GPU activities" : "GPU activities:";
    for (const auto& [name, totals] : rows) {
      const double percent = 100 * ratio(totals.total_ns(), all_ns);
      out(sheet.row({type, formatted("{:.{}f}{}", percent, style.csv ? 6 : 2, is_bare ? "" : "%"),
                     sums(totals.total_ns()), std::to_string(totals.count()),
                     each(ratio(totals.total_ns(), totals.count())), each(*totals.min_ns()),
                     each(*totals.max_ns()), name}));
      if (!style.csv) type.clear();
    }
  }

 private:
  std::map<std::string, Durations> by_name_;
};

/// The line is not quoted, so a spreadsheet splits it, and must find no formula in the pieces.
std::string without_formulas(std::string text) {
  for (size_t at = 0; (at = text.find_first_of(",;", at)) != std::string::npos; ++at) {
    const size_t next = text.find_first_not_of(" \"", at + 1);
    if (next != std::string::npos && text.find_first_of("=+-@", next) == next)
      text.insert(next, "'");
  }
  return text;
}

std::string remark_line(const Process& process, std::string_view text) {
  return formatted("=={}== {}\n",
                   process.pid ? std::to_string(*process.pid) : "====", printable(text));
}

}  // namespace

std::string introduction(const Process& process, bool csv) {
  std::string command;
  for (const std::string& word : process.command) command += (command.empty() ? "" : " ") + word;
  if (csv) command = without_formulas(command);
  constexpr const char* unknown = "(unknown)";
  if (command.empty()) command = unknown;
  // Scripts skip these by their number.
  return remark_line(process,
                     formatted("NVPROF is profiling process {}, command: {}",
                               process.pid ? number_cell(process.pid) : unknown, command)) +
         remark_line(process, "Profiling application: " + command) +
         remark_line(process, "Profiling result:");
}

void print_results(const Request& request, const std::string& log,
                   const std::function<Print(const Process&)>& open) {
  const bool wants_trace = request.trace && !request.counts();
  const bool wants_summary = request.summary || (!request.trace && !request.counts());
  Process process;
  RowMaker rows;
  Trace trace(request.style);
  ActivityTotals totals;
  Counted counted(request);
  std::string gap = "the process was cut off, so its last launches may be missing.";
  int64_t summarised = 0;
  read_log(log, [&](std::string_view proc, const Record& record) {
    if (const auto* found = std::get_if<Process>(&record)) process = *found;
    if (const auto* counter = std::get_if<Counter>(&record)) counted.add(*counter);
    if (const auto* end = std::get_if<End>(&record))
      gap = end->lost == 0 ? "" : formatted("{} records were lost.", end->lost);
    if (const auto* summary = std::get_if<Summary>(&record)) summarised += summary->count;
    const LaunchRow* row = rows.take(proc, record);
    if (row == nullptr) return;
    if (wants_trace) trace.add(0, *row);
    if (wants_summary) totals.add(*row);
    if (request.counts()) counted.add(*row);
  });

  const Print out = open(process);
  const Print remark = [&](std::string_view text) { out(remark_line(process, text)); };
  out(introduction(process, request.style.csv));
  if (wants_summary) totals.print(out, request.style);
  if (wants_summary && wants_trace) {
    out("\n");
    remark("Profiling result:");
  }
  if (wants_trace) trace.print(out, [](size_t /*process*/) {});
  if (request.counts()) counted.print(out, remark);
  if (summarised > 0)
    remark(formatted("Warning: {} launches are left out, as TMPDIR had little room.", summarised));
  if (!gap.empty()) remark("Warning: " + gap);
}

}  // namespace gpuprofile::tool::nvprof
