#include "cupti/sampling/interceptor.h"

#include <cupti.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "cupti/messages.h"
#include "cupti/own_calls.h"
#include "cupti/sampling/queries.h"

namespace gpuprofile::cupti {
namespace {

using Words = std::array<Word, 11>;

struct Slot {
  /// Taking a slot needs no lock, which a fork could leave held.
  std::atomic<AnyFunction*> real;
  std::atomic<bool> ready;
  /// It is cuGetProcAddress.
  bool looks_up;
  /// Its parameters are a launch's, of which some share a word in CUPTI's struct.
  bool packs;
  DriverFunction function;
};

/// The driver has about 200 such functions, with their versions.
constexpr size_t max_slots = 384;
constinit std::array<Slot, max_slots> slots{};
constinit std::atomic<Listener*> hearer;
constinit const std::atomic<bool>* hearer_wants_work = nullptr;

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

[[gnu::hot, gnu::noinline]] int intercept(const Slot& slot, Words& words) {
  if (slot.looks_up) return look_up(slot, words);
  Listener* const listener = hearer.load(std::memory_order_acquire);
  const bool is_work = slot.function.is<CallKind::kernel_launch>() || slot.function.copies_or_sets();
  if (listener == nullptr || (is_work && !hearer_wants_work->load(std::memory_order_relaxed)) ||
      OwnCalls::active() || OwnCalls::program_call() != nullptr)
    return pass_on(slot, words);

  // Otherwise the words are laid out as CUPTI's struct is, and the listener may change them.
  cuLaunchKernel_params launch;
  Call call{.function = &slot.function, .parameters = words.data(), .context = current_context()};
  if (slot.packs) {
    const auto narrow = [&](size_t place) { return static_cast<unsigned>(words[place]); };
    launch = {std::bit_cast<CUfunction>(words[0]), narrow(1), narrow(2), narrow(3), narrow(4),
              narrow(5), narrow(6), narrow(7), std::bit_cast<CUstream>(words[8])};
    call.parameters = &launch;
  }
  uint64_t from_enter = 0;
  OwnCalls::set_program_call(&slot.function);
  guarded(*listener, [&] { from_enter = listener->enter(call); });
  call.result = pass_on(slot, words);
  guarded(*listener, [&] { listener->leave(call, from_enter); });
  OwnCalls::set_program_call(nullptr);
  return call.result;
}

template <size_t slot>
int stand_in(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j,
             Word k) {
  Words words{a, b, c, d, e, f, g, h, i, j, k};
  return intercept(slots[slot], words);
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
      slot.looks_up = looks_up;
      slot.function = function.value_or(DriverFunction{});
      // The name may be the program's, and this copy is never freed.
      slot.function.name = strndup(name.data(), slot.function.name.size());
      slot.packs = slot.function.name == "cuLaunchKernel" ||
                   slot.function.name == "cuLaunchCooperativeKernel";
      slot.ready = true;
    } else if (held != wanted || !slot.ready) {
      continue;
    }
    return reinterpret_cast<void*>(stand_in_at(place));
  }
  return real;
}

void intercept_for(Listener& listener, const std::atomic<bool>& wants_work) {
  hearer_wants_work = &wants_work;
  hearer = &listener;
}

void stop_intercepting() { hearer = nullptr; }

}  // namespace gpuprofile::cupti
