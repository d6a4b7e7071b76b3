#include "analysis/findings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/rules/rules.h"
#include "base/for_each.h"

namespace gpuprofile::tool {
namespace {

struct Rule {
  std::string_view code;
  std::vector<Finding> (*find)(const Profile&);
};

/// A finding's code is the name of its rule.
#define RULE_ROW(name) Rule{#name, rules::name},
constexpr std::array all_rules = {FOR_EACH(
    RULE_ROW, fault, never_arrived, missing_rank, stalled, cut_off, straggler, failed_launch,
    failed_alloc, throttled, host_bound, wait_in_loop, alloc_in_loop, launch_bound, pageable_copy,
    tiny_copies, no_overlap, small_grid, partial_wave, register_limited, smem_limited, uncoalesced,
    bank_conflicts, divergence, spills, low_occupancy)};
#undef RULE_ROW

}  // namespace

std::vector<Finding> findings_of(const Profile& profile) {
  std::vector<Finding> findings;
  for (const Rule& rule : all_rules) {
    for (Finding& finding : rule.find(profile)) {
      finding.code = rule.code;
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(finding.at_stake_ns.has_value(), -finding.at_stake_ns.value_or(0));
  });
  return findings;
}

}  // namespace gpuprofile::tool
