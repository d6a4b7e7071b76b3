#include "html/stack_tree.h"

#include <algorithm>
#include <ranges>

#include "html/document.h"

namespace gpuprofile::tool::html {

int64_t StackTree::frame_of(const CodeLine& line) {
  // About what the keys and numbers of one take.
  constexpr size_t bytes_each = 70;
  if (const auto found = frame_numbers_.find(line); found != frame_numbers_.end())
    return found->second;
  if (frame_bytes_ > max_frame_bytes) return left_out;
  const auto [file, is_new] = file_numbers_.try_emplace(line.file, std::ssize(files_));
  if (is_new) {
    files_.push_back(line);
    frame_bytes_ += 2 * embedded_size(line.file);
  }
  frames_.push_back(
      {line, file->second, with_source_ && line.is_users() ? places_.source_of(line) : ""});
  frame_bytes_ += bytes_each + embedded_size(line.function) + embedded_size(frames_.back().source);
  return frame_numbers_[line] = std::ssize(frames_) - 1;
}

int64_t StackTree::node_of(int64_t stack, std::string_view symbol) {
  std::vector<CodeLine> lines = places_.frames_of(stack, symbol);
  // What calls main is the same in every program.
  const auto main = std::ranges::find_if(lines, [](const CodeLine& line) {
    return line.kind == FrameKind::native && line.function == "main";
  });
  if (main != lines.end()) lines.erase(main + 1, lines.end());
  int64_t node = left_out;
  for (const CodeLine& line : std::views::reverse(lines)) {
    const std::pair key(node, frame_of(line));
    if (!node_numbers_.contains(key)) {
      if (key.second == left_out || node_numbers_.size() == max_nodes) return left_out;
      node_numbers_[key] = std::ssize(nodes_) / 2;
      nodes_.insert(nodes_.end(), {key.first, key.second});
    }
    node = node_numbers_[key];
  }
  return node;
}

int64_t StackTree::site_of(const CreditedStack& stack, std::string_view symbol) {
  if (!stack.stack) return left_out;
  const auto [known, is_new] =
      sites_by_stack_.try_emplace({*stack.stack, symbol, stack.borrowed}, left_out);
  if (!is_new || site_numbers_.size() == max_sites) return known->second;
  const std::optional<Place> place = places_.place_of(*stack.stack, symbol);
  const Site site{node_of(*stack.stack, symbol), place ? frame_of(place->line) : left_out,
                  place && place->backward ? 1 : 0,
                  stack.borrowed || (place && place->inferred) ? 1 : 0};
  const auto [found, is_new_site] = site_numbers_.try_emplace(site, std::ssize(site_numbers_));
  if (is_new_site) sites_.insert(sites_.end(), site.begin(), site.end());
  return known->second = found->second;
}

int64_t StackTree::site_of(OriginId origin) {
  const Origin& from = places_.origin(origin);
  return site_of(places_.stacks_of(from).front(), from.symbol());
}

void StackTree::write(JsonWriter& out) const {
  out.key("files").objects(files_, [&](const CodeLine& line) {
    out.field("path", line.file);
    out.field("short", places_.short_file_of(line));
  });
  out.key("frames").objects(frames_, [&](const Frame& frame) {
    if (frame.line.is_mark()) return out.field("mark", word_for(frame.line.kind));
    out.field("file", frame.file);
    JSON_MEMBERS(out, frame.line, line, function);
    out.field("owner", word_for(frame.line.owner));
    if (!frame.source.empty()) out.field("source", frame.source);
  });
  out.key("nodes").list(nodes_);
  out.key("sites").list(sites_);
}

}  // namespace gpuprofile::tool::html
