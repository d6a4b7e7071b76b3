// The launches that the duty cycle left without records, and that nothing has yet shown to have
// ended.
#pragma once

#include <map>
#include <vector>

#include "capture/launch.h"

namespace gpuprofile::capture {

/// Whether a call that waited, and succeeded, shows that the launch has ended.
bool shows_end(const Origin& wait, const Origin& launch);

/// Used by the collector alone. Streams are known by their handles, as only records have their ids.
class UntracedWork {
 public:
  /// Beyond these, the stream that has been quiet the longest is forgotten.
  static constexpr size_t max_streams = 16;

  void add(cupti::Stream stream, int64_t enter_ns, Launch launch);
  void saw_finished(const Origin& traced);
  void saw_wait(const Origin& wait);
  /// Takes it, and all before it on its stream, to have ended.
  void forget(const Launch& last);

  /// When the latest was launched. 0 if there is none.
  int64_t latest_ns() const;
  /// Whether a traced launch may only be queued behind one of these.
  bool is_ahead_of(const Launch& traced) const;
  /// The last launch of each stream, but for those streams that one of `named` is on.
  std::vector<Launch> last_launches(const std::vector<Launch>& named) const;

 private:
  struct Pending {
    /// When the first and the last were launched.
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = 0;
    Launch last;
  };

  std::map<cupti::Stream, Pending> streams_;
};

}  // namespace gpuprofile::capture
