#include "capture/collector/estimates/lanes.h"

#include <bit>

namespace gpuprofile::capture {
namespace {

/// We do not hear of streams and events that are destroyed. Their handles are mostly used again.
constexpr size_t max_handles = 1U << 16U;

}  // namespace

Lane& Lanes::lane_of(const void* stream, cupti::Context context) {
  std::shared_ptr<Lane>& lane = lanes_[stream];
  if (lane) return *lane;
  const auto created = blocking_.find(stream);
  const bool is_per_thread = std::bit_cast<uintptr_t>(stream) % 2 == 1;
  lane =
      std::make_shared<Lane>(context, created != blocking_.end() ? created->second : is_per_thread);
  return *lane;
}

void Lanes::count_busy() {
  // The default of CUDA_DEVICE_MAX_CONNECTIONS.
  constexpr int64_t queues = 8;
  const auto is_busy = [](const auto& lane) { return lane.second->has_unconfirmed_launch(); };
  have_shared_queues_ =
      std::ssize(lanes_) > queues && std::ranges::count_if(lanes_, is_busy) >= queues;
}

Lane& Lanes::queue_on(const void* stream, cupti::Context context) {
  Lane& lane = lane_of(stream, context);
  if (!have_shared_queues_ && !lane.has_unconfirmed_launch()) count_busy();
  const auto join = [](Lane& waiting, Lane& other, int64_t& joined) {
    if (other.last_position <= std::max(joined, other.confirmed())) return;
    joined = other.position();
    waiting.add_join(other.add_point());
  };
  if (stream == context) {
    for (const auto& [name, other] : lanes_) {
      if (other->blocking && other->context == context) join(lane, *other, other->joined_by_legacy);
    }
  } else if (lane.blocking) {
    if (const auto legacy = lanes_.find(lane.context); legacy != lanes_.end())
      join(lane, *legacy->second, lane.joined_legacy);
  }
  return lane;
}

void Lanes::add(int64_t thread, int64_t time_ns, const StreamCall& call) {
  using enum StreamCall::Kind;
  switch (call.kind) {
    case creates:
    case creates_blocking:
      if (blocking_.size() == max_handles) blocking_.clear();
      blocking_[call.stream] = call.kind == creates_blocking;
      if (const auto known = lanes_.find(call.stream); known != lanes_.end())
        known->second->blocking = call.kind == creates_blocking;
      return;
    case records:
      if (events_.size() == max_handles) events_.clear();
      events_[call.event] = queue_on(call.stream, call.context).add_point();
      return;
    case joins:
      if (const auto event = events_.find(call.event); event != events_.end())
        lane_of(call.stream, call.context).add_join(event->second);
      return;
    case wait_begins:
      waits_[thread] = begin_wait(time_ns, call);
      return;
    case wait_ends:
    case wait_fails:
      if (const auto open = waits_.extract(thread); open && call.kind == wait_ends)
        end_wait(open.mapped(), call.pending_ns, time_ns);
      return;
    case ends_context:
      for (const auto& [name, lane] : lanes_) {
        if (lane->context == call.context) lane->confirm(lane->position(), time_ns);
      }
      return;
  }
}

Lanes::OpenWait Lanes::begin_wait(int64_t time_ns, const StreamCall& call) {
  OpenWait open{time_ns};
  const auto await = [&](Lane& lane) {
    if (lane.position() > lane.confirmed()) open.points.push_back(lane.add_point());
  };
  if (call.event != nullptr) {
    const auto event = events_.find(call.event);
    const std::shared_ptr lane = event != events_.end() ? event->second->lane.lock() : nullptr;
    if (lane && event->second->position > lane->confirmed()) open.points.push_back(event->second);
  } else if (call.stream != nullptr) {
    await(queue_on(call.stream, call.context));
  } else {
    for (const auto& [name, lane] : lanes_) {
      if (lane->context == call.context) await(*lane);
    }
  }
  return open;
}

void Lanes::end_wait(const OpenWait& open, int64_t pending_ns, int64_t time_ns) {
  // A wait that returns sooner may have found nothing to wait for. It returns this soon after the
  // work has ended.
  constexpr int64_t return_ns = 20'000;
  const bool blocked = pending_ns - open.began_ns > return_ns && open.points.size() == 1;
  const auto wait = std::make_shared<Wait>(Wait{open.began_ns, pending_ns, time_ns});
  for (const std::shared_ptr<const Point>& point : open.points) {
    const std::shared_ptr lane = point->lane.lock();
    if (!lane) continue;
    ++wait->points_left;
    lane->add_wait(point, wait);
    lane->confirm(point->position, time_ns);
    for (const std::shared_ptr<Bracketed>& bracketed : lane->open_brackets) {
      if (bracketed->position > point->position) break;
      auto& [after_ns, by_ns] = bracketed->end_by_waits;
      if (by_ns != INT64_MAX) continue;
      by_ns = time_ns;
      if (blocked && bracketed->position == point->position) after_ns = pending_ns - return_ns;
    }
  }
}

void Lanes::advance(const Lane::Clock& clock) {
  // One lane may be waiting for a point in another.
  for (bool moved = true; std::exchange(moved, false);) {
    for (const auto& [name, lane] : lanes_) moved |= lane->advance(clock);
  }
}

void Lanes::tidy(int64_t now_ns) {
  using namespace std::chrono_literals;
  // Streams that nobody waits for are kept, as they may have hung, but not without end.
  constexpr size_t many = 256;
  const bool crowded = lanes_.size() > many;
  std::erase_if(lanes_, [&](const auto& entry) {
    const Lane& lane = *entry.second;
    return lane.is_booked() && lane.open_brackets.empty() &&
           (crowded ||
            (!lane.has_unconfirmed_launch() && Duration(now_ns - lane.confirmed_ns()) > 10s));
  });
}

}  // namespace gpuprofile::capture
