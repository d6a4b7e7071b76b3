// From a cubin's instructions to their lines, and to the calls that those were inlined at.
//
// This is DWARF's line program, with an opcode of NVIDIA's for inlining. CUPTI's own lookup leaves
// the callers out, and libdw numbers them by table where the compiler numbers them by function.
#pragma once

#include <deque>
#include <vector>

#include "cubin/debug_sections.h"

namespace gpuprofile::cubin {

struct SourceFile {
  std::string path;
  /// As the compiler found it. Both are 0 if it did not look.
  uint64_t modified_s = 0;
  uint64_t bytes = 0;
};

/// It lasts as long as its table.
struct SourcePlace {
  const SourceFile* file = nullptr;
  uint32_t line = 0;
  /// The mangled name of the inlined function that holds the line. Else empty.
  std::string_view inlined;
  auto operator<=>(const SourcePlace&) const = default;
};

class LineTable {
 public:
  /// Callers beyond these are left out, from the inside.
  static constexpr size_t max_depth = 16;

  /// Throws Malformed.
  explicit LineTable(DebugSections sections);
  LineTable(const LineTable&) = delete;
  LineTable& operator=(const LineTable&) = delete;

  /// The instruction's own line, and then its callers outwards. Empty if it has no line.
  std::vector<SourcePlace> at(std::string_view function, uint64_t offset) const;
  /// The mangled name of the function that holds the instruction. One that a kernel calls, and
  /// that is not inlined, may lie within the kernel's own code.
  std::string_view function_at(std::string_view function, uint64_t offset) const;

 private:
  struct Row {
    uint64_t offset = 0;
    SourcePlace place;
    /// An earlier row of its sequence, counted from 1. 0 if it is not inlined.
    uint64_t caller = 0;
  };
  /// The last row marks its end.
  using Sequence = std::vector<Row>;
  class Program;

  const DebugSections sections_;
  std::deque<SourceFile> files_;
  /// By where each begins.
  std::map<CodeAddress, std::string_view> functions_;
  std::map<CodeAddress, Sequence> sequences_;
};

}  // namespace gpuprofile::cubin
