#include "capture/sources/sources.h"

#include "capture/sources/counters/counting.h"

namespace gpuprofile::capture {

Sources make_sources(SessionState& session) {
  Sources sources;
  for (const auto make : source_makers) {
    std::unique_ptr source = make(session);
    if (!source) continue;
    if (auto* counting = dynamic_cast<Counting*>(source.get())) sources.counting = counting;
    sources.follow_launches |= source->follows_launches();
    sources.all.push_back(std::move(source));
  }
  return sources;
}

}  // namespace gpuprofile::capture
