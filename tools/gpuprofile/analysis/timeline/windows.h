// The lines which say that tracing started after it had been off.
#pragma once

#include <charconv>

#include "record/records.h"

namespace gpuprofile::tool {

inline bool opens_window(const Note& note) {
  return note.code == "window_opened" || note.code == "resumed";
}

inline OptionalInt window_opened_ns(const Call& call) {
  return call.name == "window_opened" ? OptionalInt(call.start_ns) : std::nullopt;
}

/// From the "at 12.345 s" in its text. A note follows what it tells of, so this errs early.
inline OptionalInt window_opened_ns(const Note& note) {
  constexpr std::string_view mark = " at ";
  const size_t at = note.text.find(mark);
  if (!opens_window(note) || at == std::string::npos) return std::nullopt;
  double seconds = -1;
  std::from_chars(note.text.data() + at + mark.size(), note.text.data() + note.text.size(),
                  seconds);
  return seconds >= 0 && seconds < 1e9 ? OptionalInt(static_cast<int64_t>((seconds - 0.001) * 1e9))
                                       : std::nullopt;
}

}  // namespace gpuprofile::tool
