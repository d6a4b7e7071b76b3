#include "input/torch/replay.h"

#include <utility>

#include "base/text.h"
#include "input/tables/record_maker.h"
#include "input/torch/exchanges.h"
#include "input/torch/host.h"
#include "input/torch/idle_parts.h"
#include "model/other_profilers.h"
#include "model/range_tree.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool::torch {
namespace {

struct ByLaunch {
  bool operator()(const Work& a, const Work& b) const {
    return std::pair(a.asked_ns(), a.key()) < std::pair(b.asked_ns(), b.key());
  }
};

/// From "Memcpy HtoD (Pinned -> Device)".
void describe_copy(std::string_view name, LaunchRow& row) {
  const std::vector<std::string_view> words = split(name, ' ');
  if (words.size() < 2 || !tables::name_copy(row, words[1])) tables::name_copy(row, "");
  const size_t open = name.find('(');
  const size_t arrow = name.find("->", open);
  if (arrow == std::string_view::npos || !name.ends_with(')')) return;
  row.from = tables::memory_named(name.substr(open + 1, arrow - open - 1));
  row.to = tables::memory_named(name.substr(arrow + 2, name.size() - arrow - 3));
}

/// Whether its call waits for it, by the rule that the library has.
bool blocks(const LaunchRow& copy) {
  return copy.to == Memory::pageable || (!copy.async && contains(copy.name, "H"));
}

std::optional<Extent> extent_if_given(const Extent& extent) {
  return extent[0] >= 0 ? std::optional(extent) : std::nullopt;
}

class Replay {
 public:
  Replay(Trace& trace, const std::string& proc, const RecordSink& sink)
      : trace_(trace), proc_(proc), sink_(sink) {}

  void run() {
    Process process = recorded_by(profilers::torch, trace_.process);
    process.epoch_ns = trace_.base_ns + trace_.first_ns;
    // Runs are told apart by their programs, and ranks may each give their process another title.
    if (process.world_size > 1) process.command.clear();
    records_.add_process(proc_, process);
    find_launches();

    const Span* span = trace_.spans.first();
    std::optional<Stretch> idle = idle_.next();
    const auto catch_up = [&](int64_t time_ns) {
      for (;;) {
        const int64_t sample_ns = idle ? idle->middle_ns() : INT64_MAX;
        if (span != nullptr && span->start_ns <= std::min(sample_ns, time_ns)) {
          add(*span);
          span = trace_.spans.next();
        } else if (idle && sample_ns <= time_ns) {
          add_samples(*idle);
          idle = idle_.next();
        } else {
          return;
        }
      }
    };
    by_launch_.drain([&](const Work& work) {
      catch_up(work.asked_ns());
      add(work);
    });
    catch_up(INT64_MAX);
    records_.finish();
  }

  bool lost_frames() const { return stacks_.overflowed(); }

 private:
  void emit(const Record& record) { sink_(proc_, record); }
  int64_t since_start(int64_t time_ns) const { return time_ns - trace_.first_ns; }

  /// Gives each piece of work the call that has its correlation.
  void find_launches() {
    const Launch* launch = trace_.launches.first();
    trace_.work.drain([&](Work work) {
      while (launch != nullptr && launch->correlation < work.launch.correlation)
        launch = trace_.launches.next();
      if (launch != nullptr && launch->correlation == work.launch.correlation)
        work.launch = *launch;
      by_launch_.add(work);
      if (trace_.has_python) idle_.add_work({work.start_ns, work.start_ns + work.gpu_ns});
    });
    trace_.launches.clear();
  }

  void add(const Span& span) {
    host_.move_to(span.start_ns);
    if (span.kind == SpanKind::python) return host_.enter_function(span);
    if (span.kind == SpanKind::call) return add_call(span);
    std::string name(trace_.names[span.name].substr(0, RangeTree::max_name_bytes));
    if (name.starts_with("ProfilerStep#")) exchanges_.begin_step(number_in(name).value_or(0));
    // As PyTorch names an operator's range under emit_nvtx, which is how the report knows one.
    if (span.kind == SpanKind::torch_operator) name += ", op_id = " + std::to_string(span.id);
    if (span.shapes != TextId{}) name.append(", sizes = ").append(trace_.shapes[span.shapes]);
    emit(Range{.name = name,
               .start_ns = since_start(span.start_ns),
               .cpu_ns = span.end_ns - span.start_ns,
               .thread = span.thread,
               .ranges = host_.ranges_of(span.thread)});
    host_.enter_range(span, std::move(name));
  }

