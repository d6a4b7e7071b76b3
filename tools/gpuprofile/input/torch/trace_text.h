// A trace is one JSON value of any size. This hands it out an event at a time.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "input/readers/line_source.h"

namespace gpuprofile::tool::torch {

class TraceText {
 public:
  /// Each gets JSON text that lasts for the call, and may throw BadJson.
  struct Takers {
    std::function<void(std::string_view event)> event;
    /// For the keys beside "traceEvents", which may come before it or after.
    std::function<void(std::string_view key, std::string_view value)> member;
  };

  explicit TraceText(LineSource& source) : source_(source) {}

  /// Reads the next trace, as there are several in files that `cat` has joined. False if there is
  /// none. Damage becomes a warning of the source's. Throws ReadError.
  bool read_trace(const Takers& take);
  int64_t skipped_events() const { return skipped_events_; }

 private:
  std::string_view rest() const { return std::string_view(text_).substr(used_); }
  bool read_more();
  /// The next character that is no blank or comma. 0 at the end.
  char peek();
  /// It lasts until more is read. Throws BadJson.
  std::string_view peek_value();
  void read_members(const Takers& take);
  void read_events(const Takers& take);
  void skip_to_next_event();

  LineSource& source_;
  std::string text_;
  size_t used_ = 0;
  int64_t skipped_events_ = 0;
};

}  // namespace gpuprofile::tool::torch
