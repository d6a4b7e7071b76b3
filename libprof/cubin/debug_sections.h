// The parts of a cubin, which is an ELF file, that tie its instructions to lines.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gpuprofile::cubin {

/// Each kernel has a section of its own, and all of them start at address 0.
struct CodeAddress {
  uint32_t section = 0;
  uint64_t offset = 0;
  auto operator<=>(const CodeAddress&) const = default;
};

struct DebugSections {
  /// Copies of .debug_line and .debug_str.
  std::string lines;
  std::string strings;
  /// The addresses that belong in `lines`, by the place of each.
  std::map<uint64_t, CodeAddress> relocations;
  /// By mangled name.
  std::map<std::string, CodeAddress, std::less<>> functions;

  size_t bytes() const { return lines.size() + strings.size(); }
};

/// Empty if it was built without -lineinfo. Throws Malformed.
std::optional<DebugSections> debug_sections_of(std::string_view cubin);

}  // namespace gpuprofile::cubin
