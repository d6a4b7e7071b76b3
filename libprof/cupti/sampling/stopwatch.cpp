#include "cupti/sampling/stopwatch.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/clock.h"
#include "cupti/sampling/api.h"
#include "cupti/sampling/queries.h"

namespace gpuprofile::cupti {

struct Stopwatch::Bracket {
  bool timed = false;
  CUevent start = nullptr;
  CUevent end = nullptr;
  /// Recorded just before `start` in the first held brackets, to learn what an event takes.
  CUevent lead = nullptr;

  struct Use {
    Stream stream = nullptr;
    std::shared_ptr<TimedGraph> graph;
    bool calibrates = false;
    /// Its number, or 0.
    uint32_t hold = 0;
    int64_t called_ns = 0;
    BracketReading reading;
  } use;
  /// Between `open` and `close`, only the launching thread touches it.
  std::atomic<bool> is_queued = false;
};

namespace {

/// Their events take 0.5 ms to create.
constexpr size_t timed_brackets = 256;
constexpr size_t watched_brackets = 128;
/// A stream's queue holds about 1,000 entries, and a program that fills it is made to wait. Each
/// bracket takes up to three.
constexpr int max_in_stream = 24;
constexpr int more_for_first_launches = 8;
constexpr int max_calibrations = 8;
/// Until it has been measured. This is an H200's.
constexpr int64_t usual_event_ns = 1300;

bool make_event(CUevent& event, bool timed) {
  const unsigned flags = timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
  return sampling_api().cuEventCreate(&event, flags).ok();
}

/// `work_ns_in` has only been measured on Hopper.
int64_t overhead_error_on(int64_t device) {
  constexpr int hopper = 9;
  int major = 0;
  sampling_api().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                      static_cast<CUdevice>(device));
  return major == hopper ? 400 : most_overhead_ns;
}

/// False if the driver can no longer tell.
bool look_for(CUevent event, BracketReading::Moment& moment) {
  if (moment.by_ns != 0) return true;
  const int64_t before_ns = monotonic_ns();
  const Status status = sampling_api().cuEventQuery(event);
  if (status.ok()) moment.by_ns = monotonic_ns();
  if (status.code == CUDA_ERROR_NOT_READY) moment.after_ns = before_ns;
  return status.ok() || status.code == CUDA_ERROR_NOT_READY;
}

}  // namespace

Stopwatch::Stopwatch(int64_t device) : overhead_error_ns_(overhead_error_on(device)) {
  const auto page_bytes = static_cast<size_t>(getpagesize());
  released_ = new (operator new(page_bytes, std::align_val_t{page_bytes})) std::atomic<uint32_t>;
}

void Stopwatch::prepare() {
  const auto page_bytes = static_cast<size_t>(getpagesize());
  const SamplingApi& api = sampling_api();
  CUdeviceptr address = 0;
  if (api.cuMemHostRegister_v2(released_, page_bytes, unsigned{CU_MEMHOSTREGISTER_DEVICEMAP})
          .ok() &&
      api.cuMemHostGetDevicePointer_v2(&address, released_, 0U).ok())
    released_address_ = address;
  make_brackets(timed_brackets, /*timed=*/true);
  make_brackets(watched_brackets, /*timed=*/false);
}

void Stopwatch::make_brackets(size_t count, bool timed) {
  for (; count > 0; --count) {
    auto bracket = std::make_unique<Bracket>();
    bracket->timed = timed;
    if (!make_event(bracket->start, timed) || !make_event(bracket->end, timed) ||
        (timed && !make_event(bracket->lead, timed)))
      return;
    const Lock lock(mutex_);
    (timed ? spare_timed_ : spare_watched_)
        .push_back(brackets_.emplace_back(std::move(bracket)).get());
  }
}

Stopwatch::Bracket* Stopwatch::take_bracket(Stream stream, bool timed, int most_in_stream) {
  const Lock lock(mutex_);
  std::vector<Bracket*>& spare = timed ? spare_timed_ : spare_watched_;
  if (pauses_ > 0 || is_stopped_ || spare.empty()) return nullptr;
  if (int& in_stream = in_streams_[stream]; in_stream < most_in_stream) {
    ++in_stream;
  } else {
    return nullptr;
  }
  Bracket* bracket = spare.back();
  spare.pop_back();
  return bracket;
}

void Stopwatch::give_back(Bracket& bracket) {
  if (--in_streams_[bracket.use.stream] == 0) in_streams_.erase(bracket.use.stream);
  bracket.is_queued = false;
  bracket.use = {};
  (bracket.timed ? spare_timed_ : spare_watched_).push_back(&bracket);
}

