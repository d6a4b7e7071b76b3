#include "model/stack_table.h"

#include <algorithm>
#include <tuple>

#include "record/interning.h"

namespace gpuprofile::tool {
namespace {

template <class T>
const T* defined_in(const std::map<int64_t, T>& table, OptionalInt id) {
  const auto found = id ? table.find(*id) : table.end();
  return found != table.end() ? &found->second : nullptr;
}

void forget_less_used_half(std::map<int64_t, int64_t>& uses) {
  std::vector<std::pair<int64_t, int64_t>> by_use(uses.begin(), uses.end());
  std::ranges::stable_sort(by_use, {}, [](const auto& use) { return use.second; });
  by_use.resize(by_use.size() / 2);
  for (const auto& [stack, count] : by_use) uses.erase(stack);
}

}  // namespace

void StackTable::add(const CallStack& stack) {
  define(first_stacks_.size() < lasting_definitions ? first_stacks_ : stacks_, stack.stack, stack);
}

void StackTable::add(const LaunchStack& taken) {
  const OptionalInt stack = taken.stack ? taken.stack : intern_released(taken);
  if (!stack) return;
  auto& uses = launches_[taken.symbol];
  if (uses.size() >= max_per_kernel && !uses.contains(*stack)) forget_less_used_half(uses);
  ++uses[*stack];
  if (stacks_.size() >= next_pruning_) prune();
}

/// Drops the definitions of stacks that no kernel remembers.
void StackTable::prune() {
  std::map<int64_t, CallStack> kept;
  for (const auto& [symbol, uses] : launches_) {
    for (const auto& [stack, count] : uses) kept.insert(stacks_.extract(stack));
  }
  stacks_ = std::move(kept);
  next_pruning_ = std::max(next_pruning_, 2 * stacks_.size());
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

std::vector<StackTable::Address> StackTable::addresses_in(int64_t stack) const {
  std::vector<Address> addresses;
  const CallStack* known = defined_in(first_stacks_, stack);
  if (known == nullptr) known = defined_in(stacks_, stack);
  if (known == nullptr) return {};
  for (const int64_t id : known->frames) {
    const StackFrame* frame = defined_in(frames_, id);
    const Module* module = frame != nullptr ? defined_in(modules_, frame->module) : nullptr;
    if (frame == nullptr || (frame->module && module == nullptr)) return {};
    addresses.push_back({frame, module});
  }
  return addresses;
}

std::vector<StackTable::Counted> StackTable::stacks_of(std::string_view symbol) const {
  std::vector<Counted> stacks;
  const auto uses = launches_.find(symbol);
  if (uses == launches_.end()) return stacks;
  for (const auto& [stack, count] : uses->second) {
    if (auto addresses = addresses_in(stack); !addresses.empty())
      stacks.push_back({std::move(addresses), count});
  }
  const auto place = [](const Address& address) {
    return std::tuple(address.module != nullptr ? std::string_view(address.module->path) : "",
                      address.frame->offset, address.frame->frame);
  };
  std::ranges::sort(stacks, [&](const Counted& one, const Counted& other) {
    if (one.launches != other.launches) return one.launches > other.launches;
    return std::ranges::lexicographical_compare(one.addresses, other.addresses, {}, place, place);
  });
  return stacks;
}

}  // namespace gpuprofile::tool
