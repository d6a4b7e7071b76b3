// What each of the hardware's stall reasons means to whoever wrote the kernel.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace gpuprofile::tool {

struct StallReason {
  std::string_view name;
  std::string_view meaning;
};

/// Counters and PC samples spell two of them differently.
inline constexpr auto stall_reasons = std::to_array<StallReason>({
    {"barrier", "waiting at __syncthreads() for the block's other warps"},
    {"branch_resolving", "waiting for a branch's target"},
    {"dispatch_stall", "held back by a conflict among registers or units"},
    {"drain", "finished, but its stores or atomics have not landed"},
    {"gmma", "waiting for the tensor cores' matrix product"},
    {"imc_miss", "waiting for a constant or a parameter that was not cached"},
    {"lg_throttle",
     "the queue for global and local memory is full: too many or scattered accesses"},
    {"long_scoreboard", "waiting for global or local memory, at the first use of what was loaded"},
    {"math_pipe_throttle", "the unit for this arithmetic is busy"},
    {"membar", "waiting at a memory fence"},
    {"mio_throttle", "the queue for shared memory and special functions is full"},
    {"no_instruction", "waiting for code to be fetched"},
    {"no_instructions", "waiting for code to be fetched"},
    {"not_selected", "ready, while another warp issued: only fewer instructions would help"},
    {"selected", "not stalled: it issued"},
    {"short_scoreboard", "waiting for shared memory, a shuffle or a special function"},
    {"sleeping", "asleep, or yielding"},
    {"tex_throttle", "the queue for textures and fp64 is full"},
    {"wait", "waiting for the result of the instruction before"},
    {"warpgroup_arrive", "waiting for the tensor cores' matrix product"},
});

/// Empty for a reason that is not known.
inline std::string_view meaning_of_stall(std::string_view name) {
  const auto* found = std::ranges::find(stall_reasons, name, &StallReason::name);
  return found == stall_reasons.end() ? "" : found->meaning;
}

}  // namespace gpuprofile::tool
