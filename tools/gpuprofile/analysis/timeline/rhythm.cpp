#include "analysis/timeline/rhythm.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <utility>

#include "analysis/median.h"

namespace gpuprofile::tool {
namespace {

/// Another shape of input may take a kernel more or less.
bool is_about(int64_t distance, int64_t period) {
  const int64_t difference = std::abs(distance - period);
  return 8 * difference < period || (difference == 1 && std::min(distance, period) >= 4);
}

size_t bits_in(int64_t number) { return std::bit_width(static_cast<uint64_t>(number)); }

bool have_one_name(const Launched& a, const Launched& b) { return a.name == b.name; }

/// Without the program's start and end.
std::span<const Launched> middle_half(std::span<const Launched> all) {
  return all.subspan(all.size() / 4, all.size() / 2);
}

/// By Knuth, Morris and Pratt's table of borders.
int64_t shortest_period(std::span<const Launched> all) {
  std::vector<uint32_t> borders(all.size() + 1);
  for (uint32_t at = 1, border = 0; at < all.size(); ++at) {
    while (border > 0 && all[at].name != all[border].name) border = borders[border];
    if (all[at].name == all[border].name) ++border;
    borders[at + 1] = border;
  }
  return std::ssize(all) - borders.back();
}

/// The earliest of these names and their beats, leaving out those that began long before the others
/// or come far more often. A memset may serve the start-up too, and a kernel its autotuner.
const auto& anchor_among(const auto& voters) {
  std::vector<int64_t> firsts;
  std::vector<int64_t> launches;
  for (const auto& [name, beat] : voters) {
    firsts.push_back(beat.first);
    launches.push_back(beat.launches);
  }
  const int64_t usual_first = median_of(firsts);
  const int64_t usual_launches = median_of(launches);
  return *std::ranges::min_element(voters, {}, [&](const auto& voter) {
    const auto& beat = voter.second;
    return std::tuple(beat.first < usual_first - (fewest_steps * beat.period),
                      4 * beat.launches > 5 * usual_launches, beat.first);
  });
}

}  // namespace

void RhythmFinder::add(const Event& work) {
  const Launched launched{work.name, static_cast<float>(work.length_ns), work.computes(),
                          work.trait == Trait::optimizes};
  if (kept_.size() < max_kept) kept_.push_back(launched);
  vote_.add(launched);
}

void RhythmFinder::add_load() {
  const int64_t position = std::ssize(kept_);
  if (loads_.empty() || loads_.back() != position) loads_.push_back(position);
}

void RhythmFinder::Vote::add(const Launched& work) {
  Beat& beat = beats_[work.name];
  if (beat.last >= 0) {
    const int64_t distance = position_ - beat.last;
    const bool keeps_period = is_about(distance, beat.period);
    if (keeps_period) {
      ++beat.lead;
    } else if (beat.lead > 0) {
      --beat.lead;
    } else {
      // A first step often has a few operations more, which set things up.
      const bool follows_first = beat.repeats == 1 && beat.period > distance;
      beat = {.period = distance,
              .first = follows_first ? beat.first : beat.last,
              .before_last_ns = beat.before_last_ns,
              .launches = beat.launches};
    }
    if (keeps_period || beat.repeats == 0) {
      ++beat.repeats;
      beat.period = distance;
      beat.until = position_;
      beat.covered_ns += all_ns_ - beat.before_last_ns;
    }
  }
  ++beat.launches;
  beat.optimizes = work.optimizes;
  if (work.optimizes)
    ++optimizer_pauses_.at(bits_in(position_ - std::exchange(last_optimized_, position_)));
  beat.last = position_++;
  beat.before_last_ns = all_ns_;
  all_ns_ += work.gpu_ns;
}

// A loop of whole graphs has few operations, and one of tiny kernels little time.
std::optional<Rhythm> RhythmFinder::Vote::winner() const {
  const auto by_time = [&](const Beat& beat) { return 2 * beat.covered_ns >= all_ns_; };
  const auto by_count = [&](const Beat& beat) {
    return 2 * beat.repeats * beat.period >= position_ - from_;
  };
  const std::optional<Rhythm> found = winner_among(by_time);
  return found ? found : winner_among(by_count);
}

bool RhythmFinder::Vote::optimizes_once_in(const Beat& beat) const {
  const std::span long_pauses = std::span(optimizer_pauses_).subspan(bits_in(beat.period * 3 / 4));
  return beat.optimizes && 2 * std::reduce(long_pauses.begin(), long_pauses.end()) >= beat.repeats;
}

// A model's layers repeat within its step, and logging repeats every few steps. The step is the
// longest period that at least half as many names keep as keep any other. Fewer names will do if
// they open and close the run, as an embedding and a head do and logging does not, or if they are
// the optimizer's, which follows the batches whose gradients it adds up.
std::optional<Rhythm> RhythmFinder::Vote::winner_among(auto&& covers_half) const {
  struct Candidate {
    Rhythm earliest;
    int64_t names = 0;
    int64_t last = 0;
    bool optimizes = false;
  };
  std::vector<std::pair<NameId, Beat>> voters;
  for (const auto& [name, beat] : beats_) {
    if (beat.repeats >= fewest_steps && covers_half(beat)) voters.emplace_back(name, beat);
  }
  std::ranges::stable_sort(voters, {}, [](const auto& each) { return -each.second.period; });
  std::vector<Candidate> candidates;
  int64_t most_names = 0;
  for (std::span rest(voters); !rest.empty();) {
    const int64_t period = rest.front().second.period;
    const auto others = std::ranges::find_if_not(
        rest, [&](const auto& each) { return is_about(each.second.period, period); });
    const std::span alike(rest.begin(), others);
    rest = rest.subspan(alike.size());
    const auto& [name, beat] = anchor_among(alike);
    Candidate candidate{{name, beat.period, beat.first, beat.last}, std::ssize(alike)};
    for (const auto& voter : alike) {
      candidate.last = std::max(candidate.last, voter.second.last);
      candidate.optimizes |= optimizes_once_in(voter.second);
    }
    most_names = std::max(most_names, candidates.emplace_back(candidate).names);
  }
  const auto inner = std::ranges::find_if(
      candidates, [&](const Candidate& each) { return 2 * each.names >= most_names; });
  if (inner == candidates.end()) return std::nullopt;
  const auto encloses = [&](const Candidate& outer) {
    if (outer.optimizes) return true;
    // One name that does both is a check before and after, not a part of the step.
    return outer.earliest.first < inner->earliest.first && outer.last > inner->last &&
           outer.earliest.last < inner->last;
  };
  return std::find_if(candidates.begin(), inner, encloses)->earliest;
}

std::optional<Rhythm> RhythmFinder::rhythm(bool is_whole) const {
  std::optional<Rhythm> loop = loop_by(vote_, 0);
  if (vote_.position() > std::ssize(kept_)) return loop;
  if (loop) {
    loop = loop_after_tuning(*loop).value_or(*loop);
  } else if (!loads_.empty()) {
    // In a short trial, the start-up may launch more than the loop does.
    loop = long_loop_from(loads_.back());
  }
  if (loop) cut_into_steps(*loop, kept_, is_whole);
  return loop;
}

std::optional<Rhythm> RhythmFinder::loop_by(const Vote& vote, int64_t from) const {
  std::optional<Rhythm> voted = vote.winner();
  if (voted && mostly_repeats_after(voted->period, voted->first)) return voted;
  const std::optional<Rhythm> exact = exact_cycle(vote, from);
  return exact || must_repeat_ ? exact : voted;
}

// An autotuner times one kernel after another in a short loop, and loads code as it goes.
std::optional<Rhythm> RhythmFinder::loop_after_tuning(const Rhythm& loop) const {
  constexpr int64_t longest_trial = 8;
  const int64_t until = vote_.steady_until(loop.anchor);
  const auto load = std::ranges::upper_bound(loads_, loop.first + (fewest_steps * loop.period));
  if (loop.period > longest_trial || load == loads_.end() || *load >= until) return std::nullopt;
  return long_loop_from(until + 1);
}

std::optional<Rhythm> RhythmFinder::long_loop_from(int64_t from) const {
  constexpr int64_t fewest_later_steps = 10;
  Vote rest(from);
  for (const Launched& work : std::span(kept_).subspan(from)) rest.add(work);
  const std::optional<Rhythm> later = loop_by(rest, from);
  return later && later->last - later->first >= fewest_later_steps * later->period ? later
                                                                                   : std::nullopt;
}

std::optional<Rhythm> RhythmFinder::exact_cycle(const Vote& vote, int64_t from) const {
  const std::span<const Launched> middle = middle_half(std::span(kept_).subspan(from));
  const int64_t period = shortest_period(middle);
  if (period < 2 || std::ssize(middle) < fewest_steps * period) return std::nullopt;
  auto first = kept_.begin() + (middle.data() - kept_.data());
  while (first != kept_.begin() + from && first[-1].name == first[period - 1].name) --first;
  const auto end = std::mismatch(first + period, kept_.end(), first, have_one_name).first;
  const bool goes_on = end == kept_.end() && vote.position() > std::ssize(kept_);
  const int64_t begin = first - kept_.begin();
  return Rhythm{.anchor = first->name,
                .period = period,
                .first = begin,
                .last = goes_on ? vote.last_of(first->name)
                                : begin + ((((end - first) / period) - 1) * period),
                .stride = std::ranges::count(first, first + period, first->name, &Launched::name)};
}

bool RhythmFinder::mostly_repeats_after(int64_t period, int64_t from) const {
  const std::span<const Launched> middle =
      middle_half(std::span(kept_).subspan(std::min(from, std::ssize(kept_))));
  int64_t alike = 0;
  for (auto at = static_cast<size_t>(period); at < middle.size(); ++at)
    alike += have_one_name(middle[at], middle[at - static_cast<size_t>(period)]) ? 1 : 0;
  return 4 * alike >= 3 * (std::ssize(middle) - period);
}

}  // namespace gpuprofile::tool
