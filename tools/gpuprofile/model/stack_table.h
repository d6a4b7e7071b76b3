// The modules, frames and stacks of all logs, by the ids that the logs give them.
#pragma once

#include <map>
#include <vector>

#include "model/by_name.h"
#include "model/id_map.h"
#include "record/records.h"

namespace gpuprofile::tool {

/// Definitions may come in any order, and are asked for only after the last record. Stacks are kept
/// as a trie from their outermost frame, since most of a program's stacks begin alike.
class StackTable {
 public:
  // What would pass one of these limits is left out.
  /// Of frames, and of modules.
  static constexpr size_t max_frames = 250'000;
  /// Of stacks, and of pairs of a kernel and a stack that `stack` lines give.
  static constexpr size_t max_stacks = 500'000;
  static constexpr size_t max_trie_nodes = 2'000'000;

  struct Counted {
    int64_t stack = 0;
    int64_t launches = 0;
  };

  void add(const Module& module);
  void add(const StackFrame& frame);
  void add(const CallStack& stack);
  void add(const LaunchStack& taken);

  /// Innermost first. Empty unless the logs define the stack, its frames and their modules.
  std::vector<const StackFrame*> frames_of(int64_t stack) const;
  /// Null if the frame is not machine code.
  const Module* module_of(const StackFrame& frame) const;
  /// The kernel's native stacks that the logs define in full, the most frequent first.
  std::vector<Counted> native_stacks_of(std::string_view symbol) const;

  void each_frame(auto&& take) const {
    for (const auto& [id, frame] : frames_) take(frame);
  }

  bool has_native_stacks() const { return !launches_.empty(); }
  bool has_python_frames() const { return has_python_frames_; }
  bool overflowed() const { return overflowed_; }

 private:
  struct Node {
    int64_t frame = 0;
    uint32_t caller = 0;
  };
  static constexpr uint32_t root = 0;

  /// Notes it if there is none.
  bool has_room(size_t size, size_t limit);
  /// Made if it is not there. Empty if there is no room for it.
  std::optional<uint32_t> callee_of(uint32_t caller, int64_t frame);
  OptionalInt intern_released(const LaunchStack& taken);

  std::map<int64_t, Module> modules_;
  std::map<int64_t, StackFrame> frames_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  /// The place of each node, by a hash of its frame and its caller.
  IdMap<uint32_t, uint32_t> callees_;
  /// The node of each stack's innermost frame.
  IdMap<int64_t, uint32_t> stacks_;
  /// By the kernel's symbol, and then by the stack.
  ByName<std::map<int64_t, int64_t>> launches_;
  size_t launch_pairs_ = 0;
  bool has_python_frames_ = false;
  bool overflowed_ = false;
};

}  // namespace gpuprofile::tool
