// Which line of the program launched each kernel.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/by_name.h"
#include "model/processes.h"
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
  /// Distinct stacks for each kernel.
  static constexpr size_t max_stacks = 32;

  void add(ProcessId process, const Stack& stack);
  void add(ProcessId process, const Symbol& symbol);
  void add(ProcessId process, const Process& record);

  bool empty() const { return stacks_.empty(); }
  /// The innermost frames that are not CUDA's own, the most frequent first.
  std::vector<LaunchSite> sites_of(std::string_view symbol) const;
  /// The kernel's most frequent stack, innermost first, without CUDA's own frames. A frame in a
  /// file that is missing or has changed has only its module.
  std::vector<Frame> stack_of(std::string_view symbol) const;

 private:
  struct Module {
    std::string path;
    std::string build_id;
    auto operator<=>(const Module&) const = default;
  };
  struct Address {
    const Module* module;
    int64_t offset;
    bool operator<(const Address& other) const {
      return module != other.module ? *module < *other.module : offset < other.offset;
    }
  };
  using Addresses = std::vector<Address>;

  /// Null, with the reason, if it is not the file that ran.
  std::pair<const ObjectFile*, NoLine> open(const Module& module) const;
  const std::vector<Frame>& frames_at(const Address& address) const;
  /// Those that tail calls kept off the stack.
  std::vector<Frame> frames_between(const Address& callee, const Address& caller,
                                    bool callee_is_stub) const;
  std::vector<Frame> resolve(std::string_view symbol, const Addresses& stack, bool whole) const;

  std::set<Module> modules_;
  ByName<std::map<Addresses, int64_t>> stacks_;
  ByName<std::string> mangled_;
  OptionalInt first_epoch_ns_;
  mutable ByName<ObjectFile> files_;
  mutable std::map<Address, std::vector<Frame>> frames_;
};

}  // namespace gpuprofile::tool
