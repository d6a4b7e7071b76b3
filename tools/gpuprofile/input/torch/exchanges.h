// From what PyTorch notes on NCCL's kernels to our records of collectives.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "input/torch/trace.h"

namespace gpuprofile::tool::torch {

/// From a kernel's `args`. It has no `op` if the call is one that we cannot match across ranks.
Exchange exchange_in(std::string_view args, const std::function<TextId(std::string_view)>& intern);

/// Numbers one process's calls, so that the same call has the same number on every rank.
class Exchanges {
 public:
  using Emit = std::function<void(const Record&)>;

  Exchanges(const Trace& trace, Emit emit) : trace_(trace), emit_(std::move(emit)) {}

  /// Ranks may trace different steps, so each ProfilerStep's calls are counted on their own.
  void begin_step(int64_t step);
  /// In the order of their launches.
  void add(const Exchange& exchange, const Operation& kernel);

 private:
  struct Group {
    std::string name;
    OptionalInt member;
  };

  const Group& group_of(const Exchange& exchange);

  const Trace& trace_;
  Emit emit_;
  std::map<std::pair<TextId, TextId>, Group> groups_;
  int64_t step_ = 0;
  /// The calls so far in this step: by group, by kind of series, and for messages by peer.
  std::map<std::tuple<const Group*, CollectiveOp, int64_t>, int64_t> counts_;
  int64_t last_operator_id_ = missing;
};

}  // namespace gpuprofile::tool::torch
