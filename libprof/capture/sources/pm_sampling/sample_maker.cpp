#include "capture/sources/pm_sampling/sample_maker.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cupti/counters/messages.h"
#include "cupti/counters/range_profiler.h"
#include "record/shares.h"

namespace gpuprofile::capture {
namespace {

struct Sampled {
  const char* name;
  /// Otherwise it is bytes.
  bool is_share;
  /// Chips spell some of them differently.
  std::array<const char*, 3> bases;
};

constexpr auto sampled = std::to_array<Sampled>({
    {"sm_active", true, {"sm__cycles_active"}},
    {"warps_active", true, {"sm__warps_active_realtime"}},
    {"tensor_active", true, {"sm__pipe_tensor_cycles_active_realtime"}},
    {"dram_read_bytes", false, {"dram__bytes_read", "dram__bytes_op_read"}},
    {"dram_write_bytes", false, {"dram__bytes_write", "dram__bytes_op_write"}},
    {"pcie_read_bytes", false, {"pcie__read_bytes"}},
    {"pcie_write_bytes", false, {"pcie__write_bytes"}},
});

std::vector<Counter> counters_of(const cupti::Library& library, const std::string& chip) {
  std::vector<std::vector<std::string>> choices;
  for (const Sampled& row : sampled) {
    std::vector<std::string>& names = choices.emplace_back();
    const std::string ending = row.is_share ? ".avg.pct_of_peak_sustained_elapsed" : ".sum";
    for (const char* base : row.bases) {
      if (base != nullptr) names.push_back(base + ending);
    }
  }
  const std::vector<std::string> chosen = cupti::choose_sampled(library, chip, choices);
  std::vector<Counter> counters;
  for (size_t i = 0; i < sampled.size(); ++i) {
    if (chosen[i].empty()) continue;
    const bool share = sampled.at(i).is_share;
    counters.push_back({sampled.at(i).name, share ? "percent" : "byte",
                        share ? Combine::mean : Combine::sum, chosen[i]});
  }
  return counters;
}

/// The longest that the hardware can take and that divides `interval`.
Duration hardware_interval(Duration interval) {
  return interval / ((interval - Duration(1)) / cupti::Sampler::longest_interval + 1);
}

bool is_mean(const Counter& counter) { return counter.combine == Combine::mean; }

}  // namespace

SampleMaker::SampleMaker(const cupti::Library& library, int64_t device, Duration interval)
    : device_(device), interval_(interval) {
  const std::string chip = cupti::chip_name(library, static_cast<int>(device));
  counters_ = counters_of(library, chip);
  if (counters_.empty()) {
    throw Failure(messages::counters_unavailable(
        {chip, "this chip cannot be sampled. Use [counters] metrics"}));
  }
  std::vector<std::string> metrics;
  metrics.reserve(counters_.size());
  for (const Counter& counter : counters_) metrics.push_back(counter.expression);
  schedule_.emplace(library, chip, std::move(metrics), cupti::Collection::by_time);
  sampler_.emplace(library, static_cast<int>(device), chip, *schedule_,
                   hardware_interval(interval));
}

bool SampleMaker::read(const std::function<void(const Sample&)>& write) {
  const int64_t slack_ns = hardware_interval(interval_).count() / 2;
  bool whole = true;
  for (const cupti::Sampler::Reading& reading : sampler_->read()) {
    if (reading.end_ns <= reading.start_ns) continue;
    if (last_end_ns_ != 0 && reading.start_ns - last_end_ns_ > slack_ns) {
      whole = false;
      write_pending(write);
    }
    add(reading);
    if (pending_->end_ns - pending_->start_ns + slack_ns >= interval_.count()) write_pending(write);
  }
  if (stopped_) write_pending(write);
  return whole;
}

void SampleMaker::stop() {
  sampler_->stop();
  stopped_ = true;
}

void SampleMaker::add(const cupti::Sampler::Reading& reading) {
  if (!pending_) pending_ = {reading.start_ns, 0, std::vector<double>(counters_.size())};
  pending_->end_ns = last_end_ns_ = reading.end_ns;
  const auto span_ns = static_cast<double>(reading.end_ns - reading.start_ns);
  for (size_t i = 0; i < counters_.size(); ++i) {
    pending_->values[i] += reading.values[i] * (is_mean(counters_[i]) ? span_ns : 1);
  }
}

void SampleMaker::write_pending(const std::function<void(const Sample&)>& write) {
  const std::optional sums = std::exchange(pending_, std::nullopt);
  if (!sums) return;
  const int64_t span_ns = sums->end_ns - sums->start_ns;
  std::vector<CounterValue> values;
  for (size_t i = 0; i < counters_.size(); ++i) {
    const double value =
        sums->values[i] / (is_mean(counters_[i]) ? static_cast<double>(span_ns) : 1);
    if (!std::isfinite(value)) continue;
    values.push_back({counters_[i].name, std::min(value, ceiling_of(counters_[i]))});
  }
  write({sums->start_ns, span_ns, device_, values});
}

}  // namespace gpuprofile::capture
