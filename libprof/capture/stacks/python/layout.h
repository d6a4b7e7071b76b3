// Where each release of CPython keeps what a stack is read from. The offsets are those of its
// 64-bit builds with a GIL, and stay the same through a release's patches.
#pragma once

#include <array>
#include <cstdint>

namespace gpuprofile::capture::python {

struct Layout {
  /// The 12 of 3.12.
  int minor = 0;

  struct {
    /// The top frame, or the `_PyCFrame` that has it at `in_cframe`.
    uint16_t frame;
    int16_t in_cframe;
    /// Its `pthread_t`. From 3.11, the kernel's id follows.
    uint16_t pthread;
  } thread;

  struct {
    uint16_t previous;
    uint16_t code;
    /// An index until 3.10, and then a pointer.
    uint16_t instruction;
    /// From 3.12, some frames are the interpreter's own and have no code.
    uint16_t owner;
  } frame;

  struct {
    /// `__basicsize__`. From 3.11, the bytecode starts there.
    uint16_t size;
    uint16_t file;
    uint16_t name;
    uint16_t first_line;
    uint16_t line_table;
    /// From 3.11: a frame is not in a traceback until it has reached this instruction.
    uint16_t first_traceable;
  } code;

  /// The size of a string's header, if it is ASCII and otherwise.
  struct {
    uint16_t ascii;
    uint16_t wide;
  } string;

  bool has_inline_bytecode() const { return minor >= 11; }
};

inline constexpr auto layouts = std::to_array<Layout>({
    {9, {24, -1, 176}, {24, 32, 104, 0}, {176, 104, 112, 40, 120, 0}, {48, 72}},
    {10, {24, -1, 176}, {24, 32, 96, 0}, {176, 104, 112, 40, 120, 0}, {48, 72}},
    {11, {56, 8, 152}, {48, 32, 56, 69}, {184, 112, 120, 72, 136, 168}, {48, 72}},
    {12, {56, 0, 136}, {8, 0, 56, 70}, {192, 112, 120, 68, 136, 176}, {40, 56}},
    {13, {72, -1, 152}, {8, 0, 56, 70}, {200, 112, 120, 68, 136, 184}, {40, 56}},
    {14, {72, -1, 152}, {8, 0, 56, 74}, {208, 112, 120, 68, 136, 192}, {40, 56}},
});

/// The same in all of them.
namespace offset {
inline constexpr uint16_t type_of_object = 8;
inline constexpr uint16_t size_of_type = 32;
inline constexpr uint16_t dealloc_of_type = 48;
inline constexpr uint16_t next_thread = 8;
/// Of a string and of bytes.
inline constexpr uint16_t length = 16;
inline constexpr uint16_t state_of_string = 32;
inline constexpr uint16_t content_of_bytes = 32;
}  // namespace offset

}  // namespace gpuprofile::capture::python
