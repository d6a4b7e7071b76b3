// Which NVTX ranges are open on each thread, and the lines for them, for marks and for threads.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "capture/launch.h"
#include "cupti/nvtx.h"
#include "record/records.h"

namespace gpuprofile::capture {

/// Used by one thread at a time: the collector, once there is one. A range that was started, rather
/// than pushed, is open on the thread that started it until any thread ends it.
class RangeTracker {
 public:
  /// Ranges opened beyond this many on one thread are left out.
  static constexpr size_t max_open = 4096;
  /// A line names at most this many of the open ranges, the outermost.
  static constexpr size_t max_named = 128;

  /// `write` takes each range that overlaps a window once it has ended, each mark in one, and each
  /// thread's name, those given so far at once. Times are on the monotonic clock.
  void write_to(std::function<void(Record)> write);

  /// `phase` is the window's. The end of a range that was never opened is ignored.
  void add(int64_t thread, int64_t time_ns, const cupti::Annotation& annotation, uint32_t phase);
  /// Hands over the thread's pushed ranges as never ended.
  void end_thread(int64_t thread, uint32_t phase);
  /// Hands over all that are open as never ended.
  void end_process(uint32_t phase);

  /// Each thread's, outermost first.
  void for_each_open(const std::function<void(int64_t thread, cupti::RangeKey,
                                              std::string_view name)>& visit) const;

  /// Null if there are none.
  std::shared_ptr<const OpenRanges> open_on(int64_t thread);
  bool overflowed() const { return overflowed_; }

 private:
  struct Open {
    cupti::RangeKey key;
    uint32_t phase = 0;
    int64_t start_ns = 0;
    std::shared_ptr<const std::string> name;
    std::string payload;
  };
  struct Thread {
    std::vector<Open> open;
    size_t pushes_left_out = 0;
    std::shared_ptr<const OpenRanges> snapshot;
  };

  void open(int64_t thread, Open range);
  void close(int64_t thread, int64_t time_ns, const cupti::Annotation& end, uint32_t phase);
  void mark(int64_t thread, int64_t time_ns, const cupti::Annotation& mark);
  void name_thread(int64_t thread, std::string_view name);
  void finish(int64_t thread, size_t index, OptionalInt end_ns, uint32_t phase);

  std::function<void(Record)> write_;
  /// Until there is a log.
  std::map<int64_t, std::string> thread_names_;
  std::unordered_map<int64_t, Thread> threads_;
  std::unordered_map<uint64_t, int64_t> starter_of_;
  bool overflowed_ = false;
};

}  // namespace gpuprofile::capture
