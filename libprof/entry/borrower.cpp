#include "entry/borrower.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpuprofile::capture {

using enum CuptiFunction;

void Borrower::note(const CuptiCall& call) {
  switch (call.function) {
    case cuptiSubscribe:
    case cuptiSubscribe_v2:
      subscription_ = call;
      // Its parameters do not outlast the call.
      subscription_.words[3] = 0;
      handle_ = *std::bit_cast<const uintptr_t*>(call.words[0]);
      return;
    case cuptiFinalize:
      registrations_.clear();
      kinds_.clear();
      [[fallthrough]];
    case cuptiUnsubscribe:
      subscription_ = {};
      return callbacks_.clear();
    case cuptiEnableCallback:
    case cuptiEnableDomain:
    case cuptiEnableAllDomains: {
      const uint32_t domain = call.function != cuptiEnableAllDomains ? call.number(2) : 0;
      const uint32_t id = call.function == cuptiEnableCallback ? call.number(3) : 0;
      std::erase_if(callbacks_, [&](const auto& on) {
        return (domain == 0 || on.first.first == domain) && (id == 0 || on.first.second == id);
      });
      if (call.number(0) != 0) callbacks_[{domain, id}] = call;
      return;
    }
    case cuptiActivityRegisterCallbacks:
    case cuptiActivityRegisterTimestampCallback:
      registrations_[call.function] = call;
      return;
    case cuptiActivityEnable:
    case cuptiActivityEnableAndDump:
    case cuptiActivityEnableContext:
      kinds_.insert(call.number(call.function == cuptiActivityEnableContext ? 1 : 0));
      return;
    case cuptiActivityDisable:
    case cuptiActivityDisableContext:
      kinds_.erase(call.number(call.function == cuptiActivityDisableContext ? 1 : 0));
      return;
    case cuptiActivityFlushAll:
      return;
  }
}

bool Borrower::is_idle() const {
  // CUPTI_CB_DOMAIN_RESOURCE, by which PyTorch hears of contexts for as long as it runs.
  constexpr uint32_t resources = 3;
  return kinds_.empty() && std::ranges::all_of(callbacks_, [](const auto& on) {
           return on.first.first == resources;
         });
}

void Borrower::set_aside(const CuptiCall& unsubscribe) {
  if (std::exchange(has_cupti_, false) && subscription_.real != nullptr &&
      unsubscribe.real != nullptr)
    unsubscribe.real(handle_, 0, 0, 0);
}

void Borrower::restore() {
  if (std::exchange(has_cupti_, true)) return;
  if (subscription_.real != nullptr) {
    subscription_.words[0] = std::bit_cast<uintptr_t>(&handle_);
    subscription_.make();
  }
  for (auto [which, call] : callbacks_) {
    translate(call);
    call.make();
  }
  for (const auto& [function, call] : registrations_) call.make();
}

void Borrower::translate(CuptiCall& call) const {
  if (subscription_.real == nullptr) return;
  if (call.switches_callbacks()) call.words[1] = handle_;
  if (call.function == cuptiUnsubscribe) call.words[0] = handle_;
}

}  // namespace gpuprofile::capture
