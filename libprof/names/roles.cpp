#include "names/roles.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/text.h"

namespace gpuprofile {
namespace {

/// The first that matches counts. docs/jobs.md lists them.
constexpr auto role_words = std::to_array<std::pair<std::string_view, Role>>({
    {"get_dispatch_layout", Role::compute},
    {"sendrecv", Role::point_to_point},
    {"send_recv", Role::point_to_point},
    {"allreduce", Role::rendezvous},
    {"all_reduce", Role::rendezvous},
    {"allgather", Role::rendezvous},
    {"all_gather", Role::rendezvous},
    {"reducescatter", Role::rendezvous},
    {"reduce_scatter", Role::rendezvous},
    {"alltoall", Role::rendezvous},
    {"all_to_all", Role::rendezvous},
    {"cross_device_reduce", Role::rendezvous},
    {"moea2a", Role::rendezvous},
    {"nccl", Role::exchange},
    {"msccl", Role::exchange},
    {"nvshmem", Role::exchange},
    {"notify_dispatch", Role::exchange},
    {"deep_ep", Role::exchange},
    {"cross_device", Role::exchange},
    {"multimem", Role::exchange},
    {"userbuffers", Role::exchange},
    {"symmetric_memory", Role::exchange},
});

/// As the "a" of all_reduce, 9allreduce, ringAllReduce and MPIAllReduce, but not of small_reduce.
bool starts_word(std::string_view name, size_t at) {
  if (at == 0) return true;
  const char before = name[at - 1];
  if (is_upper(before)) return is_upper(name[at]) && at + 1 < name.size() && is_lower(name[at + 1]);
  return !is_lower(before) || is_upper(name[at]);
}

}  // namespace

bool has_word(std::string_view name, std::string_view word) {
  const std::string lower = lower_case(name);
  size_t at = lower.find(word);
  while (at != std::string::npos && !starts_word(name, at)) at = lower.find(word, at + 1);
  return at != std::string::npos;
}

Role role_of(std::string_view kernel_name) {
  const auto* found = std::ranges::find_if(
      role_words, [&](const auto& row) { return has_word(kernel_name, row.first); });
  return found == role_words.end() ? Role::compute : found->second;
}

Role role_of_signature(std::string_view signature) {
  constexpr std::string_view unnamed = "(anonymous namespace)";
  size_t end = signature.find_first_of("<(");
  while (end != std::string_view::npos && signature.substr(end).starts_with(unnamed))
    end = signature.find_first_of("<(", end + 1);
  return role_of(signature.substr(0, end));
}

}  // namespace gpuprofile
