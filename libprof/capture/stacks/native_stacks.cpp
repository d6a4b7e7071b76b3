#include "capture/stacks/native_stacks.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace gpuprofile::capture {
namespace {

struct Unwound {
  static constexpr size_t max_frames = 96;

  std::array<uintptr_t, max_frames> addresses{};
  /// Where a call on x86-64 would have put each.
  std::array<uintptr_t, max_frames> slots{};
  size_t count = 0;
};

[[gnu::always_inline]] inline void unwind_into(Unwound& unwound) {
  // The C library's backtrace() would load libgcc_s into the program.
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        auto& [addresses, slots, count] = *static_cast<Unwound*>(argument);
        if (_Unwind_GetIP(context) == 0) return _URC_END_OF_STACK;
        addresses.at(count) = _Unwind_GetIP(context);
        slots.at(count++) = _Unwind_GetCFA(context) - sizeof(uintptr_t);
        return count < addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &unwound);
}

}  // namespace

std::vector<uintptr_t> unwind() {
  Unwound unwound;
  unwind_into(unwound);
  return {unwound.addresses.begin(), unwound.addresses.begin() + unwound.count};
}

/// From the innermost, so that each slot lies in a frame that has just been found to exist.
[[gnu::no_sanitize_address]] bool NativeStacks::Known::is_still_there() const {
  for (size_t place = 0; place < slots.size(); ++place) {
    if (*std::bit_cast<const uintptr_t*>(slots[place]) != addresses[place]) return false;
  }
  return true;
}

[[gnu::noinline]] const NativeStacks::Stack& NativeStacks::take() {
  const auto frame = std::bit_cast<uintptr_t>(__builtin_frame_address(0));
  for (const Known& known : known_) {
    if (known.frame == frame && known.is_still_there()) return known;
  }

  constexpr size_t max_known = 64;
  Known& known = known_.size() < max_known ? known_.emplace_back() : known_[oldest_++ % max_known];
  Unwound unwound;
  unwind_into(unwound);
  // Without the return address of that call, which is gone by now.
  const size_t first = std::min<size_t>(unwound.count, 1);
  known.frame = 0;
  known.addresses.assign(unwound.addresses.begin() + first,
                         unwound.addresses.begin() + unwound.count);
  known.slots.assign(unwound.slots.begin() + first, unwound.slots.begin() + unwound.count);
  const std::span bytes = std::as_bytes(std::span(known.addresses));
  known.hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  // Not so on other processors, nor across a signal handler.
  if (!known.slots.empty() && known.slots.front() > frame && std::ranges::is_sorted(known.slots) &&
      known.is_still_there())
    known.frame = frame;
  return known;
}

}  // namespace gpuprofile::capture
