// Reading a thread's Python frames. `Memory` has the functions of `OwnMemory`.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "base/utf8.h"
#include "capture/stacks/python/interpreter.h"
#include "capture/stacks/python/line_table.h"
#include "capture/stacks/python/packed_frames.h"

namespace gpuprofile::capture::python {

/// Of a deeper stack, the innermost are read.
inline constexpr size_t max_frames = 256;

/// For the calling thread's own frames, which cannot change meanwhile and keep their code alive.
struct OwnMemory {
  static bool read(Address from, void* to, size_t bytes) {
    std::memcpy(to, std::bit_cast<const void*>(from), bytes);
    return true;
  }

  /// Shutting down frees a daemon thread's state at any moment. That small block stays mapped, and
  /// the caller then throws away what it has read, which sanitizers cannot know.
  [[gnu::no_sanitize_address, gnu::no_sanitize_thread]] static Address word_of_thread_state(
      Address at) {
    return *std::bit_cast<const volatile Address*>(at);
  }
};

struct Frame {
  Address address = 0;
  Address code = 0;
  uint64_t instruction = 0;

  /// The same for frames at the same instruction of the same code, whatever their addresses.
  uint64_t hash() const {
    const uint64_t generation = Interpreter::generation_of(code);
    return mix(code ^ generation << 44U) + instruction + (generation >> 20U << 52U);
  }
  static uint64_t mix(uint64_t bits) {
    bits *= 0x9E37'79B9'7F4A'7C15;
    return bits ^ bits >> 29U;
  }

  bool operator==(const Frame&) const = default;
};

template <class Memory>
class FrameReader {
 public:
  FrameReader(const Interpreter& interpreter, Memory& memory)
      : interpreter_(interpreter), layout_(interpreter.layout), memory_(memory) {}

  /// 0 where it cannot be read.
  template <class T = Address>
  T at(Address address) const {
    T value{};
    return memory_.read(address, &value, sizeof value) ? value : T{};
  }

  /// Calls `visit` with each frame, from the innermost.
  void walk(Address thread, auto&& visit) const {
    const auto fields = layout_.frame;
    const bool has_pointer = layout_.has_inline_bytecode();
    Address frame = top_frame(thread);
    // The interpreter's own frames count as steps too, so that a chain that loops ends.
    for (size_t steps = 0, found = 0; frame != 0 && found < max_frames && steps < 3 * max_frames;
         ++steps, frame = at(frame + fields.previous)) {
      constexpr uint8_t owned_by_interpreter = 3;
      if (has_pointer && at<uint8_t>(frame + fields.owner) >= owned_by_interpreter) continue;
      // 3.14 keeps flags in the pointer's lowest bits.
      const Address code = at(frame + fields.code) & ~Address{7};
      const Address instruction = frame + fields.instruction;
      visit(Frame{frame, code,
                  has_pointer ? at(instruction) : static_cast<uint64_t>(at<int32_t>(instruction))});
      ++found;
    }
  }

  /// Appends the frame, unless a traceback would leave it out too. False if it makes no sense.
  bool pack(const Frame& frame, std::string& packed) const {
    const auto fields = layout_.code;
    if (frame.code == 0 || at(frame.code + offset::type_of_object) != interpreter_.code_type)
      return false;
    auto offset = static_cast<int64_t>(frame.instruction);
    if (layout_.minor == 10) offset *= 2;
    if (layout_.has_inline_bytecode()) {
      offset = static_cast<int64_t>(frame.instruction - frame.code - fields.size);
      if (offset < -2) return false;
      if (offset < int64_t{2} * at<int32_t>(frame.code + fields.first_traceable)) return true;
    }
    const std::string table = bytes_at(at(frame.code + fields.line_table));
    const std::string file = string_at(at(frame.code + fields.file));
    const std::string name = string_at(at(frame.code + fields.name));
    const auto first_line = at<int32_t>(frame.code + fields.first_line);
    pack_frame({name, file, line_in(table, layout_.minor, first_line, offset)}, packed);
    return true;
  }

 private:
  Address top_frame(Address thread) const {
    // Shutting down frees the states of daemon threads, but not their frames. So a pointer holds if
    // that had not begun once it was read.
    if (interpreter_.is_finalizing()) return 0;
    Address frame = memory_.word_of_thread_state(thread + layout_.thread.frame);
    if (layout_.thread.in_cframe >= 0 && frame != 0 && !interpreter_.is_finalizing())
      frame = memory_.word_of_thread_state(frame + layout_.thread.in_cframe);
    return interpreter_.is_finalizing() ? 0 : frame;
  }

  template <class Character>
  std::basic_string<Character> text_at(Address start, int64_t length, int64_t longest) const {
    std::basic_string<Character> text(std::clamp<int64_t>(length, 0, longest), 0);
    if (!memory_.read(start, text.data(), text.size() * sizeof(Character))) text.clear();
    return text;
  }

  std::string bytes_at(Address bytes) const {
    // A module of about 100,000 lines. Past it, a frame has no line.
    constexpr int64_t longest = 4 << 20;
    return text_at<char>(bytes + offset::content_of_bytes, at<int64_t>(bytes + offset::length),
                         longest);
  }

  std::string string_at(Address string) const {
    constexpr int64_t longest = 4096;
    const auto length = at<int64_t>(string + offset::length);
    const auto state = at<uint8_t>(string + offset::state_of_string);
    const unsigned character_bytes = state >> 2U & 7U;
    const bool is_compact = (state & 32U) != 0;
    const bool is_ascii = (state & 64U) != 0;
    const Address start = !is_compact ? at(string + layout_.string.wide)
                          : is_ascii  ? string + layout_.string.ascii
                                      : string + layout_.string.wide;
    if (is_ascii) return text_at<char>(start, length, longest);
    if (character_bytes == 4) return to_utf8(text_at<wchar_t>(start, length, longest));
    std::wstring wide;
    if (character_bytes == 2) {
      for (const char16_t unit : text_at<char16_t>(start, length, longest)) wide += unit;
    } else {
      for (const char unit : text_at<char>(start, length, longest))
        wide += static_cast<unsigned char>(unit);
    }
    return to_utf8(wide);
  }

  const Interpreter& interpreter_;
  const Layout& layout_;
  Memory& memory_;
};

}  // namespace gpuprofile::capture::python
