// The keys of each type of line, in the order in which they are written. The writer and the reader
// both follow this one declaration: `fields(record, f)` calls `f(key, member)` for each.
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include "record/records.h"

namespace gpuprofile::jsonl {

/// The value of "type" for each alternative of Record, in its order.
inline constexpr auto type_names = std::to_array<std::string_view>(
    {"kernel",      "copy",         "memset",      "range",        "process",    "device",
     "symbol",      "counter",      "note",        "end",          "unfinished", "context",
     "graph",       "recent",       "call",        "stack",        "migration",  "health",
     "sample",      "summary",      "interval",    "heartbeat",    "mark",       "thread",
     "unseen",      "window_edge",  "module",      "frame",        "call_stack", "checkpoint",
     "host_sample", "thread_stack", "stack_total", "communicator", "collective", "collective_total",
     "pc_samples"});
static_assert(type_names.size() == std::variant_size_v<Record>);

/// T, const or not.
template <class R, class T>
concept Is = std::same_as<std::remove_const_t<R>, T>;

/// Calls `f` for these members of the record `r`, whose keys are their names.
#define KEYS(...) FOR_EACH(KEY, __VA_ARGS__)
#define KEY(member) f(#member, r.member);

void launch_fields(auto& r, auto&& f) {
  KEYS(id, start_ns, gpu_ns, launch_ns, cpu_ns, thread, device, context, stream, graph, node,
       stack);
}

void fields(Is<Kernel> auto& r, auto&& f) {
  KEYS(name, symbol);
  launch_fields(r, f);
  KEYS(early_ns, grid, block, cluster, max_clusters, sms, variant, regs, smem_static, smem_dynamic,
       local_bytes, cache_requested, cache_executed, carveout, occupancy, blocks_per_sm,
       occupancy_limit, ranges, counters, weights, disturbed, uncounted);
}

void fields(Is<Copy> auto& r, auto&& f) {
  KEYS(name);
  launch_fields(r, f);
  KEYS(bytes, from, to, from_device, to_device, async, ranges);
}

void fields(Is<Memset> auto& r, auto&& f) {
  KEYS(name);
  launch_fields(r, f);
  KEYS(bytes, ranges);
}

void fields(Is<Graph> auto& r, auto&& f) {
  KEYS(name);
  launch_fields(r, f);
  KEYS(ranges);
}

void fields(Is<Recent> auto& r, auto&& f) {
  KEYS(name, symbol);
  launch_fields(r, f);
  KEYS(ranges);
}

void fields(Is<Unfinished> auto& r, auto&& f) {
  KEYS(name, symbol);
  launch_fields(r, f);
  KEYS(ranges, reason, behind_untraced);
}

void fields(Is<Range> auto& r, auto&& f) {
  KEYS(name, domain, start_ns, cpu_ns, thread, ranges, payload);
}

void fields(Is<Mark> auto& r, auto&& f) { KEYS(name, domain, time_ns, thread, ranges, payload); }

void fields(Is<ThreadName> auto& r, auto&& f) { KEYS(thread, name); }

void fields(Is<Unseen> auto& r, auto&& f) { KEYS(time_ns, reason); }

void fields(Is<WindowEdge> auto& r, auto&& f) { KEYS(time_ns, opens); }

void fields(Is<Call> auto& r, auto&& f) {
  KEYS(name, kind, start_ns, cpu_ns, thread, stack, count, error, memory, device, address, bytes,
       kernel, symbol, grid, block, smem_dynamic, ranges);
}

void fields(Is<Module> auto& r, auto&& f) { KEYS(module, path, build_id); }

void fields(Is<StackFrame> auto& r, auto&& f) {
  KEYS(frame, kind, module, offset, function, source_file, line, owner);
}

void fields(Is<CallStack> auto& r, auto&& f) { KEYS(stack, frames); }

void fields(Is<LaunchStack> auto& r, auto&& f) {
  KEYS(symbol, id, stack, modules, build_ids, frames, offsets);
}

void fields(Is<HostSample> auto& r, auto&& f) { KEYS(start_ns, span_ns, thread, stack); }

void fields(Is<ThreadStack> auto& r, auto&& f) { KEYS(time_ns, thread, stack); }

void fields(Is<StackTotal> auto& r, auto&& f) {
  KEYS(kind, name, symbol, stack, count, total_ns, estimated);
}

void fields(Is<Communicator> auto& r, auto&& f) {
  KEYS(communicator, size, member, time_ns, seq, op, bytes, all_to_all_seq);
}

void fields(Is<Collective> auto& r, auto&& f) {
  KEYS(communicator, op, bytes, per_member, seq, replay, member, peer, root, id, node, start_ns,
       gpu_ns, share, continued);
}

void fields(Is<CollectiveTotal> auto& r, auto&& f) {
  KEYS(communicator, op, bytes, per_member, count, launches, timed, total_ns);
}

void fields(Is<Migration> auto& r, auto&& f) {
  f("name", r.kind);
  KEYS(start_ns, gpu_ns, device, bytes, faults);
}

void fields(Is<Health> auto& r, auto&& f) {
  KEYS(time_ns, device, sm_mhz, memory_mhz, power_mw, temperature_c, energy_mj, memory_used_bytes,
       throttle, throttle_unknown);
}

void fields(Is<Sample> auto& r, auto&& f) { KEYS(start_ns, span_ns, device, counters); }

void fields(Is<PcSamples> auto& r, auto&& f) {
  KEYS(name, symbol, block, regs, smem_static, smem_dynamic, count, files, lines, functions, texts,
       offset, gap, reasons, samples);
}

void fields(Is<Summary> auto& r, auto&& f) {
  KEYS(kind, name, symbol, device, start_ns, span_ns, count, untimed, estimated, total_ns, min_ns,
       max_ns, bytes, max_blocks, block, variant, regs, smem_static, smem_dynamic, histogram,
       error_ns, bias_ns, row);
}

void fields(Is<Checkpoint> auto& r, auto&& f) {
  KEYS(start_ns, span_ns, counts, untimed_counts, totals_us, error_percents, byte_counts);
}

void fields(Is<Interval> auto& r, auto&& f) {
  KEYS(device, start_ns, span_ns, busy_ns, estimated, error_ns, bias_ns, unknown_ns);
}

void fields(Is<Heartbeat> auto& r, auto&& f) { KEYS(time_ns); }

void fields(Is<Process> auto& r, auto&& f) {
  KEYS(format, version, host, pid, uid, user, rank, world_size, rank_source, job, job_step,
       job_array, job_array_index, restarts, epoch_ns, start_ns, command, block_only,
       driver_version, cupti_version, cupti, settings);
}

void fields(Is<Device> auto& r, auto&& f) {
  KEYS(device, name, uuid, cc, sms, memory_bytes, max_sm_mhz, max_memory_mhz, memory_bus_bits);
}

void fields(Is<Context> auto& r, auto&& f) { KEYS(context, device); }

void fields(Is<Symbol> auto& r, auto&& f) { KEYS(symbol, mangled, signature); }

void fields(Is<Counter> auto& r, auto&& f) { KEYS(name, unit, combine, expression); }

void fields(Is<Note> auto& r, auto&& f) { KEYS(level, code, text, time_ns); }

void fields(Is<End> auto& r, auto&& f) { KEYS(time_ns, kernels, lost, signal); }

#undef KEY
#undef KEYS

}  // namespace gpuprofile::jsonl
