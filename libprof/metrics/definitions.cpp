#include "metrics/definitions.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "metrics/messages.h"

namespace gpuprofile::metrics {
namespace {

size_t terms_in(const Expression& expression) {
  if (expression.operands.empty()) return 1;
  return terms_in(expression.operands[0]) + terms_in(expression.operands[1]);
}

/// None if it cannot be read.
std::vector<std::string> names_in(const std::string& text) try {
  return parse_expression(text).names();
} catch (const Failure&) {
  return {};
}

[[noreturn]] void refuse_definition(const Definition& definition, const std::string& why) {
  throw Failure(
      messages::bad_definition({excerpt(definition.name), definition.expression.origin, why}));
}

}  // namespace

Definitions::Definitions(std::span<const Definition> definitions, const Names& names)
    : all_(definitions), names_(names) {
  for (const Definition& definition : definitions) {
    definitions_.emplace(lower_case(definition.name), &definition);
    spellings_.push_back(definition.name);
  }
}

Expression Definitions::expand(const std::string& entry) const {
  Progress progress;
  Expression expanded = expand_text(entry, progress);
  if (expanded.names().empty()) {
    throw Failure(messages::bad_expression({excerpt(entry), "it names no counter"}));
  }
  return expanded;
}

Expression Definitions::expand_definition(const Definition& definition) const {
  Progress progress;
  return expand_name(definition.name, progress);
}

std::vector<const Definition*> Definitions::unused_by(std::span<const Written> entries) const {
  std::set<const Definition*> used;
  std::vector<Written> unread(entries.begin(), entries.end());
  while (!unread.empty()) {
    const std::string text = std::move(unread.back().text);
    unread.pop_back();
    for (const std::string& name : names_in(text)) {
      const auto found = definitions_.find(lower_case(name));
      if (found != definitions_.end() && used.insert(found->second).second) {
        unread.push_back(found->second->expression);
      }
    }
  }
  std::vector<const Definition*> unused;
  for (const Definition& definition : all_) {
    if (!used.contains(&definition)) unused.push_back(&definition);
  }
  return unused;
}

Expression Definitions::expand_text(const std::string& text, Progress& progress) const {
  const Expression written = parse_expression(text);
  progress.terms += terms_in(written);
  if (progress.terms > max_expanded_terms) {
    refuse_definition(*progress.open.front(), "written out, it has more than " +
                                                  std::to_string(max_expanded_terms) + " terms");
  }
  return written.with_names_replaced(
      [&](const std::string& name) { return expand_name(name, progress); });
}

Expression Definitions::expand_name(const std::string& name, Progress& progress) const {
  const auto found = definitions_.find(lower_case(name));
  if (found == definitions_.end()) return names_.resolve(name, spellings_);

  const Definition& definition = *found->second;
  // The report assumes that an old name has its nvprof meaning, so none may be redefined.
  if (const OldName* old = names_.old_name(name); old != nullptr && !old->expressions.empty()) {
    refuse_definition(definition, "a counter has that name already, so choose another");
  }
  if (std::ranges::count(progress.open, &definition) > 0) {
    refuse_definition(definition, "it depends on itself");
  }
  if (progress.open.size() == max_definition_depth) {
    refuse_definition(*progress.open.front(),
                      "definitions nest deeper than " + std::to_string(max_definition_depth));
  }
  progress.open.push_back(&definition);
  Expression expanded = expand_text(definition.expression.text, progress);
  progress.open.pop_back();
  return expanded;
}

}  // namespace gpuprofile::metrics
