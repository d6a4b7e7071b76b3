// From records to the lines of one format.
#pragma once

#include <memory>
#include <string>

#include "record/message.h"
#include "settings/settings.h"
#include "sink/chunk_queue.h"

namespace gpuprofile {

/// Used by the collector thread alone.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual void write(const Record& record, OpenChunks& out) = 0;
  /// How many launches are lost if the record is not written. Empty if it must never be dropped.
  virtual OptionalInt launches_in(const Record& record) const = 0;

  enum class Release : uint8_t {
    /// Those that have waited long enough.
    due,
    /// Those that wait only for their order.
    ready,
    all
  };
  /// Writes lines that were held back.
  virtual void release(OpenChunks& /*out*/, Release /*which*/) {}
  /// The line that tells a later run, and a reader, that the log is whole. Empty if there is none.
  /// The writer thread calls it.
  virtual std::string last_line(const End& /*end*/) const { return ""; }
};

std::unique_ptr<Encoder> jsonl_encoder(std::string proc);
/// For our CSV and for the old profiler's log.
std::unique_ptr<Encoder> table_encoder(const LogSettings& settings, std::string proc,
                                       Notify notify);

}  // namespace gpuprofile
