// What the page's blocks and flames refer to by number, so that each is written once.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "html/picture.h"
#include "html/stack_tree.h"

namespace gpuprofile::tool::html {

/// Each list is bounded, so ask for the important first.
class Glossary {
 public:
  static constexpr int64_t left_out = StackTree::left_out;
  static constexpr size_t max_label_bytes = 800'000;
  static constexpr size_t max_details = 5'000;
  /// Further looks have only their label.
  static constexpr size_t max_looks = 40'000;

  Glossary(const Report& report, const Picture& picture, const Tracks& tracks)
      : picture_(picture), tracks_(tracks), stacks_(report) {}

  StackTree& stacks() { return stacks_; }
  /// The texts must outlast it.
  int64_t label_of(std::string_view text, std::string_view symbol = {});
  int64_t look_of(const Look& look);

  /// The keys `labels`, `symbols`, `details`, `blames` and `looks`, and those of the stacks.
  void write(JsonWriter& out);

 private:
  /// Its label, site, detail and blame.
  using Numbers = std::array<int64_t, 4>;

  void write_detail(JsonWriter& out, const Detail& detail) const;

  const Picture& picture_;
  const Tracks& tracks_;
  StackTree stacks_;
  std::map<std::pair<std::string_view, std::string_view>, int64_t> label_numbers_;
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> symbols_;
  size_t label_bytes_ = 0;
  /// Of the numbers that the tracks give them.
  Numbered<uint32_t> details_{max_details};
  std::map<Look, int64_t> known_looks_;
  std::map<Numbers, int64_t> look_numbers_;
  std::vector<int64_t> looks_;
};

}  // namespace gpuprofile::tool::html
