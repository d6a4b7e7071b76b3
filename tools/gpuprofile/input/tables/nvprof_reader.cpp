#include <array>

#include "base/text.h"
#include "input/tables/formats.h"
#include "input/tables/gpu_trace.h"
#include "input/tables/header.h"
#include "input/tables/lines.h"

namespace gpuprofile::tool::tables {
namespace {

namespace nvprof {

using enum trace::Column;

constexpr auto column_names = std::to_array<std::string_view>(
    {"Start", "Duration", "Grid X", "Grid Y", "Grid Z", "Block X", "Block Y", "Block Z",
     "Registers Per Thread", "Static SMem", "Dynamic SMem", "Size", "SrcMemType", "DstMemType",
     "Device", "Context", "Stream", "Name", "Correlation_ID"});

constexpr auto size_units = std::to_array<Unit>(
    {{"b", 1}, {"kb", 1LL << 10}, {"mb", 1LL << 20}, {"gb", 1LL << 30}, {"tb", 1LL << 40}});

std::optional<Header> header_in(std::string_view line, const Row& row) {
  if (!mentions(line, "duration")) return std::nullopt;
  return Header::of(line, row, {start, duration, stream, name});
}

}  // namespace nvprof

class NvprofReader {
 public:
  NvprofReader(const std::string& path, const RecordSink& sink) : path_(path), records_(sink) {}

  void take(std::string_view line) {
    // A spreadsheet may have guarded the line, which looks like a formula to it.
    std::string_view prose = as_prose(line);
    if (prose.starts_with('\'')) prose.remove_prefix(1);
    if (prose.starts_with("==")) return take_remark(prose.substr(2));
    if (auto found = nvprof::header_in(line, row_)) return begin_table(std::move(*found));
    if (!header_) return;
    header_->fill(line, row_);
    if (factor_of(row_.text(trace::duration), time_units())) {
      for (size_t column = 0; column < units_.size(); ++column) units_[column] = row_.text(column);
    } else {
      add_launch();
    }
  }

  void finish() { records_.finish(); }

 private:
  void take_remark(std::string_view text) {
    constexpr std::string_view application = "profiling application:";
    const size_t end = text.find("==");
    if (end == std::string_view::npos) return;
    const std::string_view remark = trim(text.substr(end + 2));
    if (const OptionalInt pid = parse_natural(text.substr(0, end)); pid != process_.pid)
      process_ = {.pid = pid};
    if (lower_case(remark).starts_with(application))
      process_.command = {std::string(trim(remark.substr(application.size())))};
    // Another table follows, which may be a summary.
    if (mentions(remark, "result:")) header_.reset();
  }

  void begin_table(Header header) {
    header_ = std::move(header);
    row_.begin_table(header_->usual_mark());
    units_ = {};
    proc_ = path_ + "#" + std::to_string(tables_++);
    records_.add_process(proc_, process_);
  }

  /// In the unit that follows the number, or else in the column's.
  OptionalInt measure(trace::Column column, std::span<const Unit> units) {
    const std::string_view text = row_.text(column);
    const size_t last_digit = text.find_last_of("0123456789");
    if (last_digit == std::string_view::npos) return row_.scaled(column, 1);
    const std::string_view suffix = text.substr(last_digit + 1);
    if (const OptionalInt factor = factor_of(trim(suffix), units))
      return row_.scaled(column, *factor, suffix.size());
    if (const OptionalInt factor = factor_of(units_.at(column), units))
      return row_.scaled(column, *factor);
    row_.reject(column, "has no known unit. nvprof gives units in the row below the header.", true);
  }

  void name_launch(LaunchRow& launch) {
    std::string_view name = row_.text(trace::name);
    launch.id = take_number(name, " [", ']');
    if (!launch.id) launch.id = row_.whole(trace::id);
    if ((!name.starts_with('[') && !is_on_gpu()) || !name_work(name, launch, records_))
      row_.reject(trace::name, "is no kernel, copy or memset.");
  }

  /// With --print-api-trace, calls stand among the launches.
  bool is_on_gpu() const {
    return !row_.text(trace::stream).empty() || !row_.text(trace::device).empty();
  }

  void add_launch() {
    if (!header_->reached(trace::name)) throw BadRow{"it ends before the name."};
    LaunchRow launch;
    name_launch(launch);
    launch.start_ns = measure(trace::start, time_units());
    launch.gpu_ns = measure(trace::duration, time_units());
    trace::read_details(
        row_, [&](trace::Column column) { return measure(column, nvprof::size_units); }, launch);
    launch.proc = proc_;
    records_.add_launch(launch);
  }

  std::string path_;
  RecordMaker records_;
  Row row_{nvprof::column_names};
  std::optional<Header> header_;
  std::array<std::string, nvprof::column_names.size()> units_;
  Process process_;
  int64_t tables_ = 0;
  std::string proc_;
};

}  // namespace

bool is_nvprof(std::string_view head) {
  const Row row(nvprof::column_names);
  return any_line(head,
                  [&](std::string_view line) { return nvprof::header_in(line, row).has_value(); });
}

int64_t read_nvprof(LineSource& source, const RecordSink& sink) {
  NvprofReader reader(source.path(), sink);
  const int64_t skipped = each_line(source, [&](std::string_view line) { reader.take(line); });
  reader.finish();
  return skipped;
}

}  // namespace gpuprofile::tool::tables
