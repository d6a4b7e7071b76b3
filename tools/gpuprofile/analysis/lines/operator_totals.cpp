#include "analysis/lines/operator_totals.h"

#include <algorithm>

#include "symbols/torch_operators.h"

namespace gpuprofile::tool {
namespace {

void subtract(OriginWork& work, const OriginWork& part) {
  work.count -= part.count;
  work.gpu_ns -= part.gpu_ns;
}

NameMap<OriginWork> work_outside_operator_ranges(const Profile& profile) {
  NameMap<OriginWork> by_kernel;
  for (const auto& [origin, work] : profile.get<WorkByOrigin>().totals())
    by_kernel[profile.places().origin(origin).name->id] += work;
  for (const auto& [kernel, work] : profile.get<OperatorRanges>().by_kernel())
    subtract(by_kernel[kernel], work);
  return by_kernel;
}

void add_inferred(const Profile& profile, ByName<OperatorTotal>& totals) {
  TorchOperators operators(profile.stacks(), profile.places().native());
  for (const auto& [kernel, work] : work_outside_operator_ranges(profile)) {
    if (work.count == 0) continue;
    for (const CreditedStack& each : profile.places().stacks_of({&profile.names()[kernel]})) {
      const std::string name = each.stack ? operators.in_stack(*each.stack) : "";
      if (name.empty()) continue;
      const Total ns = each.portion.of(work.gpu_ns);
      totals[name].work += {each.portion.of(work.count), ns, each.portion.of(work.estimated_ns)};
      totals[name].inferred_ns += ns;
    }
  }
}

}  // namespace

Operators operators_of(const Profile& profile) {
  ByName<OperatorTotal> totals;
  for (const auto& [name, tally] : profile.get<OperatorRanges>().operators()) {
    OperatorTotal& total = totals[name];
    total.work = tally.work;
    total.shapes.assign(tally.by_shapes.begin(), tally.by_shapes.end());
    std::ranges::stable_sort(total.shapes, {},
                             [](const auto& each) { return -each.second.gpu_ns; });
  }
  add_inferred(profile, totals);

  Operators operators;
  for (const auto& [origin, work] : profile.get<WorkByOrigin>().totals()) operators.rest += work;
  operators.total_ns = operators.rest.gpu_ns;
  for (auto& [name, total] : totals) {
    subtract(operators.rest, total.work);
    total.name = name;
    operators.rows.push_back(std::move(total));
  }
  std::ranges::stable_sort(operators.rows, {},
                           [](const OperatorTotal& row) { return -row.work.gpu_ns; });
  return operators;
}

}  // namespace gpuprofile::tool
