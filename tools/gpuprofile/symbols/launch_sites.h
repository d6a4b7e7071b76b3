// From native stacks to the lines of the program that launched each kernel, or called CUDA.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/by_name.h"
#include "model/catalog.h"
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

/// Questions are asked after the last record, and files are opened only then.
class LaunchSites {
 public:
  /// Of each kernel, only this many of the most frequent are looked up.
  static constexpr size_t max_stacks = 32;

  explicit LaunchSites(const Catalog& catalog) : catalog_(&catalog) {}

  /// Those of the kernel's stacks that are looked up, the most frequent first.
  std::vector<StackTable::Counted> stacks_of(std::string_view symbol) const;
  /// The innermost frames that are not CUDA's own, the most frequent first.
  std::vector<LaunchSite> sites_of(std::string_view symbol) const;
  /// Innermost first, without CUDA's own frames. `symbol` is the kernel that the stack launched, if
  /// any. Unless `whole`, they end with the first that has a line or cannot have one. A frame in a
  /// file that is missing or has changed has only its module.
  std::vector<Frame> resolve(int64_t stack, std::string_view symbol, bool whole) const;

  /// Null, with the reason, if it is not the file that ran.
  std::pair<const ObjectFile*, NoLine> open(const Module& module) const;

 private:
  struct Address {
    const Module* module;
    int64_t offset;
  };

  /// Empty unless the stack is all machine code.
  std::vector<Address> addresses_in(int64_t stack) const;
  const std::vector<Frame>& frames_at(const Module& module, int64_t offset) const;
  /// Those that tail calls kept off the stack.
  std::vector<Frame> frames_between(const Address& callee, const Address& caller,
                                    bool callee_is_stub) const;

  const Catalog* catalog_;
  mutable ByName<ObjectFile> files_;
  /// By module and offset.
  mutable std::map<std::pair<int64_t, int64_t>, std::vector<Frame>> frames_;
};

}  // namespace gpuprofile::tool
