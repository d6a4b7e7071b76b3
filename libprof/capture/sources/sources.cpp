#include "capture/sources/sources.h"

#include "capture/sources/counters/counting.h"
#include "capture/sources/health/health_watch.h"
#include "capture/sources/pm_sampling/pm_sampling.h"

namespace gpuprofile::capture {

Sources make_sources(SessionState& session) {
  constexpr auto makers = std::to_array<MakeSource>({
      make_counting,      //
      make_pm_sampling,   //
      make_health_watch,  //
  });
  Sources sources;
  for (const MakeSource make : makers) {
    std::unique_ptr source = make(session);
    if (!source) continue;
    if (auto* counting = dynamic_cast<Counting*>(source.get())) sources.counting = counting;
    sources.follow_launches |= source->follows_launches();
    sources.all.push_back(std::move(source));
  }
  return sources;
}

}  // namespace gpuprofile::capture