  /// As in a log, one that found nothing to wait for or to load is left out.
  void add_call(const Span& call) {
    constexpr int64_t trivial_ns = 20'000;
    const bool waits = call.call_type == CallType::wait;
    const bool has_work = waits && std::exchange(has_launched_, false);
    const bool is_brief = call.end_ns - call.start_ns < trivial_ns;
    if (is_brief && !has_work && (waits || call.call_type == CallType::load)) return;
    emit(Call{.name = trace_.names[call.name],
              .kind = call.call_type,
              .start_ns = since_start(call.start_ns),
              .cpu_ns = call.end_ns - call.start_ns,
              .thread = call.thread,
              .ranges = host_.ranges_of(call.thread),
              .stack = stacks_.id_of(host_.stack_of(call.thread))});
  }

  void add_samples(const Stretch& idle) {
    host_.move_to(idle.middle_ns());
    for (const int64_t thread : host_.launchers()) {
      if (const OptionalInt stack = stacks_.id_of(host_.stack_of(thread)))
        emit(HostSample{since_start(idle.start_ns), idle.end_ns - idle.start_ns, thread, *stack});
    }
  }

  void describe_launch(const Work& work, LaunchRow& row) {
    const Launch& launch = work.launch;
    const bool is_same_call = std::exchange(last_correlation_, launch.correlation) == row.id;
    work_of_call_ = is_same_call ? work_of_call_ + 1 : 0;
    if (work.graph > 0 || contains(trace_.names[launch.name], "GraphLaunch")) {
      row.graph = std::max<int64_t>(work.graph, 0);
      row.node = work_of_call_;
    }
    if (!launch.is_known()) return;
    has_launched_ = true;
    host_.move_to(launch.start_ns);
    host_.note_launch(launch.thread);
    row.launch_ns = since_start(launch.start_ns);
    row.cpu_ns = launch.cpu_ns;
    row.thread = launch.thread;
    row.async = row.graph || contains(trace_.names[launch.name], "Async");
    row.stack = stacks_.id_of(host_.stack_of(launch.thread));
    row.ranges = host_.ranges_of(launch.thread);
  }

  void describe_work(const Work& work, LaunchRow& row) {
    const std::string_view name = trace_.names[work.name];
    row.type = work.kind;
    row.name = "memset";
    row.bytes = if_given(work.bytes);
    if (work.kind == OperationKind::copy) describe_copy(name, row);
    if (work.kind != OperationKind::kernel) return;
    records_.name_kernel(row, name);
    row.grid = extent_if_given(work.grid);
    row.block = extent_if_given(work.block);
    row.regs = if_given(work.regs);
    // The trace has only the sum of the static and the dynamic.
    row.smem_dynamic = if_given(work.smem);
  }

  void add(const Work& work) {
    LaunchRow row;
    row.proc = proc_;
    row.id = if_given(work.launch.correlation);
    row.start_ns = since_start(work.start_ns);
    row.gpu_ns = work.gpu_ns;
    row.device = if_given(work.device);
    row.context = if_given(work.context);
    row.stream = if_given(work.stream);
    describe_work(work, row);
    describe_launch(work, row);
    // The trace lists every GPU of the machine.
    if (const auto device = trace_.devices.extract(work.device)) emit(device.mapped());
    records_.add_launch(row);

    const Launch& launch = work.launch;
    if (!launch.is_known() || row.graph) return;
    if (work.exchange.op != CollectiveOp::none) exchanges_.add(work.exchange, row);
    if (work.kind != OperationKind::copy || work_of_call_ > 0 || !blocks(row)) return;
    add_call({.start_ns = launch.start_ns,
              .end_ns = launch.start_ns + launch.cpu_ns,
              .thread = launch.thread,
              .name = launch.name,
              .call_type = CallType::wait});
  }

  Trace& trace_;
  const std::string& proc_;
  const RecordSink& sink_;
  tables::RecordMaker records_{sink_, log_format};
  StackTrie stacks_{trace_.names, [this](const Record& record) { emit(record); }};
  Exchanges exchanges_{trace_, [this](const Record& record) { emit(record); }};
  Host host_{stacks_};
  SpillingSorter<Work, ByLaunch> by_launch_{sorter_bytes};
  IdleParts idle_;
  /// Since the last wait. Work may be running when the trace begins.
  bool has_launched_ = true;
  int64_t last_correlation_ = missing;
  /// How much work the latest call has launched before this.
  int64_t work_of_call_ = 0;
};

}  // namespace

void replay(Trace& trace, const std::string& proc, LineSource& source, const RecordSink& sink) {
  Replay replay(trace, proc, sink);
  replay.run();
  if (!replay.lost_frames()) return;
  source.warn(formatted(" has more than {} different Python stacks, so later ones lack frames.",
                        grouped(StackTrie::max_nodes)));
}

}  // namespace gpuprofile::tool::torch
