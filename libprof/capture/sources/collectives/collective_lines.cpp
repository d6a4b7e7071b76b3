#include "capture/sources/collectives/collective_lines.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;

void CollectiveLines::write(const CollectiveCalls& carried, const Operation& kernel,
                            OptionalInt replay) {
  for (Collective line : carried.lines) {
    line.replay = replay;
    line.id = kernel.id;
    line.node = kernel.node;
    line.start_ns = kernel.start_ns;
    line.gpu_ns = kernel.gpu_ns;
    log_.write(line);
  }
}

CollectiveTotal& CollectiveLines::total_of(const Collective& call) {
  // An all-to-all among experts has another size each time.
  constexpr size_t max_sizes = 256;
  CollectiveCall kind = static_cast<const CollectiveCall&>(call);
  if (totals_.size() >= max_sizes && !totals_.contains(kind)) kind.bytes.reset();
  return totals_.try_emplace(kind, CollectiveTotal{kind}).first->second;
}

void CollectiveLines::count(const CollectiveCalls& carried) {
  for (const Collective& call : carried.lines) {
    CollectiveTotal& total = total_of(call);
    total.count += call.continued ? 0 : 1;
    total.launches += call.share.value_or(1);
  }
}

void CollectiveLines::add_time(const CollectiveCalls& carried, int64_t gpu_ns) {
  for (const Collective& call : carried.lines) {
    CollectiveTotal& total = total_of(call);
    total.timed += call.continued ? 0 : 1;
    total.total_ns += static_cast<int64_t>(call.share.value_or(1) * static_cast<double>(gpu_ns));
  }
}

void CollectiveLines::tick(int64_t now_ns) {
  if (!totals_.empty() && totals_due_.is_due(now_ns)) write_now(now_ns);
  if (std::exchange(calls_seen_, calls.calls()) != calls.calls()) quiet_since_ns_ = now_ns;
  // A job that hangs goes quiet. One that pauses in each step must not fill its log.
  const bool pauses_often = Duration(pauses_paid_ns_ - now_ns) > 16min;
  if (quiet_since_ns_ == 0 || Duration(now_ns - quiet_since_ns_) < (pauses_often ? 30s : 1s))
    return;
  if (!pauses_often) pauses_paid_ns_ = std::max(pauses_paid_ns_, now_ns) + Duration(1min).count();
  quiet_since_ns_ = 0;
  write_progress(now_ns);
}

void CollectiveLines::write_progress(int64_t now_ns) {
  written_.resize(calls.books().size());
  for (size_t at = 0; const CallBook& book : calls.books()) {
    Communicator line = book.progress();
    const int64_t made = line.seq.value_or(-1) + line.all_to_all_seq.value_or(-1) + 2;
    line.time_ns = now_ns - epoch_ns_;
    if (std::exchange(written_[at++], made) != made) log_.write(line);
  }
}

void CollectiveLines::write_now(int64_t now_ns) {
  for (const auto& [kind, total] : std::exchange(totals_, {})) log_.write(total);
  write_progress(now_ns);
}

}  // namespace gpuprofile::capture
