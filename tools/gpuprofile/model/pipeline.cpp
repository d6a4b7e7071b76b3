#include "model/pipeline.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>
#include <vector>

namespace gpuprofile::tool {

size_t usable_cores() {
  cpu_set_t mask;
  // It fails only on a machine with more cores than the mask has room for.
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return most_workers;
  return std::clamp<size_t>(CPU_COUNT(&mask), 1, most_workers);
}

void Pipeline::Batch::in_order(const std::function<void()>& stage) {
  // Waking a thread can take as long as a stage, so the one that is next in line stays awake.
  constexpr std::chrono::microseconds longest_spin(300);
  Stage& turns = pipeline_.stages_.at(next_stage_++);
  if (number_ > 0) pipeline_.await(turns, number_ - 1);
  const auto deadline = std::chrono::steady_clock::now() + longest_spin;
  while (turns.batches_done < number_ && std::chrono::steady_clock::now() < deadline)
    std::this_thread::yield();
  pipeline_.await(turns, number_);
  stage();
  {
    const Lock lock(pipeline_.mutex_);
    ++turns.batches_done;
  }
  turns.advanced.notify_all();
}

void Pipeline::await(Stage& stage, size_t batches_done) {
  if (stage.batches_done >= batches_done) return;
  Lock lock(mutex_);
  while (!failure_ && stage.batches_done < batches_done) stage.advanced.wait(lock);
  if (failure_) std::rethrow_exception(failure_);
}

void Pipeline::fail() {
  const Lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  for (Stage& stage : stages_) stage.advanced.notify_all();
}

void Pipeline::run(size_t workers, const std::function<bool(Batch&)>& work) {
  Pipeline pipeline;
  // A small input is not worth a thread.
  constexpr int batches_alone = 3;
  for (int done = 0; done < batches_alone; ++done) {
    if (Batch batch(pipeline, 0); !work(batch)) return;
  }

  const auto work_on = [&](size_t worker) {
    try {
      for (bool more = true; more;) {
        Batch batch(pipeline, worker);
        more = work(batch);
      }
    } catch (...) {
      pipeline.fail();
    }
  };
  std::vector<std::jthread> helpers;
  try {
    for (size_t worker = 1; worker < workers; ++worker) helpers.emplace_back(work_on, worker);
  } catch (const std::system_error&) {
    // Where no more threads can be had, the others do their share.
  }
  work_on(0);
  helpers.clear();
  const Lock lock(pipeline.mutex_);
  if (pipeline.failure_) std::rethrow_exception(pipeline.failure_);
}

}  // namespace gpuprofile::tool
