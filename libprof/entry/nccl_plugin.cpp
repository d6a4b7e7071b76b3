#include "entry/nccl_plugin.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

#include "base/text.h"
#include "capture/sources/collectives/nccl_names.h"
#include "entry/export.h"
#include "entry/lifetime.h"

namespace gpuprofile::capture {

// What NCCL's profiler_v4.h and profiler_v5.h lay down, as far as we use it. Every function returns
// 0, for success, since NCCL must never depend on us.

constexpr int collective_called = 1U << 9U;
constexpr int message_called = 1U << 10U;
constexpr int kernel_launch = 1U << 11U;

struct EventV5 {
  uint64_t type;
  void* parent;
  int rank;
  // For both kinds of call.
  const char* function;
  size_t count;
  const char* element_type;
  /// Of a collective.
  int root;
};

template <class Init>
struct Plugin {
  const char* name;
  Init* init;
  int (*start_event)(void* context, void** handle, const EventV5* event);
  int (*stop_event)(void* handle);
  int (*record_state)(void* handle, int state, void* arguments);
  int (*finalize)(void* context);
};

namespace {

/// An entry of the environment. Its first letter makes it NCCL's or nobody's.
constinit std::array<char, PATH_MAX> variable{};

/// Before our path, it changes nothing, but shows a child that the user did not set the variable.
constexpr const char* own_mark = "/./.";

bool is_installed(const char* library) {
  // This searches as a load would, and fails with no message if it finds the file.
  dlerror();
  void* const loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (loaded != nullptr) dlclose(loaded);
  return loaded != nullptr || dlerror() == nullptr;
}

std::string nccl_config_text() {
  constexpr size_t max_bytes = 1U << 20U;
  const char* chosen = getenv("NCCL_CONF_FILE");
  const char* home = getenv("HOME");
  const std::string own =
      chosen != nullptr ? chosen : std::string(home != nullptr ? home : "") + "/.nccl.conf";
  return read_start_of(own, max_bytes) + read_start_of("/etc/nccl.conf", max_bytes);
}

/// With no profiler plugin of its own name, NCCL looks for one inside the network's plugin.
bool may_have_other_plugin() {
  const std::string config = nccl_config_text();
  const auto is_set = [&](const char* name) {
    return getenv(name) != nullptr || config.find(name) != std::string::npos;
  };
  const char* network = getenv("NCCL_NET_PLUGIN");
  const bool has_no_network = network != nullptr && lower_case(network) == "none";
  return is_set("NCCL_PROFILER_PLUGIN") || is_installed("libnccl-profiler.so") ||
         (!has_no_network && (is_set("NCCL_NET_PLUGIN") || is_installed("libnccl-net.so")));
}

int join(void** context, int* events, const NcclMember& member) {
  *context = is_profiling() ? new (std::nothrow) NcclMember(member) : nullptr;
  *events =
      is_profiling() && member.tells_calls ? collective_called | message_called | kernel_launch : 0;
  if (*context != nullptr)
    hear_nccl({.kind = NcclEvent::Kind::joined, .member = static_cast<NcclMember*>(*context)});
  return 0;
}

// Its events come after the launch, and often on another thread, so only the member is of use.
int init_v4(void** context, int* events, const char* /*name*/, uint64_t id, int /*hosts*/, int size,
            int rank, void* /*logger*/) {
  return join(context, events, {id, size, rank, /*tells_calls=*/false});
}

int init_v5(void** context, uint64_t id, int* events, const char* /*name*/, int /*hosts*/, int size,
            int rank, void* /*logger*/) {
  return join(context, events, {id, size, rank, /*tells_calls=*/true});
}

int start_event(void* context, void** handle, const EventV5* event) {
  const auto* member = static_cast<const NcclMember*>(context);
  *handle = nullptr;
  if (member == nullptr || !member->tells_calls) return 0;
  if (event->type == kernel_launch) {
    *handle = context;
    hear_nccl({.kind = NcclEvent::Kind::launching, .member = member});
  }
  if ((event->type != collective_called && event->type != message_called) ||
      event->function == nullptr || event->element_type == nullptr)
    return 0;
  const OptionalInt element_bytes = nccl_type_bytes(event->element_type);
  hear_nccl({.kind = NcclEvent::Kind::called,
             .op = nccl_op_named(event->function),
             .root = event->type == collective_called ? event->root : 0,
             .bytes = element_bytes ? *element_bytes * static_cast<int64_t>(event->count) : -1,
             .member = member});
  return 0;
}

int stop_event(void* handle) {
  if (handle != nullptr)
    hear_nccl({.kind = NcclEvent::Kind::launched, .member = static_cast<NcclMember*>(handle)});
  return 0;
}

int record_state(void* /*handle*/, int /*state*/, void* /*arguments*/) { return 0; }
/// The collector may have yet to read events that point to the member.
int finalize(void* /*context*/) { return 0; }

}  // namespace

void drop_parents_nccl_variable() {
  const char* value = getenv("NCCL_PROFILER_PLUGIN");
  if (value != nullptr && std::string_view(value).starts_with(own_mark))
    unsetenv("NCCL_PROFILER_PLUGIN");
}

void reserve_nccl_variable(const char* library_path) {
  const int length = snprintf(variable.data(), variable.size(), "_CCL_PROFILER_PLUGIN=%s%s",
                              own_mark, library_path);
  if (length > 0 && static_cast<size_t>(length) < variable.size()) putenv(variable.data());
}

void offer_nccl_plugin() {
  if (variable[0] == '_' && !may_have_other_plugin()) variable[0] = 'N';
}

// NOLINTBEGIN(readability-identifier-naming): NCCL chose these names. It tries the newest first.
GPUPROFILE_EXPORT constinit const Plugin<decltype(init_v4)> ncclProfiler_v4{
    "gpuprofile", init_v4, start_event, stop_event, record_state, finalize};
GPUPROFILE_EXPORT constinit const Plugin<decltype(init_v5)> ncclProfiler_v5{
    "gpuprofile", init_v5, start_event, stop_event, record_state, finalize};
// NOLINTEND(readability-identifier-naming)

}  // namespace gpuprofile::capture
