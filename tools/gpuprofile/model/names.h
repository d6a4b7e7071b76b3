// A number for each kernel, copy and call, to stand for its name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace gpuprofile::tool {

/// A hash, so that what is sorted by it does not depend on the order of the lines.
using NameId = uint32_t;

struct Name {
  std::string text;
  /// Empty for all but kernels.
  std::string symbol;
};

class Names {
 public:
  NameId id_of(std::string_view text, std::string_view symbol = {}) {
    const std::hash<std::string_view> hash;
    auto id = static_cast<NameId>(hash(symbol.empty() ? text : symbol));
    for (;; ++id) {
      const auto [found, is_new] = names_.try_emplace(id);
      if (is_new) found->second = {std::string(text), std::string(symbol)};
      if (found->second.symbol == symbol && found->second.text == text) return id;
    }
  }

  const Name& operator[](NameId id) const { return names_.at(id); }

 private:
  std::unordered_map<NameId, Name> names_;
};

}  // namespace gpuprofile::tool
