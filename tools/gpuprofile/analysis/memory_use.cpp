#include "analysis/memory_use.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "analysis/logged_settings.h"
#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

/// Memory that a stream's pool or cuMemCreate gave belongs to no context.
bool outlives_context(const Call& call) {
  return call.name.ends_with("Async") || call.name == "cuMemCreate";
}

/// Of a log whose lines need not show it.
bool was_set_to_skip_calls(const Process& process) {
  return (logged_setting(process, "trace.start") &&
          logged_switch(process, "trace.start") != true) ||
         !logged_setting(process, "trace.range").value_or("").empty() ||
         was_set_to_summarise(process);
}

/// What each origin holds, now and at the last peak. A growing pool reaches a new peak with each
/// allocation, so an origin notes what it held then only when it next changes.
class Holdings {
 public:
  void change(OriginId origin, Total bytes, int64_t allocations) {
    Holding& holding = holdings_[origin];
    if (std::exchange(holding.peak_number, peaks_) != peaks_) holding.at_peak = holding.now;
    holding.now = {holding.now.bytes + bytes, holding.now.allocations + allocations};
  }
  void mark_peak() { ++peaks_; }

  auto now() const {
    return listed([](const Holding& each) { return each.now; });
  }
  auto at_peak() const {
    return listed(
        [&](const Holding& each) { return each.peak_number == peaks_ ? each.at_peak : each.now; });
  }

 private:
  struct Holding {
    Held now;
    Held at_peak;
    int64_t peak_number = 0;
  };

  template <class Choose>
  std::vector<std::pair<OriginId, Held>> listed(Choose held_by) const {
    std::vector<std::pair<OriginId, Held>> list;
    for (const auto& [origin, holding] : holdings_) {
      if (const Held held = held_by(holding); held.allocations > 0) list.emplace_back(origin, held);
    }
    return list;
  }

  IdMap<OriginId, Holding> holdings_;
  int64_t peaks_ = 0;
};

/// A pool while its changes are played through.
struct LivePool {
  MemoryPool pool;
  std::set<Allocation, std::greater<>> live;
  Holdings holdings;
  Total bytes = 0;
  size_t slice = 0;
  /// What the driver keeps for the allocations inside graphs, which has no address.
  std::optional<Allocation> for_graphs;
  /// In use at each of the steps' milestones so far.
  std::vector<Total> milestone_bytes;

  /// The refusals since the last allocation that succeeded, and the last of them.
  struct Refusals {
    int64_t count = 0;
    int64_t out_of_memory = 0;
    int64_t most_bytes = 0;
    Allocation last;
    std::string error;
    MemoryInUse use;
  } refusals;

  void refuse(const Allocation& request, const std::string& error) {
    const bool ran_out = is_out_of_memory(error);
    ++refusals.count;
    // Running out says more than any other refusal.
    if (!ran_out && refusals.out_of_memory > 0) return;
    refusals = {refusals.count,
                refusals.out_of_memory + (ran_out ? 1 : 0),
                std::max(refusals.most_bytes, request.bytes),
                request,
                error,
                now(request.time_ns)};
    refusals.use.by_origin = holdings.now();
  }

  /// `got_bytes` is what the program was given next, if anything.
  void judge_refusals(OptionalInt got_bytes) {
    if (refusals.count == 0) return;
    const Refusals judged = std::exchange(refusals, {});
    // It asked whether it could have a feature, and went on without.
    if (judged.out_of_memory == 0 && got_bytes) return;
    pool.failures += judged.out_of_memory > 0 ? judged.out_of_memory : judged.count;
    // An allocator may empty its cache and ask again.
    const bool got_over = got_bytes >= judged.most_bytes;
    if (got_over && pool.went_without) return;
    pool.went_without = !got_over;
    pool.failed = judged.last;
    pool.error = judged.error;
    pool.at_failure = judged.use;
  }

  void resize_for_graphs(Total change, Allocation line) {
    line.bytes = saturated(std::max<Total>((for_graphs ? for_graphs->bytes : 0) + change, 0));
    if (for_graphs) release(*std::exchange(for_graphs, std::nullopt), line.time_ns);
    if (line.bytes > 0) add(for_graphs.emplace(line));
    ++(change > 0 ? pool.allocations : pool.frees);
  }

  MemoryInUse now(int64_t time_ns) const {
    MemoryInUse use{.time_ns = time_ns, .bytes = bytes, .allocations = std::ssize(live)};
    std::copy_n(live.begin(), std::min(live.size(), MemoryInUse::max_listed),
                std::back_inserter(use.largest));
    return use;
  }

