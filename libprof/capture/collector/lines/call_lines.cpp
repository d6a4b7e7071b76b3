#include "capture/collector/lines/call_lines.h"

#include "capture/messages.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;
using cupti::CallKind;

/// A call that found nothing to wait for or to load returns sooner than this.
constexpr Duration trivial = 20us;

CallType type_of(const cupti::DriverFunction& function) {
  switch (function.kind) {
    case CallKind::wait:
      return CallType::wait;
    case CallKind::alloc:
      return CallType::alloc;
    case CallKind::free:
      return CallType::free;
    case CallKind::load:
      return CallType::load;
    case CallKind::host_function:
      return CallType::callback;
    default:
      return function.launches() ? CallType::launch : CallType::none;
  }
}

std::string text_of(const Extent& extent) {
  return std::to_string(extent[0]) + "x" + std::to_string(extent[1]) + "x" +
         std::to_string(extent[2]);
}

}  // namespace

void CallLines::add(const Origin& call, int result, const CallLeft::Details* details,
                    int64_t launches) {
  if (details != nullptr && !follow_mappings(call, result, details->allocation)) return;
  Call written = line(call, type_of(*call.function));
  const bool brief = call.leave_ns - call.enter_ns < trivial.count();
  if (written.kind == CallType::none || (written.kind == CallType::load && brief)) return;
  if (written.kind == CallType::wait &&
      std::exchange(launches_at_last_wait_, launches) == launches && brief)
    return;

  // A failed launch or allocation is logged whatever the detail, as it may be why the job died.
  const bool alarming =
      result != 0 && (written.kind == CallType::launch || written.kind == CallType::alloc);
  int64_t& failures = written.kind == CallType::launch ? failed_launches_ : failed_allocations_;
  if (alarming ? ++failures > max_failures : !is_wanted()) return;
  const std::string error = result != 0 ? driver_->error_name(result) : "";
  written.error = error;
  if (details != nullptr && call.function->memory != Memory::none)
    add_memory(written, call, details->allocation);
  // After a fault every launch fails, and the fault has been reported.
  if (details != nullptr && call.kernel != nullptr &&
      !cupti::Call{.result = result}.reports_fault()) {
    add_failed_launch(written, call, details->launch);
  }
  if (alarming) lines_.stacks.write_vital(call.stack);
  write(written, call);
}

bool CallLines::follow_mappings(const Origin& call, int result,
                                const cupti::Allocation& allocation) {
  const cupti::VmmStep step = call.function->vmm_step;
  if (step == cupti::VmmStep::none) return true;
  if (result != 0) return step == cupti::VmmStep::create;
  for (const cupti::Allocation& freed : mappings_.apply(step, allocation)) {
    Call written = line(call, CallType::free);
    add_memory(written, call, freed);
    if (is_wanted()) write(written, call);
  }
  return step == cupti::VmmStep::create;
}

void CallLines::add_graph_memory(Origin call, const cupti::GraphMemoryChanged& change) {
  if (!is_wanted()) return;
  call.function = change.function;
  Call written = line(call, change.bytes > 0 ? CallType::alloc : CallType::free);
  written.cpu_ns.reset();
  written.memory = Memory::device;
  written.device = change.device;
  written.bytes = std::abs(change.bytes);
  write(written, call);
}

void CallLines::add_memory(Call& line, const Origin& call, const cupti::Allocation& allocation) {
  line.memory = allocation.on_host ? Memory::pinned : call.function->memory;
  line.device = allocation.device;
  line.address = unless_zero(static_cast<int64_t>(allocation.address));
  if (line.kind == CallType::alloc)
    line.bytes = unless_zero(static_cast<int64_t>(allocation.bytes));
  if (line.memory == Memory::managed && !settings_.migrations) notify_(messages::managed_memory());
}

void CallLines::add_failed_launch(Call& line, const Origin& call,
                                  const cupti::LaunchRequest& launch) {
  constexpr int64_t max_said = 10;
  line.kernel = call.kernel->name;
  line.symbol = lines_.symbol_of(*call.kernel);
  line.grid = launch.grid;
  line.block = launch.block;
  line.smem_dynamic = launch.smem_dynamic;
  if (failed_launches_ > max_said) return;
  notify_(messages::launch_failed({line.kernel, text_of(launch.grid), text_of(launch.block),
                                   std::to_string(launch.smem_dynamic), line.error}));
}

void CallLines::add_window(const Origin& moment, bool opens) {
  if (!recorder_.is_detailed()) return;
  log_.write(Call{.name = opens ? "window_opened" : "window_closed",
                  .kind = CallType::window,
                  .start_ns = lines_.since_epoch(moment.enter_ns),
                  .cpu_ns = 0,
                  .thread = moment.thread,
                  .ranges = moment.ranges ? RangePath(moment.ranges->names) : RangePath()});
}

void CallLines::add_polls(const Origin& run, int64_t count) {
  if (!is_wanted()) return;
  Call written = line(run, CallType::wait);
  written.count = count;
  write(written, run);
}

void CallLines::add_copy(const Launch& copy) {
  const cupti::Activity& activity = copy.activity;
  if (!is_wanted() || activity.graph != 0 || !copy.origin || copy.origin->matched ||
      copy.origin->leave_ns == 0)
    return;
  const Memory from = activity.from;
  const Memory to = activity.to;
  const auto on_host = [](Memory memory) {
    return memory != Memory::device && memory != Memory::array;
  };
  const bool blocks = to == Memory::pageable || (!activity.async && (on_host(from) || on_host(to)));
  if (blocks) write(line(*copy.origin, CallType::wait), *copy.origin);
}

void CallLines::close() {
  if (std::max(failed_launches_, failed_allocations_) <= max_failures) return;
  notify_(messages::many_failures(
      {std::to_string(failed_launches_ + failed_allocations_), std::to_string(max_failures)}));
}

void CallLines::write(Call written, const Origin& call) {
  written.stack = lines_.stacks.write(call.stack);
  log_.write(written);
}

Call CallLines::line(const Origin& call, CallType kind) const {
  return {.name = call.function->name,
          .kind = kind,
          .start_ns = lines_.since_epoch(call.enter_ns),
          .cpu_ns = call.leave_ns - call.enter_ns,
          .thread = call.thread,
          .ranges = call.ranges ? RangePath(call.ranges->names) : RangePath()};
}

}  // namespace gpuprofile::capture
