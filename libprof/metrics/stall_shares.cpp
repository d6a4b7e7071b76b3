#include "metrics/stall_shares.h"

#include <algorithm>

#include "record/shares.h"

namespace gpuprofile::metrics {
namespace {

constexpr std::string_view stalled_cycles_prefix = "smsp__warps_issue_stalled_";

std::string stalled_cycles(std::string_view reason) {
  return std::string(stalled_cycles_prefix).append(reason).append(".sum");
}

std::string cycles_in_all_states(const cupti::Catalogue& catalogue) {
  std::vector<std::string_view> reasons;
  for (const std::string_view base : catalogue.bases()) {
    if (base.starts_with(stalled_cycles_prefix))
      reasons.push_back(base.substr(stalled_cycles_prefix.size()));
  }
  std::string sum;
  for (const std::string_view reason : reasons) {
    const auto contains_it = [&](std::string_view other) { return subdivides(reason, other); };
    if (std::ranges::any_of(reasons, contains_it)) continue;
    sum += (sum.empty() ? "" : " + ") + stalled_cycles(reason);
  }
  return sum;
}

}  // namespace

Expression with_stalls_over_their_sum(const Expression& expression,
                                      const cupti::Catalogue& catalogue) {
  return expression.with_names_replaced([&](const std::string& metric) {
    const std::string_view reason = stall_reason_of(metric);
    if (reason.empty()) return Expression::named(metric);
    return parse_expression((metric.ends_with(".pct") ? "100 * " : "") + stalled_cycles(reason) +
                            " / (" + cycles_in_all_states(catalogue) + ")");
  });
}

bool depends_on_caches(std::string_view metric) {
  return !metric.starts_with("sm") || metric == stalled_cycles("long_scoreboard");
}

}  // namespace gpuprofile::metrics
