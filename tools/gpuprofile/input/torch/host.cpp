#include "input/torch/host.h"

#include <ranges>

namespace gpuprofile::tool::torch {

bool Host::Thread::works_for_another() const {
  return functions.empty() || (!ranges.empty() && ranges[0].name.starts_with("autograd::engine") &&
                               ranges[0].start_ns <= functions[0].start_ns);
}

Host::Thread& Host::current(int64_t thread) {
  if (threads_.size() == max_threads && !threads_.contains(thread)) return left_out_ = {};
  Thread& found = threads_[thread];
  const auto has_ended = [&](const auto& open) { return open.end_ns <= now_ns_; };
  while (!found.functions.empty() && has_ended(found.functions.back())) found.functions.pop_back();
  // Unlike functions, ranges need not nest: that of an asynchronous call outlasts its caller's.
  std::erase_if(found.ranges, has_ended);
  return found;
}

void Host::enter_function(const Span& span) {
  auto& functions = current(span.thread).functions;
  if (functions.size() < max_open_functions)
    functions.push_back({span.start_ns, span.end_ns, span.name});
}

void Host::enter_range(const Span& span, std::string name) {
  const bool is_backward = span.sequence >= 0 && span.forward_thread > 0;
  if (span.sequence >= 0 && !is_backward) remember_forward(span);
  auto& ranges = current(span.thread).ranges;
  if (ranges.size() == max_open_ranges) return;
  ranges.push_back({span.start_ns, span.end_ns, std::move(name),
                    is_backward ? forward_of(span) : StackTrie::root});
}

void Host::note_launch(int64_t thread) {
  constexpr size_t max_launchers = 8;
  if (current(thread).works_for_another()) return;
  std::erase(launchers_, thread);
  if (launchers_.size() == max_launchers) launchers_.erase(launchers_.begin());
  launchers_.push_back(thread);
}

RangePath Host::ranges_of(int64_t thread) {
  path_.clear();
  for (const OpenRange& range : current(thread).ranges) path_.push_back(range.name);
  return path_;
}

StackNode Host::with_functions(StackNode outer, const Thread& thread, int64_t since_ns) {
  for (const OpenFunction& function : thread.functions) {
    if (function.start_ns >= since_ns) outer = stacks_.with_function(outer, function.name);
  }
  return outer;
}

StackNode Host::stack_of(int64_t thread) {
  const Thread& own = current(thread);
  for (const OpenRange& range : std::views::reverse(own.ranges)) {
    if (range.forward == StackTrie::root) continue;
    return with_functions(stacks_.with_mark(range.forward, FrameKind::backward), own,
                          range.start_ns);
  }
  StackNode outer = StackTrie::root;
  if (own.works_for_another() && !launchers_.empty() && launchers_.back() != thread) {
    outer = stacks_.with_mark(with_functions(outer, current(launchers_.back()), INT64_MIN),
                              FrameKind::inferred);
  }
  return with_functions(outer, own, INT64_MIN);
}

// Operators that need no gradient leave the number as it is, so the last to have it made the node.
void Host::remember_forward(const Span& span) {
  constexpr size_t max_forwards = 65'536;
  const StackNode stack = stack_of(span.thread);
  if (stack == StackTrie::root) return;
  const auto [place, is_new] = forwards_.insert_or_assign({span.sequence, span.thread}, stack);
  if (is_new) oldest_forwards_.push_back(place);
  if (oldest_forwards_.size() <= max_forwards) return;
  forwards_.erase(oldest_forwards_.front());
  oldest_forwards_.pop_front();
}

// The trace does not say which thread PyTorch's number stands for. The first sequence number that
// only one thread can have had settles that.
StackNode Host::forward_of(const Span& backward) {
  std::vector<Forwards::const_iterator> unnumbered;
  for (auto each = forwards_.lower_bound({backward.sequence, INT64_MIN});
       each != forwards_.end() && each->first.first == backward.sequence; ++each) {
    const auto known = forward_numbers_.find(each->first.second);
    if (known == forward_numbers_.end()) {
      unnumbered.emplace_back(each);
    } else if (known->second == backward.forward_thread) {
      return each->second;
    }
  }
  const bool is_taken =
      std::ranges::count(std::views::values(forward_numbers_), backward.forward_thread) > 0;
  if (unnumbered.size() != 1 || is_taken) return StackTrie::root;
  forward_numbers_[unnumbered[0]->first.second] = backward.forward_thread;
  return unnumbered[0]->second;
}

}  // namespace gpuprofile::tool::torch
