// The details page has a row for each metric of a launch. The raw page has a row for each launch,
// with a column for each metric.
#include <array>
#include <cmath>
#include <deque>
#include <map>

#include "base/text.h"
#include "input/tables/formats.h"
#include "input/tables/header.h"
#include "input/tables/lines.h"
#include "input/tables/ncu_metrics.h"
#include "input/tables/record_maker.h"
#include "model/by_name.h"
#include "model/other_profilers.h"
#include "text/units.h"

namespace gpuprofile::tool::tables {
namespace ncu {
namespace {

enum Column : uint8_t {
  id,
  pid,
  program,
  host,
  kernel,
  context,
  stream,
  block,
  grid,
  device,
  cc,
  section,
  label,
  unit,
  value,
  gpu,
  date
};

constexpr auto column_names = std::to_array<std::string_view>(
    {"ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream",
     "Block Size", "Grid Size", "Device", "CC", "Section Name", "Metric Name", "Metric Unit",
     "Metric Value", "device__attribute_display_name", "Kernel Time"});

std::optional<Header> header_in(std::string_view line, const Row& row) {
  if (!mentions(line, "kernel") || !mentions(line, "process")) return std::nullopt;
  return Header::of(line, row, {id, pid, kernel});
}

/// From "(256, 1, 1)".
std::optional<Extent> extent_in(std::string_view text) {
  if (!text.starts_with('(') || !text.ends_with(')')) return std::nullopt;
  const std::vector<std::string_view> sides = split(text.substr(1, text.size() - 2), ',');
  Extent extent{};
  for (size_t axis = 0; axis < extent.size(); ++axis) {
    const OptionalInt side = axis < sides.size() ? parse_natural(trim(sides[axis])) : std::nullopt;
    if (!side) return std::nullopt;
    extent[axis] = *side;
  }
  return extent;
}

bool could_be_in_thousands(std::string_view number) {
  return number.size() > 4 && number.find_first_of(".,") == number.size() - 4;
}

struct Launch {
  LaunchRow row;
  Device gpu;
  /// In the counters' own units.
  std::vector<std::pair<const Counter*, double>> values;

  std::optional<double> find(std::string_view name) const {
    for (const auto& [counter, number] : values) {
      if (counter->name == name) return number;
    }
    return std::nullopt;
  }

  OptionalInt whole(std::string_view name) const {
    const std::optional<double> number = find(name);
    return number >= 0 && number < 9e18 ? OptionalInt(std::llround(*number)) : std::nullopt;
  }
};

class Reader {
 public:
  Reader(const std::string& path, const RecordSink& sink) : path_(path), sink_(sink) {}

  void take(std::string_view line) {
    // A spreadsheet may have guarded a line of ncu's own, such as "==PROF== Disconnected".
    if (as_prose(line).starts_with("==") || as_prose(line).starts_with("'==")) return;
    if (auto found = header_in(line, row_)) return begin_table(std::move(*found));
    if (!header_) return;
    header_->fill(line, row_);
    // Among the rows stand ncu's remarks and small tables, and the program's own output.
    const bool is_short = header_->has(value) ? !header_->reached(value) : !header_->reached_all();
    if (is_short && !(parse_natural(row_.text(id)) && parse_natural(row_.text(pid)))) return;
    if (is_short) throw BadRow{"it has fewer cells than the header has columns."};
    header_->has(value) ? add_details_row() : add_raw_row();
  }

  void finish() {
    flush();
    records_.finish();
  }

  const Row& row() const { return row_; }

 private:
  void begin_table(Header header) {
    flush();
    header_ = std::move(header);
    row_.begin_table(header_->usual_mark());
    raw_units_.reset();
    ++tables_;
  }

  void add_details_row() {
    if (!header_->has(unit) || !header_->has(label))
      throw BadRow{R"(the table lacks the column "Metric Name" or "Metric Unit".)", true};
    Launch& launch = launch_of_row();
    if (is_of_no_use(row_.text(section), row_.text(label))) return;
    add_value(launch, row_.text(label), row_.text(unit), row_.text(value));
  }

  void add_raw_row() {
    if (row_.text(id).empty() && row_.text(kernel).empty() && !raw_units_) {
      raw_units_.emplace(row_.others().begin(), row_.others().end());
      return;
    }
    Launch& launch = launch_of_row();
    if (!raw_units_)
      throw BadRow{"the row of units is missing, which ncu puts below the header.", true};
    // The other numbers show which mark is the decimal one.
    for (const bool is_late : {false, true}) {
      for (const auto& [name, cell] : row_.others()) {
        // With --nvtx, two columns list the ranges.
        if (could_be_in_thousands(cell) != is_late || contains(name, "Domain:")) continue;
        const auto found = raw_units_->find(name);
        add_value(launch, name, found != raw_units_->end() ? found->second : "", cell);
      }
    }
    flush();
  }

  Launch& launch_of_row() {
    const OptionalInt number = row_.whole(id);
    const OptionalInt process = row_.whole(pid);
    if (!number || !process || row_.text(kernel).empty()) throw BadRow{"it names no launch."};
    if (const auto found = launches_.find({*process, *number}); found != launches_.end())
      return found->second;

    Launch launch;
    LaunchRow& row = launch.row;
    row.id = number;
    row.context = row_.whole(context);
    row.stream = row_.whole(stream);
    row.device = row_.whole(device);
    row.grid = extent_in(row_.text(grid));
    row.block = extent_in(row_.text(block));
    records_.name_kernel(row, row_.text(kernel));
    row.proc = proc_of(*process);
    launch.gpu = {.name = std::string(row_.text(gpu)), .cc = std::string(row_.text(cc))};
    std::ranges::replace(launch.gpu.cc, ',', '.');
    hold(read_limits::ncu_values_per_launch);
    return launches_[{*process, *number}] = std::move(launch);
  }

