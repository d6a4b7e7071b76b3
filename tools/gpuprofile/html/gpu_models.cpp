#include "html/gpu_models.h"

namespace gpuprofile::tool::html {

void GpuModels::add(ProcessId process, const Record& record) {
  if (const auto* device = std::get_if<Device>(&record))
    devices_[{process, device->device}] = *device;
  if (const auto* counter = std::get_if<Counter>(&record))
    counters_.emplace_back(process, *counter);
  const auto* kernel = std::get_if<Kernel>(&record);
  if (kernel == nullptr || kernel->counters.empty()) return;
  const auto device = devices_.find({process, kernel->device.value_or(0)});
  const std::string model = device != devices_.end() ? device->second.name : "";
  if (studies_.size() < max_models || studies_.contains(model))
    studies_[model].whole.add(std::to_string(process), record);
}

void GpuModels::finish() {
  if (studies_.size() < 2) studies_.clear();
  for (auto& [model, study] : studies_) {
    for (const auto& [key, device] : devices_) {
      if (device.name == model) study.whole.add(std::to_string(key.first), device);
    }
    for (const auto& [process, counter] : counters_)
      study.whole.add(std::to_string(process), counter);
    study.whole.finish();
  }
}

}  // namespace gpuprofile::tool::html
