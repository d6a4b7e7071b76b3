#include "capture/collector/lines/estimator.h"

#include <utility>

namespace gpuprofile::capture {

Estimator::Source& Estimator::source_of(const Request& request) {
  const void* key = request.function;
  if (request.handle != nullptr) key = request.handle;
  if (request.kernel != nullptr) key = request.kernel;
  return sources_.try_emplace(key, Source{request}).first->second;
}

void Estimator::add_traced(const Origin& origin, const Subject& subject, OptionalInt gpu_ns,
                           int64_t bytes) {
  Source& source = source_of(origin);
  if (!origin.matched) source.learn_from_latest();
  source.latest.emplace_back(subject, gpu_ns, bytes);
  source.latest_call_ns = origin.enter_ns;
  if (origin.function->kind == cupti::CallKind::kernel_launch) source.learn_from_latest();
}

void Estimator::Source::learn_from_latest() {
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
  for (auto& [key, source] : sources_) {
    if (source.latest_call_ns < settled_ns) source.learn_from_latest();
  }
}

void Estimator::add_untraced(const Request& request) { ++source_of(request).untraced_calls; }

void Estimator::estimate(Tallies& tallies) {
  // A program may make new graphs for ever.
  constexpr size_t max_idle = 4096;
  if (sources_.size() > max_idle) {
    std::erase_if(sources_, [](const auto& entry) {
      const Source& source = entry.second;
      return (source.used || source.traced_calls == 0) && source.untraced_calls == 0 &&
             source.latest.empty();
    });
  }
  for (auto& [key, source] : sources_) {
    if (source.traced_calls == 0) continue;
    source.used = true;
    if (source.untraced_calls == 0) continue;
    const double times = static_cast<double>(std::exchange(source.untraced_calls, 0)) /
                         static_cast<double>(source.traced_calls);
    for (const auto& [subject, model] : source.traced) tallies[subject].add_like(model, times);
  }
}

void Estimator::give_up(const std::function<void(const Request&, int64_t)>& take) const {
  for (const auto& [key, source] : sources_) {
    if (source.untraced_calls > 0 && !source.was_traced)
      take(source.request, source.untraced_calls);
  }
}

}  // namespace gpuprofile::capture