  void advance_to(int64_t time_ns) {
    const Total length_ns = Total{pool.to_ns} - pool.from_ns + 1;
    const Total reached = (Total{time_ns} - pool.from_ns) * MemoryPool::slices / length_ns;
    while (slice + 1 < MemoryPool::slices && slice < reached) pool.history.at(++slice) = bytes;
  }

  void allocate(const Allocation& allocation) {
    ++pool.allocations;
    judge_refusals(allocation.bytes);
    add(allocation);
  }

  void add(const Allocation& allocation) {
    advance_to(allocation.time_ns);
    live.insert(allocation);
    bytes += allocation.bytes;
    holdings.change(allocation.origin, allocation.bytes, 1);
    pool.history.at(slice) = std::max(pool.history.at(slice), bytes);
    if (bytes <= pool.peak.bytes) return;
    pool.peak = now(allocation.time_ns);
    holdings.mark_peak();
  }

  void release(const Allocation& allocation, int64_t time_ns) {
    advance_to(time_ns);
    live.erase(allocation);
    bytes -= allocation.bytes;
    holdings.change(allocation.origin, -Total{allocation.bytes}, -1);
  }
};

/// At the last milestone. An allocator's cache grows for some steps, but not in each quarter of
/// them.
std::optional<Growth> growth_of(const LivePool& live, const Steps& steps) {
  constexpr size_t quarters = 4;
  const std::vector<Total>& bytes = live.milestone_bytes;
  const size_t last = bytes.size() - 1;
  for (size_t part = 0; part < quarters; ++part) {
    if (bytes[last * (part + 1) / quarters] <= bytes[last * part / quarters]) return std::nullopt;
  }
  Growth growth{.steps = static_cast<int64_t>(last) * steps.milestone_steps,
                .bytes = bytes.back() - bytes.front(),
                .final_bytes = bytes.back()};
  std::map<int64_t, std::vector<Allocation>> by_size;
  for (const Allocation& kept : live.live) {
    if (kept.time_ns < steps.milestones_ns.front()) continue;
    by_size[kept.bytes].push_back(kept);
    growth.origins.add(kept.origin, kept.bytes);
  }
  for (const auto& [size, blocks] : by_size) {
    if (Total{size} * std::ssize(blocks) < Total{growth.block.bytes} * growth.blocks) continue;
    growth.block = blocks[blocks.size() / 2];
    growth.blocks = std::ssize(blocks);
  }
  return growth;
}

}  // namespace

/// One process's changes, in order.
class MemoryUse::Walk {
 public:
  Walk(const ProcessSummary& process, const Steps* steps, const Names& errors, bool partial)
      : process_(process), steps_(steps), errors_(errors), partial_(partial) {}

  ProcessId process() const { return process_.id; }

  void add(const Change& change) {
    pass_milestones(change.time_ns);
    if (change.action == Action::unseen || change.action == Action::reset)
      return release_all(change);
    if (change.action == Action::resize_for_graphs)
      return pool_of(change).resize_for_graphs(change.bytes,
                                               {0, change.time_ns, 0, change.range, change.origin});
    // An address that comes back unfreed went with its context.
    if (!change.error) release(change);
    if (change.action != Action::allocate) return;
    LivePool& live = pool_of(change);
    const Allocation allocation{change.bytes, change.time_ns, change.address, change.range,
                                change.origin};
    if (change.error) return live.refuse(allocation, errors_[*change.error].text);
    live.allocate(allocation);
    if (change.address != 0)
      owners_[change.address] = {&live, allocation, change.device, change.outlives_context};
  }

  std::vector<MemoryPool> finish() {
    pass_milestones(INT64_MAX);
    std::vector<MemoryPool> pools;
    for (auto& [key, live] : pools_) {
      live.advance_to(live.pool.to_ns);
      live.judge_refusals(std::nullopt);
      live.pool.partial = partial_;
      live.pool.final_bytes = live.bytes;
      live.pool.peak.by_origin = live.holdings.at_peak();
      pools.push_back(std::move(live.pool));
    }
    return pools;
  }

 private:
  struct Owner {
    LivePool* live;
    Allocation allocation;
    int32_t device;
    bool outlives_context;
  };

  void pass_milestones(int64_t time_ns) {
    if (steps_ == nullptr) return;
    const std::vector<int64_t>& all_ns = steps_->milestones_ns;
    for (; milestones_ < all_ns.size() && all_ns[milestones_] <= time_ns; ++milestones_) {
      for (auto& [key, live] : pools_) {
        live.milestone_bytes.resize(milestones_);
        live.milestone_bytes.push_back(live.bytes);
        if (milestones_ + 1 == all_ns.size()) live.pool.growth = growth_of(live, *steps_);
      }
    }
  }

