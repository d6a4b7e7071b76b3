#include "input/torch/trace_text.h"

#include <utility>

#include "base/text.h"
#include "input/torch/json_text.h"
#include "text/formatted.h"

namespace gpuprofile::tool::torch {
namespace {

/// The file ends inside a trace.
struct EndsEarly {};

}  // namespace

bool TraceText::read_more() {
  text_.erase(0, std::exchange(used_, 0));
  return source_.append_bytes(text_);
}

char TraceText::peek() {
  do {
    used_ = std::min(text_.find_first_not_of(" \t\r\n,", used_), text_.size());
  } while (used_ == text_.size() && read_more());
  return used_ < text_.size() ? text_[used_] : '\0';
}

std::string_view TraceText::peek_value() {
  for (;;) {
    const std::string_view text = rest().substr(0, read_limits::line_bytes);
    if (const auto length = length_of_value(text)) return text.substr(0, *length);
    if (text.size() == read_limits::line_bytes) {
      throw ReadError(formatted("{} has an event or another value past the limit of {} MiB.",
                                source_.path(), read_limits::line_bytes / read_limits::mebibyte));
    }
    if (!read_more()) throw EndsEarly{};
  }
}

bool TraceText::read_trace(const Takers& take) try {
  peek();
  used_ = text_.size() - without_byte_order_mark(rest()).size();
  const char first = peek();
  if (first == '[') read_events(take);
  if (first == '{') read_members(take);
  if (first == '[' || first == '{') return true;
  if (!rest().empty()) source_.warn(" has other text after its trace, which is left out.");
  return false;
} catch (const EndsEarly&) {
  used_ = text_.size();
  source_.warn(
      " ends in the middle of its trace, so some of the GPU's work may be missing. Copy it again, "
      "once the profiler has written all of it.");
  return true;
} catch (const BadJson&) {
  throw ReadError(
      formatted("{} is damaged: this is not JSON: {}", source_.path(), excerpt(rest())));
}

void TraceText::read_members(const Takers& take) {
  for (++used_; peek() != '}';) {
    const std::string_view quoted = peek_value();
    if (!quoted.starts_with('"')) throw BadJson{};
    const std::string key(unquoted(quoted));
    used_ += quoted.size();
    if (peek() == '\0' && rest().empty()) throw EndsEarly{};
    if (peek() != ':') throw BadJson{};
    ++used_;
    // Not `peek`, which would pass the comma after a value that is missing.
    while (after_blanks(rest()).empty()) {
      used_ = text_.size();
      if (!read_more()) throw EndsEarly{};
    }
    used_ = text_.size() - after_blanks(rest()).size();
    if (key == "traceEvents" && rest().starts_with('[')) {
      read_events(take);
    } else {
      const std::string_view value = peek_value();
      take.member(key, value);
      used_ += value.size();
    }
  }
  ++used_;
}

void TraceText::read_events(const Takers& take) {
  for (++used_; peek() != ']';) {
    try {
      const std::string_view event = peek_value();
      if (!event.starts_with('{')) throw BadJson{};
      take.event(event);
      used_ += event.size();
    } catch (const BadJson&) {
      ++skipped_events_;
      skip_to_next_event();
    }
  }
  ++used_;
}

// Where a damaged event ends is not known, so its brackets cannot be trusted.
void TraceText::skip_to_next_event() {
  constexpr size_t longest_start_bytes = 64;
  for (++used_;; ++used_) {
    while (rest().size() < longest_start_bytes && read_more()) {
    }
    if (rest().empty()) throw EndsEarly{};
    if (starts_an_event(rest())) return;
  }
}

}  // namespace gpuprofile::tool::torch
