// What the host does that leaves the GPU idle.
#include <array>
#include <utility>
#include <variant>

#include "analysis/blind_spots.h"
#include "analysis/lines/line_text.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "base/text.h"
#include "model/other_profilers.h"

namespace gpuprofile::tool::rules {
namespace {

std::string name_text(const Profile& profile, NameId id) {
  return in_a_sentence(profile.names()[id].text);
}

std::string in_range(const Profile& profile, RangeId range) {
  return range == RangeTree::root ? "" : ", in range " + profile.ranges().path_text(range);
}

/// The places that are one finding, and that of them which costs most.
template <class Place, class Cost>
struct Group : Cost {
  Place worst{};
  Total worst_ns = 0;

  void join(const Place& place, const Cost& cost) {
    Cost::merge(cost);
    if (cost.total_ns() <= worst_ns) return;
    worst = place;
    worst_ns = cost.total_ns();
  }
};
using Habit = Group<Pause, PauseCost>;

/// The recurring pauses with these causes, joined where `key_of` gives the same, if they matter.
std::vector<Habit> habits_of(const Study& study, std::initializer_list<Cause> causes,
                             auto&& key_of) {
  const Profile& profile = study.lead();
  if (!doubt_about_gaps(study.whole).empty()) return {};
  const bool is_a_loop = study.loop() != nullptr;
  std::map<std::invoke_result_t<decltype(key_of), Pause, PauseCost>, Habit> groups;
  for (const auto& [pause, cost] : profile.get<Timeline>().idle().habits().pauses()) {
    if ((pause.is_frequent || is_a_loop) && std::ranges::count(causes, pause.cause) > 0 &&
        !is_compiling(profile.places(), pause, cost))
      groups[key_of(pause, cost)].join(pause, cost);
  }
  std::vector<Habit> habits;
  for (auto& [key, habit] : groups) {
    if (matters(profile, habit.total_ns())) habits.push_back(std::move(habit));
  }
  return habits;
}

constexpr auto all_in_one = [](const Pause& /*pause*/, const PauseCost& /*cost*/) { return 0; };

/// "between a and b, in range r"
std::string place_text(const Profile& profile, const Pause& pause) {
  return formatted("between {} and {}{}", name_text(profile, pause.before),
                   name_text(profile, pause.after), in_range(profile, pause.range));
}

/// Empty unless host samples cover half of the time.
Lines lines_if_sampled(const Places& places, const PauseCost& cost) {
  Lines lines = sampled_lines_of(places, cost.origins);
  return 2 * lines.rest.ns <= lines.total.ns ? lines : Lines();
}

/// What the frames of a framework show the host to be doing. The first that fits counts.
struct Occupation {
  std::string_view file;
  /// Empty for any.
  std::string_view function;
  std::string_view advice;
};
constexpr auto occupations = std::to_array<Occupation>({
    {"/torch/utils/data/_utils/fetch.py", "",
     "It loads its input itself. Load ahead, with the DataLoader's num_workers."},
    {"/torch/utils/data/dataloader.py", "_get_data",
     "It waits for the DataLoader's workers. Raise num_workers, or give each sample less work."},
    {"/torch/utils/data/dataloader.py", "__iter__",
     "It starts the DataLoader's workers anew. Keep them, with persistent_workers=True."},
    {"/torch/utils/data/dataloader.py", "",
     "It waits for its input. Raise the DataLoader's num_workers."},
    {"/torch/serialization.py", "save", "It saves tensors. Save less often, or on another thread."},
});
constexpr std::string_view overlap_advice =
    "Make that work cheaper, move it to another thread, or queue the next launches before it.";

Finding with_what_the_host_did(const Profile& profile, const Habit& habit, const Lines& lines) {
  const auto* found = std::ranges::find_if(occupations, [&](const Occupation& each) {
    const Total ns = sampled_in(profile.places(), habit.origins, [&](const CodeLine& frame) {
      return frame.file.ends_with(each.file) &&
             (each.function.empty() || frame.function == each.function);
    });
    return 2 * ns > lines.total.ns - lines.rest.ns;
  });
  Finding finding =
      located(profile,
              {.text = formatted("The GPU sat idle {} while the host did other work{}.",
                                 times_text(habit), in_range(profile, habit.worst.range))},
              "The host was at", lines);
  finding.text += formatted(" {}", found != occupations.end() ? found->advice : overlap_advice);
  return finding;
}

Finding with_the_launches_around(const Profile& profile, const Habit& habit) {
  const bool is_python = profile.processes().any([](const ProcessSummary& each) {
    return profiler_of(each.process) == profilers::torch ||
           (!each.process.command.empty() && contains(each.process.command.front(), "python"));
  });
  std::string text = formatted(
      "The GPU sat idle {} while the host did other work, {}. {} The log does not show what work: "
      "{}.",
      times_text(habit), place_text(profile, habit.worst), overlap_advice,
      is_python && !profile.stacks().has_python_frames()
          ? "`gpuprofile run` records its Python line, unless [trace] stacks is off"
          : "an NVTX range around each part would name it");
  const std::string before = lines_text(profile.places(), lines_of(profile.places(), habit.before));
  if (!before.empty()) text += formatted(" The gap follows the launch at {}.", before);
  return located(profile, {.text = text}, "It ends with the launch at", habit.after);
}

Finding with_stake(Finding finding, const Instances& times) {
  finding.at_stake_ns = times.total_ns();
  finding.example = times.typical();
  return finding;
}

/// Why it waits, and what to do instead.
std::pair<std::string, std::string_view> purpose_of(const Profile& profile, const WaitSite& site) {
  if (site.kind == EventKind::read_back) {
    return {"to read one value back, as .item() does",
            "Keep the value on the GPU, and read it less often or after the loop."};
  }
  const std::string name = name_text(profile, site.work);
  if (site.downloads) return {"for " + name, "Fetch the data less often, and more of it at once."};
  if (name.starts_with("memcpyHto")) {
    return {"for " + name,
            "Copy from pinned memory without waiting (PyTorch: non_blocking=True), or keep the "
            "data on the GPU."};
  }
  return {"for " + name, "Wait once, after the loop: a stream keeps its work in order anyway."};
}

}  // namespace

std::vector<Finding> host_bound(const Study& study) {
  const Profile& profile = study.lead();
  const auto line_or_place = [&](Pause pause, const PauseCost& cost) {
    const Lines lines = lines_if_sampled(profile.places(), cost);
    pause.is_frequent = false;
    using Key = std::variant<Pause, CodeLine>;
    return lines.rows.empty() ? Key(pause) : Key(lines.rows.front().line);
  };
  std::vector<Habit> habits = habits_of(study, {Cause::host}, line_or_place);
  std::ranges::stable_sort(habits, std::greater(), &Habit::total_ns);
  std::vector<Finding> found;
  bool has_unknown = false;
  for (const Habit& habit : habits) {
    const Lines lines = lines_if_sampled(profile.places(), habit);
    // Of further places, nothing could be said but that the cause is not known.
    if (lines.rows.empty() && std::exchange(has_unknown, true)) continue;
    found.push_back(with_stake(lines.rows.empty() ? with_the_launches_around(profile, habit)
                                                  : with_what_the_host_did(profile, habit, lines),
                               habit));
  }
  for (const Habit& habit : habits_of(study, {Cause::callback}, all_in_one)) {
    const std::string text = formatted(
        "The GPU sat idle {} while a stream callback ran on the host, {}. Queue the host function "
        "in a stream of its own, after an event.",
        times_text(habit), place_text(profile, habit.worst));
    found.push_back(with_stake(
        located(profile, {.text = text}, "It holds up the launch at", habit.after), habit));
  }
  return found;
}

std::vector<Finding> alloc_in_loop(const Study& study) {
  std::vector<Finding> found;
  for (const Habit& habit : habits_of(study, {Cause::alloc, Cause::free}, all_in_one)) {
    const std::string text = formatted(
        "The GPU sat idle {} while the host allocated or freed memory, {}. Allocate once, before "
        "the loop, or from a pool with cudaMallocAsync.",
        times_text(habit), place_text(study.lead(), habit.worst));
    found.push_back(
        with_stake(located(study.lead(), {.text = text}, "That is at", habit.origins), habit));
  }
  return found;
}

// Dropping one of a step's waits gains little while the others stay, so they are one finding.
std::vector<Finding> wait_in_loop(const Study& study) {
  const Profile& profile = study.lead();
  Group<WaitSite, Occurrences> waits;
  const auto& sites = profile.get<Timeline>().idle().habits().waits();
  Total most_ns = 0;
  for (const auto& [site, cost] : sites) most_ns = std::max(most_ns, cost.total_ns());
  for (const auto& [site, cost] : sites) {
    if (20 * cost.total_ns() >= most_ns) waits.join(site, cost);
  }
  if (waits.count() == 0 || !doubt_about_gaps(study.whole).empty()) return {};
  const auto [purpose, advice] = purpose_of(profile, waits.worst);
  const std::string text = formatted(
      "The GPU sat idle {} after the host had waited in {}{}, {}{}. {}", times_text(waits),
      name_text(profile, waits.worst.call), in_range(profile, waits.worst.range),
      10 * waits.worst_ns < 9 * waits.total_ns() ? "above all " : "", purpose, advice);
  return if_it_matters(profile,
                       {.text = text,
                        .gist = waits.worst.kind == EventKind::read_back ? "as .item()" : "",
                        .at_stake_ns = waits.total_ns()},
                       "It waits at", waits);
}

std::vector<Finding> launch_bound(const Study& study) {
  constexpr int64_t fewest_launches = 100;
  const Occurrences& gaps = study.lead().get<Timeline>().idle().habits().late_launches();
  if (gaps.count() < fewest_launches || !doubt_about_gaps(study.whole).empty()) return {};
  return if_it_matters(
      study.lead(),
      {.text = formatted("Kernels end faster than they can be launched: the GPU sat idle {}. "
                         "Capture the sequence in a CUDA graph, and replay that.",
                         times_text(gaps)),
       .at_stake_ns = gaps.total_ns()},
      "They are launched at", gaps);
}

}  // namespace gpuprofile::tool::rules
