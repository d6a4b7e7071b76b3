#include "analysis/timeline/step_finder.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.h"

namespace gpuprofile::tool {
namespace {

bool is_named_like_a_step(std::string name) {
  constexpr auto words = std::to_array<std::string_view>({"step", "iter", "iteration", "batch"});
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  name.erase(name.find_last_not_of("0123456789*#_-:=/[]() ") + 1);
  return name.find("optim") == std::string::npos &&
         std::ranges::any_of(words, [&](std::string_view word) { return name.ends_with(word); });
}

/// XLA marks its compiler's passes and its autotuner's trials.
bool is_a_compilers(std::string_view name) {
  return has_any(lower_case(name), std::to_array<std::string_view>({"compil", "autotun"}));
}

}  // namespace

void RangeUse::add(const Event& range) {
  ++count;
  open_ns += range.length_ns;
  first_start_ns = std::min(first_start_ns, range.start_ns);
  last_end_ns = std::max(last_end_ns, range.end_ns());
}

// A name with :: in it is a framework's operator.
bool may_be_step(const Range& range) {
  constexpr size_t deepest = 4;
  return range.ranges.size() < deepest && range.name.find("::") == std::string_view::npos;
}

std::optional<RangeId> choose_step_range(const std::map<RangeId, RangeUse>& uses,
                                         const RangeTree& tree) {
  std::optional<RangeId> best;
  std::tuple<bool, Total, int64_t, std::string_view> best_merit;
  for (const auto& [id, use] : uses) {
    const bool named = is_named_like_a_step(tree[id].name);
    // Under any other name, it must fill the loop: `forward` does not.
    const bool fills = ratio(use.open_ns, use.last_end_ns - use.first_start_ns) >= 0.9;
    const decltype(best_merit) merit(named, use.open_ns, -std::ssize(tree.lineage(id)),
                                     tree[id].name);
    if (use.count < fewest_steps || !(named || fills) || (best && merit <= best_merit)) continue;
    if (!named && is_a_compilers(tree.path_text(id))) continue;
    best = id;
    best_merit = merit;
  }
  return best;
}

}  // namespace gpuprofile::tool
