#include "metrics/combining.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "record/metric_endings.h"

namespace gpuprofile::metrics {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// A metric's ending, and the ending of the same metric that grows with its denominator.
constexpr std::array denominators{
    Pair{".pct_of_peak_sustained_active", ".peak_sustained_active"},
    Pair{".per_cycle_active", ".peak_sustained_active"},
    Pair{".pct_of_peak_sustained_elapsed", ".peak_sustained_elapsed"},
    Pair{".per_cycle_elapsed", ".peak_sustained_elapsed"},
};

/// The catalogue does not give a ratio's denominator, but the ratio's name does. A word in it, and
/// the counter that it stands for. What follows the word qualifies that counter too.
constexpr std::array ratio_words{
    Pair{"_per_warp_active", "smsp__warps_active"},
    Pair{"_per_issue_active", "smsp__issue_active"},
    Pair{"_per_inst_executed", "smsp__inst_executed"},
    Pair{"_per_inst_issued", "smsp__inst_issued"},
    Pair{"_per_warp", "smsp__warps_launched"},
    Pair{"_per_request", "l1tex__t_requests"},
    Pair{"_per_sector", "l1tex__t_sectors_pipe_lsu"},
    Pair{"_per_wavefront", "l1tex__data_pipe_lsu_wavefronts"},
    Pair{"_branch_targets_threads_uniform", "smsp__sass_branch_targets"},
};

/// "lts__t_sector_op_read_hit_rate" is a share of "lts__t_sectors_op_read".
std::optional<std::string> lookups_behind(std::string base) {
  constexpr std::string_view ending = "_hit_rate";
  if (!base.ends_with(ending)) return std::nullopt;
  base.resize(base.size() - ending.size());
  for (const std::string_view noun : {"_sector", "_request"}) {
    const size_t at = base.find(noun);
    if (at != std::string::npos) return base.insert(at + noun.size(), "s");
  }
  return std::nullopt;
}

/// The name of a metric that grows with this one's denominator. The chip may not have it.
std::optional<std::string> denominator_name(const std::string& metric) {
  for (const auto& [ending, other] : denominators) {
    if (!metric.ends_with(ending)) continue;
    // A throughput has no form for its peak, which goes with its unit's cycles.
    if (contains(metric, "_throughput.") && ending.ends_with("active")) {
      return metric.substr(0, metric.find("__")) + "__cycles_active.sum";
    }
    return metric.substr(0, metric.size() - ending.size()) + std::string(other);
  }
  if (!metric.ends_with(".pct") && !metric.ends_with(".ratio")) return std::nullopt;
  const std::string base = metric.substr(0, metric.rfind('.'));
  if (const std::optional lookups = lookups_behind(base)) return *lookups + ".sum";
  for (const auto& [word, counter] : ratio_words) {
    const size_t at = base.find(word);
    if (at != std::string::npos)
      return std::string(counter) + base.substr(at + word.size()) + ".sum";
  }
  return std::nullopt;
}

bool constant(const Expression& expression) { return expression.names().empty(); }

/// `a / b` of `100 * (a / b) / 2`.
const Expression& unscaled(const Expression& expression) {
  const Expression* core = &expression;
  while (true) {
    if ((core->is('*') || core->is('/')) && constant(core->operands.back())) {
      core = &core->operands.front();
    } else if (core->is('*') && constant(core->operands.front())) {
      core = &core->operands.back();
    } else {
      return *core;
    }
  }
}

}  // namespace

Combine combine_rule(const Expression& expression) {
  const Expression& core = unscaled(expression);
  if (core.is('+') || core.is('-')) {
    const bool adds_up = combine_rule(core.operands[0]) == Combine::sum &&
                         combine_rule(core.operands[1]) == Combine::sum;
    return adds_up ? Combine::sum : Combine::mean;
  }
  return combine_by_ending(core.token);
}

std::optional<Expression> denominator(const Expression& expression, const Names& names) {
  const Expression& core = unscaled(expression);
  if (core.is('/')) return core.operands[1];
  if (core.is('+') || core.is('-')) {
    std::optional left = denominator(core.operands[0], names);
    if (constant(core.operands[1])) return left;
    std::optional right = denominator(core.operands[1], names);
    return constant(core.operands[0]) || left == right ? right : std::nullopt;
  }
  const std::optional name = denominator_name(core.token);
  const std::optional metric = name ? names.metric(*name) : std::nullopt;
  return metric ? std::optional(Expression::named(*metric)) : std::nullopt;
}

}  // namespace gpuprofile::metrics
