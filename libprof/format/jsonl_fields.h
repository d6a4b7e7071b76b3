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
    {"kernel", "copy",        "memset",   "range",     "process",    "device",
     "symbol", "counter",     "note",     "end",       "unfinished", "context",
     "graph",  "recent",      "call",     "stack",     "migration",  "health",
     "sample", "summary",     "interval", "heartbeat", "mark",       "thread",
     "unseen", "window_edge", "module",   "frame",     "call_stack"});
static_assert(type_names.size() == std::variant_size_v<Record>);

/// T, const or not.
template <class R, class T>
concept Is = std::same_as<std::remove_const_t<R>, T>;

void launch_fields(auto& r, auto&& f) {
  f("id", r.id);
  f("start_ns", r.start_ns);
  f("gpu_ns", r.gpu_ns);
  f("launch_ns", r.launch_ns);
  f("cpu_ns", r.cpu_ns);
  f("thread", r.thread);
  f("device", r.device);
  f("context", r.context);
  f("stream", r.stream);
  f("graph", r.graph);
  f("node", r.node);
  f("stack", r.stack);
}

void fields(Is<Kernel> auto& r, auto&& f) {
  f("name", r.name);
  f("symbol", r.symbol);
  launch_fields(r, f);
  f("early_ns", r.early_ns);
  f("grid", r.grid);
  f("block", r.block);
  f("cluster", r.cluster);
  f("max_clusters", r.max_clusters);
  f("sms", r.sms);
  f("variant", r.variant);
  f("regs", r.regs);
  f("smem_static", r.smem_static);
  f("smem_dynamic", r.smem_dynamic);
  f("local_bytes", r.local_bytes);
  f("cache_requested", r.cache_requested);
  f("cache_executed", r.cache_executed);
  f("carveout", r.carveout);
  f("occupancy", r.occupancy);
  f("blocks_per_sm", r.blocks_per_sm);
  f("occupancy_limit", r.occupancy_limit);
  f("ranges", r.ranges);
  f("counters", r.counters);
  f("weights", r.weights);
  f("disturbed", r.disturbed);
  f("uncounted", r.uncounted);
}

void fields(Is<Copy> auto& r, auto&& f) {
  f("name", r.name);
  launch_fields(r, f);
  f("bytes", r.bytes);
  f("from", r.from);
  f("to", r.to);
  f("from_device", r.from_device);
  f("to_device", r.to_device);
  f("async", r.async);
  f("ranges", r.ranges);
}

void fields(Is<Memset> auto& r, auto&& f) {
  f("name", r.name);
  launch_fields(r, f);
  f("bytes", r.bytes);
  f("ranges", r.ranges);
}

void fields(Is<Graph> auto& r, auto&& f) {
  f("name", r.name);
  launch_fields(r, f);
  f("ranges", r.ranges);
}

void fields(Is<Recent> auto& r, auto&& f) {
  f("name", r.name);
  f("symbol", r.symbol);
  launch_fields(r, f);
  f("ranges", r.ranges);
}

void fields(Is<Unfinished> auto& r, auto&& f) {
  f("name", r.name);
  f("symbol", r.symbol);
  launch_fields(r, f);
  f("ranges", r.ranges);
  f("reason", r.reason);
  f("behind_untraced", r.behind_untraced);
}

void fields(Is<Range> auto& r, auto&& f) {
  f("name", r.name);
  f("domain", r.domain);
  f("start_ns", r.start_ns);
  f("cpu_ns", r.cpu_ns);
  f("thread", r.thread);
  f("ranges", r.ranges);
  f("payload", r.payload);
}

void fields(Is<Mark> auto& r, auto&& f) {
  f("name", r.name);
  f("domain", r.domain);
  f("time_ns", r.time_ns);
  f("thread", r.thread);
  f("ranges", r.ranges);
  f("payload", r.payload);
}

void fields(Is<ThreadName> auto& r, auto&& f) {
  f("thread", r.thread);
  f("name", r.name);
}

void fields(Is<Unseen> auto& r, auto&& f) {
  f("time_ns", r.time_ns);
  f("reason", r.reason);
}

void fields(Is<WindowEdge> auto& r, auto&& f) {
  f("time_ns", r.time_ns);
  f("opens", r.opens);
}

void fields(Is<Call> auto& r, auto&& f) {
  f("name", r.name);
  f("kind", r.kind);
  f("start_ns", r.start_ns);
  f("cpu_ns", r.cpu_ns);
  f("thread", r.thread);
  f("stack", r.stack);
  f("count", r.count);
  f("error", r.error);
  f("memory", r.memory);
  f("device", r.device);
  f("address", r.address);
  f("bytes", r.bytes);
  f("kernel", r.kernel);
  f("symbol", r.symbol);
  f("grid", r.grid);
  f("block", r.block);
  f("smem_dynamic", r.smem_dynamic);
  f("ranges", r.ranges);
}