  std::string_view proc_of(int64_t process) {
    const std::string name = path_ + "#" + std::to_string(tables_) + "." + std::to_string(process);
    const auto [found, is_new] = defined_.try_emplace(name);
    Process line = recorded_by(profilers::ncu, {.pid = process});
    // That is what it writes for any run on its own machine.
    if (row_.text(host) != "127.0.0.1") line.host = row_.text(host);
    if (!row_.text(program).empty()) line.command = {std::string(row_.text(program))};
    if (is_new) records_.add_process(name, line);
    return found->first;
  }

  void hold(size_t values) {
    held_values_ += values;
    if (held_values_ <= read_limits::ncu_values) return;
    throw BadRow{"the limit is " + grouped(read_limits::ncu_values) +
                     " values in one table. Use --page raw, which has none.",
                 true};
  }

  const Metric& metric_for(std::string_view name, std::string_view written_unit) {
    const std::string key = std::string(name).append(1, '\0').append(written_unit);
    if (const auto found = metrics_.find(key); found != metrics_.end()) return found->second;
    if (metrics_.size() == read_limits::ncu_metrics)
      throw BadRow{"the limit is " + grouped(read_limits::ncu_metrics) + " metrics.", true};
    return metrics_[key] = metric_of(name, written_unit);
  }

  void add_value(Launch& launch, std::string_view name, std::string_view written_unit,
                 std::string_view cell) {
    // With --print-metric-instances, each unit's value follows the total.
    cell = trim(cell.substr(0, cell.find('(')));
    // A few values are words, such as "CachePreferNone".
    if (cell.empty() || is_upper(cell[0]) || is_lower(cell[0])) return;
    const Metric& metric = metric_for(name, written_unit);
    if (metric.counter.name == duration && metric.counter.unit != "ns")
      throw BadRow{"a duration has the unit \"" + excerpt(written_unit) + "\".", true};
    const std::optional<double> number = row_.number_in(name, cell, Quantity::grouped);
    if (!number || !std::isfinite(*number * metric.factor)) return;
    hold(1);
    launch.values.emplace_back(&metric.counter, *number * metric.factor);
  }

  void flush() {
    for (auto& [key, launch] : launches_) emit(launch);
    launches_.clear();
    held_values_ = 0;
  }

  void emit(Launch& launch) {
    LaunchRow& row = launch.row;
    row.gpu_ns = launch.whole(duration);
    row.disturbed = true;
    row.regs = launch.whole("launch__registers_per_thread");
    row.smem_static = launch.whole("launch__shared_mem_per_block_static");
    row.smem_dynamic = launch.whole("launch__shared_mem_per_block_dynamic");
    if (const auto percent = launch.find("sm__maximum_warps_per_active_cycle_pct"))
      row.occupancy = std::clamp(*percent / 100, 0.0, 1.0);
    launch.gpu.device = row.device.value_or(0);
    launch.gpu.sms = launch.whole("device__attribute_multiprocessor_count");
    launch.gpu.memory_bytes = launch.whole("device__attribute_total_memory");
    if (!launch.gpu.name.empty()) records_.add_device(row.proc, launch.gpu);

    // Sections repeat some metrics, and may use the same words for others. The first counts.
    ByName<std::string>& units = defined_.find(row.proc)->second;
    std::map<std::string_view, double> by_name;
    for (const auto& [counter, number] : launch.values) {
      if (counter->name == duration || !is_measured(counter->name)) continue;
      const auto [known, is_new] = units.try_emplace(counter->name, counter->unit);
      if (is_new) sink_(row.proc, *counter);
      if (known->second == counter->unit) by_name.emplace(counter->name, number);
    }
    std::vector<CounterValue> counters;
    counters.reserve(by_name.size());
    for (const auto& [name, number] : by_name) counters.push_back({name, number});
    row.counters = counters;
    records_.add_launch(row);
  }

  static constexpr std::string_view duration = "gpu__time_duration.sum";

  std::string path_;
  const RecordSink& sink_;
  RecordMaker records_{sink_};
  Row row_{column_names};
  std::optional<Header> header_;
  std::optional<ByName<std::string>> raw_units_;
  int64_t tables_ = 0;
  /// By label and unit, as they are written.
  ByName<Metric> metrics_;
  /// For each `proc`, the units of the counters that it has been given.
  ByName<ByName<std::string>> defined_;
  /// By pid and ID. Those of the details page wait for its end, as its rows may have been sorted.
  std::map<std::pair<int64_t, int64_t>, Launch> launches_;
  size_t held_values_ = 0;
};

}  // namespace
}  // namespace ncu

bool is_ncu(std::string_view head) {
  const Row row(ncu::column_names);
  return any_line(head,
                  [&](std::string_view line) { return ncu::header_in(line, row).has_value(); });
}

int64_t read_ncu(LineSource& source, const RecordSink& sink) {
  ncu::Reader reader(source.path(), sink);
  const int64_t skipped = each_line(source, [&](std::string_view line) { reader.take(line); });
  reader.finish();
  if (const auto& sentence = reader.row().left_out()) source.warn(*sentence);
  return skipped;
}

}  // namespace gpuprofile::tool::tables
