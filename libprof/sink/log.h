// The log of one process: records go in, and a writer thread puts them in the file.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "record/message.h"
#include "record/records.h"
#include "settings/settings.h"

namespace gpuprofile {

/// Used by the collector thread alone. `flush_and_wait` and `close` wait for the disk, and the
/// others for at most half a second each time that it falls behind.
class Log {
 public:
  /// Starts the writer thread, which names and opens the file, and queues the `process` line.
  /// Trouble with the file goes to `notify`.
  Log(const LogSettings& settings, const Environment& environment, const Process& process,
      Notify notify);
  /// Without a `close`, what is queued is still written, but no `end` line. Never waits.
  ~Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  /// Formats the record. While the queue stays full, launches and ranges are dropped and counted;
  /// the lines that others depend on, such as symbols and notes, never are.
  void write(const Record& record);

  /// Hands what was written so far to the writer thread.
  void flush();

  /// The same, and waits until it is in the file or `patience` has passed.
  void flush_and_wait(Duration patience);

  /// Writes the `end` line, adding what was dropped to its `lost`, and ends the writer thread.
  /// False if that line had not reached the file within `patience`, or cannot be written.
  /// Moving the file out of a scratch folder may take `to_gather` more.
  bool close(const End& end, Duration patience, Duration to_gather = {});

  /// The file's name as the user would type it. Empty while there is no file.
  std::string path() const;
  int64_t dropped() const;
  /// Rises when lines may have been dropped, or a new file is begun. Cheap.
  int64_t breaks() const;
  /// Once the log should take only summaries: the note that says why. Cheap, and never waits.
  std::optional<Note> why_full() const;
  /// How many records `write` has taken.
  int64_t records() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// From now on, `say` keeps out of any other file that the program opens in place of this stderr.
void remember_stderr();

/// Writes "gpuprofile: TEXT" as one line on stderr, with control characters made visible. Only for
/// our own threads, whose signals are blocked.
void say(std::string_view text);

}  // namespace gpuprofile
