// The stacks that the page shows, as one tree whose frames are each written once.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "report/report.h"
#include "text/json_writer.h"

namespace gpuprofile::tool::html {

/// What is asked for after a limit has been reached is `left_out`, so ask for the important first.
class StackTree {
 public:
  static constexpr int64_t left_out = -1;
  static constexpr size_t max_frame_bytes = 600'000;
  static constexpr size_t max_nodes = 50'000;
  static constexpr size_t max_sites = 15'000;

  explicit StackTree(const Report& report)
      : places_(report.profile.places()), with_source_(report.with_source) {}

  int64_t frame_of(const CodeLine& line);
  /// A site is a stack, and the line that it is credited to.
  int64_t site_of(const CreditedStack& stack, std::string_view symbol);
  /// That of its likeliest stack.
  int64_t site_of(OriginId origin);

  /// The keys `files`, `frames`, `nodes` and `sites`.
  void write(JsonWriter& out) const;

 private:
  /// Its innermost node, the frame of its line, and whether that is backward work, or inferred.
  using Site = std::array<int64_t, 4>;
  struct Frame {
    CodeLine line;
    int64_t file = 0;
    std::string source;
  };

  int64_t node_of(int64_t stack, std::string_view symbol);

  const Places& places_;
  bool with_source_;
  size_t frame_bytes_ = 0;
  std::map<std::string_view, int64_t> file_numbers_;
  /// A line in each.
  std::vector<CodeLine> files_;
  std::map<CodeLine, int64_t> frame_numbers_;
  std::vector<Frame> frames_;
  /// By their caller and their frame.
  std::map<std::pair<int64_t, int64_t>, int64_t> node_numbers_;
  std::vector<int64_t> nodes_;
  std::map<Site, int64_t> site_numbers_;
  std::vector<int64_t> sites_;
  std::map<std::tuple<int64_t, std::string_view, bool>, int64_t> sites_by_stack_;
};

}  // namespace gpuprofile::tool::html
