#include "cupti/tracer.h"

#include <atomic>

#include "cupti/buffer_pool.h"
#include "cupti/messages.h"
#include "cupti/observer.h"
#include "cupti/own_calls.h"
#include "cupti/tracing_api.h"

namespace gpuprofile::cupti {
namespace {

/// Above the id of any driver function, with room for later releases.
constexpr uint32_t callback_ids = 1024;

struct Kind {
  CUpti_ActivityKind kind;
  bool Recording::* wanted;
  std::string_view without_it;
};

constexpr auto kinds = std::to_array<Kind>({
    {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, &Recording::kernels, "kernels are not logged"},
    {CUPTI_ACTIVITY_KIND_MEMCPY, &Recording::copies, "copies are not logged"},
    {CUPTI_ACTIVITY_KIND_MEMCPY2, &Recording::copies, "copies between devices are not logged"},
    {CUPTI_ACTIVITY_KIND_MEMSET, &Recording::copies, "memsets are not logged"},
    {CUPTI_ACTIVITY_KIND_GRAPH_TRACE, &Recording::whole_graphs, "graphs are logged node by node"},
    {CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, &Recording::migrations,
     "migrations are not logged"},
});

void require(Status status) {
  constexpr int other_subscriber = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (status.code == other_subscriber) throw Failure(messages::other_profiler());
  if (!status.ok()) throw Failure(messages::tracing_failed({status.text()}));
}

}  // namespace

bool Listener::expect(Status status, std::string_view consequence) {
  if (!status.ok()) notify(messages::call_failed({status.text(), consequence}));
  return status.ok();
}

struct Tracer::State {
  /// CUPTI's buffer callbacks carry no pointer of ours.
  static constinit inline std::atomic<State*> current;

  State(const Library& opened, Listener& to) : library(opened), api{opened.handle}, listener(to) {}

  /// Runs `body` on behalf of CUPTI, which no exception may reach.
  [[gnu::always_inline]] static void guarded(auto body) {
    State* state = current.load(std::memory_order_acquire);
    if (state == nullptr) return;
    try {
      body(*state);
    } catch (const std::exception& error) {
      state->listener.notify(messages::internal_error({error.what()}));
    }
  }

  [[gnu::hot]] static void on_callback(void* /*user*/, CUpti_CallbackDomain domain,
                                       CUpti_CallbackId id, const void* data) {
    const bool is_own = OwnCalls::active();
    if (is_own && domain == CUPTI_CB_DOMAIN_DRIVER_API) return;
    const OwnCalls own;
    guarded([&](State& state) {
      if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        state.on_call(state.functions.at(id), *static_cast<const CUpti_CallbackData*>(data));
      } else {
        state.observer.on_resource(id, *static_cast<const CUpti_ResourceData*>(data), is_own);
      }
    });
  }

  void on_call(const DriverFunction& function, const CUpti_CallbackData& data) {
    Call call{.function = &function,
              .parameters = data.functionParams,
              .context = data.context,
              .correlation = data.correlationId,
              .kernel = function.kind == CallKind::kernel_launch ? data.symbolName : nullptr};
    const bool observed = is_observed(function);
    if (data.callbackSite == CUPTI_API_ENTER) {
      OwnCalls::set_program_call(&function);
      if (observed) Observer::enter(call);
      if (!observed || is_for_listener(function)) *data.correlationData = listener.enter(call);
    } else {
      call.result = *static_cast<const CUresult*>(data.functionReturnValue);
      if (observed) observer.leave(call);
      if (!observed || is_for_listener(function)) listener.leave(call, *data.correlationData);
      OwnCalls::set_program_call(nullptr);
    }
  }

  bool is_observed(const DriverFunction& function) const {
    return function.effect != Effect::none && purpose != Purpose::sampling;
  }

  bool is_for_listener(const DriverFunction& function) const {
    if (purpose == Purpose::sampling) return function.concerns_sampling();
    return function.is_logged(all_calls) ||
           (purpose == Purpose::counting && function.concerns_counting());
  }

  [[gnu::hot]] static uint64_t on_time_wanted() { return monotonic_ns(); }

