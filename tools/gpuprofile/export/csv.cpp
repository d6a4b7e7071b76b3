// export --format csv
#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "cli/command.h"
#include "export/exporter.h"
#include "format/csv_columns.h"
#include "format/csv_writer.h"
#include "format/row_maker.h"
#include "model/spill/spill_file.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// Rows that wait on disk until their table's header can be written.
/// A table has a column for each counter, and the last row may bring a new one.
class RowSpool {
 public:
  /// `counters` is how many counters' cells the row has.
  void add(std::string_view row, size_t counters) {
    const Prefix prefix{static_cast<uint32_t>(row.size()), static_cast<uint32_t>(counters)};
    file_.append(std::as_bytes(std::span(&prefix, 1)));
    file_.append(std::as_bytes(std::span(row)));
  }

  /// In the order in which they came.
  void drain(const std::function<void(std::string_view, size_t)>& take) {
    constexpr size_t window_bytes = 64U << 10U;
    std::string window;
    size_t start = 0;
    const auto bytes_at = [&](size_t offset, size_t count) {
      if (offset + count > start + window.size()) {
        start = offset;
        window.resize(std::min(std::max(window_bytes, count), file_.size() - start));
        file_.read(start, std::as_writable_bytes(std::span(window)));
      }
      return std::string_view(window).substr(offset - start, count);
    };
    Prefix prefix;
    for (size_t offset = 0; offset < file_.size(); offset += sizeof prefix + prefix.bytes) {
      bytes_at(offset, sizeof prefix).copy(reinterpret_cast<char*>(&prefix), sizeof prefix);
      take(bytes_at(offset + sizeof prefix, prefix.bytes), prefix.counters);
    }
  }

 private:
  struct Prefix {
    uint32_t bytes = 0;
    uint32_t counters = 0;
  };

  SpillFile file_;
};

class CsvExporter : public Exporter {
 public:
  explicit CsvExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override {
    const LaunchRow* row = maker_.take(proc, record);
    if (row == nullptr) return;
    for (const CounterValue& counter : row->counters) add_column(counter.name);
    line_.clear();
    csv::write_row(line_, counters_, *row);
    rows_.add(line_, counters_.size());
  }

  void finish() override {
    out_.write(csv::header(counters_));
    rows_.drain([&](std::string_view row, size_t counters) {
      line_.assign(row).insert(row.size() - 1, counters_.size() - counters, ',');
      out_.write(line_);
    });
  }

 private:
  void add_column(std::string_view counter) {
    if (std::ranges::find(counters_, counter) != counters_.end()) return;
    if (counters_.size() == csv::max_counters) {
      throw Refusal(formatted("a table has room for {} counters. Export fewer logs at a time.",
                              csv::max_counters));
    }
    counters_.emplace_back(counter);
  }

  OutputFile& out_;
  RowMaker maker_;
  std::vector<std::string> counters_;
  RowSpool rows_;
  std::string line_;
};

}  // namespace

std::unique_ptr<Exporter> export_csv(OutputFile& out) { return std::make_unique<CsvExporter>(out); }

}  // namespace gpuprofile::tool
