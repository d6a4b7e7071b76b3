#include "capture/collector/lines/estimator.h"

#include <utility>

namespace gpuprofile::capture {

Estimator::Launcher& Estimator::launcher_of(const Request& request) {
  const void* key = request.function;
  if (request.handle != nullptr) key = request.handle;
  if (request.kernel != nullptr) key = request.kernel;
  return launchers_.try_emplace(key, Launcher{request}).first->second;
}

void Estimator::add_traced(const Origin& origin, const Subject& subject, OptionalInt gpu_ns,
                           int64_t bytes) {
  Launcher& launcher = launcher_of(origin);
  if (!origin.matched) launcher.learn_from_latest();
  launcher.latest.emplace_back(subject, gpu_ns, bytes);
  launcher.latest_call_ns = origin.enter_ns;
  if (origin.function->kind == cupti::CallKind::kernel_launch) launcher.learn_from_latest();
}

void Estimator::Launcher::learn_from_latest() {
  if (latest.empty()) return;
  if (std::exchange(used, false)) {
    traced.clear();
    traced_calls = 0;
  }
  ++traced_calls;
  for (const auto& [subject, gpu_ns, bytes] : latest) traced[subject].add(gpu_ns, bytes);
  latest.clear();
}

void Estimator::settle(int64_t settled_ns) {
  for (auto& [key, launcher] : launchers_) {
    if (launcher.latest_call_ns < settled_ns) launcher.learn_from_latest();
  }
}

void Estimator::add_untraced(const Request& request) { ++launcher_of(request).untraced_calls; }

void Estimator::estimate(Tallies& tallies) {
  // A program may make new graphs for ever.
  constexpr size_t max_idle = 4096;
  if (launchers_.size() > max_idle) {
    std::erase_if(launchers_, [](const auto& entry) {
      const Launcher& launcher = entry.second;
      return (launcher.used || launcher.traced_calls == 0) && launcher.untraced_calls == 0 &&
             launcher.latest.empty();
    });
  }
  for (auto& [key, launcher] : launchers_) {
    if (launcher.traced_calls == 0) continue;
    launcher.used = true;
    if (launcher.untraced_calls == 0) continue;
    const double times = static_cast<double>(std::exchange(launcher.untraced_calls, 0)) /
                         static_cast<double>(launcher.traced_calls);
    for (const auto& [subject, model] : launcher.traced) tallies[subject].add_like(model, times);
  }
}

void Estimator::give_up(const std::function<void(const Request&, int64_t)>& take) const {
  for (const auto& [key, launcher] : launchers_) {
    if (launcher.untraced_calls > 0 && !launcher.was_traced)
      take(launcher.request, launcher.untraced_calls);
  }
}

}  // namespace gpuprofile::capture
