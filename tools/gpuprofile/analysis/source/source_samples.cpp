#include "analysis/source/source_samples.h"

#include <algorithm>
#include <span>

namespace gpuprofile::tool {

void Stalls::add(const Stalls& more) {
  for (const auto& [reason, samples] : more.samples_) add(reason, samples);
}

Total Stalls::total() const {
  Total all = 0;
  for (const auto& [reason, samples] : samples_) all += samples;
  return all;
}

Total Stalls::of(std::string_view reason) const {
  const auto found = samples_.find(reason);
  return found == samples_.end() ? 0 : found->second;
}

std::vector<std::pair<std::string_view, double>> Stalls::ranked() const {
  std::vector<std::pair<std::string_view, double>> list;
  const Total all = total();
  for (const auto& [reason, samples] : samples_) list.emplace_back(reason, ratio(samples, all));
  std::ranges::stable_sort(list, std::greater(), [](const auto& each) { return each.second; });
  return list;
}

SourceSamples::Place SourceSamples::place_of(const PcSamples& record) {
  const auto text_in = [&](const std::vector<std::string>& list, size_t at) {
    return at < list.size() ? std::string_view(*texts_.insert(list[at]).first) : "";
  };
  std::vector<DeviceLine> lines;
  for (size_t at = 0; at < std::min({record.files.size(), record.lines.size(), 1 + max_callers});
       ++at) {
    lines.push_back({text_in(record.files, at), record.lines[at], text_in(record.functions, at),
                     text_in(record.texts, at)});
  }
  if (!lines.empty() || !record.offset) return {lines, std::nullopt};
  return {{{.function = text_in(record.functions, 0)}}, record.offset};
}

void SourceSamples::add(ProcessId /*process*/, const PcSamples& record) {
  Sampled& sampled = kernels_[{record.name, record.symbol}][build_sampled_in(record)];
  sampled.launches += std::max<int64_t>(record.count.value_or(0), 0);
  if (record.gap != SourceGap::none) sampled.gaps.insert(record.gap);
  const auto [found, is_new] =
      sampled.places.try_emplace(places_ < max_places ? place_of(record) : Place());
  places_ += is_new ? 1 : 0;
  for (size_t at = 0; at < std::min({record.reasons.size(), record.samples.size(), max_reasons});
       ++at) {
    if (record.samples[at] > 0) found->second.add(record.reasons[at], record.samples[at]);
  }
}

KernelSource SourceSamples::of(const KernelSummary& kernel) const {
  const auto family = kernels_.find({kernel.base_name, kernel.symbol});
  if (family == kernels_.end()) return {};
  KernelSource source;
  std::map<Place, Stalls> places;
  for (const auto& [build, sampled] : family->second) {
    if (kernel.build && build != *kernel.build) continue;
    source.launches += sampled.launches;
    source.gaps.insert(sampled.gaps.begin(), sampled.gaps.end());
    for (const auto& [place, stalls] : sampled.places) places[place].add(stalls);
  }

  struct Gathered : HotLine {
    Total through_callers = 0;
  };
  std::map<std::pair<DeviceLine, OptionalInt>, Gathered> lines;
  const auto row_for = [&](std::span<const DeviceLine> chain, OptionalInt offset, Total samples) {
    Gathered& row =
        lines.try_emplace({chain.front(), offset}, Gathered{{chain.front(), offset}}).first->second;
    if (samples > row.through_callers) row.callers.assign(chain.begin() + 1, chain.end());
    row.through_callers = std::max(row.through_callers, samples);
    return &row;
  };
  for (const auto& [place, stalls] : places) {
    const auto& [chain, offset] = place;
    source.stalls.add(stalls);
    if (chain.empty() || stalls.total() == 0) continue;
    row_for(chain, offset, stalls.total())->stalls.add(stalls);
    for (auto caller = chain.begin() + 1; caller != chain.end(); ++caller) {
      // A template may be inlined into itself.
      if (std::find(chain.begin(), caller, *caller) == caller)
        row_for({caller, chain.end()}, {}, stalls.total())->inlined.add(stalls);
    }
  }
  for (auto& [key, line] : lines) source.lines.push_back(std::move(line));
  std::ranges::stable_sort(source.lines, std::greater(),
                           [](const HotLine& line) { return line.stalls.total(); });
  return source;
}

}  // namespace gpuprofile::tool
