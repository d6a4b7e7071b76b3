#include "analysis/counters/meanings.h"

#include <utility>

#include "base/text.h"

namespace gpuprofile::tool {

void CounterMeanings::add(ProcessId process, const Counter& counter) {
  uses_[lower_case(counter.name)]
       [{std::string(word_for(counter.combine)), counter.unit, counter.expression}]
           .insert(process);
}

// Of lines that differ and still agree, the greatest wins, so that their order does not matter.
void CounterMeanings::finish() {
  for (const auto& [name, uses] : std::exchange(uses_, {})) {
    const auto& [combine, unit, expression] = uses.rbegin()->first;
    definitions_[name] = {.name = name,
                          .unit = unit,
                          .combine = from_word<Combine>(combine),
                          .expression = expression};
    if (disagree(uses)) ambiguous_.insert(name);
  }
}

const Counter* CounterMeanings::find(std::string_view name) const {
  const auto found = definitions_.find(lower_case(name));
  return found == definitions_.end() ? nullptr : &found->second;
}

// Chips spell one thing in different ways, so expressions are compared only on the same chip.
bool CounterMeanings::disagree(const Uses& uses) {
  const auto contradicts = [](std::string& known, const std::string& given) {
    if (known.empty()) known = given;
    return !given.empty() && given != known;
  };
  std::string known_combine;
  std::string known_unit;
  std::map<std::set<std::string>, std::string> known_expressions;
  for (const auto& [meaning, processes] : uses) {
    const auto& [combine, unit, expression] = meaning;
    for (const ProcessId process : processes) {
      if (!counting_.contains(process)) continue;
      if (contradicts(known_combine, combine) || contradicts(known_unit, unit) ||
          contradicts(known_expressions[chips_[process]], expression))
        return true;
    }
  }
  return false;
}

}  // namespace gpuprofile::tool
