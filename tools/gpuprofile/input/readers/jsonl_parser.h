// Lines of JSON as records. The keys come from format/jsonl_fields.h.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.h"

namespace gpuprofile::tool::jsonl {

struct Line {
  /// Empty if the line names no process.
  std::string_view proc;
  Record record;
};

struct ParsedBlock {
  std::vector<Line> lines;
  /// Torn or foreign lines. Blank ones and records of unknown types are not among them.
  int64_t skipped = 0;
};

/// For one thread at a time.
class Parser {
 public:
  Parser();
  ~Parser();

  /// The result, and all that its records view, lasts until the next call or until `block`
  /// changes. `block` may be moved to a larger allocation.
  const ParsedBlock& parse(std::string& block);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether any line of `head` is a record.
bool recognises(std::string_view head);

}  // namespace gpuprofile::tool::jsonl
