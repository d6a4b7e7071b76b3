#include "capture/collector/lines/recorder.h"

namespace gpuprofile::capture {

using Kind = cupti::Activity::Kind;

Recorder::Recorder(const Settings& settings, Log& log, LaunchLines& lines, Notify notify)
    : log_(log),
      lines_(lines),
      notify_(std::move(notify)),
      summariser_(settings, log, -lines.since_epoch(0)),
      detailed_(settings.logs_each_launch()) {
  if (!detailed_) lines_.stacks.keep_small();
}

bool Recorder::add(const Launch& launch, const Counts& counts) {
  const cupti::Activity& activity = launch.activity;
  const bool kernel = activity.kind == Kind::kernel;
  if (kernel && !lines_.known(activity).traced) {
    ++totals_.filtered_out;
    return false;
  }
  totals_.others += kernel ? 0 : 1;
  check_room();

  // A summary has no place for counters or migrations, and both were asked for.
  const bool asked_for = !counts.counters.empty() || activity.kind == Kind::migration;
  if (detailed_ || (asked_for && !full_)) {
    totals_.kernels += kernel ? 1 : 0;
    lines_.write(launch, counts);
    return true;
  }
  if (activity.kind != Kind::migration) {
    const Subject subject = subject_of(launch);
    summariser_.add(subject, activity);
    if (launch.origin)
      add_stack_total(subject, launch.origin->stack, 1, activity.gpu_ns().value_or(0),
                      /*estimated=*/false);
    if (launch.origin && launch.origin->collectives) {
      lines_.collectives.count(*launch.origin->collectives);
      if (const OptionalInt gpu_ns = activity.gpu_ns())
        lines_.collectives.add_time(*launch.origin->collectives, *gpu_ns);
    }
    if (recent_.size() == max_recent) recent_.pop_front();
    recent_.push_back(launch);
  }
  return false;
}

void Recorder::add_totals(const Subject& subject, const Tally& tally) {
  if (subject.kind != Kind::kernel) totals_.others += tally.count();
  summariser_.add(subject, tally);
}

void Recorder::add_stack_total(const Subject& subject, const SharedStack& stack, int64_t count,
                               int64_t total_ns, bool estimated) {
  // Only a kernel's first launch has a native stack, which says nothing of its total.
  if (!stack || stack->frames.front()->frame.kind == FrameKind::native) return;
  if (const OptionalInt id = lines_.stacks.write(stack))
    stack_totals_.add({subject.kind, subject.name, subject.symbol, *id, estimated}, count,
                      total_ns);
}

void Recorder::add_left_out(OperationKind kind, int64_t count) {
  if (kind == Kind::kernel) totals_.filtered_out += count;
}

Subject Recorder::subject_of(const Launch& launch) {
  const cupti::Activity& activity = launch.activity;
  Subject subject{activity.kind, lines_.name_of(activity), lines_.symbol_of(activity),
                  activity.device};
  if (activity.kind == Kind::kernel && lines_.known(activity).has_plain_name) {
    subject.build = {widen(activity.block), activity.regs, activity.smem_static,
                     activity.smem_dynamic, lines_.is_variant(launch)};
  }
  return subject;
}

void Recorder::tick(int64_t settled_ns) {
  summariser_.tick(settled_ns);
  stack_totals_.tick(monotonic_ns());
  check_room();
}

void Recorder::check_room() {
  if (full_) return;
  const std::optional<Note> why_full = log_.why_full();
  full_ = why_full.has_value();
  if (full_) lines_.stacks.keep_small();
  if (why_full && std::exchange(detailed_, false)) notify_(*why_full);
}

void Recorder::write_latest() {
  if (recent_.empty()) return;
  for (const Launch& launch : std::exchange(recent_, {})) lines_.write_recent(launch);
  summariser_.write_now();
}

void Recorder::close() {
  write_latest();
  summariser_.write_now();
  stack_totals_.write();
  lines_.collectives.write_now(monotonic_ns());
}

Recorder::Totals Recorder::totals() const {
  Totals totals = totals_;
  totals.kernels += summariser_.kernels();
  totals.estimated_kernels = summariser_.estimated_kernels();
  return totals;
}

}  // namespace gpuprofile::capture
