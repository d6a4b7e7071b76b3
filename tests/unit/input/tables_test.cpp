// What we write as a table reads back the same.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <deque>

#include "../../support/scratch_folder.h"
#include "format/csv_writer.h"
#include "format/legacy_writer.h"
#include "format/row_maker.h"
#include "input/readers/read_log.h"

namespace gpuprofile::tool {
namespace {

using Tables = InScratchFolder;

int64_t below(int64_t limit) { return *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, limit)); }

std::string awkward_text() {
  const auto piece = rc::gen::element<std::string>("k", ",", ";", "\"", "'", "=", "-", "k k", "核");
  std::string text = *piece;
  for (int64_t more = below(5); more > 0; --more) text += *piece;
  return text;
}

/// Checks the one launch in a file.
void read_back(const std::string& text, const std::function<void(const LaunchRow&)>& check) {
  write_file("table", text);
  RowMaker maker;
  int launches = 0;
  const Damage damage = read_log("table", [&](std::string_view proc, const Record& record) {
    const LaunchRow* row = maker.take(proc, record);
    if (row == nullptr) return;
    ++launches;
    check(*row);
  });
  RC_ASSERT(launches == 1);
  RC_ASSERT(damage.skipped_lines == 0);
}

LaunchRow any_launch() {
  LaunchRow row;
  for (OptionalInt* time : {&row.start_ns, &row.gpu_ns, &row.cpu_ns})
    *time = below(1'000'000'000'000'000);
  row.stream = below(1000);
  if (*rc::gen::arbitrary<bool>()) {
    row.type = OperationKind::copy;
    row.name = "memcpyDtoH";
    row.from = Memory::device;
    row.to = *rc::gen::element(Memory::pageable, Memory::pinned);
    row.bytes = below(INT64_MAX);
    row.async = *rc::gen::arbitrary<bool>();
    return row;
  }
  row.type = OperationKind::kernel;
  row.name = "scale";
  row.mangled = "_Z5scaleIfEvPT_i";
  for (auto* extent : {&row.grid, &row.block})
    *extent = {below(1LL << 31), below(65536), below(64)};
  for (OptionalInt* size : {&row.regs, &row.smem_static, &row.smem_dynamic}) *size = below(1 << 18);
  row.occupancy = static_cast<double>(below(1001)) / 1000;
  return row;
}

void expect_same_figures(const LaunchRow& a, const LaunchRow& b) {
  const auto figures = [](const LaunchRow& r) {
    return std::tie(r.type, r.name, r.gpu_ns, r.cpu_ns, r.stream, r.grid, r.block, r.regs,
                    r.smem_static, r.smem_dynamic, r.occupancy, r.bytes, r.from, r.to, r.async);
  };
  const bool same = figures(a) == figures(b) && std::ranges::equal(a.counters, b.counters);
  RC_ASSERT(same);
}

RC_GTEST_FIXTURE_PROP(Tables, OurCsvReadsBackTheSame, ()) {
  LaunchRow row = any_launch();
  std::deque<std::string> texts;
  const auto text = [&]() -> std::string_view { return texts.emplace_back(awkward_text()); };
  for (auto* member : {&row.name, &row.proc, &row.host, &row.job, &row.gpu}) *member = text();
  for (OptionalInt* number :
       {&row.launch_ns, &row.id, &row.pid, &row.rank, &row.thread, &row.node}) {
    if (*rc::gen::arbitrary<bool>()) *number = *rc::gen::arbitrary<int64_t>();
  }
  const std::array ranges{text(), text()};
  row.ranges = ranges;
  const std::vector<std::string> names{awkward_text(), "Occupancy"};
  const std::array counters{CounterValue{names[0], *rc::gen::arbitrary<double>()},
                            CounterValue{names[1], static_cast<double>(below(1'000'000)) / 1000}};
  if (row.type == OperationKind::kernel) {
    row.counters = counters;
    row.symbol = text();
    row.signature = text();
    row.disturbed = *rc::gen::arbitrary<bool>();
  }

  std::string written;
  csv::write_row(written, names, row);
  read_back(csv::header(names) + written, [&](const LaunchRow& read) {
    expect_same_figures(row, read);
    std::string again;
    csv::write_row(again, names, read);
    RC_ASSERT(again == written);
  });
}

RC_GTEST_FIXTURE_PROP(Tables, TheOldLogReadsBackTheSame, (bool is_csv)) {
  LaunchRow row = any_launch();
  const std::array counters{CounterValue{"branch", static_cast<double>(below(1LL << 53))},
                            CounterValue{"ipc", static_cast<double>(below(4000)) / 1000}};
  if (row.type == OperationKind::kernel) row.counters = counters;
  const legacy::Layout layout{.columns = legacy::columns(legacy::column_count) - 1,
                              .counters = {"branch", "ipc"},
                              .csv = is_csv,
                              .epoch_ns = below(1LL << 62)};
  const int64_t device = below(16);

  std::string written = legacy::header(layout, {.device = device, .gpu = "Tesla C2050"});
  legacy::write_row(written, layout, row);
  read_back(written, [&](const LaunchRow& read) {
    expect_same_figures(row, read);
    const bool same =
        read.mangled == row.mangled && read.device == device && read.gpu == "Tesla C2050";
    RC_ASSERT(same);
  });
}

}  // namespace
}  // namespace gpuprofile::tool