  static void on_buffer_wanted(uint8_t** buffer, size_t* bytes, size_t* max_records) {
    *buffer = nullptr;
    guarded([&](State& state) { *buffer = state.buffers.lend(); });
    *bytes = *buffer == nullptr ? 0 : BufferPool::buffer_bytes;
    *max_records = 0;
  }

  static void on_buffer_done(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*bytes*/,
                             size_t used_bytes) {
    guarded([&](State& state) {
      std::vector<Activity> activities;
      state.expect(state.buffers.take_back({buffer, used_bytes}, state.reader, activities),
                   "some launches are missing");
      size_t lost = 0;
      state.expect(state.api.cuptiActivityGetNumDroppedRecords(context, stream, &lost),
                   "records that CUPTI drops are not counted");
      state.listener.finished(std::move(activities), lost);
    });
  }

  bool expect(Status status, std::string_view consequence) const {
    return listener.expect(status, consequence);
  }

  Status set(CUpti_ActivityAttribute attribute, auto value) const {
    size_t bytes = sizeof value;
    return api.cuptiActivitySetAttribute(attribute, &bytes, &value);
  }

  /// The GPU writes its times into these buffers, of which each context starts with three. In the
  /// host's memory they outlive a fault, so they are a tenth of CUPTI's size, and ten times as
  /// many.
  void keep_times_on_host() const {
    constexpr size_t buffer_bytes = 320'000;
    constexpr size_t max_buffers = 2500;
    expect(set(CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED, true),
           "a GPU fault would take the latest launches' times with it");
    constexpr std::string_view otherwise = "CUPTI takes more memory";
    if (expect(set(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, max_buffers), otherwise))
      expect(set(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, buffer_bytes), otherwise);
  }

  /// The times of kernels inside conditional nodes go to a buffer in the GPU's memory, which is
  /// made for a context's first such graph. CUPTI never reuses it. Once it is full, the GPU writes
  /// past its end until the program faults, and a launch that is under way cannot be held back.
  void enlarge_conditional_buffer() {
    // CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS, which older headers lack.
    const auto attribute = static_cast<CUpti_ActivityAttribute>(10);
    constexpr size_t wanted_bytes = 256U << 20U;
    if (set(attribute, wanted_bytes).ok()) conditional_buffer_bytes = wanted_bytes;
  }

  /// Otherwise one thread's unfinished kernel holds back the records of all. This is the default
  /// from 13.0 on, and must be set before the buffer callbacks are registered.
  void buffer_by_thread() const {
    constexpr Release first_that_can{12040};
    if (library.release < first_that_can || library.release.major_part() >= 13) return;
    expect(set(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, true),
           "a long kernel delays the lines of other threads");
  }

  void configure_migrations() const {
    std::array<CUpti_ActivityUnifiedMemoryCounterConfig, 4> counters{};
    // The first four kinds: bytes to the device, bytes to the host, CPU faults, GPU faults.
    for (uint32_t kind = 1; auto& counter : counters) {
      counter = {.scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
                 .kind = static_cast<CUpti_ActivityUnifiedMemoryCounterKind>(kind++),
                 .enable = 1};
    }
    expect(
        api.cuptiActivityConfigureUnifiedMemoryCounter(counters.data(), uint32_t{counters.size()}),
        "migrations are not logged");
  }

  void prepare_records() {
    // CUPTI's own clock is the time of day, which jumps.
    require(api.cuptiActivityRegisterTimestampCallback(on_time_wanted));
    buffer_by_thread();
    require(api.cuptiActivityRegisterCallbacks(on_buffer_wanted, on_buffer_done));
    expect(set(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, true),
           "launches cost a little more");
    keep_times_on_host();
    enlarge_conditional_buffer();
    for (const auto id : Observer::resource_callbacks)
      require(api.cuptiEnableCallback(1U, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id));
  }

