#include "analysis/classes.h"

#include <algorithm>
#include <map>

namespace gpuprofile::tool {

std::vector<ClassTotal> classes_of(const Profile& profile) {
  std::map<KernelClass, ClassTotal> by_class;
  const auto add = [&](KernelClass kind, const Durations& times) {
    ClassTotal& total = by_class.try_emplace(kind, kind).first->second;
    total.total_ns += times.total_ns();
    total.count += times.count();
  };
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    const bool communicates = role_of_signature(kernel.signature) != Role::compute;
    add(communicates ? KernelClass::communication : class_of(kernel.base_name), kernel.times);
  }
  for (const CopySummary* copy : profile.get<CopyTotals>().sorted())
    add(KernelClass::copy, copy->times);
  for (const GraphSummary* graph : profile.get<GraphTotals>().sorted())
    add(KernelClass::other, graph->times);
  std::vector<ClassTotal> classes;
  classes.reserve(by_class.size());
  for (const auto& [kind, total] : by_class) classes.push_back(total);
  std::ranges::stable_sort(classes, std::greater(), &ClassTotal::total_ns);
  return classes;
}

}  // namespace gpuprofile::tool
