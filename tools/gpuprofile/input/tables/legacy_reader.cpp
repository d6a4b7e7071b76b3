#include <charconv>

#include "base/text.h"
#include "input/tables/formats.h"
#include "input/tables/header.h"
#include "input/tables/legacy_pairs.h"
#include "input/tables/legacy_signs.h"
#include "input/tables/lines.h"
#include "input/tables/record_maker.h"
#include "settings/legacy_columns.h"

namespace gpuprofile::tool::tables {
namespace {

constexpr int64_t ns_per_us = 1000;

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = trim(text.substr(word.size()));
  return word;
}

/// `side` is a letter of a direction such as "HtoD".
Memory memory_at(char side, OptionalInt host_code) {
  if (side == 'A') return Memory::array;
  if (side != 'H') return Memory::device;
  if (host_code == 0) return Memory::pageable;
  return host_code == 1 ? Memory::pinned : Memory::none;
}

class LegacyReader {
 public:
  LegacyReader(LineSource& source, const RecordSink& sink)
      : source_(source), sink_(sink), records_(sink), headers_(source.head()) {}

  void take(std::string_view line) {
    const std::string_view prose = as_prose(line);
    const bool is_pairs = is_row_of_pairs(line);
    std::optional<Header> found = is_pairs ? std::nullopt : headers_.take(line, row_);
    if (prose.starts_with('#')) return take_comment(trim(prose.substr(1)));
    if (lower_case(prose.substr(0, 3)) == "nv_" && mentions(prose, "nv_warning:"))
      return take_warning(prose);
    if (is_pairs) {
      fill_from_pairs(prose, row_);
    } else if (found) {
      header_ = std::move(found);
      sum_rows_ = {};
      return row_.begin_table(header_->usual_mark());
    } else if (header_) {
      header_->fill(line, row_);
      if (has_lost_point(row_)) row_.reject(legacy::occupancy, lost_point, true);
    } else if (has_version_) {
      throw BadRow{"it comes before the line that names the columns."};
    } else {
      return;
    }
    LaunchRow launch = launch_in_row();
    if (!is_pairs) check_cells(line, launch);
    add_launch(launch);
  }

  void finish() {
    end_log();
    records_.finish();
    if (const auto& sentence = row_.left_out()) source_.warn(*sentence);
  }

 private:
  /// What the header lines say. Logs that were joined have one each.
  struct Part {
    OptionalInt device;
    std::string gpu;
    OptionalInt context;
    /// The first `gpustarttimestamp`, which others count from.
    std::optional<uint64_t> epoch_ns;
    bool announced = false;
  };

  void take_comment(std::string_view text) {
    const std::string key = lower_case(take_word(text));
    if (key.ends_with("_profile_log_version")) {
      if (has_version_ || part_.announced) end_log();
      has_version_ = true;
    } else if (key == "cuda_device" || key == "cuda_device_name" || key == "opencl_device") {
      part_.device = parse_natural(take_word(text));
      part_.gpu = text;
    } else if (key == "cuda_context" || key == "opencl_context") {
      part_.context = parse_natural(text);
    }
  }

  void take_warning(std::string_view text) {
    constexpr size_t max_warnings = 1000;
    if (warnings_.size() < max_warnings) warnings_.emplace_back(text);
  }

  void check_cells(std::string_view line, const LaunchRow& launch) {
    if (!header_) return;
    if (sum_rows_.is_one(launch, *header_))
      row_.reject(legacy::method, "sums up the rows above it, and is no launch.");
    // Empty cells at a row's end are left out, so a torn row shows only by what it lacks.
    const std::string_view time = row_.text(legacy::gpu_time);
    const size_t mark = time.find_first_of(".,");
    const bool is_short = mark == std::string_view::npos || time.size() - mark <= 3;
    if (!time.empty() && is_short && line.ends_with(time) && header_->has(legacy::cpu_time) &&
        !header_->reached(legacy::cpu_time)) {
      row_.reject(legacy::gpu_time, "breaks off.");
    }
  }

  void announce() {
    if (std::exchange(part_.announced, true)) return;
    proc_ = source_.path() + "#" + std::to_string(parts_++);
    Process process;
    if (part_.epoch_ns && *part_.epoch_ns <= INT64_MAX) process.epoch_ns = *part_.epoch_ns;
    records_.add_process(proc_, process);
    records_.add_device(proc_, part_.device.value_or(0), part_.gpu);
  }

  void end_log() {
    announce();
    for (std::string& text : std::exchange(warnings_, {}))
      sink_(proc_, Note{Level::warning, "old_profiler_warning", std::move(text)});
    part_ = {};
    header_.reset();
  }

