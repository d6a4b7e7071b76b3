#include "analysis/lines/work_by_origin.h"

#include <algorithm>

#include "model/portion.h"

namespace gpuprofile::tool {

/// One process's summaries of one name, and the stacks that they came from.
class WorkByOrigin::Division {
 public:
  explicit Division(const Line& first) : first_(first) {}

  bool takes(const Line& line) const {
    return line.process == first_.process && line.name == first_.name;
  }

  void add(const Line& line) {
    const OriginWork work{line.count, line.ns, line.estimated ? line.ns : 0};
    if (!line.stack) {
      summarised_ += work;
      return;
    }
    if (stacks_.empty() || stacks_.back().first != line.origin)
      stacks_.push_back({line.origin, {}});
    stacks_.back().second += work;
    in_stacks_ += work;
    is_sample_ |= line.estimated;
  }

  void conclude(IdMap<OriginId, OriginWork>& totals) const {
    if (summarised_.count == 0) return;
    // Stacks hold more than the summaries do where an export has cut some of those away.
    const bool scales = is_sample_ || in_stacks_.gpu_ns > summarised_.gpu_ns ||
                        in_stacks_.count > summarised_.count;
    // A process that is killed has not logged the stacks of its last stretch, which may differ.
    OriginWork covered = summarised_;
    if (is_sample_ && 5 * in_stacks_.count < 4 * summarised_.count) {
      const Portion part = Portion::start_of(summarised_.count).next(in_stacks_.count);
      covered = {.count = in_stacks_.count, .gpu_ns = part.of(summarised_.gpu_ns)};
    }
    OriginWork rest = summarised_;
    Portion of_count = Portion::start_of(in_stacks_.count);
    Portion of_time = Portion::start_of(in_stacks_.gpu_ns);
    for (auto [origin, work] : stacks_) {
      of_count = of_count.next(work.count);
      of_time = of_time.next(work.gpu_ns);
      if (scales) {
        const Total ns = of_time.of(covered.gpu_ns);
        work = {.count = of_count.of(covered.count), .gpu_ns = ns, .estimated_ns = ns};
      }
      totals[origin] += work;
      rest.count -= work.count;
      rest.gpu_ns -= work.gpu_ns;
    }
    rest.estimated_ns = std::min(rest.estimated_ns, rest.gpu_ns);
    if (rest.count > 0 || rest.gpu_ns > 0) totals[first_.origin] += rest;
  }

 private:
  Line first_;
  OriginWork summarised_;
  std::vector<std::pair<OriginId, OriginWork>> stacks_;
  OriginWork in_stacks_;
  bool is_sample_ = false;
};

void WorkByOrigin::add(const Ids& ids, const Summary& summary) {
  if (summary.count < 1 || summary.kind == OperationKind::migration) return;
  lines_.add({ids.process, ids.name->id, std::nullopt, ids.origin, summary.count,
              timed_count(summary) > 0 ? *summary.total_ns : 0, summary.estimated > 0});
}

void WorkByOrigin::add(const Ids& ids, const StackTotal& total) {
  lines_.add({ids.process, ids.name->id, total.stack, ids.origin, length_of(total.count),
              length_of(total.total_ns), total.estimated});
}

void WorkByOrigin::merge(const WorkByOrigin& other) {
  for (const auto& [origin, work] : other.totals_) totals_[origin] += work;
}

void WorkByOrigin::divide_summaries(const Origins& origins) {
  std::optional<Division> division;
  lines_.drain([&](const Line& line) {
    if (division && !division->takes(line))
      std::exchange(division, std::nullopt)->conclude(totals_);
    if (!division) division.emplace(line);
    division->add(line);
  });
  if (division) division->conclude(totals_);
  for (const auto& [origin, work] : totals_) by_name_[origins[origin].name->text].push_back(origin);
}

std::span<const OriginId> WorkByOrigin::origins_named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<const OriginId>() : found->second;
}

}  // namespace gpuprofile::tool