Stopwatch::Bracket* Stopwatch::open(Stream stream, BracketKind kind, bool is_first,
                                    std::shared_ptr<TimedGraph> graph) {
  const SamplingApi& api = sampling_api();
  const bool timed = kind != BracketKind::watched;
  Bracket* const bracket =
      take_bracket(stream, timed, max_in_stream + (is_first ? more_for_first_launches : 0));
  if (bracket == nullptr) return nullptr;
  Bracket::Use& use = bracket->use = {stream, std::move(graph)};
  const bool wants_hold = kind == BracketKind::held && released_address_ != 0;
  use.calibrates = wants_hold && calibrations_ < max_calibrations;
  const int64_t opened_ns = monotonic_ns();
  if (wants_hold) use.hold = ++holds_;
  if (wants_hold && !api.cuStreamWaitValue32_v2(stream, CUdeviceptr{released_address_}, use.hold,
                                                unsigned{CU_STREAM_WAIT_VALUE_GEQ})
                         .ok())
    use.hold = 0;
  use.calibrates = use.calibrates && api.cuEventRecord(bracket->lead, stream).ok();
  const bool started = api.cuEventRecord(bracket->start, stream).ok();
  use.called_ns = monotonic_ns();
  use.reading = {.start = {opened_ns},
                 .end = {opened_ns},
                 .is_watched = !timed,
                 .cost_ns = use.called_ns - opened_ns,
                 .error_ns = overhead_error_ns_};
  if (started) return bracket;
  release(use.hold);
  const Lock lock(mutex_);
  give_back(*bracket);
  return nullptr;
}

void Stopwatch::close(Bracket& bracket) {
  Bracket::Use& use = bracket.use;
  BracketReading& reading = use.reading;
  const int64_t returned_ns = monotonic_ns();
  reading.closed = !sampling_api().cuEventRecord(bracket.end, use.stream).ok();
  if (use.hold == 0 || !release(use.hold)) {
    use.calibrates = false;
    const CapturesSpared spared;
    look_for(bracket.start, reading.start);
    // Else the stream was busy until the whole bracket was queued.
    if (reading.start.by_ns != 0) reading.call_ns = returned_ns - use.called_ns;
  }
  reading.cost_ns += monotonic_ns() - returned_ns;
  bracket.is_queued = true;
}

bool Stopwatch::release(uint32_t hold) {
  // The numbers wrap, as the GPU's comparison does.
  for (uint32_t seen = *released_; static_cast<int32_t>(hold - seen) > 0;) {
    if (released_->compare_exchange_weak(seen, hold)) return true;
  }
  return false;
}

void Stopwatch::release_overdue() { release(std::exchange(holds_at_last_call_, holds_)); }

void Stopwatch::look_at(Bracket& bracket) {
  BracketReading& reading = bracket.use.reading;
  if (reading.closed) return;
  reading.closed = !look_for(bracket.end, reading.end);
  if (reading.end.by_ns != 0) return finish(bracket);
  look_for(bracket.start, reading.start);
}

void Stopwatch::finish(Bracket& bracket) {
  BracketReading& reading = bracket.use.reading;
  reading.closed = true;
  if (reading.start.by_ns == 0) reading.start.by_ns = reading.end.by_ns;
  reading.was_clone = bracket.use.graph != nullptr;
  if (reading.was_clone) reading.nodes = bracket.use.graph->read();
  if (!bracket.timed) return;
  if (const OptionalInt ns =
          bracket.use.calibrates ? elapsed_ns(bracket.lead, bracket.start) : std::nullopt)
    event_ns_ = calibrations_++ == 0 ? *ns : std::min(event_ns_, *ns);
  if (const OptionalInt ns = elapsed_ns(bracket.start, bracket.end))
    reading.gpu_ns = work_ns_in(*ns - (calibrations_ > 0 ? event_ns_ : usual_event_ns));
}

BracketReading Stopwatch::read(Bracket& bracket) {
  const Lock lock(mutex_);
  Bracket::Use& use = bracket.use;
  if (is_stopped_) {
    use.reading.closed = true;
  } else if (pauses_ > 0) {
    // Closing it may free a graph.
    return {use.reading.start, use.reading.end};
  }
  look_at(bracket);
  if (!use.reading.closed) return use.reading;
  BracketReading reading = std::move(use.reading);
  give_back(bracket);
  return reading;
}

void Stopwatch::pause() {
  const Lock lock(mutex_);
  if (pauses_++ > 0 || is_stopped_) return;
  const CapturesSpared spared;
  for (const auto& bracket : brackets_) {
    if (bracket->is_queued) look_at(*bracket);
  }
}

void Stopwatch::resume() {
  const Lock lock(mutex_);
  --pauses_;
}

void Stopwatch::stop() {
  const Lock lock(mutex_);
  is_stopped_ = true;
}

void Stopwatch::destroy_spare_events() {
  Lock lock(mutex_);
  std::vector<Bracket*> spare = std::exchange(spare_timed_, {});
  for (Bracket* watched : std::exchange(spare_watched_, {})) spare.push_back(watched);
  lock.unlock();
  for (const Bracket* bracket : spare) {
    for (CUevent event : {bracket->start, bracket->end, bracket->lead}) {
      if (event != nullptr) sampling_api().cuEventDestroy_v2(event);
    }
  }
}

}  // namespace gpuprofile::cupti
