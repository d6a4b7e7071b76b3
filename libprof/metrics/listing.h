// The counters that one chip offers.
#pragma once

#include <string>
#include <vector>

#include "cupti/counters/catalogue.h"
#include "metrics/old_names.h"

namespace gpuprofile::metrics {

struct ListedCounter {
  std::string name;
  NameKind kind{};
  std::string unit;
  std::string meaning;
  /// For an old name: what it is in today's metrics, and whether that was checked on a GPU.
  std::string expression;
  bool checked = false;
  /// It is of PCIe or NVLink, and cannot be counted beside those that are not.
  bool of_link = false;
};

/// Every one can be counted for a launch: the old names, then today's metrics in their usual form.
std::vector<ListedCounter> list_counters(const cupti::Catalogue& catalogue);

/// One of today's metrics in any of its forms, as the catalogue spells it.
ListedCounter describe_metric(const cupti::Catalogue& catalogue, const std::string& metric);

}  // namespace gpuprofile::metrics
