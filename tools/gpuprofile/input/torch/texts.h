// The names in a trace, each kept once, so that its events can be small and of one size.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace gpuprofile::tool::torch {

/// 0 is the empty text.
enum TextId : uint32_t {};

class Texts {
 public:
  explicit Texts(size_t max_bytes) : bytes_left_(max_bytes) { intern(""); }

  /// Empty if it is new, and there is no room for it.
  std::optional<TextId> intern(std::string_view text) {
    constexpr size_t overhead_bytes = 100;
    if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
    if (text.size() + overhead_bytes > bytes_left_) return std::nullopt;
    bytes_left_ -= text.size() + overhead_bytes;
    const auto id = static_cast<TextId>(texts_.size());
    ids_.emplace(texts_.emplace_back(text), id);
    return id;
  }

  std::string_view operator[](TextId id) const { return texts_[id]; }

 private:
  size_t bytes_left_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, TextId> ids_;
};

}  // namespace gpuprofile::tool::torch
