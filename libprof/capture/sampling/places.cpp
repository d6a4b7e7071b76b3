#include "capture/sampling/places.h"

#include <thread>

#include "capture/session_state.h"
#include "cupti/sampling/queries.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {

Places::Places(SessionState& session, Errands& errands) : session_(session), errands_(errands) {
  start_quiet_thread("gpuprofile-hold", [this] { release_overdue_holds(); });
}

void Places::release_overdue_holds() {
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const Lock lock(mutex_);
    for (const auto& [context, place] : places_) place->stopwatch.release_overdue();
  }
}

const Place* Places::of(cupti::Context context) {
  Lock lock(mutex_);
  if (const auto found = places_.find(context); found != places_.end()) return found->second;
  lock.unlock();
  const std::optional<Context> line = cupti::describe_current_context();
  if (!line) return nullptr;
  const auto* made = new Place{context, *line->device, *new cupti::Stopwatch(*line->device)};
  lock.lock();
  const auto [entry, is_new] = places_.try_emplace(context, made);
  const Place* place = entry->second;
  lock.unlock();
  if (is_new) {
    errands_.post(*place, [place] {
      if (!place->has_ended) place->stopwatch.prepare();
    });
  }
  errands_.wait();
  if (!is_new) return place;
  session_.mailbox.post(*line);
  if (session_.contexts.add(context, line->device)) session_.loading.register_exit_handler();
  return place;
}

std::vector<const Place*> Places::all() {
  const Lock lock(mutex_);
  std::vector<const Place*> all;
  all.reserve(places_.size());
  for (const auto& [context, place] : places_) all.push_back(place);
  return all;
}

void Places::remove(const Place& place) {
  Lock lock(mutex_);
  std::erase_if(places_, [&](const auto& known) { return known.second == &place; });
  lock.unlock();
  place.stopwatch.release_all();
  session_.contexts.remove(place.context);
}

}  // namespace gpuprofile::capture