void fields(Is<Module> auto& r, auto&& f) {
  f("module", r.module);
  f("path", r.path);
  f("build_id", r.build_id);
}

void fields(Is<StackFrame> auto& r, auto&& f) {
  f("frame", r.frame);
  f("kind", r.kind);
  f("module", r.module);
  f("offset", r.offset);
  f("function", r.function);
  f("file", r.file);
  f("line", r.line);
}

void fields(Is<CallStack> auto& r, auto&& f) {
  f("stack", r.stack);
  f("frames", r.frames);
}

void fields(Is<LaunchStack> auto& r, auto&& f) {
  f("symbol", r.symbol);
  f("id", r.id);
  f("stack", r.stack);
  f("modules", r.modules);
  f("build_ids", r.build_ids);
  f("frames", r.frames);
  f("offsets", r.offsets);
}

void fields(Is<Migration> auto& r, auto&& f) {
  f("name", r.kind);
  f("start_ns", r.start_ns);
  f("gpu_ns", r.gpu_ns);
  f("device", r.device);
  f("bytes", r.bytes);
  f("faults", r.faults);
}

void fields(Is<Health> auto& r, auto&& f) {
  f("time_ns", r.time_ns);
  f("device", r.device);
  f("sm_mhz", r.sm_mhz);
  f("memory_mhz", r.memory_mhz);
  f("power_mw", r.power_mw);
  f("temperature_c", r.temperature_c);
  f("energy_mj", r.energy_mj);
  f("memory_used_bytes", r.memory_used_bytes);
  f("throttle", r.throttle);
  f("throttle_unknown", r.throttle_unknown);
}

void fields(Is<Sample> auto& r, auto&& f) {
  f("start_ns", r.start_ns);
  f("span_ns", r.span_ns);
  f("device", r.device);
  f("counters", r.counters);
}

void fields(Is<Summary> auto& r, auto&& f) {
  f("kind", r.kind);
  f("name", r.name);
  f("symbol", r.symbol);
  f("device", r.device);
  f("start_ns", r.start_ns);
  f("span_ns", r.span_ns);
  f("count", r.count);
  f("untimed", r.untimed);
  f("estimated", r.estimated);
  f("total_ns", r.total_ns);
  f("min_ns", r.min_ns);
  f("max_ns", r.max_ns);
  f("bytes", r.bytes);
  f("max_blocks", r.max_blocks);
  f("block", r.block);
  f("variant", r.variant);
  f("regs", r.regs);
  f("smem_static", r.smem_static);
  f("smem_dynamic", r.smem_dynamic);
  f("histogram", r.histogram);
}

void fields(Is<Interval> auto& r, auto&& f) {
  f("device", r.device);
  f("start_ns", r.start_ns);
  f("span_ns", r.span_ns);
  f("busy_ns", r.busy_ns);
  f("estimated", r.estimated);
}

void fields(Is<Heartbeat> auto& r, auto&& f) { f("time_ns", r.time_ns); }

void fields(Is<Process> auto& r, auto&& f) {
  f("format", r.format);
  f("version", r.version);
  f("host", r.host);
  f("pid", r.pid);
  f("uid", r.uid);
  f("user", r.user);
  f("rank", r.rank);
  f("world_size", r.world_size);
  f("rank_source", r.rank_source);
  f("job", r.job);
  f("job_step", r.job_step);
  f("restarts", r.restarts);
  f("epoch_ns", r.epoch_ns);
  f("command", r.command);
  f("driver_version", r.driver_version);
  f("cupti_version", r.cupti_version);
  f("cupti", r.cupti);
  f("settings", r.settings);
}

void fields(Is<Device> auto& r, auto&& f) {
  f("device", r.device);
  f("name", r.name);
  f("uuid", r.uuid);
  f("cc", r.cc);
  f("sms", r.sms);
  f("memory_bytes", r.memory_bytes);
  f("max_sm_mhz", r.max_sm_mhz);
  f("max_memory_mhz", r.max_memory_mhz);
  f("memory_bus_bits", r.memory_bus_bits);
}

void fields(Is<Context> auto& r, auto&& f) {
  f("context", r.context);
  f("device", r.device);
}

void fields(Is<Symbol> auto& r, auto&& f) {
  f("symbol", r.symbol);
  f("mangled", r.mangled);
  f("signature", r.signature);
}

void fields(Is<Counter> auto& r, auto&& f) {
  f("name", r.name);
  f("unit", r.unit);
  f("combine", r.combine);
  f("expression", r.expression);
}

void fields(Is<Note> auto& r, auto&& f) {
  f("level", r.level);
  f("code", r.code);
  f("text", r.text);
  f("time_ns", r.time_ns);
}

void fields(Is<End> auto& r, auto&& f) {
  f("time_ns", r.time_ns);
  f("kernels", r.kernels);
  f("lost", r.lost);
  f("signal", r.signal);
}

}  // namespace gpuprofile::jsonl
