// export --format csv
#include <algorithm>

#include "cli/command.h"
#include "export/exporter.h"
#include "export/row_spool.h"
#include "format/csv_columns.h"
#include "format/csv_writer.h"
#include "format/row_maker.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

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
