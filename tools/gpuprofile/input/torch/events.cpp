#include "input/torch/events.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "input/torch/exchanges.h"
#include "input/torch/json_text.h"
#include "text/formatted.h"

namespace gpuprofile::tool::torch {
namespace {

/// About 127 years. Within it, no sum or difference of two times overflows.
constexpr int64_t latest_ns = 4'000'000'000'000'000'000;

/// Its values, as they are written.
struct EventText {
  explicit EventText(std::string_view event) {
    for (Parts members(event, '{'); members.next();) {
      const std::string_view key = members.key();
      const std::string_view value = members.value();
      if (key == "ph") phase = unquoted(value);
      if (key == "cat") category = unquoted(value);
      if (key == "name") name = value;
      if (key == "pid") pid = value;
      if (key == "tid") tid = value;
      if (key == "ts") start = value;
      if (key == "dur") duration = value;
      if (key == "args") args = value;
    }
  }

  std::string_view phase, category, name, pid, tid, start, duration, args;
};

/// An event with a duration.
struct Timed {
  const EventText& text;
  int64_t start_ns;
  int64_t length_ns;
  std::string name;
};

int64_t natural_of(std::string_view value) {
  return std::max(integer_of(value).value_or(missing), missing);
}

TextId name_id(std::string_view name, Trace& trace) {
  if (const std::optional<TextId> id = trace.names.intern(name)) return *id;
  throw BadTrace{formatted(" has more than {} MiB of different names, which is the limit.",
                           read_limits::trace_names_bytes / read_limits::mebibyte)};
}

/// As PyTorch's ranges have them, however the JSON is indented: "[[64, 256], []]".
TextId shapes_id(std::string_view dimensions, Trace& trace) {
  std::string text;
  for (const char c : dimensions) {
    if (blanks.find(c) == std::string_view::npos) text += c;
    if (c == ',') text += ' ';
  }
  const std::optional<TextId> id = trace.shapes.intern(text == "[]" ? "" : text);
  trace.lost_shapes |= !id;
  return id.value_or(TextId{});
}

Span span_of(const Timed& event, SpanKind kind, Trace& trace) {
  return {.start_ns = event.start_ns,
          .end_ns = event.start_ns + event.length_ns,
          .thread = integer_of(event.text.tid).value_or(0),
          .name = name_id(event.name, trace),
          .kind = kind};
}

void add_annotation(const Timed& event, Trace& trace) {
  Span span = span_of(event, SpanKind::annotation, trace);
  span.id = natural_of(member_of(event.text.args, "External id"));
  trace.spans.add(span);
}

void add_operator(const Timed& event, Trace& trace) {
  // Before PyTorch 1.12, annotations such as "ProfilerStep#3" had no category of their own.
  if (contains(event.name, "#")) return add_annotation(event, trace);
  Span span = span_of(event, SpanKind::torch_operator, trace);
  for (Parts args(event.text.args, '{'); args.next();) {
    if (args.key() == "External id") span.id = natural_of(args.value());
    if (args.key() == "Sequence number") span.sequence = natural_of(args.value());
    if (args.key() == "Fwd thread id") span.forward_thread = natural_of(args.value());
    if (args.key() == "Input Dims") span.shapes = shapes_id(args.value(), trace);
  }
  trace.spans.add(span);
}

void add_python(const Timed& event, Trace& trace) {
  // Built-in functions and modules, such as "nn.Module: Linear_0", have no file.
  if (!contains(event.name, "): ")) return;
  Span span = span_of(event, SpanKind::python, trace);
  span.id = natural_of(member_of(event.text.args, "Python id"));
  trace.has_python = true;
  trace.spans.add(span);
}

/// The runtime's, the driver's and HIP's functions share these words. The first that fits counts.
CallType type_of_call(std::string_view name) {
  using enum CallType;
  constexpr auto words = std::to_array<std::pair<std::string_view, CallType>>({
      {"Synchronize", wait},
      {"Malloc", alloc},
      {"MemAlloc", alloc},
      {"HostAlloc", alloc},
      {"HostRegister", alloc},
      {"MemCreate", alloc},
      {"Free", free},
      {"HostUnregister", free},
      {"MemUnmap", free},
      {"MemRelease", free},
      {"ModuleLoad", load},
      {"LibraryLoad", load},
      {"GraphInstantiate", load},
      {"LaunchHostFunc", callback},
      {"StreamAddCallback", callback},
  });
  for (const auto& [word, type] : words) {
    if (contains(name, word)) return type;
  }
  return none;
}

void add_call(const Timed& event, Trace& trace) {
  Span span = span_of(event, SpanKind::call, trace);
  span.call_type = type_of_call(event.name);
  if (span.call_type != CallType::none) return trace.spans.add(span);
  const int64_t correlation = natural_of(member_of(event.text.args, "correlation"));
  if (correlation <= 0) return;
  const OptionalInt pid = integer_of(event.text.pid);
  if (trace.process.pid && pid != trace.process.pid) {
    throw BadTrace{
        " is several processes' traces merged into one, where their launches cannot be told apart. "
        "Name each process's own trace, or their folder."};
  }
  trace.process.pid = pid;
  trace.launches.add({correlation, span.start_ns, event.length_ns, span.thread, span.name});
}

Extent extent_of(std::string_view list) {
  Extent extent{missing, 1, 1};
  Parts sides(list, '[');
  for (int64_t& side : extent) {
    if (sides.next()) side = natural_of(sides.value());
  }
  return extent;
}

template <OperationKind Kind>
void add_work(const Timed& event, Trace& trace) {
  Work work{.start_ns = event.start_ns,
            .gpu_ns = event.length_ns,
            .device = natural_of(event.text.pid),
            .name = name_id(event.name, trace),
            .kind = Kind};
  for (Parts args(event.text.args, '{'); args.next();) {
    const std::string_view key = args.key();
    const std::string_view value = args.value();
    if (key == "correlation") work.launch.correlation = natural_of(value);
    if (key == "device") work.device = natural_of(value);
    if (key == "context") work.context = natural_of(value);
    if (key == "stream") work.stream = natural_of(value);
    if (key == "graph id") work.graph = natural_of(value);
    if (key == "bytes") work.bytes = natural_of(value);
    if (key == "registers per thread") work.regs = natural_of(value);
    if (key == "shared memory") work.smem = natural_of(value);
    if (key == "grid") work.grid = extent_of(value);
    if (key == "block") work.block = extent_of(value);
    if (key == "Collective name" && Kind == OperationKind::kernel) {
      work.exchange =
          exchange_in(event.text.args, [&](std::string_view text) { return name_id(text, trace); });
    }
  }
  trace.has_work = true;
  trace.work.add(work);
}

struct Category {
  std::string_view name;
  /// What it was called until PyTorch 1.12 or so.
  std::string_view old_name;
  void (*add)(const Timed&, Trace&);
};

constexpr auto categories = std::to_array<Category>({
    {"cpu_op", "Operator", add_operator},
    {"python_function", "python_function", add_python},
    {"cuda_runtime", "Runtime", add_call},
    {"cuda_driver", "cuda_driver", add_call},
    {"kernel", "Kernel", add_work<OperationKind::kernel>},
    {"gpu_memcpy", "Memcpy", add_work<OperationKind::copy>},
    {"gpu_memset", "Memset", add_work<OperationKind::memset>},
    {"user_annotation", "user_annotation", add_annotation},
});

void add_device(std::string_view properties, Trace& trace) {
  const auto number = [&](std::string_view key) { return integer_of(member_of(properties, key)); };
  const OptionalInt id = number("id");
  const OptionalInt major = number("computeMajor");
  const std::string name = text_of(member_of(properties, "name"));
  if (!id || name.empty()) return;
  trace.devices[*id] = {
      .device = *id,
      .name = name,
      .cc = major ? formatted("{}.{}", *major, number("computeMinor").value_or(0)) : "",
      .sms = number("numSms"),
      .memory_bytes = number("totalGlobalMem")};
}

}  // namespace

void add_event(std::string_view event, Trace& trace) {
  const EventText text(event);
  if (text.phase == "M" && unquoted(text.name) == "process_name" && trace.process.command.empty())
    trace.process.command = {text_of(member_of(text.args, "name"))};
  const auto* category = std::ranges::find_if(categories, [&](const Category& each) {
    return text.category == each.name || text.category == each.old_name;
  });
  if (text.phase != "X" || category == categories.end()) return;

  // A bracket in its name has ended it early.
  if (text.start.empty() && text.duration.empty()) throw BadJson{};
  const Timed timed{text, microseconds_as_ns(text.start).value_or(missing),
                    microseconds_as_ns(text.duration).value_or(missing), text_of(text.name)};
  if (timed.name.empty() || std::min(timed.start_ns, timed.length_ns) < 0 ||
      timed.length_ns > latest_ns - timed.start_ns) {
    ++trace.unusable_events;
    return;
  }
  trace.first_ns = std::min(trace.first_ns, timed.start_ns);
  category->add(timed, trace);
}

void add_member(std::string_view key, std::string_view value, Trace& trace) {
  if (key == "baseTimeNanoseconds") {
    trace.base_ns = std::clamp<int64_t>(natural_of(value), 0, latest_ns);
  } else if (key == "host_name") {
    trace.process.host = text_of(value);
  } else if (key == "distributedInfo") {
    trace.process.rank = if_given(natural_of(member_of(value, "rank")));
    trace.process.world_size = if_given(natural_of(member_of(value, "world_size")));
    if (trace.process.rank) trace.process.rank_source = key;
  } else if (key == "deviceProperties") {
    trace.devices.clear();
    for (Parts devices(value, '['); devices.next();) add_device(devices.value(), trace);
  }
}

}  // namespace gpuprofile::tool::torch
