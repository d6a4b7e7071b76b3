#include "capture/collector/lines/call_lines.h"

#include "capture/messages.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;
using cupti::CallKind;

/// A call that found nothing to wait for or to load returns sooner than this.
constexpr Duration trivial = 20us;

std::string_view kind_name(const cupti::DriverFunction& function) {
  switch (function.kind) {
    case CallKind::wait:
      return "wait";
    case CallKind::alloc:
      return "alloc";
    case CallKind::free:
      return "free";
    case CallKind::load:
      return "load";
    default:
      return function.launches() ? "launch" : "";
  }
}

std::string text_of(const Extent& extent) {
  return std::to_string(extent[0]) + "x" + std::to_string(extent[1]) + "x" +
         std::to_string(extent[2]);
}

}  // namespace

void CallLines::add(const Origin& call, int result, const CallLeft::Details* details,
                    int64_t launches) {
  if (call.function == &window_opening || call.function == &window_closing) {
    if (recorder_.is_detailed()) log_.write(line(call, "window"));
    return;
  }
  if (details != nullptr && !follow_mappings(call, result, details->allocation)) return;
  Call written = line(call, kind_name(*call.function));
  const bool brief = call.leave_ns - call.enter_ns < trivial.count();
  if (written.kind.empty() || (written.kind == "load" && brief)) return;
  if (written.kind == "wait" && std::exchange(launches_at_last_wait_, launches) == launches &&
      brief)
    return;

  // A failed launch or allocation is logged whatever the detail, as it may be why the job died.
  const bool alarming = result != 0 && (written.kind == "launch" || written.kind == "alloc");
  int64_t& failures = written.kind == "launch" ? failed_launches_ : failed_allocations_;
  if (alarming ? ++failures > max_failures : !is_wanted()) return;
  const std::string error = result != 0 ? driver_->error_name(result) : "";
  written.error = error;
  if (details != nullptr && !call.function->memory.empty())
    add_memory(written, call, details->allocation);
  // After a fault every launch fails, and the fault has been reported.
  if (details != nullptr && call.kernel != nullptr &&
      !cupti::Call{.result = result}.reports_fault()) {
    add_failed_launch(written, call, details->launch);
  }
  log_.write(written);
}

bool CallLines::follow_mappings(const Origin& call, int result,
                                const cupti::Allocation& allocation) {
  const cupti::VmmStep step = call.function->vmm_step;
  if (step == cupti::VmmStep::none) return true;
  if (result != 0) return step == cupti::VmmStep::create;
  for (const cupti::Allocation& freed : mappings_.apply(step, allocation)) {
    Call written = line(call, "free");
    add_memory(written, call, freed);
    if (is_wanted()) log_.write(written);
  }
  return step == cupti::VmmStep::create;
}

void CallLines::add_graph_memory(Origin call, const cupti::GraphMemoryChanged& change) {
  if (!is_wanted()) return;
  call.function = change.function;
  Call written = line(call, change.bytes > 0 ? "alloc" : "free");
  written.cpu_ns.reset();
  written.memory = "device";
  written.device = change.device;
  written.bytes = std::abs(change.bytes);
  log_.write(written);
}

void CallLines::add_memory(Call& line, const Origin& call, const cupti::Allocation& allocation) {
  line.memory = allocation.on_host ? "pinned" : call.function->memory;
  line.device = allocation.device;
  line.address = unless_zero(static_cast<int64_t>(allocation.address));
  if (line.kind == "alloc") line.bytes = unless_zero(static_cast<int64_t>(allocation.bytes));
  if (line.memory == "managed" && !settings_.migrations) notify_(messages::managed_memory());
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

void CallLines::add_polls(const Origin& run, int64_t count) {
  if (!is_wanted()) return;
  Call written = line(run, "wait");
  written.count = count;
  log_.write(written);
}

void CallLines::add_copy(const Launch& copy) {
  const cupti::Activity& activity = copy.activity;
  if (!is_wanted() || activity.graph != 0 || !copy.origin || copy.origin->matched ||
      copy.origin->leave_ns == 0)
    return;
  const std::string_view from = activity.from;
  const std::string_view to = activity.to;
  const auto on_host = [](std::string_view memory) {
    return memory != "device" && memory != "array";
  };
  const bool blocks = to == "pageable" || (!activity.async && (on_host(from) || on_host(to)));
  if (blocks) log_.write(line(*copy.origin, "wait"));
}

void CallLines::close() {
  if (std::max(failed_launches_, failed_allocations_) <= max_failures) return;
  notify_(messages::many_failures(
      {std::to_string(failed_launches_ + failed_allocations_), std::to_string(max_failures)}));
}

Call CallLines::line(const Origin& call, std::string_view kind) const {
  return {.name = call.function->name,
          .kind = kind,
          .start_ns = lines_.since_epoch(call.enter_ns),
          .cpu_ns = call.leave_ns - call.enter_ns,
          .thread = call.thread,
          .ranges = call.ranges ? RangePath(call.ranges->names) : RangePath()};
}

}  // namespace gpuprofile::capture
