#include "cupti/sampling/interceptor.h"

#include <cupti.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "cupti/messages.h"
#include "cupti/own_calls.h"
#include "cupti/sampling/api.h"
#include "cupti/sampling/queries.h"

namespace gpuprofile::cupti {
namespace {

using Words = std::array<Word, 11>;

struct alignas(64) Slot {
  /// Taking a slot needs no lock, which a fork could leave held.
  std::atomic<AnyFunction*> real;
  std::atomic<bool> ready;
  enum class Form : uint8_t {
    other,
    /// cuGetProcAddress
    lookup,
    /// cuLaunchKernel and its like, some of whose parameters share a word in CUPTI's struct.
    launch,
    /// cuLaunchKernelEx
    configured_launch,
  } form;
  DriverFunction function;
};

/// The driver has about 200 such functions, with their versions.
constexpr size_t max_slots = 384;
constinit std::array<Slot, max_slots> slots{};
/// All that each launch needs, in one cache line.
struct alignas(64) Interception : Hearing {
  std::atomic<bool> is_on;
  CUresult (*get_context)(CUcontext*) = nullptr;
};
constinit Interception interception{};

[[gnu::always_inline]] inline int pass_on(const Slot& slot, const Words& words) {
  return std::apply(slot.real.load(std::memory_order_relaxed), words);
}

[[gnu::noinline]] int look_up(const Slot& slot, const Words& words) {
  const int result = pass_on(slot, words);
  auto** found = std::bit_cast<void**>(words[1]);
  if (result != 0 || found == nullptr || *found == nullptr || OwnCalls::active()) return result;
  const std::string_view asked = std::bit_cast<const char*>(words[0]);
  const std::optional<DriverFunction> function = classify(asked);
  if (asked != "cuGetProcAddress" && !(function && function->concerns_sampling())) return result;
  // Only its symbol tells which version it is, and whether it uses per-thread streams.
  Dl_info symbol{};
  const bool exported = dladdr(*found, &symbol) != 0 && symbol.dli_saddr == *found;
  *found = stand_in_for(exported ? symbol.dli_sname : asked, *found);
  return result;
}

/// Runs `body` on behalf of the program, which no exception may reach.
[[gnu::always_inline]] inline void guarded(Listener& listener, auto body) {
  const OwnCalls own;
  try {
    body();
  } catch (const std::exception& error) {
    listener.notify(messages::internal_error({error.what()}));
  }
}

/// With `result`, the call has been made already.
[[gnu::noinline]] int tell_listener(const Slot& slot, Words& words,
                                    std::optional<int> result = {}) {
  // Otherwise the words are laid out as CUPTI's struct is, and the listener may change them.
  cuLaunchKernel_params launch;
  Call call{.function = &slot.function, .parameters = words.data(), .context = current_context()};
  if (slot.form == Slot::Form::launch) {
    const auto narrow = [&](size_t place) { return static_cast<unsigned>(words[place]); };
    launch = {std::bit_cast<CUfunction>(words[0]),
              narrow(1),
              narrow(2),
              narrow(3),
              narrow(4),
              narrow(5),
              narrow(6),
              narrow(7),
              std::bit_cast<CUstream>(words[8])};
    call.parameters = &launch;
  }
  Listener& listener = *interception.listener;
  uint64_t from_enter = result ? interception.entered : 0;
  OwnCalls::set_program_call(&slot.function);
  if (!result) guarded(listener, [&] { from_enter = listener.enter(call); });
  call.result = result ? *result : pass_on(slot, words);
  guarded(listener, [&] { listener.leave(call, from_enter); });
  OwnCalls::set_program_call(nullptr);
  return call.result;
}

[[gnu::always_inline]] inline KernelLaunch launch_in(const Slot& slot, const Words& words) {
  const auto narrow = [&](size_t place) { return static_cast<uint32_t>(words[place]); };
  if (slot.form == Slot::Form::launch) {
    return {
        std::bit_cast<Function>(words[0]),          std::bit_cast<Stream>(words[8]),   nullptr,
        int64_t{narrow(1)} * narrow(2) * narrow(3), {narrow(4), narrow(5), narrow(6)}, narrow(7)};
  }
  const auto* c = std::bit_cast<const CUlaunchConfig*>(words[0]);
  if (c == nullptr) return {};
  return {std::bit_cast<Function>(words[1]),
          c->hStream,
          nullptr,
          int64_t{c->gridDimX} * c->gridDimY * c->gridDimZ,
          {c->blockDimX, c->blockDimY, c->blockDimZ},
          c->sharedMemBytes};
}

[[gnu::noinline]] int intercept_other(const Slot& slot, Words& words) {
  if (slot.form == Slot::Form::lookup) return look_up(slot, words);
  const bool is_heard = interception.is_on && !OwnCalls::active() &&
                        OwnCalls::program_call() == nullptr &&
                        (!slot.function.copies_or_sets() || *interception.wants_work);
  return is_heard ? tell_listener(slot, words) : pass_on(slot, words);
}

[[gnu::hot, gnu::noinline]] int intercept(const Slot& slot, Words& words) {
  if (slot.form < Slot::Form::launch) return intercept_other(slot, words);
  if (!interception.is_on.load(std::memory_order_acquire) ||
      !interception.wants_work->load(std::memory_order_relaxed) ||
      OwnCalls::program_call() != nullptr)
    return pass_on(slot, words);

  KernelLaunch launch = launch_in(slot, words);
  if (launch.stream == nullptr && slot.function.per_thread_stream)
    launch.stream = CU_STREAM_PER_THREAD;
  interception.get_context(&launch.context);
  if (!interception.enter(launch)) [[unlikely]]
    return tell_listener(slot, words);
  OwnCalls::set_program_call(&slot.function);
  const int result = pass_on(slot, words);
  if (result != 0 || !interception.leave()) [[unlikely]]
    return tell_listener(slot, words, result);
  OwnCalls::set_program_call(nullptr);
  return result;
}

template <size_t slot>
int stand_in(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j,
             Word k) {
  Words words{a, b, c, d, e, f, g, h, i, j, k};
  return intercept(slots[slot], words);
}

Slot::Form form_of(std::string_view function) {
  if (function == "cuLaunchKernelEx") return Slot::Form::configured_launch;
  const bool is_plain = function == "cuLaunchKernel" || function == "cuLaunchCooperativeKernel";
  return is_plain ? Slot::Form::launch : Slot::Form::other;
}

/// Not a table, whose relocations would slow the start of every process that preloads us.
template <size_t first = 0, size_t count = max_slots>
AnyFunction* stand_in_at(size_t slot) {
  if constexpr (count == 1) {
    return stand_in<first>;
  } else {
    constexpr size_t half = count / 2;
    return slot < first + half ? stand_in_at<first, half>(slot)
                               : stand_in_at<first + half, count - half>(slot);
  }
}

}  // namespace

void* stand_in_for(std::string_view name, void* real) {
  const bool looks_up = name.starts_with("cuGetProcAddress");
  const std::optional<DriverFunction> function = classify(name);
  if (!looks_up && !(function && function->concerns_sampling())) return real;

  for (size_t place = 0; place < slots.size(); ++place) {
    Slot& slot = slots[place];
    AnyFunction* const wanted = reinterpret_cast<AnyFunction*>(real);
    AnyFunction* held = nullptr;
    if (slot.real.compare_exchange_strong(held, wanted)) {
      slot.function = function.value_or(DriverFunction{});
      // The name may be the program's, and this copy is never freed.
      const std::string_view plain_name = name.substr(0, slot.function.name.size());
      slot.function.name = strndup(plain_name.data(), plain_name.size());
      slot.form = looks_up ? Slot::Form::lookup : form_of(slot.function.name);
      slot.ready = true;
    } else if (held != wanted || !slot.ready) {
      continue;
    }
    return reinterpret_cast<void*>(stand_in_at(place));
  }
  return real;
}

void intercept_for(const Hearing& hearing) {
  static_cast<Hearing&>(interception) = hearing;
  interception.get_context =
      reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(sampling_api().handle, "cuCtxGetCurrent"));
  interception.is_on = true;
}

void stop_intercepting() { interception.is_on = false; }

}  // namespace gpuprofile::cupti
