#include "model/range_tree.h"

#include <algorithm>
#include <charconv>

#include "model/operator_range.h"

namespace gpuprofile::tool {
namespace {

constexpr std::string_view digits = "0123456789";

/// Digits before a letter are part of a word, as in "conv2d".
std::string pattern_of(std::string_view name) {
  std::string pattern;
  for (size_t first = 0; (first = name.find_first_of(digits)) != std::string_view::npos;) {
    const size_t end = std::min(name.find_first_not_of(digits, first), name.size());
    const bool in_word = end < name.size() && std::isalpha(static_cast<unsigned char>(name[end]));
    pattern.append(name.substr(0, in_word ? end : first)).append(in_word ? "" : "*");
    name.remove_prefix(end);
  }
  return pattern.append(name);
}

}  // namespace

RangeId RangeTree::id_of(RangePath path) {
  RangeId id = root;
  for (size_t depth = 0; depth < path.size(); ++depth) {
    if (depth == last_path_.size() || last_path_[depth].name != path[depth]) {
      last_path_.resize(depth + 1);
      last_path_[depth].name = path[depth];
      last_path_[depth].id = child(id, path[depth]);
    }
    id = last_path_[depth].id;
  }
  return id;
}

RangeId RangeTree::child(RangeId parent, std::string_view name) {
  name = without_operator_details(name.substr(0, max_name_bytes));
  const std::string pattern = pattern_of(name);
  if (const auto found = nodes_[parent].children.find(pattern);
      found != nodes_[parent].children.end()) {
    if (std::string& known = nodes_[found->second].name; known != name) known = pattern;
    return found->second;
  }
  if (nodes_[parent].depth == max_depth) return parent;
  if (nodes_.size() > max_ranges) {
    overflowed_ = true;
    return parent;
  }
  const auto id = static_cast<RangeId>(nodes_.size());
  nodes_[parent].children.emplace(pattern, id);
  nodes_.push_back({std::string(name), parent, nodes_[parent].depth + 1});
  return id;
}

RangeId RangeTree::graft(RangeId outer, RangeId inner) {
  for (const RangeId id : lineage(inner)) outer = child(outer, std::string(nodes_[id].name));
  return outer;
}

std::vector<RangeId> RangeTree::lineage(RangeId id) const {
  std::vector<RangeId> ids(nodes_[id].depth);
  for (; id != root; id = nodes_[id].parent) ids[nodes_[id].depth - 1] = id;
  return ids;
}

std::string RangeTree::path_text(RangeId id) const {
  std::string text;
  for (const RangeId each : lineage(id)) text += (text.empty() ? "" : " > ") + nodes_[each].name;
  return text;
}

OptionalInt number_in(std::string_view name) {
  name = without_operator_details(name);
  name = name.substr(0, name.find_last_of(digits) + 1);
  name.remove_prefix(name.find_last_not_of(digits) + 1);
  int32_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  return error == std::errc() ? OptionalInt(number) : std::nullopt;
}

}  // namespace gpuprofile::tool
