// The modules, frames and stacks of all logs, by the ids that the logs give them.
#pragma once

#include <map>
#include <vector>

#include "model/by_name.h"
#include "record/records.h"

namespace gpuprofile::tool {

class StackTable {
 public:
  /// Of modules, frames and stacks together, beside `first_stacks_`. Later ones are left out.
  static constexpr size_t max_definitions = 250'000;
  /// Of one kernel. Beyond these, its less frequent stacks are forgotten.
  static constexpr size_t max_per_kernel = 256;

  struct Address {
    const StackFrame* frame;
    /// Null if the frame is not machine code.
    const Module* module;
  };
  struct Counted {
    /// Innermost first.
    std::vector<Address> addresses;
    int64_t launches = 0;
  };

  void add(const Module& module) { define(modules_, module.module, module); }
  void add(const StackFrame& frame) { define(frames_, frame.frame, frame); }
  void add(const CallStack& stack);
  void add(const LaunchStack& taken);

  bool empty() const { return launches_.empty(); }
  /// The kernel's stacks that the logs define in full, the most frequent first.
  std::vector<Counted> stacks_of(std::string_view symbol) const;

 private:
  template <class T>
  void define(std::map<int64_t, T>& table, int64_t id, const T& record) {
    if (modules_.size() + frames_.size() + stacks_.size() < max_definitions)
      table.try_emplace(id, record);
  }
  void prune();
  OptionalInt intern_released(const LaunchStack& taken);
  std::vector<Address> addresses_in(int64_t stack) const;

  std::map<int64_t, Module> modules_;
  std::map<int64_t, StackFrame> frames_;
  /// The first to be defined, which a log does not define again. They are never pruned.
  std::map<int64_t, CallStack> first_stacks_;
  std::map<int64_t, CallStack> stacks_;
  /// By the kernel's symbol, and then by the stack.
  ByName<std::map<int64_t, int64_t>> launches_;
  size_t next_pruning_ = 16'384;
};

}  // namespace gpuprofile::tool
