// The lines which say that tracing started after it had been off.
#pragma once

#include <charconv>

#include "record/records.h"

namespace gpuprofile {

inline bool opens_window(const Note& note) {
  return note.code == "window_opened" || note.code == "resumed";
}

inline Maybe window_opened_ns(const Call& call) {
  return call.name == "window_opened" ? Maybe(call.start_ns) : std::nullopt;
}

/// From the "at 12.345 s" in its text. A note follows what it tells of, so this errs early.
inline Maybe window_opened_ns(const Note& note) {
  constexpr std::string_view mark = " at ";
  const size_t at = note.text.find(mark);
  if (!opens_window(note) || at == std::string::npos) return std::nullopt;
  double seconds = -1;
  std::from_chars(note.text.data() + at + mark.size(), note.text.data() + note.text.size(),
                  seconds);
  return seconds >= 0 && seconds < 1e9 ? Maybe(static_cast<int64_t>((seconds - 0.001) * 1e9))
                                       : std::nullopt;
}

}  // namespace gpuprofile
