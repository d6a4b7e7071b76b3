#include <algorithm>

#include "base/text.h"
#include "format/csv_columns.h"
#include "input/tables/formats.h"
#include "input/tables/header.h"
#include "input/tables/lines.h"
#include "input/tables/record_maker.h"
#include "settings/values.h"

namespace gpuprofile::tool::tables {
namespace {

std::vector<std::string_view> csv_column_names() {
  std::vector<std::string_view> names;
  const LaunchRow any;
  csv::columns(any, [&](std::string_view name, const auto&...) { names.push_back(name); });
  return names;
}

class CsvTable {
 public:
  /// True if the line is a header, which then holds for the lines after it.
  bool take_header(std::string_view line) {
    if (!mentions(line, "gpu") || !mentions(line, "start")) return false;
    auto found = Header::of(line, row_, {type_, name_, column("gpu_ns"), column("start_ns")});
    if (!found) return false;
    header_ = std::move(found);
    row_.begin_table(header_->usual_mark());
    return true;
  }

  const Row& row() const { return row_; }
  bool has_begun() const { return header_.has_value(); }

  /// Its views last until the next call.
  LaunchRow launch_in(std::string_view line) {
    header_->fill(line, row_);
    if (header_->has(last_) && !header_->reached(last_))
      throw BadRow{"it has fewer cells than the header has columns."};
    LaunchRow launch;
    size_t next = 0;
    csv::columns(launch, [&](std::string_view /*name*/, auto& member, auto... axis) {
      read(next++, member, axis...);
    });
    if (launch.type == OperationKind::none || launch.type == OperationKind::migration)
      row_.reject(type_, "is not kernel, copy, memset or graph.");
    if (launch.name.empty()) row_.reject(name_, "is empty.");
    launch.counters = row_.counters();
    return launch;
  }

 private:
  size_t column(std::string_view name) const { return *row_.column_named(name); }

  void read(size_t at, std::string_view& text) const { text = row_.text(at); }
  template <WordEnum E>
  void read(size_t at, E& kind) const {
    kind = from_word<E>(lower_case(row_.text(at)));
  }
  void read(size_t at, OptionalInt& number) { number = row_.whole(at); }
  void read(size_t at, std::optional<double>& share) { share = row_.share(at); }
  void read(size_t at, std::optional<Extent>& extent, int axis) {
    if (axis == 0) extent = row_.extent(at);
  }
  void read(size_t at, bool& flag) {
    const auto word = switch_position(row_.text(at));
    flag = word ? *word : row_.whole(at).value_or(0) != 0;
  }
  void read(size_t at, RangePath& path) {
    ranges_.clear();
    for (std::string_view rest = row_.text(at); !rest.empty();) {
      ranges_.push_back(rest.substr(0, rest.find(csv::range_separator)));
      rest.remove_prefix(
          std::min(ranges_.back().size() + csv::range_separator.size(), rest.size()));
    }
    path = ranges_;
  }

  std::vector<std::string_view> names_ = csv_column_names();
  Row row_{names_};
  size_t type_ = column("type");
  size_t name_ = column("name");
  /// It is never empty, so a line that stops before it is torn.
  size_t last_ = column("disturbed");
  std::optional<Header> header_;
  std::vector<std::string_view> ranges_;
};

}  // namespace

bool is_csv(std::string_view head) {
  CsvTable table;
  return any_line(head, [&](std::string_view line) { return table.take_header(line); });
}

int64_t read_csv(LineSource& source, const RecordSink& sink) {
  CsvTable table;
  RecordMaker records(sink);
  const int64_t skipped = each_line(source, [&](std::string_view line) {
    if (table.take_header(line) || !table.has_begun()) return;
    LaunchRow launch = table.launch_in(line);
    if (launch.proc.empty()) launch.proc = source.path();
    records.add_launch(launch);
  });
  records.finish();
  if (const auto& sentence = table.row().left_out()) source.warn(*sentence);
  return skipped;
}

}  // namespace gpuprofile::tool::tables
