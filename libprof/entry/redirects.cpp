#include "entry/redirects.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <map>
#include <string_view>
#include <utility>

#include "cupti/events.h"
#include "entry/export.h"
#include "entry/imports.h"
#include "entry/lookups.h"
#include "entry/other_profilers.h"
#include "entry/sigterm.h"

namespace gpuprofile::capture {
namespace {

struct Redirects {
  std::atomic<bool> is_injected;
  std::atomic<uint64_t> loads_seen;
  std::atomic<bool> has_driver_imports;
  std::atomic<int> graph_changers;

  /// Held by the one thread that uses the rest.
  std::atomic_flag is_busy;
  uint64_t unloads_seen;
  /// Whether each object, by its base and path, had imports of NVIDIA's. Never freed.
  std::map<std::pair<uintptr_t, std::string>, bool>* done;
};
constinit Redirects redirects{};

bool is_nvidias(const LoadedObject& object) {
  return object.path.find("/libcuda.so") != std::string::npos ||
         object.path.find("/libcupti.so") != std::string::npos;
}

bool is_cuda(const char* name) { return name[0] == 'c' && name[1] == 'u'; }

void* replacement_for(const char* name, void* bound) {
  if (!is_cuda(name)) {
    if (!redirects.is_injected) return nullptr;
    return std::string_view(name) == "dlsym" ? dlsym_stand_in() : signal_stand_in(name);
  }
  if (bound != nullptr && is_ours(bound)) return nullptr;
  if (!is_drivers(name)) return cupti_stand_in(name, bound);
  void* stand_in = driver_stand_in(name, bound);
  if (stand_in == nullptr) return nullptr;
  redirects.has_driver_imports = true;
  const std::optional<cupti::DriverFunction> function = cupti::classify(name);
  if (function && function->kind == cupti::CallKind::graph_change) ++redirects.graph_changers;
  return stand_in;
}

void redirect_all(uint64_t unloads) {
  const std::vector<LoadedObject> objects = loaded_objects();
  if (std::ranges::none_of(objects, is_nvidias)) return;
  if (redirects.done == nullptr)
    redirects.done = new std::remove_pointer_t<decltype(redirects.done)>;
  // The same library may have been loaded again at the same address.
  if (std::exchange(redirects.unloads_seen, unloads) != unloads)
    std::erase_if(*redirects.done, [](const auto& object) { return object.second; });

  for (const LoadedObject& object : objects) {
    const auto [entry, is_new] = redirects.done->try_emplace({object.base, object.path});
    if (!is_new || is_nvidias(object) || is_ours(std::bit_cast<void*>(object.start))) continue;
    bool& has_imports = entry->second;
    replace_imports(object, [&](const char* name, void* bound) {
      void* instead = replacement_for(name, bound);
      has_imports |= is_cuda(name) && (instead != nullptr || is_ours(bound));
      return instead;
    });
  }
}

}  // namespace

void begin_redirecting(bool preloaded) {
  if (!preloaded) redirects.is_injected = true;
  set_after_loading(redirect_new_imports);
  redirect_new_imports();
}

void redirect_new_imports() noexcept {
  const LoaderCounts counts = loader_counts();
  if (counts.loads == redirects.loads_seen || redirects.is_busy.test_and_set()) return;
  const int program_errno = errno;
  try {
    redirect_all(counts.unloads);
    redirects.loads_seen = counts.loads;
  } catch (const std::exception&) {
    // Out of memory. The next call tries again.
  }
  dlerror();
  errno = program_errno;
  redirects.is_busy.clear();
}

bool has_redirected_driver() { return redirects.has_driver_imports; }

int libraries_that_change_graphs() {
  redirect_new_imports();
  return redirects.graph_changers;
}

}  // namespace gpuprofile::capture
