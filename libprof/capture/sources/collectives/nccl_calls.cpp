#include "capture/sources/collectives/nccl_calls.h"

#include <algorithm>

#include "capture/sources/collectives/nccl_names.h"
#include "cupti/nvtx_payload.h"

namespace gpuprofile::capture {
namespace {

constexpr std::string_view id_key = "NCCL communicator ID";

OptionalInt number_in(const Payload& payload, std::string_view key) {
  for (const auto& [name, value] : payload) {
    if (name != key) continue;
    if (const auto* number = std::get_if<int64_t>(&value)) return *number;
    if (const auto* number = std::get_if<uint64_t>(&value)) return static_cast<int64_t>(*number);
  }
  return std::nullopt;
}

}  // namespace

CallBook* NcclCalls::book_of(uint64_t communicator, OptionalInt size, OptionalInt member) {
  const auto known = communicators_.find(communicator);
  if (known != communicators_.end()) {
    const auto& members = known->second.members;
    // NVTX does not say which of a process's members calls.
    if (!member) return members.size() == 1 ? members.begin()->second : nullptr;
    if (const auto found = members.find(member); found != members.end()) return found->second;
  }
  if (books_.size() == max_members) return nullptr;
  CallBook& book = books_.emplace_back(communicator, size, member);
  joined_(book.progress());
  return communicators_[communicator].members[member] = &book;
}

void NcclCalls::add(int64_t thread, const NcclEvent& event) {
  using enum NcclEvent::Kind;
  const NcclMember& member = *event.member;
  CallBook* const book = book_of(member.communicator, member.size, member.rank);
  if (book == nullptr) return;
  if (event.kind == joined) {
    communicators_[member.communicator].plugin_hears_calls = member.tells_calls;
    return;
  }
  Thread& state = threads_[thread];
  state.launching = event.kind == launching ? book : nullptr;
  if (event.kind == launched) book->end_group();
  if (event.kind == called) {
    ++calls_;
    if (!state.call) {
      book->add(event.op, event.bytes < 0 ? OptionalInt() : event.bytes,
                is_point_to_point(event.op) ? OptionalInt() : event.root);
    } else if (!std::exchange(state.call->is_booked, true)) {
      book->add(state.call->op, state.call->bytes, state.call->other);
    }
  }
  if (state.ranges == 0 && state.groups == 0 && state.launching == nullptr) threads_.erase(thread);
}

void NcclCalls::add(int64_t thread, const cupti::Annotation& annotation) {
  using Kind = cupti::Annotation::Kind;
  if (annotation.key.domain == nullptr || annotation.key.id != 0 ||
      *annotation.key.domain != "NCCL")
    return;
  Thread& state = threads_[thread];
  if (annotation.kind == Kind::open) opened(state, annotation);
  if (annotation.kind == Kind::close) closed(state, annotation);
  if (state.ranges > 0 || state.groups > 0) return;
  for (CallBook* book : state.waiting) book->end_group();
  threads_.erase(thread);
}

void NcclCalls::opened(Thread& state, const cupti::Annotation& range) {
  constexpr std::string_view prefix = "nccl";
  ++state.ranges;
  if (range.name == "ncclGroupStart") ++state.groups;
  if (range.name == "ncclGroupEnd") state.groups = std::max(state.groups - 1, 0);
  const CollectiveOp op =
      nccl_op_named(range.name.substr(std::min(prefix.size(), range.name.size())));
  if (op == CollectiveOp::none) return;
  const Payload payload = cupti::unpack(range.payload);
  const OptionalInt id = number_in(payload, id_key);
  if (!id) return;

  const HeardCall call{op, number_in(payload, "Message size [bytes]"),
                       number_in(payload, is_point_to_point(op) ? "Peer rank" : "Root")};
  const auto known = communicators_.find(static_cast<uint64_t>(*id));
  if (known != communicators_.end() && known->second.plugin_hears_calls) {
    state.call = call;
  } else if (CallBook* book = book_of(static_cast<uint64_t>(*id), {}, {})) {
    ++calls_;
    book->add(call.op, call.bytes, call.other);
    if (book->awaits_kernel() && std::ranges::count(state.waiting, book) == 0)
      state.waiting.push_back(book);
  }
}

void NcclCalls::closed(Thread& state, const cupti::Annotation& range) {
  state.call.reset();
  state.ranges = std::max(state.ranges - 1, 0);
  // The functions that make a communicator tell of it as they return.
  const Payload payload = cupti::unpack(range.payload);
  const OptionalInt id = number_in(payload, id_key);
  const OptionalInt size = number_in(payload, "No. of ranks");
  const OptionalInt rank = number_in(payload, "Rank");
  // That of a split gives the parent's size and rank.
  if (id && size && rank && !number_in(payload, "Parent NCCL communicator ID"))
    book_of(static_cast<uint64_t>(*id), size, rank);
}

SharedCalls NcclCalls::take(int64_t thread) {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return nullptr;
  const Thread& state = found->second;
  if (state.launching != nullptr) return state.launching->take();
  // In which order NCCL launches for several communicators of one group depends on its version.
  const bool is_clear = state.groups == 0 && state.waiting.size() == 1;
  return is_clear ? state.waiting.front()->take() : nullptr;
}

}  // namespace gpuprofile::capture
