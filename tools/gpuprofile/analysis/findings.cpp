#include "analysis/findings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/rules/rules.h"

namespace gpuprofile::tool {
namespace {

struct Rule {
  std::string_view code;
  std::vector<Finding> (*find)(const Profile&);
};

constexpr std::array all_rules = {
    Rule{"fault", rules::fault},
    Rule{"never_arrived", rules::never_arrived},
    Rule{"missing_rank", rules::missing_rank},
    Rule{"stalled", rules::stalled},
    Rule{"cut_off", rules::cut_off},
    Rule{"straggler", rules::straggler},
    Rule{"failed_launch", rules::failed_launch},
    Rule{"failed_alloc", rules::failed_alloc},
    Rule{"throttled", rules::throttled},
    Rule{"host_bound", rules::host_bound},
    Rule{"wait_in_loop", rules::wait_in_loop},
    Rule{"alloc_in_loop", rules::alloc_in_loop},
    Rule{"launch_bound", rules::launch_bound},
    Rule{"pageable_copy", rules::pageable_copy},
    Rule{"tiny_copies", rules::tiny_copies},
    Rule{"no_overlap", rules::no_overlap},
    Rule{"small_grid", rules::small_grid},
    Rule{"partial_wave", rules::partial_wave},
    Rule{"register_limited", rules::register_limited},
    Rule{"smem_limited", rules::smem_limited},
    Rule{"uncoalesced", rules::uncoalesced},
    Rule{"bank_conflicts", rules::bank_conflicts},
    Rule{"divergence", rules::divergence},
    Rule{"spills", rules::spills},
    Rule{"low_occupancy", rules::low_occupancy},
};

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
