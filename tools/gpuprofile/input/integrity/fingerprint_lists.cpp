#include "input/integrity/fingerprint_lists.h"

#include <algorithm>
#include <span>
#include <system_error>

namespace gpuprofile::tool {
namespace {

constexpr size_t most_in_memory = 128U << 10U;
constexpr size_t most_at_once = 1024;

}  // namespace

void FingerprintLists::append(ProcessId process, Fingerprint fingerprint) {
  if (process >= lists_.size()) lists_.resize(process + 1);
  lists_[process].latest.push_back(fingerprint);
  ++lists_[process].size;
  if (++in_memory_ == most_in_memory && can_spill_) spill();
}

void FingerprintLists::spill() try {
  for (List& list : lists_) {
    if (list.latest.empty()) continue;
    file_.append(std::as_bytes(std::span(list.latest)));
    list.spilled.push_back({.end_index = list.size, .end_offset = file_.size()});
    list.latest = std::vector<Fingerprint>();
  }
  in_memory_ = 0;
} catch (const std::system_error&) {
  // Eight bytes of memory for each line are better than no result.
  can_spill_ = false;
}

std::vector<Fingerprint> FingerprintLists::some_from(ProcessId process, size_t from) {
  const List& list = lists_[process];
  const auto spilled = std::ranges::upper_bound(list.spilled, from, {}, &Spilled::end_index);
  const size_t left = (spilled == list.spilled.end() ? list.size : spilled->end_index) - from;
  std::vector<Fingerprint> some(std::min(left, most_at_once));
  if (spilled == list.spilled.end()) {
    std::ranges::copy(std::span(list.latest).last(left).first(some.size()), some.begin());
  } else {
    file_.read(spilled->end_offset - (left * sizeof(Fingerprint)),
               std::as_writable_bytes(std::span(some)));
  }
  return some;
}

}  // namespace gpuprofile::tool
