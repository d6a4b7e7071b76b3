#include "fake_cuda/driver/work.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "fake_cuda/driver/controls.h"

namespace fake_cuda {
namespace {

struct SpareNames {
  std::mutex mutex;
  std::vector<std::string*> names;
};

SpareNames& spare_names() {
  static auto* const spare = new SpareNames;
  return *spare;
}

void recycle(std::string* name) {
  std::fill(name->begin(), name->end(), '#');
  const std::lock_guard lock(spare_names().mutex);
  spare_names().names.push_back(name);
}

template <class T>
T argument(Kernel& kernel, void** arguments, int index) {
  std::memcpy(&kernel.arguments.at(index), arguments[index], sizeof(uint64_t));
  return *static_cast<T*>(arguments[index]);
}

int64_t volume(const Extent& extent) { return int64_t{extent[0]} * extent[1] * extent[2]; }

/// A microsecond, and more for each thread at a rate that differs from kernel to kernel.
int64_t plausible_ns(const Kernel& kernel) {
  static const double slowdown = setting("FAKE_CUDA_SLOWDOWN", 1);
  const auto threads_per_ns = static_cast<int64_t>(40 + 30 * (kernel.name->size() % 8));
  const int64_t ns = 1000 + volume(kernel.grid) * volume(kernel.block) / threads_per_ns;
  return static_cast<int64_t>(static_cast<double>(ns) * slowdown);
}

}  // namespace

Name make_name(const char* text) {
  SpareNames& spare = spare_names();
  const std::lock_guard lock(spare.mutex);
  if (spare.names.empty()) spare.names.push_back(new std::string);
  std::string* name = spare.names.back();
  spare.names.pop_back();
  name->assign(text);
  return {name, recycle};
}

Task kernel_task(Kernel kernel, void** arguments) {
  Task task{.duration_ns = plausible_ns(kernel)};
  // These are the kernels of tests/programs/kernels.cu.
  const std::string& name = *kernel.name;
  if (name.starts_with("_Z7wait_ns") || name.starts_with("_Z5solve") ||
      name.starts_with("_Z9dependent")) {
    task.duration_ns += argument<int64_t>(kernel, arguments, 0);
  } else if (name.starts_with("_Z13wait_for_flag")) {
    task.flag = argument<const volatile int*>(kernel, arguments, 0);
    task.duration_ns += argument<int64_t>(kernel, arguments, 1);
  } else if (name.starts_with("_Z9loop_body") || name.starts_with("_Z8relaunch")) {
    task.duration_ns += argument<int64_t>(kernel, arguments, 0);
    task.rounds = argument<int64_t>(kernel, arguments, 1);
    if (name.starts_with("_Z8relaunch"))
      task.device_launched_ns = (task.rounds - 1) * task.duration_ns;
  } else if (name.starts_with("_Z5fault")) {
    task.faults = true;
  } else if (name.starts_with("_Z5touch")) {
    task.managed_bytes = argument<size_t>(kernel, arguments, 1);
  }
  task.what = std::move(kernel);
  return task;
}

}  // namespace fake_cuda
