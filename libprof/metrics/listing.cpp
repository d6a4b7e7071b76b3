#include "metrics/listing.h"

#include <algorithm>
#include <map>

#include "metrics/names.h"

namespace gpuprofile::metrics {
namespace {

/// These repeat other metrics in a form for PM sampling, and not all can be counted.
bool is_for_pm_sampling(const std::string& base) {
  return base.find('.') != std::string::npos || base.ends_with("_realtime");
}

}  // namespace

ListedCounter describe_metric(const cupti::Catalogue& catalogue, const std::string& metric) {
  auto [unit, meaning] = catalogue.describe(metric);
  return {metric, NameKind::current, std::move(unit), std::move(meaning)};
}

std::vector<ListedCounter> list_counters(const cupti::Catalogue& catalogue) {
  const Names names(catalogue);
  // The catalogue is asked once for each hardware unit, since asking for each metric takes seconds.
  std::map<std::string, bool> unit_is_link;
  const auto is_of_link = [&](const std::string& metric) {
    const auto [unit, is_new] = unit_is_link.try_emplace(metric.substr(0, metric.find("__")));
    if (is_new) unit->second = !catalogue.countable_with_others({metric});
    return unit->second;
  };
  std::vector<ListedCounter> list;
  for (const OldName& old : old_names()) {
    const std::optional expression = names.translate(old);
    if (!expression) continue;
    list.push_back({std::string(old.name), old.kind, std::string(old.unit),
                    std::string(old.meaning), expression->text(), old.checked,
                    is_of_link(expression->names().front())});
  }
  const std::ptrdiff_t first_current = std::ssize(list);
  for (size_t base = 0; base < catalogue.bases().size(); ++base) {
    if (is_for_pm_sampling(catalogue.bases()[base])) continue;
    list.push_back(describe_metric(catalogue, names.usual_metric(base)));
    list.back().of_link = is_of_link(list.back().name);
  }
  std::ranges::sort(list.begin() + first_current, list.end(), {}, &ListedCounter::name);
  return list;
}

}  // namespace gpuprofile::metrics
