#include "export/chrome/stack_labels.h"

#include <ranges>

#include "export/chrome/labels.h"

namespace gpuprofile::tool::chrome {

// A whole stack on each event would make a trace twenty times as large, so `stack` has only the
// user's own frames.
StackLabels::Described StackLabels::describe(const Origin& origin) const {
  const CreditedStack likeliest = places_.stacks_of(origin).front();
  const auto place =
      likeliest.stack ? places_.place_of(*likeliest.stack, origin.symbol()) : std::nullopt;
  if (!place) return {};
  std::string stack;
  const std::vector<CodeLine> frames = places_.frames_of(*likeliest.stack, origin.symbol());
  for (const CodeLine& frame : std::views::reverse(frames)) {
    if (frame.is_users()) stack += (stack.empty() ? "" : " > ") + places_.label_of(frame);
  }
  Described result{.line = places_.label_of(place->line)};
  result.arguments.add("line", result.line).add_text("stack", stack);
  if (place->library) result.arguments.add("through", places_.label_of(*place->library));
  if (place->backward) result.arguments.add("backward", true);
  if (place->inferred || likeliest.borrowed) result.arguments.add("inferred", true);
  return result;
}

const StackLabels::Described& StackLabels::described(OriginId id) {
  constexpr size_t most_kept = 20'000;
  if (const auto found = known_.find(id); found != known_.end()) return found->second;
  if (known_.size() == most_kept) known_.clear();
  return known_[id] = describe(places_.origin(id));
}

std::string StackLabels::with_line(std::string label, OriginId origin) {
  const std::string& arguments = described(origin).arguments.text();
  if (!arguments.empty())
    label.insert(label.size() - 1, (label.ends_with("{}") ? "" : ",") + arguments);
  return label;
}

std::string StackLabels::label_of_sample(OriginId origin) {
  const auto& [line, arguments] = described(origin);
  return labelled("host_sample", line.empty() ? "(no line)" : line, arguments).text();
}

}  // namespace gpuprofile::tool::chrome
