// A typical launch of each kernel and copy, for a finding's example.
#pragma once

#include "model/catalog.h"
#include "model/instances.h"

namespace gpuprofile::tool {

class TypicalWork {
 public:
  template <GpuWork Work>
  void add(const Ids& ids, const Work& work) {
    if (is_placed(work)) instances_[ids.name->id].add(instance_of(ids.process, work), *work.gpu_ns);
  }
  void merge(const TypicalWork& other) {
    for (const auto& [name, more] : other.instances_) instances_[name].merge(more);
  }

  std::optional<Instance> of(NameId name) const {
    const Instances* found = instances_.find(name);
    return found != nullptr ? found->typical() : std::nullopt;
  }

 private:
  NameMap<Instances> instances_;
};

}  // namespace gpuprofile::tool
