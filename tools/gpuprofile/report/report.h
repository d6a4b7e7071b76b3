// Where the time went, as text and as JSON.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/findings.h"
#include "analysis/study.h"
#include "cli/command.h"
#include "model/inputs.h"

namespace gpuprofile::tool {

class JsonWriter;
struct View;

struct Report {
  static constexpr size_t default_top = 15;

  const Study& study;
  const Inputs& inputs;
  std::vector<Finding> findings = findings_of(study);
  /// How many rows a table of the text gets. JSON has them all.
  size_t top = default_top;
  /// Null for the usual report.
  const View* view = nullptr;
  /// Sections about kernels show only those that match it. Empty: all.
  std::string kernel_pattern;
  /// Whether its JSON may hold the text of the program's source files.
  bool with_source = true;
  /// Its JSON lists none of the counters of a kernel that has more.
  size_t max_counters = SIZE_MAX;
  /// The whole run, but for the text of the sections that lead with the steady loop.
  const Profile& profile = study.whole;

  bool is_of_loop() const { return &profile != &study.whole; }

  /// By total time, descending.
  std::vector<const KernelSummary*> kernels() const;

  /// The first `top` of a list, which must outlast the result.
  auto shown(const auto& all) const { return std::span(all).first(std::min(all.size(), top)); }
};

/// The option that sets Report::top.
Option top_option();

std::string report_text(const Report& report, bool colour);
/// The keys that every report's JSON has.
void write_report(const Report& report, JsonWriter& out);
std::string report_json(const Report& report);

}  // namespace gpuprofile::tool
