// From stacks, Python and native, to lines of code.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/catalog.h"
#include "model/portion.h"
#include "symbols/code_line.h"
#include "symbols/file_names.h"
#include "symbols/launch_sites.h"
#include "symbols/source_files.h"

namespace gpuprofile::tool {

/// A stack to which a portion of an origin's figures is credited.
struct CreditedStack {
  /// Empty if none is known.
  OptionalInt stack;
  Portion portion;
  /// It was taken at another launch of the kernel.
  bool borrowed = false;
};

/// Questions are asked after the last record, by one thread.
class Places {
 public:
  explicit Places(const Catalog& catalog) : catalog_(&catalog), native_(catalog) {}

  const Origin& origin(OriginId id) const { return catalog_->origins[id]; }
  const LaunchSites& native() const { return native_; }

  /// The origin's own. Launches that have none are shared among their kernel's native stacks, by
  /// how often each was taken. The portions add up to the whole.
  std::vector<CreditedStack> stacks_of(const Origin& origin) const;

  // `symbol` is the kernel that the stack launched, if any.
  /// Empty if the stack gives no line.
  std::optional<Place> place_of(int64_t stack, std::string_view symbol = {}) const;
  /// Innermost first, with its marks. Of machine code, those that have a name and are not CUDA's.
  std::vector<CodeLine> frames_of(int64_t stack, std::string_view symbol = {}) const;

  /// "train.py:12 in step"
  std::string label_of(const CodeLine& line) const;
  std::string_view short_file_of(const CodeLine& line) const;
  /// Empty unless the file is known to be the one that ran.
  std::string source_of(const CodeLine& line) const;

 private:
  /// Empty for a native stack.
  std::vector<CodeLine> python_frames_of(int64_t stack) const;
  CodeLine line_of(const Frame& frame) const;

  const Catalog* catalog_;
  LaunchSites native_;
  mutable std::map<std::pair<int64_t, std::string>, std::optional<Place>> native_places_;
  /// What native frames' lines refer to.
  mutable std::set<std::string> texts_;
  mutable std::optional<FileNames> file_names_;
  mutable std::optional<SourceFiles> sources_;
};

}  // namespace gpuprofile::tool
