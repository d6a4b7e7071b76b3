// A format of `export` is a file in this folder, and a row in the list below.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "export/output_file.h"
#include "record/records.h"

namespace gpuprofile::tool {

struct Study;

/// Takes the records that the cut leaves, in the order of the logs. Its memory must not grow with
/// their number.
class Exporter {
 public:
  virtual ~Exporter() = default;
  virtual void add(std::string_view proc, const Record& record) = 0;
  /// If it needs findings: what the caller is to finish, and to read the steady loop into.
  virtual Study* study() { return nullptr; }
  /// Once, after the last record.
  virtual void finish() = 0;
};

struct ExportFormat {
  std::string_view name;
  /// `out` outlives the exporter.
  std::unique_ptr<Exporter> (*begin)(OutputFile& out);
  /// Whether it has a place for launches that a log gives only as totals.
  bool takes_summaries = false;
  /// Whether it has none for launches whose time on the GPU is not known.
  bool needs_times = false;
  /// Likewise for those whose start is not.
  bool needs_starts = false;
  /// Whether it repeats the programs' command lines.
  bool holds_command = false;
};

std::unique_ptr<Exporter> export_csv(OutputFile& out);
std::unique_ptr<Exporter> export_nvprof(OutputFile& out);
std::unique_ptr<Exporter> export_prometheus(OutputFile& out);
std::unique_ptr<Exporter> export_chrome(OutputFile& out);
std::unique_ptr<Exporter> export_folded(OutputFile& out);

inline constexpr std::array export_formats{
    ExportFormat{.name = "csv", .begin = export_csv},
    ExportFormat{.name = "nvprof", .begin = export_nvprof, .holds_command = true},
    ExportFormat{.name = "prometheus", .begin = export_prometheus, .takes_summaries = true},
    ExportFormat{
        .name = "chrome", .begin = export_chrome, .needs_times = true, .needs_starts = true},
    ExportFormat{
        .name = "folded", .begin = export_folded, .takes_summaries = true, .needs_times = true},
};

}  // namespace gpuprofile::tool