  void listen_to_driver() {
    Status no_launch_callback{Status::missing, "cuLaunchKernel's callback"};
    for (uint32_t id = 1; id < callback_ids; ++id) {
      const char* name = nullptr;
      const Status named = api.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
      if (!named.ok() && id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) no_launch_callback = named;
      const auto function = named.ok() && name != nullptr ? classify(name) : std::nullopt;
      if (!function || (!is_observed(*function) && !is_for_listener(*function))) continue;
      functions.at(id) = *function;
      const Status enabled =
          api.cuptiEnableCallback(1U, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
      // A CUPTI that is newer than the driver names functions that the driver lacks, and refuses
      // their callbacks. No program can call those. Every driver of CUDA 12 has the launches.
      const bool driver_lacks_it = enabled.code == CUPTI_ERROR_INVALID_PARAMETER &&
                                   id > CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz;
      if (!driver_lacks_it) require(enabled);
    }
    if (functions.at(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel).name.empty())
      require(no_launch_callback);
  }

  Library library;
  TracingApi api;
  Listener& listener;
  Observer observer{api, listener};
  ActivityReader reader{api};
  BufferPool buffers;
  CUpti_SubscriberHandle subscriber = nullptr;
  Purpose purpose{};
  bool all_calls = false;
  size_t conditional_buffer_bytes = 16U << 20U;
  Recording recording;
  bool has_recorded = false;
  std::array<DriverFunction, callback_ids> functions;
};

Tracer::Tracer(const Library& library, Listener& listener) : state_(*new State(library, listener)) {
  State::current = &state_;
}

void Tracer::set_purpose(Purpose purpose) { state_.purpose = purpose; }

void Tracer::subscribe(bool all_calls) {
  const TracingApi& api = state_.api;
  state_.all_calls = all_calls;
  const Status subscribed = api.cuptiSubscribe(&state_.subscriber, State::on_callback, nullptr);
  // CUPTI's way of saying that the driver is too old for it.
  if (subscribed.code == CUPTI_ERROR_NOT_INITIALIZED) throw Failure(state_.library.mismatch());
  require(subscribed);
  try {
    if (state_.purpose != Purpose::sampling) state_.prepare_records();
    state_.listen_to_driver();
  } catch (const Failure&) {
    unsubscribe();
    throw;
  }
}

void Tracer::unsubscribe() {
  const auto time_of_day = +[]() -> uint64_t {
    return Duration(std::chrono::system_clock::now().time_since_epoch()).count();
  };
  constexpr std::string_view otherwise = "another profiler may not work in this process";
  if (state_.purpose != Purpose::sampling) {
    state_.expect(state_.set(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, false), otherwise);
    state_.expect(state_.api.cuptiActivityRegisterTimestampCallback(time_of_day), otherwise);
  }
  state_.expect(state_.api.cuptiUnsubscribe(state_.subscriber), otherwise);
}

void Tracer::record(const Recording& wanted) {
  const Recording before = std::exchange(state_.recording, wanted);
  state_.has_recorded |= wanted.kernels;
  if (wanted.migrations && !before.migrations) state_.configure_migrations();
  for (const auto& [kind, member, consequence] : kinds) {
    if (wanted.*member == before.*member) continue;
    if (wanted.*member) {
      state_.expect(state_.api.cuptiActivityEnable(kind), consequence);
    } else {
      state_.expect(state_.api.cuptiActivityDisable(kind), "logging goes on");
    }
  }
}

bool Tracer::has_recorded() const { return state_.has_recorded; }

void Tracer::announce(Context context) { state_.observer.context_created(context); }

OptionalInt Tracer::device_of(Context context) const { return state_.observer.device_of(context); }

int64_t Tracer::conditional_capacity() const {
  // Measured: 16 MiB hold 349,524 kernels.
  constexpr size_t entry_bytes = 48;
  return static_cast<int64_t>(state_.conditional_buffer_bytes / entry_bytes) - 1;
}

void Tracer::flush() {
  state_.expect(state_.api.cuptiActivityFlushAll(0U), "launches reach the log late");
}

void Tracer::force_flush() {
  state_.expect(state_.api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED),
                "the last launches may be missing");
}

size_t Tracer::withheld_bytes() const { return state_.buffers.lent_bytes(); }

int64_t Tracer::withheld_since_ns() const { return state_.buffers.oldest_loan_ns(); }

Withheld Tracer::read_withheld(Duration age) {
  return state_.buffers.read_lent(state_.reader, age);
}

void Tracer::ignore_callbacks() { State::current = nullptr; }

}  // namespace gpuprofile::cupti
