// Uses every core on a stream of batches, of which some stages must see one batch at a time.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>

#include "base/mutex.h"

namespace gpuprofile::tool {

/// More would only wait for the stages that run in order.
inline constexpr size_t most_workers = 16;

/// The cores in this process's affinity mask, up to `most_workers`.
size_t usable_cores();

/// Data that different threads write at once must lie this far apart, to share no cache line.
inline constexpr size_t cache_line_bytes = 64;

/// Each worker thread takes one batch through all of its stages, so the batch stays in that core's
/// cache. Different batches are in different stages at once.
class Pipeline {
 public:
  static constexpr size_t max_stages = 5;

  class Batch {
   public:
    Batch(Pipeline& pipeline, size_t worker)
        : pipeline_(pipeline), worker_(worker), number_(pipeline.begun_++) {}

    /// Counts from 0. No two batches that are under way have the same.
    size_t worker() const { return worker_; }
    /// Runs the next stage, once every earlier batch has been through that stage.
    void in_order(const std::function<void()>& stage);

   private:
    Pipeline& pipeline_;
    size_t worker_;
    size_t number_;
    size_t next_stage_ = 0;
  };

  /// Calls `work` for one batch after another until its first stage finds no more input, and it
  /// returns false. Every other call must go through the same stages. The first exception stops
  /// all workers, and is thrown again here.
  static void run(size_t workers, const std::function<bool(Batch&)>& work);

 private:
  struct alignas(cache_line_bytes) Stage {
    std::atomic<size_t> batches_done = 0;
    std::condition_variable advanced;
  };

  void await(Stage& stage, size_t batches_done);
  void fail();

  std::array<Stage, max_stages> stages_;
  std::atomic<size_t> begun_ = 0;
  /// It is also held for the changes that a stage's `advanced` tells of.
  Mutex mutex_;
  std::exception_ptr failure_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::tool