  OptionalInt start_ns(int64_t gpu_ns) {
    const bool has_start = !row_.text(legacy::gpu_start).empty();
    const legacy::Column column = has_start ? legacy::gpu_start : legacy::gpu_end;
    const std::string_view hex = row_.text(column);
    if (hex.empty()) return {};
    uint64_t stamp = 0;
    const auto [end, error] = std::from_chars(hex.begin(), hex.end(), stamp, 16);
    if (error != std::errc() || end != hex.end()) row_.reject(column, "is not hexadecimal.");
    if (!has_start) stamp -= gpu_ns;
    if (!part_.epoch_ns) part_.epoch_ns = stamp;
    return static_cast<int64_t>(stamp - *part_.epoch_ns);
  }

  bool time_has_decimals() const {
    return row_.text(legacy::gpu_time).find_first_of(".,") != std::string_view::npos;
  }

  /// The driver worked it out itself. Where that went wrong, the row's times are still good.
  std::optional<double> occupancy() try {
    return row_.share(legacy::occupancy);
  } catch (const BadRow& bad) {
    if (bad.spoils_file || !time_has_decimals()) throw;
    return std::nullopt;
  }

  void read_kernel(LaunchRow& launch) {
    launch.grid = row_.extent(legacy::grid_x);
    launch.block = row_.extent(legacy::block_x);
    launch.smem_dynamic = row_.whole(legacy::smem_dynamic);
    launch.smem_static = row_.whole(legacy::smem_static);
    launch.regs = row_.whole(legacy::regs);
    launch.occupancy = occupancy();
    launch.cache_executed = unless_zero(row_.whole(legacy::cache_executed).value_or(0));
    launch.cache_requested = unless_zero(row_.whole(legacy::cache_requested).value_or(0));
    launch.counters = row_.counters();
  }

  void read_copy(LaunchRow& launch) {
    // A program that had set a locale could make the driver write 11,776 between commas.
    if (!time_has_decimals() && (launch.grid || launch.block || launch.regs || launch.occupancy)) {
      throw BadRow{"a copy has a kernel's cells. Do commas mark both cells and decimals?", true};
    }
    launch.bytes = row_.whole(legacy::transfer_size);
    if (launch.name == "memcpy") return;
    const OptionalInt host_code = row_.whole(legacy::transfer_host_memory);
    launch.from = memory_at(launch.name.at(launch.name.size() - 4), host_code);
    launch.to = memory_at(launch.name.back(), host_code);
  }

  LaunchRow launch_in_row() {
    LaunchRow launch;
    launch.gpu_ns = row_.scaled(legacy::gpu_time, ns_per_us);
    const std::string_view method = row_.text(legacy::method);
    if (method.empty() || !launch.gpu_ns) throw BadRow{"it has no method or no gputime."};
    launch.cpu_ns = row_.scaled(legacy::cpu_time, ns_per_us);
    launch.launch_ns = row_.scaled(legacy::timestamp, ns_per_us);
    launch.stream = row_.whole(legacy::stream);
    read_kernel(launch);
    if (!name_transfer(launch, method)) records_.name_kernel(launch, method);
    if (launch.type == OperationKind::copy) read_copy(launch);
    return launch;
  }

  void add_launch(LaunchRow& launch) {
    launch.start_ns = start_ns(launch.gpu_ns.value_or(0));
    // The log does not say how the host's clock and the GPU's stand to each other.
    if (launch.start_ns) launch.launch_ns.reset();
    announce();
    launch.proc = proc_;
    launch.device = part_.device;
    launch.context = part_.context;
    records_.add_launch(launch);
  }

  LineSource& source_;
  const RecordSink& sink_;
  RecordMaker records_;
  LegacyHeaders headers_;
  SumRows sum_rows_;
  Row row_{legacy::column_names};
  std::optional<Header> header_;
  bool has_version_ = false;
  Part part_;
  int64_t parts_ = 0;
  std::string proc_;
  std::vector<std::string> warnings_;
};

}  // namespace

bool is_legacy(std::string_view head) {
  const Row row(legacy::column_names);
  LegacyHeaders headers(head);
  return any_line(head, [&](std::string_view line) {
    if (as_prose(line).starts_with('#')) return is_version_line(line);
    return (is_row_of_pairs(line) && mentions(line, "gputime")) || headers.take(line, row);
  });
}

int64_t read_legacy(LineSource& source, const RecordSink& sink) {
  require_decimal_points(source.path(), source.head());
  LegacyReader reader(source, sink);
  const int64_t skipped = each_line(source, [&](std::string_view line) { reader.take(line); });
  reader.finish();
  return skipped;
}

}  // namespace gpuprofile::tool::tables
