#include "metrics/plan.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "metrics/combining.h"
#include "metrics/definitions.h"
#include "metrics/messages.h"
#include "metrics/names.h"
#include "metrics/stall_shares.h"
#include "record/shares.h"

namespace gpuprofile::metrics {
namespace {

PlannedCounter plan_counter(const std::string& text, Expression value, const Names& names,
                            const cupti::Catalogue& catalogue) {
  Counter description{.name = text, .combine = combine_rule(value), .expression = value.text()};
  if (const OldName* old = names.old_name(text); old != nullptr && !old->expressions.empty()) {
    description.unit = old->unit;
  } else if (value.kind == Expression::Kind::name) {
    description.unit = catalogue.describe(value.token).unit;
  }
  std::optional weight = denominator(value, names);
  return {std::move(description), std::move(value), std::move(weight)};
}

Note left_out(const Written& entry, const Note& why, size_t others) {
  std::string rest = "The other " + std::to_string(others) + " are on.";
  if (others < 2) rest = others == 0 ? "Only times are logged." : "The other one is on.";
  Note note = messages::counter_left_out({entry.origin, why.text, rest});
  note.code = why.code;
  note.counter = entry.text;
  return note;
}

std::vector<std::string> metrics_behind(std::span<const PlannedCounter> counters) {
  std::set<std::string> metrics{cupti::duration_metric};
  for (const PlannedCounter& counter : counters) {
    for (const std::string& name : counter.value.names()) metrics.insert(name);
    if (!counter.weight) continue;
    for (const std::string& name : counter.weight->names()) metrics.insert(name);
  }
  return {metrics.begin(), metrics.end()};
}

using Mistakes = std::vector<std::pair<Written, Note>>;

/// Asks about each counter only if there is trouble, since each question takes milliseconds.
void drop_uncountable(std::vector<PlannedCounter>& counters, const cupti::Catalogue& catalogue,
                      std::span<const Written> wanted, Mistakes& mistakes) {
  if (catalogue.countable(metrics_behind(counters))) return;
  std::erase_if(counters, [&](const PlannedCounter& counter) {
    const std::vector metrics = metrics_behind({&counter, 1});
    if (catalogue.countable_with_others(metrics)) return false;
    const std::string& name = counter.description.name;
    const Message& why = catalogue.countable(metrics) ? messages::counter_needs_own_run
                                                      : messages::counter_not_for_launches;
    mistakes.emplace_back(*std::ranges::find(wanted, name, &Written::text),
                          why({excerpt(name), catalogue.chip()}));
    return true;
  });
}

/// Returns whether any counter changed. Its description stays, since it still means the same.
bool normalise_stall_shares(std::vector<PlannedCounter>& counters, const Names& names,
                            const cupti::Catalogue& catalogue) {
  bool changed = false;
  for (PlannedCounter& counter : counters) {
    Expression value = with_stalls_over_their_sum(counter.value, catalogue);
    if (value == counter.value) continue;
    counter.weight = denominator(value, names);
    counter.value = std::move(value);
    changed = true;
  }
  return changed;
}

}  // namespace

Reading Plan::read(std::span<const double> values) const {
  const std::vector<std::string>& sorted = schedule->metrics();
  const auto value_of = [&](const std::string& metric) {
    return values[std::lower_bound(sorted.begin(), sorted.end(), metric) - sorted.begin()];
  };
  Reading reading;
  if (const double ns = value_of(cupti::duration_metric); std::isfinite(ns) && ns > 0) {
    reading.gpu_ns = static_cast<int64_t>(ns);
  }
  for (const PlannedCounter& counter : counters) {
    const double value = counter.value.evaluate(value_of);
    if (!std::isfinite(value)) continue;
    reading.counters.push_back(
        {counter.description.name, std::min(value, ceiling_of(counter.description))});
    if (!counter.weight) continue;
    const double weight = counter.weight->evaluate(value_of);
    if (std::isfinite(weight)) reading.weights.push_back({counter.description.name, weight});
  }
  return reading;
}

Plan make_plan(const CounterSettings& settings, const cupti::Library& library,
               const std::string& chip) {
  const cupti::Catalogue catalogue(library, chip);
  const Names names(catalogue, settings.other_words);
  const Definitions definitions(settings.definitions, names);
  Plan plan;
  std::set<std::string> seen;
  Mistakes mistakes;
  for (const Written& entry : settings.metrics) {
    if (!seen.insert(lower_case(entry.text)).second) continue;
    if (seen.size() > max_counters) {
      plan.notes.push_back(
          messages::too_many_counters({entry.origin, std::to_string(max_counters)}));
      break;
    }
    try {
      plan.counters.push_back(
          plan_counter(entry.text, definitions.expand(entry.text), names, catalogue));
    } catch (const Failure& failure) {
      if (!entry.is_optional) mistakes.emplace_back(entry, failure.note());
    }
  }
  drop_uncountable(plan.counters, catalogue, settings.metrics, mistakes);
  for (const auto& [entry, why] : mistakes)
    plan.notes.push_back(left_out(entry, why, plan.counters.size()));
  if (plan.counters.empty()) return plan;
  plan.schedule = std::make_unique<cupti::Schedule>(library, chip, metrics_behind(plan.counters));
  if (plan.schedule->passes() > 1 && normalise_stall_shares(plan.counters, names, catalogue)) {
    plan.schedule =
        std::make_unique<cupti::Schedule>(library, chip, metrics_behind(plan.counters),
                                          cupti::Collection::by_launch, depends_on_caches);
  }
  return plan;
}

}  // namespace gpuprofile::metrics
