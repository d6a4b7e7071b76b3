// Paths of NVTX ranges as a tree, in which names that differ only in their numbers are one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/by_name.h"
#include "record/records.h"

namespace gpuprofile::tool {

/// Greater than its parent's.
enum RangeId : uint32_t {};

class RangeTree {
 public:
  /// Outside all ranges.
  static constexpr RangeId root{};
  /// Past this many, a new name counts towards the range around it.
  static constexpr size_t max_ranges = 50'000;
  static constexpr size_t max_name_bytes = 256;
  static constexpr size_t max_depth = 128;

  struct Node {
    /// As it was written, or with * for its numbers once two spellings have been seen.
    std::string name;
    RangeId parent = root;
    size_t depth = 0;
    /// By their names with * for numbers.
    ByName<RangeId> children;
  };

  RangeId id_of(RangePath path);
  RangeId child(RangeId parent, std::string_view name);
  /// The path of `inner`, below `outer`.
  RangeId graft(RangeId outer, RangeId inner);

  const Node& operator[](RangeId id) const { return nodes_[id]; }
  size_t size() const { return nodes_.size(); }
  bool overflowed() const { return overflowed_; }
  /// From the outermost range to this one.
  std::vector<RangeId> lineage(RangeId id) const;
  /// "step_* > forward". Empty for the root.
  std::string path_text(RangeId id) const;

 private:
  struct Spelling {
    std::string name;
    RangeId id = root;
  };

  std::vector<Node> nodes_ = std::vector<Node>(1);
  /// Most lines have the ranges of the line before.
  std::vector<Spelling> last_path_;
  bool overflowed_ = false;
};

/// The last number in a name, if it has one that fits an int32_t.
OptionalInt number_in(std::string_view name);

}  // namespace gpuprofile::tool
