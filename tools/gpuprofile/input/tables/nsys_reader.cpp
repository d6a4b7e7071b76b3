#include <array>

#include "base/text.h"
#include "input/tables/formats.h"
#include "input/tables/gpu_trace.h"
#include "input/tables/header.h"
#include "input/tables/lines.h"
#include "model/other_profilers.h"

namespace gpuprofile::tool::tables {
namespace nsys {
namespace {

using trace::Column;
using enum Column;

constexpr auto column_names = std::to_array<std::string_view>(
    {"Start|Start (*)", "Duration|Duration (*)", "GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ",
     "Reg/Trd", "StcSMem|StcSMem (*)", "DymSMem|DymSMem (*)", "Bytes|Bytes (*)", "SrcMemKd",
     "DstMemKd", "Device", "Ctx", "Strm", "Name", "CorrId"});

/// Unlike nvprof's, its MB is a million bytes. Until 2021 it gave sizes with no unit.
constexpr auto size_units = std::to_array<Unit>({{"", 1},
                                                 {"b", 1},
                                                 {"kb", 1000},
                                                 {"mb", 1'000'000},
                                                 {"gb", 1'000'000'000},
                                                 {"kib", 1LL << 10},
                                                 {"mib", 1LL << 20},
                                                 {"gib", 1LL << 30}});

std::optional<Header> header_in(std::string_view line, const Row& row) {
  if (!mentions(line, "strm")) return std::nullopt;
  return Header::of(line, row, {start, duration, stream, name});
}

class Reader {
 public:
  Reader(const std::string& path, const RecordSink& sink) : path_(path), records_(sink) {}

  void take(std::string_view line) {
    // Another report follows.
    if (as_prose(line).starts_with("Processing [")) return header_.reset();
    if (auto found = header_in(line, row_)) return begin_table(std::move(*found));
    if (!header_) return;
    header_->fill(line, row_);
    add_launch();
  }

  void finish() { records_.finish(); }

 private:
  void begin_table(Header header) {
    header_ = std::move(header);
    row_.begin_table(header_->usual_mark());
    for (const Column column : {start, duration}) set_unit(column, time_units());
    for (const Column column : {smem_static, smem_dynamic, size}) set_unit(column, size_units);
    if (factors_[duration] > 1'000'000)
      throw BadRow{"durations in seconds are too coarse. Run nsys stats without --timeunit.", true};
    proc_ = path_ + "#" + std::to_string(tables_++);
    records_.add_process(proc_, recorded_by(profilers::nsys));
  }

  void set_unit(Column column, std::span<const Unit> units) {
    const std::string_view heading = header_->heading_of(column);
    const OptionalInt factor = factor_of(unit_in(heading), units);
    if (!factor) {
      throw BadRow{"the heading \"" + excerpt(heading) +
                       "\" has no known unit. nsys gives it in brackets, as in Start (ns).",
                   true};
    }
    factors_.at(column) = *factor;
  }

  OptionalInt measure(Column column) {
    return factors_.at(column) == 1 ? row_.whole(column) : row_.scaled(column, factors_.at(column));
  }

  void add_launch() {
    if (!header_->reached(name)) throw BadRow{"it ends before the name."};
    LaunchRow launch;
    launch.start_ns = measure(start);
    launch.gpu_ns = measure(duration);
    if (!launch.start_ns || !name_work(row_.text(name), launch, records_))
      row_.reject(name, "is no kernel, copy or memset.");
    launch.id = row_.whole(id);
    trace::read_details(row_, [&](Column column) { return measure(column); }, launch);
    // Under 500 bytes are written as 0.000 MB.
    launch.bytes = unless_zero(launch.bytes.value_or(0));
    launch.proc = proc_;
    records_.add_launch(launch);
  }

  std::string path_;
  RecordMaker records_;
  Row row_{column_names};
  std::optional<Header> header_;
  std::array<int64_t, column_names.size()> factors_{};
  int64_t tables_ = 0;
  std::string proc_;
};

}  // namespace
}  // namespace nsys

bool is_nsys(std::string_view head) {
  const Row row(nsys::column_names);
  return any_line(head,
                  [&](std::string_view line) { return nsys::header_in(line, row).has_value(); });
}

int64_t read_nsys(LineSource& source, const RecordSink& sink) {
  nsys::Reader reader(source.path(), sink);
  const int64_t skipped = each_line(source, [&](std::string_view line) { reader.take(line); });
  reader.finish();
  return skipped;
}

}  // namespace gpuprofile::tool::tables
