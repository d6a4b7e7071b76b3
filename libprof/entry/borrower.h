// What another profiler in the process has asked of CUPTI.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>

#include "base/for_each.h"

namespace gpuprofile::capture {

/// The functions by which it starts or stops using CUPTI, or would disturb our use.
#define CUPTI_STAND_INS(apply)                                                          \
  FOR_EACH(apply, cuptiSubscribe, cuptiSubscribe_v2, cuptiUnsubscribe, cuptiFinalize,   \
           cuptiEnableCallback, cuptiEnableDomain, cuptiEnableAllDomains,               \
           cuptiActivityRegisterCallbacks, cuptiActivityRegisterTimestampCallback,      \
           cuptiActivityEnable, cuptiActivityEnableAndDump, cuptiActivityEnableContext, \
           cuptiActivityDisable, cuptiActivityDisableContext, cuptiActivityFlushAll)

#define CUPTI_ENUMERATOR(name) name,
enum class CuptiFunction : uint8_t { CUPTI_STAND_INS(CUPTI_ENUMERATOR) };
#undef CUPTI_ENUMERATOR

/// A call of one. None has more parameters than these, and each is an integer or a pointer.
struct CuptiCall {
  CuptiFunction function{};
  std::array<uintptr_t, 4> words{};
  int (*real)(uintptr_t, uintptr_t, uintptr_t, uintptr_t) = nullptr;

  int make() const { return std::apply(real, words); }
  uint32_t number(size_t place) const { return static_cast<uint32_t>(words.at(place)); }
  bool switches_callbacks() const {
    using enum CuptiFunction;
    return function == cuptiEnableCallback || function == cuptiEnableDomain ||
           function == cuptiEnableAllDomains;
  }
  /// It only ends or collects something, so it has nothing to do while CUPTI is ours.
  bool only_winds_down() const {
    using enum CuptiFunction;
    return function == cuptiUnsubscribe || function == cuptiActivityDisable ||
           function == cuptiActivityDisableContext || function == cuptiActivityFlushAll ||
           (switches_callbacks() && number(0) == 0);
  }
};

/// For one thread at a time.
class Borrower {
 public:
  /// Takes each call that has succeeded.
  void note(const CuptiCall& call);
  /// It records nothing and hears no calls.
  bool is_idle() const;

  bool has_cupti() const { return has_cupti_; }
  /// Takes its subscription away, given `cuptiUnsubscribe`.
  void set_aside(const CuptiCall& unsubscribe);
  /// Once we have let go: gives it back all that it had set up.
  void restore();
  /// Puts its present subscription in the place of the one that it knows.
  void translate(CuptiCall& call) const;
  const void* any_function() const { return reinterpret_cast<const void*>(subscription_.real); }

 private:
  bool has_cupti_ = false;
  /// Its function is null while there is none.
  CuptiCall subscription_;
  uintptr_t handle_ = 0;
  /// By domain and id, each of which is 0 for all.
  std::map<std::pair<uint32_t, uint32_t>, CuptiCall> callbacks_;
  std::map<CuptiFunction, CuptiCall> registrations_;
  std::set<uint32_t> kinds_;
};

}  // namespace gpuprofile::capture
