#include "analysis/timeline/step_finder.h"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

namespace gpuprofile::tool {
namespace {

bool is_named_like_a_step(std::string name) {
  constexpr auto words = std::to_array<std::string_view>({"step", "iter", "iteration", "batch"});
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  name.erase(name.find_last_not_of("0123456789*#_-:=/[]() ") + 1);
  return name.find("optim") == std::string::npos &&
         std::ranges::any_of(words, [&](std::string_view word) { return name.ends_with(word); });
}

/// Without the program's start and end.
std::span<const NameId> middle_half(std::span<const NameId> names) {
  return names.subspan(names.size() / 4, names.size() / 2);
}

/// By Knuth, Morris and Pratt's table of borders.
size_t shortest_period(std::span<const NameId> names) {
  std::vector<size_t> borders(names.size() + 1);
  for (size_t at = 1, border = 0; at < names.size(); ++at) {
    while (border > 0 && names[at] != names[border]) border = borders[border];
    if (names[at] == names[border]) ++border;
    borders[at + 1] = border;
  }
  return names.size() - borders.back();
}

}  // namespace

void RangeUse::add(const Event& range) {
  ++count;
  open_ns += range.length_ns;
  first_start_ns = std::min(first_start_ns, range.start_ns);
  last_end_ns = std::max(last_end_ns, range.end_ns());
}

// A name with :: in it is a framework's operator.
bool may_be_step(const Range& range) {
  constexpr size_t deepest = 4;
  return range.ranges.size() < deepest && range.name.find("::") == std::string_view::npos;
}

std::optional<RangeId> choose_step_range(const std::map<RangeId, RangeUse>& uses,
                                         const RangeTree& tree) {
  std::optional<RangeId> best;
  std::tuple<bool, Total, int64_t, std::string_view> best_merit;
  for (const auto& [id, use] : uses) {
    const bool named = is_named_like_a_step(tree[id].name);
    // Under any other name, it must fill the loop: `forward` does not.
    const bool fills = ratio(use.open_ns, use.last_end_ns - use.first_start_ns) >= 0.9;
    const decltype(best_merit) merit(named, use.open_ns, -std::ssize(tree.lineage(id)),
                                     tree[id].name);
    if (use.count < fewest_steps || !(named || fills) || (best && merit <= best_merit)) continue;
    best = id;
    best_merit = merit;
  }
  return best;
}

void RhythmFinder::add(NameId name) {
  if (kept_.size() < max_kept) kept_.push_back(name);
  Beat& beat = beats_[name];
  if (beat.last >= 0) {
    const int64_t distance = position_ - beat.last;
    if (distance == beat.period) {
      ++beat.lead;
      ++beat.repeats;
    } else if (beat.lead > 0) {
      --beat.lead;
    } else {
      // A first step often has a few operations more, which set things up.
      const bool follows_first = beat.repeats == 1 && beat.period > distance;
      beat = {.period = distance, .repeats = 1, .first = follows_first ? beat.first : beat.last};
    }
  }
  beat.last = position_++;
}

std::optional<Rhythm> RhythmFinder::rhythm() const {
  const std::optional<Rhythm> voted = by_vote();
  if (voted && mostly_repeats_after(voted->period)) return voted;
  const std::optional<Rhythm> exact = exact_cycle();
  return exact ? exact : voted;
}

// A model's layers repeat within its step, and logging repeats every few steps. The step is the
// longest period that at least half as many names keep as keep any other. Fewer names will do if
// they open and close the run, as an embedding and a head do and logging does not.
std::optional<Rhythm> RhythmFinder::by_vote() const {
  struct Candidate {
    Rhythm earliest;
    int64_t names = 0;
    int64_t last = 0;
  };
  std::map<int64_t, Candidate, std::greater<>> by_period;
  int64_t most_names = 0;
  for (const auto& [name, beat] : beats_) {
    if (beat.repeats < fewest_steps || 2 * beat.repeats * beat.period < position_) continue;
    Candidate& candidate = by_period[beat.period];
    if (candidate.names == 0 || beat.first < candidate.earliest.first)
      candidate.earliest = {name, beat.period, beat.first, beat.last};
    candidate.last = std::max(candidate.last, beat.last);
    most_names = std::max(most_names, ++candidate.names);
  }
  const auto popular = std::ranges::find_if(
      by_period, [&](const auto& each) { return 2 * each.second.names >= most_names; });
  if (popular == by_period.end()) return std::nullopt;
  const Candidate& inner = popular->second;
  const auto encloses = [&](const auto& each) {
    const Candidate& outer = each.second;
    // One name that does both is a check before and after, not a part of the step.
    return outer.earliest.first < inner.earliest.first && outer.last > inner.last &&
           outer.earliest.last < inner.last;
  };
  return std::find_if(by_period.begin(), popular, encloses)->second.earliest;
}

std::optional<Rhythm> RhythmFinder::exact_cycle() const {
  const std::span<const NameId> middle = middle_half(kept_);
  const auto period = static_cast<int64_t>(shortest_period(middle));
  if (period < 2 || std::ssize(middle) < fewest_steps * period) return std::nullopt;
  auto first = kept_.begin() + (middle.data() - kept_.data());
  while (first != kept_.begin() && first[-1] == first[period - 1]) --first;
  const auto end = std::mismatch(first + period, kept_.end(), first).first;
  const bool goes_on = end == kept_.end() && position_ > std::ssize(kept_);
  const int64_t from = first - kept_.begin();
  return Rhythm{.anchor = *first,
                .period = period,
                .first = from,
                .last = goes_on ? beats_.find(*first)->last
                                : from + ((((end - first) / period) - 1) * period),
                .stride = std::count(first, first + period, *first)};
}

bool RhythmFinder::mostly_repeats_after(int64_t period) const {
  const std::span<const NameId> middle = middle_half(kept_);
  int64_t alike = 0;
  for (auto at = static_cast<size_t>(period); at < middle.size(); ++at)
    alike += middle[at] == middle[at - static_cast<size_t>(period)] ? 1 : 0;
  return 4 * alike >= 3 * (std::ssize(middle) - period);
}

}  // namespace gpuprofile::tool