  void release_all(const Change& change) {
    const bool reset = change.action == Action::reset;
    for (auto& [key, live] : pools_) {
      if (live.for_graphs && (!reset || key.second == change.device))
        live.release(*std::exchange(live.for_graphs, std::nullopt), change.time_ns);
    }
    std::erase_if(owners_, [&](const auto& each) {
      const Owner& owner = each.second;
      if (reset && (owner.device != change.device || owner.outlives_context)) return false;
      owner.live->release(owner.allocation, change.time_ns);
      owner.live->pool.frees += reset ? 1 : 0;
      return true;
    });
  }

  void release(const Change& change) {
    const auto found = owners_.find(change.address);
    if (found == owners_.end()) return;
    found->second.live->release(found->second.allocation, change.time_ns);
    ++found->second.live->pool.frees;
    owners_.erase(found);
  }

  LivePool& pool_of(const Change& change) {
    const OptionalInt device =
        memory_kinds.at(change.kind) == Memory::pinned ? OptionalInt() : OptionalInt(change.device);
    const auto [found, is_new] = pools_.try_emplace({change.kind, device});
    if (is_new) {
      found->second.pool = {.kind = memory_kinds.at(change.kind),
                            .device = device,
                            .from_ns = process_.first_seen_ns.value_or(change.time_ns),
                            .to_ns = process_.last_seen_ns.value_or(change.time_ns)};
    }
    return found->second;
  }

  const ProcessSummary& process_;
  const Steps* steps_;
  size_t milestones_ = 0;
  const Names& errors_;
  bool partial_;
  std::map<std::pair<uint8_t, OptionalInt>, LivePool> pools_;
  std::unordered_map<int64_t, Owner> owners_;
};

void MemoryUse::add(const Ids& ids, const Call& call) {
  const ProcessId process = ids.process;
  const auto device = static_cast<int32_t>(call.device.value_or(0));
  if (call.name == "cuCtxDestroy") {
    return changes_.add(
        {.process = process, .time_ns = call.start_ns, .action = Action::reset, .device = device});
  }
  const bool allocates = call.kind == CallType::alloc && call.bytes > 0;
  if (!allocates && (call.kind != CallType::free || !call.error.empty())) return;
  if (call.name.find("Graph") != std::string_view::npos) {
    const int64_t bytes = std::max<int64_t>(call.bytes.value_or(0), 0);
    return changes_.add({.process = process,
                         .time_ns = call.start_ns,
                         .action = Action::resize_for_graphs,
                         .bytes = allocates ? bytes : -bytes,
                         .device = device,
                         .range = ranges_.id_of(call.ranges),
                         .origin = ids.origin});
  }
  const auto* kind =
      std::ranges::find(memory_kinds, call.memory == Memory::none ? Memory::device : call.memory);
  if (kind == memory_kinds.end()) return;
  changes_.add(
      {.process = process,
       .time_ns = call.start_ns,
       .action = allocates ? Action::allocate : Action::free,
       .address = call.address.value_or(0),
       .bytes = call.bytes.value_or(0),
       .kind = static_cast<uint8_t>(kind - memory_kinds.begin()),
       .device = device,
       .outlives_context = outlives_context(call),
       .range = ranges_.id_of(call.ranges),
       .origin = ids.origin,
       .error = call.error.empty() ? std::nullopt : std::optional(errors_.intern(call.error).id)});
}

void MemoryUse::add(ProcessId process, const Note& note) {
  if (note.code == "log_full" || note.code == "host_events_lost") partial_.insert(process);
}

void MemoryUse::add(ProcessId process, const WindowEdge& edge) {
  partial_.insert(process);
  if (edge.opens && edge.time_ns)
    changes_.add({.process = process, .time_ns = *edge.time_ns, .action = Action::unseen});
}

void MemoryUse::walk(const Processes& processes, const Timeline& timeline) {
  std::optional<Walk> walk;
  const auto finish = [&] {
    if (walk) pools_[walk->process()] = walk->finish();
  };
  changes_.drain([&](const Change& change) {
    if (!walk || walk->process() != change.process) {
      finish();
      const ProcessSummary& summary = processes[change.process];
      walk.emplace(summary, timeline.steps_of(summary.id), errors_,
                   partial_.contains(summary.id) || was_set_to_skip_calls(summary.process));
    }
    walk->add(change);
  });
  finish();
}

std::span<const MemoryPool> MemoryUse::of(ProcessId process) const {
  const auto found = pools_.find(process);
  return found == pools_.end() ? std::span<const MemoryPool>() : found->second;
}

}  // namespace gpuprofile::tool
