#include "analysis/findings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/rules/rules.h"

namespace gpuprofile::tool {
namespace {

using ProfileRule = std::vector<Finding>(const Profile&);

template <ProfileRule* Find>
std::vector<Finding> in_whole_run(const Study& study) {
  return Find(study.whole);
}

template <ProfileRule* Find>
std::vector<Finding> in_loop(const Study& study) {
  return Find(study.lead());
}

/// Work outside the loop is done once, so it has to be a good part of the run to be worth mending.
template <ProfileRule* Find>
std::vector<Finding> in_loop_or_large(const Study& study) {
  std::vector<Finding> found = Find(study.lead());
  if (!study.steady) return found;
  const Total least_ns = study.whole.get<BusyTime>().total().span_ns / 5;
  for (Finding& finding : Find(study.whole)) {
    if (finding.at_stake_ns < least_ns ||
        std::ranges::count(found, finding.kernel, &Finding::kernel) > 0)
      continue;
    finding.text = "Outside the steady loop, " + finding.text;
    found.push_back(std::move(finding));
  }
  return found;
}

struct Rule {
  std::string_view code;
  std::vector<Finding> (*find)(const Study&);
  /// Two such findings about one line of code have one cause.
  bool is_about_a_call = false;
};

constexpr auto all_rules = std::to_array<Rule>({
    {"fault", in_whole_run<rules::fault>},
    {"mismatched_collective", in_whole_run<rules::mismatched_collective>},
    {"never_arrived", in_whole_run<rules::never_arrived>},
    {"missing_rank", in_whole_run<rules::missing_rank>},
    {"stalled", in_whole_run<rules::stalled>},
    {"memory_growth", in_whole_run<rules::memory_growth>},
    {"cut_off", in_whole_run<rules::cut_off>},
    {"straggler", in_loop<rules::straggler>},
    {"failed_launch", in_whole_run<rules::failed_launch>},
    {"failed_alloc", in_whole_run<rules::failed_alloc>},
    {"throttled", in_whole_run<rules::throttled>},
    {"compiling", rules::compiling},
    {"host_bound", rules::host_bound, true},
    {"wait_in_loop", rules::wait_in_loop, true},
    {"alloc_in_loop", rules::alloc_in_loop},
    {"launch_bound", rules::launch_bound},
    {"pageable_copy", in_loop_or_large<rules::pageable_copy>, true},
    {"tiny_copies", in_loop<rules::tiny_copies>, true},
    {"no_overlap", in_loop<rules::no_overlap>, true},
    {"misaligned", in_loop_or_large<rules::misaligned>},
    {"unfused", in_loop<rules::unfused>},
    {"small_grid", in_loop_or_large<rules::small_grid>},
    {"partial_wave", in_loop_or_large<rules::partial_wave>},
    {"register_limited", in_loop_or_large<rules::register_limited>},
    {"smem_limited", in_loop_or_large<rules::smem_limited>},
    {"uncoalesced", in_whole_run<rules::uncoalesced>},
    {"bank_conflicts", in_whole_run<rules::bank_conflicts>},
    {"atomics", in_whole_run<rules::atomics>},
    {"divergence", in_whole_run<rules::divergence>},
    {"spills", in_whole_run<rules::spills>},
    {"low_occupancy", in_whole_run<rules::low_occupancy>},
});

bool have_one_cause(const Finding& a, const Finding& b) {
  const auto is_about_a_call = [](const Finding& finding) {
    return finding.where &&
           std::ranges::find(all_rules, finding.code, &Rule::code)->is_about_a_call;
  };
  return is_about_a_call(a) && is_about_a_call(b) && a.where->line == b.where->line &&
         a.where->library == b.where->library;
}

/// Findings about the gaps of a late host are of the same fault, and say less.
void put_late_hosts_first(std::vector<Finding>& findings) {
  for (auto late = findings.begin(); late != findings.end(); ++late) {
    if (late->cause != "host" || !late->example) continue;
    auto first = late;
    for (auto gaps = findings.begin(); gaps != findings.end(); ++gaps) {
      if ((gaps->code != "host_bound" && gaps->code != "wait_in_loop") || !gaps->example ||
          gaps->example->process != late->example->process ||
          gaps->at_stake_ns >= 2 * late->at_stake_ns.value_or(0))
        continue;
      gaps->follows_from = late->code;
      first = std::min(first, gaps);
    }
    std::rotate(first, late, late + 1);
  }
}

}  // namespace

std::vector<Finding> findings_of(const Study& study) {
  std::vector<Finding> findings;
  for (const Rule& rule : all_rules) {
    for (Finding& finding : rule.find(study)) {
      finding.code = rule.code;
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(finding.at_stake_ns.has_value(), -finding.at_stake_ns.value_or(0));
  });
  put_late_hosts_first(findings);
  for (auto later = findings.begin(); later != findings.end(); ++later) {
    if (!later->at_stake_ns || !later->follows_from.empty()) continue;
    const auto first = std::find_if(
        findings.begin(), later, [&](const Finding& each) { return have_one_cause(each, *later); });
    if (first != later) later->follows_from = first->code;
  }
  return findings;
}

}  // namespace gpuprofile::tool
