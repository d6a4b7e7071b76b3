// Everything that the library tells the user is a Message, declared in its folder's messages.h.
#pragma once

#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

#include "record/records.h"

namespace gpuprofile {

struct Message {
  Level level;
  std::string_view code;
  /// What happened, why, and what to do. Each `{}` stands for one argument.
  std::string_view text;

  Note operator()(std::initializer_list<std::string_view> arguments = {}) const;
};

/// Declares a message whose code is its name.
#define MESSAGE(level, name, text) \
  inline constexpr Message name { Level::level, #name, text }

/// Takes a note from any thread, without blocking.
using Notify = std::function<void(Note)>;

/// Thrown by a part that cannot go on. Whoever owns the part reports the note and switches the
/// part off; no exception reaches the program.
class Failure : public std::runtime_error {
 public:
  explicit Failure(Note note) : std::runtime_error(note.text), note_(std::move(note)) {}
  const Note& note() const { return note_; }

 private:
  Note note_;
};

}  // namespace gpuprofile
