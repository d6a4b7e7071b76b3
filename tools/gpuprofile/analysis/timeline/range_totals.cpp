#include "analysis/timeline/range_totals.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

void close_ended(auto& open, int64_t time_ns) {
  while (!open.empty() && open.back().end_ns <= time_ns) open.pop_back();
}

}  // namespace

void RangeTotals::Walk::open(const Event& range) {
  constexpr size_t max_open = 1024;
  std::vector<Open>& open = open_[range.thread];
  close_ended(open, range.start_ns);
  if (open.size() == max_open) open.erase(open.begin(), open.begin() + (max_open / 2));
  open.push_back({range.end_ns(), range.range});

  RangeTotal& total = totals_.at(range.range);
  ++total.count;
  total.cpu_ns += range.length_ns;
}

// A thread with ranges of its own follows its own plan, unless it is PyTorch's autograd engine,
// which opens them while it runs another thread's backward().
bool RangeTotals::Walk::works_for_others(const Event& work) const {
  if (open_.empty() || work.launch_ns == Event::never) return false;
  if (work.range == RangeTree::root) return !open_.contains(work.thread);
  RangeId outermost = work.range;
  while (tree_[outermost].depth > 1) outermost = tree_[outermost].parent;
  return tree_[outermost].name.starts_with("autograd::engine");
}

// Among several threads with a range open, only the main one is a likelier lender than the rest.
RangeId RangeTotals::Walk::lent_at(int64_t time_ns, uint32_t borrower) {
  constexpr size_t most_threads = 256;
  const auto innermost = [&](auto& of_thread) {
    auto& [thread, open] = of_thread;
    close_ended(open, time_ns);
    return thread == borrower || open.empty() ? RangeTree::root : open.back().id;
  };
  const auto main = main_thread_ ? open_.find(static_cast<uint32_t>(*main_thread_)) : open_.end();
  RangeId lent = main != open_.end() ? innermost(*main) : RangeTree::root;
  if (lent != RangeTree::root || open_.size() > most_threads) return lent;
  int lenders = 0;
  for (auto& of_thread : open_) {
    const RangeId id = innermost(of_thread);
    if (id == RangeTree::root) continue;
    lent = id;
    ++lenders;
  }
  return lenders == 1 ? lent : RangeTree::root;
}

RangeId RangeTotals::Walk::attribute(const Event& work) {
  RangeId id = work.range;
  const RangeId lent =
      works_for_others(work) ? lent_at(work.launch_ns, work.thread) : RangeTree::root;
  if (lent != RangeTree::root) {
    const auto [graft, is_new] = grafts_.try_emplace({lent, work.range});
    if (is_new) graft->second = tree_.graft(lent, work.range);
    id = graft->second;
    totals_.at(lent).inferred_ns += work.length_ns;
  }
  RangeTotal& total = totals_.at(id);
  ++total.operations;
  total.gpu_ns += work.length_ns;
  total.own_ns[work.origin] += work.length_ns;
  return id;
}

RangeTotal& RangeTotals::at(RangeId id) {
  if (id >= totals_.size()) totals_.resize(id + 1);
  return totals_[id];
}

void RangeTotals::sum_up(const RangeTree& tree) {
  totals_.resize(tree.size());
  for (size_t id = tree.size() - 1; id != RangeTree::root; --id) {
    RangeTotal& parent = totals_[tree[static_cast<RangeId>(id)].parent];
    parent.operations += totals_[id].operations;
    parent.gpu_ns += totals_[id].gpu_ns;
    parent.inferred_ns += totals_[id].inferred_ns;
  }
}

std::vector<RangeId> RangeTotals::children(const RangeTree& tree, RangeId id) const {
  std::vector<RangeId> ids;
  for (const auto& [pattern, child] : tree[id].children) {
    if (totals_[child].count > 0 || totals_[child].operations > 0) ids.push_back(child);
  }
  std::ranges::sort(ids, {}, [&](RangeId child) {
    return std::pair(-totals_[child].gpu_ns, std::string_view(tree[child].name));
  });
  return ids;
}

}  // namespace gpuprofile::tool
