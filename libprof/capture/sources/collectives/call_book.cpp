#include "capture/sources/collectives/call_book.h"

#include <endian.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include "base/hex.h"

namespace gpuprofile::capture {
namespace {

using enum CollectiveOp;

std::string hex_of(uint64_t number) {
  return hex_text(std::bit_cast<std::array<unsigned char, sizeof number>>(htobe64(number)));
}

int64_t advance(OptionalInt& last) { return *(last = last.value_or(-1) + 1); }

void share_out(std::vector<Collective>& calls) {
  if (calls.size() < 2) return;
  // An empty message takes a little time too.
  const auto weight = [](const Collective& call) {
    return static_cast<double>(std::max<int64_t>(call.bytes.value_or(0), 1));
  };
  double all = 0;
  for (const Collective& call : calls) all += weight(call);
  for (Collective& call : calls) call.share = weight(call) / all;
}

}  // namespace

CallBook::CallBook(uint64_t communicator, OptionalInt size, OptionalInt member)
    : progress_{.communicator = hex_of(communicator), .size = size, .member = member} {}

void CallBook::add(CollectiveOp op, OptionalInt bytes, OptionalInt other) {
  // NCCL drops these, and tells only NVTX of them.
  if (bytes == 0 && !is_point_to_point(op)) return;
  Collective call{{progress_.communicator, op, bytes}};
  call.per_member =
      op == all_gather || op == reduce_scatter || op == all_to_all || op == gather || op == scatter;
  call.member = progress_.member;
  if (is_point_to_point(op)) call.peer = other;
  if (op == broadcast || op == reduce || op == gather || op == scatter) call.root = other;
  // Messages are numbered at the group's end, since together they may be an all-to-all.
  const bool fits = group_.size() < max_grouped;
  if (!fits || !is_point_to_point(op)) number(call);
  if (fits) group_.push_back(call);
}

void CallBook::number(Collective& call) {
  if (call.op == all_to_all) {
    call.seq = advance(progress_.all_to_all_seq);
  } else if (!is_point_to_point(call.op)) {
    call.seq = advance(progress_.seq);
    progress_.op = call.op;
    progress_.bytes = call.bytes;
  } else if (call.peer) {
    call.seq = messages_[{call.op, *call.peer}]++;
  }
}

/// One message to and from each member, itself too, which the stages of a pipeline never send.
bool CallBook::is_all_to_all() const {
  const int64_t size = progress_.size.value_or(std::ssize(group_) / 2);
  if (size < 2 || std::ssize(group_) != 2 * size ||
      std::ranges::count(group_, send, &Collective::op) != size)
    return false;
  std::set<std::pair<CollectiveOp, int64_t>> seen;
  return std::ranges::all_of(group_, [&](const Collective& call) {
    return is_point_to_point(call.op) &&
           (!call.peer || (*call.peer < size && seen.emplace(call.op, *call.peer).second));
  });
}

void CallBook::end_group() {
  if (group_.empty()) return;
  if (is_all_to_all()) {
    Collective whole{{progress_.communicator, all_to_all, 0}};
    whole.member = progress_.member;
    for (Collective& call : group_) {
      // A member that left an empty one out takes these for messages, and counts them.
      number(call);
      if (call.op != send) continue;
      whole.bytes =
          whole.bytes && call.bytes ? OptionalInt(*whole.bytes + *call.bytes) : OptionalInt();
    }
    group_ = {whole};
  }
  for (Collective& call : group_) {
    if (!call.seq) number(call);
  }
  share_out(group_);
  ended_ = std::make_shared<CollectiveCalls>(CollectiveCalls{std::exchange(group_, {})});
  kernels_ = 0;
}

SharedCalls CallBook::take() {
  end_group();
  if (!ended_ || kernels_++ == 0) return ended_;
  // Which of a large group's calls went to which kernel is not known, so each is for them all.
  Collective further = ended_->lines.front();
  further.share.reset();
  further.continued = true;
  return std::make_shared<CollectiveCalls>(CollectiveCalls{{further}});
}

}  // namespace gpuprofile::capture
