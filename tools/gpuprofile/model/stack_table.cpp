#include "model/stack_table.h"

#include <algorithm>

#include "record/interning.h"

namespace gpuprofile::tool {
namespace {

template <class T>
const T* defined_in(const std::map<int64_t, T>& table, OptionalInt id) {
  const auto found = id ? table.find(*id) : table.end();
  return found != table.end() ? &found->second : nullptr;
}

}  // namespace

bool StackTable::has_room(size_t size, size_t limit) {
  overflowed_ |= size >= limit;
  return size < limit;
}

void StackTable::add(const Module& module) {
  if (!modules_.contains(module.module) && has_room(modules_.size(), max_frames))
    modules_.emplace(module.module, module);
}

void StackTable::add(const StackFrame& frame) {
  has_python_frames_ |= frame.kind == FrameKind::python;
  if (!frames_.contains(frame.frame) && has_room(frames_.size(), max_frames))
    frames_.emplace(frame.frame, frame);
}

void StackTable::add(const CallStack& stack) {
  if (stacks_.find(stack.stack) != nullptr || !has_room(stacks_.size(), max_stacks)) return;
  std::optional<uint32_t> node = root;
  for (auto frame = stack.frames.rbegin(); node && frame != stack.frames.rend(); ++frame)
    node = callee_of(*node, *frame);
  if (node) stacks_[stack.stack] = *node;
}

std::optional<uint32_t> StackTable::callee_of(uint32_t caller, int64_t frame) {
  constexpr uint64_t odd = 0xBF58'476D'1CE4'E5B9;
  auto key = static_cast<uint32_t>((((static_cast<uint64_t>(frame) * odd) + caller) * odd) >> 32U);
  for (; const uint32_t* known = callees_.find(key); ++key) {
    if (nodes_[*known].frame == frame && nodes_[*known].caller == caller) return *known;
  }
  if (!has_room(nodes_.size(), max_trie_nodes)) return std::nullopt;
  nodes_.push_back({frame, caller});
  return callees_[key] = static_cast<uint32_t>(nodes_.size() - 1);
}

void StackTable::add(const LaunchStack& taken) {
  const OptionalInt stack = taken.stack ? taken.stack : intern_released(taken);
  if (!stack) return;
  auto& uses = launches_[taken.symbol];
  if (!uses.contains(*stack) && !has_room(launch_pairs_++, max_stacks)) return;
  ++uses[*stack];
}

OptionalInt StackTable::intern_released(const LaunchStack& taken) {
  const Define keep = [this](int64_t /*id*/, const Record& record) {
    std::visit(
        [this](const auto& typed) {
          if constexpr (requires { this->add(typed); }) this->add(typed);
        },
        record);
  };
  CallStack stack;
  for (size_t i = 0; i < std::min(taken.frames.size(), taken.offsets.size()); ++i) {
    const auto index = static_cast<size_t>(taken.frames[i]);
    if (index >= taken.modules.size()) return std::nullopt;
    const Module module{.path = taken.modules[index],
                        .build_id = index < taken.build_ids.size() ? taken.build_ids[index] : ""};
    stack.frames.push_back(intern(
        StackFrame{
            .kind = FrameKind::native, .module = intern(module, keep), .offset = taken.offsets[i]},
        keep));
  }
  return intern(stack, keep);
}

const Module* StackTable::module_of(const StackFrame& frame) const {
  return defined_in(modules_, frame.module);
}

std::vector<const StackFrame*> StackTable::frames_of(int64_t stack) const {
  std::vector<const StackFrame*> frames;
  const uint32_t* innermost = stacks_.find(stack);
  for (uint32_t at = innermost != nullptr ? *innermost : root; at != root; at = nodes_[at].caller) {
    const StackFrame* frame = defined_in(frames_, nodes_[at].frame);
    if (frame == nullptr || (frame->module && module_of(*frame) == nullptr)) return {};
    frames.push_back(frame);
  }
  return frames;
}

std::vector<StackTable::Counted> StackTable::native_stacks_of(std::string_view symbol) const {
  std::vector<Counted> stacks;
  const auto uses = launches_.find(symbol);
  if (uses == launches_.end()) return stacks;
  for (const auto& [stack, count] : uses->second) {
    if (!frames_of(stack).empty()) stacks.push_back({stack, count});
  }
  std::ranges::stable_sort(stacks, std::greater(), &Counted::launches);
  return stacks;
}

}  // namespace gpuprofile::tool
