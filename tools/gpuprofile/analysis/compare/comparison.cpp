#include "analysis/compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/profile.h"

namespace gpuprofile::tool {
namespace {

constexpr double errors_in_noise = 3;
/// Runs differ by a little that no run's own launches show, such as where its memory lies.
constexpr double least_noise = 0.01;

std::optional<double> relative_to(double part, double whole) {
  return whole != 0 ? std::optional(part / std::abs(whole)) : std::nullopt;
}

/// Steps that the program marked. Those inferred from launches say no more than the launches do.
struct MarkedSteps {
  std::set<std::string> ranges;
  Total count = 0;
};

MarkedSteps marked_steps_of(const Profile& profile) {
  const auto& timeline = profile.get<Timeline>();
  // Summarised steps leave no ranges, so those that can be counted may be only the first.
  if (timeline.has_summaries()) return {};
  MarkedSteps marked;
  for (const ProcessSummary* process : profile.processes().sorted()) {
    const Steps* steps = timeline.steps_of(process->id);
    if (steps == nullptr || !steps->range) continue;
    marked.ranges.insert(profile.ranges().path_text(*steps->range));
    marked.count += steps->count;
  }
  return marked;
}

/// The median ratio of counts, by launch, so that set-up has little say. Where half of the launches
/// say one thing and half another, the runs are taken to be as alike as that allows.
double ratio_of_launches(const std::vector<Match>& matches) {
  std::vector<std::pair<double, Total>> votes;
  Total all = 0;
  for (const Match& match : matches) {
    const int64_t weight = std::min(match.before.count, match.after.count);
    if (weight > 0) votes.emplace_back(ratio(match.after.count, match.before.count), weight);
    all += weight;
  }
  std::ranges::sort(votes);
  Total seen = 0;
  for (size_t at = 0; at < votes.size(); ++at) {
    seen += votes[at].second;
    if (2 * seen == all) return std::clamp(1.0, votes[at].first, votes[at + 1].first);
    if (2 * seen > all) return votes[at].first;
  }
  return 1;
}

/// Whether the work whose count follows `length` is a fair part of the time, and outweighs the work
/// that only one run has, which would be scaled on its word.
bool time_bears_out(double length, const std::vector<Match>& matches) {
  constexpr double least_share = 0.1;
  Total all_ns = 0;
  Total following_ns = 0;
  Total unmatched_ns = 0;
  for (const Match& match : matches) {
    const Total ns = match.before.timed.total_ns + match.after.timed.total_ns;
    all_ns += ns;
    if (match.before.count == 0 || match.after.count == 0) {
      unmatched_ns += ns;
      continue;
    }
    const double own = ratio(match.after.count, match.before.count);
    if (std::abs(own - length) < std::abs(own - 1)) following_ns += ns;
  }
  return following_ns > unmatched_ns && ratio(following_ns, all_ns) >= least_share;
}

RunLength length_of_runs(const Profile& before, const Profile& after,
                         const std::vector<Match>& matches) {
  const MarkedSteps earlier = marked_steps_of(before);
  const MarkedSteps later = marked_steps_of(after);
  if (earlier.count > 0 && earlier.ranges == later.ranges)
    return {.ratio = ratio(later.count, earlier.count), .by = "steps"};
  const double length = ratio_of_launches(matches);
  if (length == 1 || time_bears_out(length, matches)) return {.ratio = length, .by = "launches"};
  return {.by = "launches", .doubted_ratio = length};
}

/// Set-up is launched as often in a longer run, and the loop's work in proportion, give or take a
/// launch. A kernel may serve both, so the length explains any count between the two.
double expected_count_of(const Match& match, double length) {
  const auto before = static_cast<double>(match.before.count);
  const auto after = static_cast<double>(match.after.count);
  if (length == 1 || before == 0) return before;
  if (after == 0) return before * length;
  if (before > 1 && std::abs(after - (before * length)) < std::max(length, 1.0)) return after;
  return std::clamp(after, before * std::min(length, 1.0), before * std::max(length, 1.0));
}

std::vector<CounterShift> shared_counters(const Match& match) {
  const auto of_a_launch = [](const CombinedCounter& counter) {
    return counter.combine == Combine::sum ? counter.per_launch : counter.value;
  };
  std::vector<CounterShift> shifts;
  for (const CombinedCounter& later : match.after.counters) {
    const auto earlier =
        std::ranges::find(match.before.counters, later.name, &CombinedCounter::name);
    if (earlier == match.before.counters.end()) continue;
    shifts.push_back({later.name, later.unit, of_a_launch(*earlier), of_a_launch(later)});
  }
  return shifts;
}

Trend verdict_on(const Change& change) {
  if (change.before.count == 0) return Trend::added;
  if (change.after.count == 0) return Trend::gone;
  const Shift launch = change.per_launch().value_or(Shift());
  const auto count = static_cast<double>(change.after.count);
  const double extra = count - change.expected_count;
  const bool count_moved = std::abs(extra) > least_noise * change.expected_count;
  // Where both moved, the one that explains more of the effect.
  const bool by_count =
      count_moved && std::abs(extra * launch.before_ns) > std::abs(count * launch.growth_ns());
  if (launch.is_real() && !by_count) return launch.growth_ns() > 0 ? Trend::slower : Trend::faster;
  if (!count_moved) return Trend::same;
  return extra > 0 ? Trend::more : Trend::fewer;
}

Change change_of(Match match, double length) {
  Change change{std::move(match)};
  change.timings = timings_of(change.before.timed, change.after.timed);
  change.expected_count = expected_count_of(change, length);
  change.counters = shared_counters(change);
  change.verdict = verdict_on(change);
  return change;
}

}  // namespace

std::optional<double> Shift::change() const { return relative_to(growth_ns(), before_ns); }
std::optional<double> Shift::noise() const { return relative_to(noise_ns(), before_ns); }
bool Shift::is_real() const { return std::abs(growth_ns()) > noise_ns(); }

double Shift::noise_ns() const {
  return std::max(errors_in_noise * error_ns, least_noise * before_ns);
}

void Shift::add(const Shift& part) {
  before_ns += part.before_ns;
  after_ns += part.after_ns;
  error_ns = std::hypot(error_ns, part.error_ns);
}

std::optional<double> CounterShift::change() const { return relative_to(after - before, before); }

bool CounterShift::is_real() const {
  return std::abs(after - before) > least_noise * std::abs(before);
}

std::optional<Shift> Change::per_launch() const {
  if (timings.before.mean_ns <= 0 || timings.after.mean_ns <= 0) return std::nullopt;
  return Shift{.before_ns = timings.before.mean_ns,
               .after_ns = timings.after.mean_ns,
               .error_ns = std::hypot(timings.before.error_ns, timings.after.error_ns)};
}

Shift Change::in_all() const {
  // A run that lost all of its times is taken to be like the other.
  const Timing& earlier = timings.before.mean_ns > 0 ? timings.before : timings.after;
  const Timing& later = timings.after.mean_ns > 0 ? timings.after : timings.before;
  const auto count = static_cast<double>(after.count);
  return {.before_ns = expected_count * earlier.mean_ns,
          .after_ns = count * later.mean_ns,
          .error_ns = std::hypot(expected_count * earlier.error_ns, count * later.error_ns)};
}

Shift Change::of_strays() const {
  const auto earlier = static_cast<double>(timings.before.stray_ns);
  const auto later = static_cast<double>(timings.after.stray_ns);
  // So few have no spread to go by. As much as both runs have may come and go by chance.
  return {.before_ns = earlier, .after_ns = later, .error_ns = std::min(earlier, later)};
}

bool Change::differs() const {
  return verdict != Trend::same || std::ranges::any_of(counters, &CounterShift::is_real);
}

Shift Comparison::with_strays() const {
  Shift all = usual;
  all.add(strays);
  return all;
}

bool Comparison::strays_count() const {
  if (std::abs(strays.growth_ns()) <= usual.noise_ns()) return false;
  return with_strays().is_real() || !usual.is_real();
}

Comparison compare_runs(const Profile& before, const Profile& after,
                        std::span<const Pairing> pairings) {
  std::vector<Match> matches = matches_of(before, after, pairings);
  Comparison comparison{.length = length_of_runs(before, after, matches)};
  for (Match& match : matches) {
    comparison.changes.push_back(change_of(std::move(match), comparison.length.ratio));
    comparison.usual.add(comparison.changes.back().in_all());
    comparison.strays.add(comparison.changes.back().of_strays());
  }
  std::ranges::sort(comparison.changes, {}, [](const Change& change) {
    return std::pair(-std::abs(change.in_all().growth_ns()),
                     std::tuple<std::string_view, std::string_view, std::string_view>(
                         change.name, change.signature, word_for(change.kind)));
  });
  return comparison;
}

}  // namespace gpuprofile::tool
