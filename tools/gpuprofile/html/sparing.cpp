#include "html/sparing.h"

#include <algorithm>
#include <span>

namespace gpuprofile::tool::html {
namespace {

/// The most of each sort that are worth a window.
constexpr size_t most_of_a_sort = 200;

/// What the page leads to, the most important first.
std::vector<Window> wanted_windows(const Report& report, const Picture& picture) {
  std::vector<Window> wanted;
  const auto want = [&](const std::optional<Instance>& instance) {
    if (instance && picture.processes[instance->process].has_lanes)
      wanted.push_back(picture.window_of(*instance));
  };
  const auto& timeline = report.profile.get<Timeline>();
  const auto want_steps = [&](auto&& steps_in) {
    for (const ProcessId id : picture.order) {
      const Steps* steps = timeline.steps_of(id);
      if (steps == nullptr) continue;
      for (const Step& step : steps_in(*steps))
        want(Instance{saturated(step.start_ns), saturated(step.end_ns - step.start_ns), id});
    }
  };
  const auto first = [](const auto& all, size_t count) {
    return std::span(all).first(std::min(all.size(), count));
  };
  constexpr size_t worst = 3;

  want_steps([](const Steps& steps) { return std::span(&steps.typical(), 1); });
  for (const Finding& finding : first(report.findings, most_of_a_sort)) want(finding.example);
  const std::vector<Window> foremost = wanted;
  want_steps([&](const Steps& steps) { return first(steps.outliers, worst); });
  // The page shows these with what lies on either side.
  for (const auto& [from_ns, to_ns] : foremost) {
    const Total margin_ns = (Total{to_ns} - from_ns) / 2;
    wanted.push_back({bounded_time(from_ns - margin_ns), bounded_time(to_ns + margin_ns)});
  }
  for (const Gap& gap : timeline.idle().longest()) want(gap.instance());
  const std::span kernels = report.profile.get<KernelTotals>().sorted();
  for (const KernelSummary& kernel : first(kernels, most_of_a_sort)) {
    const NameId name = report.profile.names().id_of(kernel.base_name, kernel.symbol);
    want(report.profile.get<TypicalWork>().of(name));
  }
  want_steps([](const Steps& steps) {
    std::vector<Step> typical(steps.kinds.size());
    std::ranges::transform(steps.kinds, typical.begin(), &StepKind::typical);
    return typical;
  });
  want_steps([](const Steps& steps) { return std::span(steps.outliers); });
  want_steps([&](const Steps& steps) { return first(steps.warm_up, worst); });
  return wanted;
}

/// Pays for windows with the events of the census that they hold, each of which is paid for once.
class Purse {
 public:
  Purse(const Picture& picture, const Census& census, int64_t budget)
      : weight_(census.weight()), left_(budget) {
    for (const Census::Entry& entry : census.entries()) {
      const ProcessPicture& process = picture.processes[entry.process];
      if (process.has_lanes) times_ns_.push_back(entry.time_ns + process.shift_ns);
    }
    std::ranges::sort(times_ns_);
    is_paid_.resize(times_ns_.size());
  }

  bool pay_for(const Window& window, int64_t cut_cost) {
    const auto from = is_paid_.begin() + place_of(window.from_ns);
    const auto to = is_paid_.begin() + place_of(window.to_ns + 1);
    const int64_t cost = cut_cost + (weight_ * std::count(from, to, 0));
    if (cost > left_) return false;
    left_ -= cost;
    std::fill(from, to, 1);
    return true;
  }

  /// The widest window that the rest pays for, around that time or else around the middle event.
  std::optional<Window> spend_around(OptionalInt middle_ns) {
    const int64_t size = std::ssize(times_ns_);
    int64_t from = middle_ns ? place_of(*middle_ns) : size / 2;
    int64_t to = from;
    while (left_ >= weight_ && to - from < size) {
      const bool goes_back = to == size || (from > 0 && (to - from) % 2 == 1);
      if (is_paid_[goes_back ? --from : to++] == 0) left_ -= weight_;
    }
    if (from == to) return std::nullopt;
    return Window{times_ns_[from], times_ns_[to - 1]};
  }

 private:
  int64_t place_of(int64_t ns) const {
    return std::ranges::lower_bound(times_ns_, ns) - times_ns_.begin();
  }

  std::vector<int64_t> times_ns_;
  std::vector<uint8_t> is_paid_;
  int64_t weight_;
  int64_t left_;
};

std::vector<Window> united(std::vector<Window> windows) {
  std::ranges::sort(windows, {}, &Window::from_ns);
  std::vector<Window> apart;
  for (const Window& window : windows) {
    if (apart.empty() || window.from_ns > apart.back().to_ns) apart.push_back(window);
    apart.back().to_ns = std::max(apart.back().to_ns, window.to_ns);
  }
  return apart;
}

}  // namespace

std::vector<Window> spared_windows(const Report& report, const Picture& picture,
                                   const Census& census, int64_t budget, int64_t cut_cost) {
  Purse purse(picture, census, budget);
  std::vector<Window> spared;
  for (const Window& window : wanted_windows(report, picture)) {
    if (purse.pay_for(window, cut_cost)) spared.push_back(window);
  }
  const ProcessId first = picture.order.front();
  OptionalInt middle_ns;
  if (const Steps* steps = report.profile.get<Timeline>().steps_of(first))
    middle_ns = picture.window_of({saturated(steps->typical().start_ns), 0, first}).from_ns;
  if (const std::optional<Window> rest = purse.spend_around(middle_ns)) spared.push_back(*rest);
  return united(std::move(spared));
}

}  // namespace gpuprofile::tool::html
