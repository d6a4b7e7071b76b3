// Which line of the program launched each kernel.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/by_name.h"
#include "model/processes.h"
#include "model/stack_table.h"
#include "symbols/object_file.h"

namespace gpuprofile::tool {

/// Why a frame has no line.
enum class NoLine : uint8_t { none, no_debug_information, changed, missing, tail_call };

struct Frame : SourceFrame {
  std::string module;
  NoLine why = NoLine::none;
};

struct LaunchSite : Frame {
  /// How many of the kernel's stacks lead here.
  int64_t stacks = 0;
};

/// Files are opened only when a question is asked.
class LaunchSites {
 public:
  /// Of each kernel, only this many of the most frequent are looked up.
  static constexpr size_t max_stacks = 32;

  void add(ProcessId /*process*/, const Module& module) { stacks_.add(module); }
  void add(ProcessId /*process*/, const StackFrame& frame) { stacks_.add(frame); }
  void add(ProcessId /*process*/, const CallStack& stack) { stacks_.add(stack); }
  void add(ProcessId /*process*/, const LaunchStack& taken) { stacks_.add(taken); }
  void add(ProcessId process, const Symbol& symbol);
  void add(ProcessId process, const Process& record);

  bool empty() const { return stacks_.empty(); }
  /// The innermost frames that are not CUDA's own, the most frequent first.
  std::vector<LaunchSite> sites_of(std::string_view symbol) const;
  /// The kernel's most frequent stack, innermost first, without CUDA's own frames. A frame in a
  /// file that is missing or has changed has only its module.
  std::vector<Frame> stack_of(std::string_view symbol) const;

 private:
  using Address = StackTable::Address;
  using Addresses = std::vector<Address>;

  /// Null, with the reason, if it is not the file that ran.
  std::pair<const ObjectFile*, NoLine> open(const Module& module) const;
  const std::vector<Frame>& frames_at(const Module& module, int64_t offset) const;
  /// Those that tail calls kept off the stack.
  std::vector<Frame> frames_between(const Address& callee, const Address& caller,
                                    bool callee_is_stub) const;
  std::vector<Frame> resolve(std::string_view symbol, const Addresses& stack, bool whole) const;

  StackTable stacks_;
  ByName<std::string> mangled_;
  OptionalInt first_epoch_ns_;
  mutable ByName<ObjectFile> files_;
  /// By module and offset.
  mutable std::map<std::pair<int64_t, int64_t>, std::vector<Frame>> frames_;
};

}  // namespace gpuprofile::tool
