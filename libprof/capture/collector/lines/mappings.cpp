#include "capture/collector/lines/mappings.h"

namespace gpuprofile::capture {

std::vector<cupti::Allocation> Mappings::apply(cupti::VmmStep step, const cupti::Allocation& call) {
  using enum cupti::VmmStep;
  std::vector<cupti::Allocation> freed;
  if (step == create) by_handle_[call.address] = {call};
  if (step == retain) add_reference(call.address);
  if (step == release) drop_reference(call.address, freed);
  if (step == map && add_reference(call.address)) handle_at_[call.mapped_at] = call.address;
  if (step != unmap) return freed;
  // One call may unmap several neighbours.
  for (auto mapping = handle_at_.lower_bound(call.mapped_at);
       mapping != handle_at_.end() && mapping->first - call.mapped_at < call.bytes;
       mapping = handle_at_.erase(mapping)) {
    drop_reference(mapping->second, freed);
  }
  return freed;
}

bool Mappings::add_reference(uint64_t handle) {
  const auto found = by_handle_.find(handle);
  if (found != by_handle_.end()) ++found->second.references;
  return found != by_handle_.end();
}

void Mappings::drop_reference(uint64_t handle, std::vector<cupti::Allocation>& freed) {
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end() || --found->second.references > 0) return;
  freed.push_back(found->second.created);
  by_handle_.erase(found);
}

}  // namespace gpuprofile::capture
