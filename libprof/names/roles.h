// Which kernels move data between ranks. Their time is mostly waiting, and says little of the rank.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpuprofile {

enum class Role : uint8_t {
  compute,
  /// Needs data from every rank, so it ends on all of them at about the same moment.
  rendezvous,
  /// Between two ranks, as between the stages of a pipeline.
  point_to_point,
  /// Any other communication, such as a broadcast.
  exchange,
};

Role role_of(std::string_view kernel_name);

/// By its namespaces too, which a short name lacks, but not by its parameters' types.
Role role_of_signature(std::string_view signature);

/// Whether a word of `name` begins with `word`, which is in lower case.
bool has_word(std::string_view name, std::string_view word);

}  // namespace gpuprofile
