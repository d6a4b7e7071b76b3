// The lines which say that tracing started or stopped.
#pragma once

#include <charconv>

#include "record/records.h"

namespace gpuprofile::tool {

/// Release 0.1.0 gives a note's time only in its text, as "at 12.345 s". A note is written after
/// its event, so the time is taken a millisecond earlier.
inline OptionalInt time_in_text(std::string_view text) {
  constexpr std::string_view mark = " at ";
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  double seconds = -1;
  std::from_chars(text.begin() + at + mark.size(), text.end(), seconds);
  const bool is_a_time = seconds >= 0 && seconds < 1e9;
  if (!is_a_time) return std::nullopt;
  return static_cast<int64_t>((seconds - 0.001) * 1e9);
}

inline std::optional<WindowEdge> window_edge_in(const Record& record) {
  if (const auto* call = std::get_if<Call>(&record);
      call != nullptr && call->kind == CallType::window)
    return WindowEdge{call->start_ns, call->name == "window_opened"};
  const auto* note = std::get_if<Note>(&record);
  if (note == nullptr) return std::nullopt;
  const bool opens = note->code == "window_opened" || note->code == "resumed";
  if (!opens && note->code != "window_closed" && note->code != "paused") return std::nullopt;
  return WindowEdge{note->time_ns ? note->time_ns : time_in_text(note->text), opens};
}

}  // namespace gpuprofile::tool
