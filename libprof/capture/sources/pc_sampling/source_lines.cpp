#include "capture/sources/pc_sampling/source_lines.h"

#include <algorithm>
#include <numeric>

namespace gpuprofile::capture {
namespace {

void add_samples_of(const PcSamples& more, PcSamples& record) {
  for (size_t i = 0; i < more.reasons.size(); ++i)
    add_samples(record, more.reasons[i], more.samples[i]);
}

int64_t samples_in(const PcSamples& record) {
  return std::reduce(record.samples.begin(), record.samples.end());
}

}  // namespace

void add_samples(PcSamples& record, std::string_view reason, int64_t count) {
  const size_t index = std::ranges::find(record.reasons, reason) - record.reasons.begin();
  if (index == record.reasons.size()) {
    record.reasons.emplace_back(reason);
    record.samples.push_back(0);
  }
  record.samples[index] += count;
}

void SourceLines::add(const cupti::Activity& launch, std::span<const PcSamples> places) {
  const std::string_view symbol = lines_.symbol_of(launch);
  const Extent block = widen(launch.block);
  Sampled& sampled =
      waiting_[{symbol, block, launch.regs, launch.smem_static, launch.smem_dynamic}];
  sampled.kernel = {std::string(lines_.name_of(launch)),
                    std::string(symbol),
                    block,
                    launch.regs,
                    launch.smem_static,
                    launch.smem_dynamic};
  ++sampled.launches;
  for (const PcSamples& place : places) {
    const auto [entry, is_new] = sampled.places.try_emplace(
        {place.files, place.lines, place.functions, place.offset}, place);
    if (!is_new) add_samples_of(place, entry->second);
  }
}

void SourceLines::tick(int64_t now_ns) {
  if (is_due(next_write_ns_, std::chrono::seconds(1), now_ns)) write();
}

void SourceLines::write() {
  for (auto& [variant, sampled] : std::exchange(waiting_, {})) write(sampled);
}

void SourceLines::write(Sampled& sampled) {
  std::vector<PcSamples> records;
  records.reserve(sampled.places.size() + 1);
  for (auto& [place, record] : sampled.places) records.push_back(std::move(record));
  std::ranges::stable_sort(records, std::greater(), samples_in);
  if (records.size() > max_places || records.empty()) {
    PcSamples rest;
    for (; records.size() > max_places; records.pop_back()) add_samples_of(records.back(), rest);
    records.push_back(std::move(rest));
  }
  records.front().count = sampled.launches;
  const auto identity = [](auto& r) {
    return std::tie(r.name, r.symbol, r.block, r.regs, r.smem_static, r.smem_dynamic);
  };
  for (PcSamples& record : records) {
    identity(record) = identity(sampled.kernel);
    log_.write(record);
  }
}

}  // namespace gpuprofile::capture
