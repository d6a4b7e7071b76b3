#include "metrics/names.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/suggest.h"
#include "base/text.h"
#include "metrics/messages.h"

namespace gpuprofile::metrics {
namespace {

/// ".avg, .max, .min, .sum": a counter has over forty forms, too many to list.
std::string rollups_of(const std::vector<std::string>& forms) {
  std::set<std::string> firsts;
  for (const std::string& form : forms) firsts.insert(form.substr(0, form.find('.', 1)));
  std::string list;
  for (const std::string& first : firsts) list += (list.empty() ? "" : ", ") + first;
  return list;
}

constexpr auto presets = std::to_array<std::string_view>(
    {"overview", "memory", "compute", "stalls", "roofline", "source", "full"});

/// Whether at most a third of `word` must be edited: if so, `other` beats a decoy that takes more.
bool is_near(const std::string& word, const std::string& other) {
  std::string decoy = word;
  decoy.append((word.size() / 3) + 1, ' ');
  return nearest(word, std::array{decoy, other}) == other;
}

}  // namespace

Names::Names(const cupti::Catalogue& catalogue, std::span<const std::string> other_words)
    : catalogue_(catalogue), other_words_(other_words) {
  for (size_t base = 0; base < catalogue.bases().size(); ++base) {
    bases_.emplace(lower_case(catalogue.bases()[base]), base);
  }
}

Expression Names::resolve(const std::string& name, std::span<const std::string> own) const {
  if (std::optional found = look_up(name)) return *std::move(found);
  const OldName* old = old_name(name);
  throw Failure(old != nullptr ? explain_old(*old) : explain_unknown(name, own));
}

std::optional<Expression> Names::look_up(const std::string& name) const {
  if (const OldName* old = old_name(name)) return translate(*old);
  if (std::optional spelled = metric(name)) return Expression::named(*spelled);
  return std::nullopt;
}

std::string Names::usual_metric(size_t base) const {
  const std::string& name = catalogue_.bases()[base];
  const std::vector forms = catalogue_.forms(base);
  // A ratio of different units, such as sectors for each request, is no percentage.
  const bool is_quotient = contains(name, "_per_") && !contains(name, "_bytes_per_") &&
                           !name.ends_with("_per_warp_active");
  for (const char* usual :
       {".sum", is_quotient ? ".ratio" : ".pct", ".ratio", ".avg.pct_of_peak_sustained_elapsed"}) {
    if (std::ranges::count(forms, usual) > 0) return name + usual;
  }
  return forms.empty() ? name : name + forms.front();
}

std::optional<std::string> Names::metric(std::string_view name) const {
  const std::optional base = base_of(name);
  if (!base) return std::nullopt;
  const std::string& spelled = catalogue_.bases()[*base];
  const std::string ending = lower_case(name.substr(spelled.size()));
  for (const std::string& form : catalogue_.forms(*base)) {
    if (lower_case(form) == ending) return spelled + form;
  }
  return std::nullopt;
}

const OldName* Names::old_name(std::string_view name) const {
  const std::string lower = lower_case(name);
  const auto found = std::find_if(old_names_.begin(), old_names_.end(),
                                  [&](const OldName& old) { return old.name == lower; });
  return found == old_names_.end() ? nullptr : &*found;
}

// Some bases have dots of their own, so the longest that fits is the one.
std::optional<size_t> Names::base_of(std::string_view name) const {
  const std::string lower = lower_case(name);
  for (std::string_view start = lower;; start = start.substr(0, start.rfind('.'))) {
    if (const auto found = bases_.find(start); found != bases_.end()) return found->second;
    if (start.find('.') == std::string_view::npos) return std::nullopt;
  }
}

std::optional<Expression> Names::translate(const OldName& old) const {
  for (const std::string_view text : old.expressions) {
    bool complete = true;
    Expression expression = parse_expression(text).with_names_replaced([&](const auto& part) {
      const std::optional found = look_up(part);
      complete = complete && found;
      return found.value_or(Expression{});
    });
    if (complete) return expression;
  }
  return std::nullopt;
}

Note Names::explain_old(const OldName& old) const {
  if (old.expressions.empty()) return messages::counter_has_no_equivalent({old.name, old.nearest});
  const std::vector parts = parse_expression(old.expressions.front()).names();
  const std::string& lacking =
      *std::ranges::find_if(parts, [&](const std::string& part) { return !look_up(part); });
  return messages::counter_not_on_chip(
      {old.name, catalogue_.chip(), lacking,
       old.nearest.empty() ? nearest_valid(lacking) : std::string(old.nearest)});
}

Note Names::explain_unknown(const std::string& name, std::span<const std::string> own) const {
  if (const auto base = bases_.find(lower_case(name)); base != bases_.end()) {
    return messages::counter_needs_form(
        {name, usual_metric(base->second), rollups_of(catalogue_.forms(base->second))});
  }
  const std::string lower = lower_case(name);
  if (std::ranges::count(presets, lower) > 0) return messages::counter_is_preset({name});
  if (lower.starts_with("launch__")) return messages::counter_is_of_launch({excerpt(name)});
  const std::optional meant = suggestions_left_-- > 0 ? suggestion(name, own) : std::nullopt;
  if (!meant) return messages::unknown_counter_unlike_any({excerpt(name), catalogue_.chip()});
  return messages::unknown_counter({excerpt(name), catalogue_.chip(), *meant});
}

// Only the bases are compared, or a long suffix would outweigh them.
std::optional<std::string> Names::suggestion(const std::string& name,
                                             std::span<const std::string> own) const {
  const auto stem = [](const std::string& whole) { return whole.substr(0, whole.find('.')); };
  std::string valid = nearest_valid(name, own);
  if (!is_near(stem(name), stem(valid))) return std::nullopt;
  return valid;
}

// First the nearest base, then the nearest of its forms: all pairs would be 150,000 candidates.
std::string Names::nearest_valid(const std::string& name, std::span<const std::string> own) const {
  std::optional base = base_of(name);
  size_t ending = name.find('.');
  if (base) {
    ending = catalogue_.bases()[*base].size();
  } else {
    std::vector<std::string> candidates = catalogue_.bases();
    candidates.insert(candidates.end(), own.begin(), own.end());
    for (const OldName& old : old_names_) {
      if (translate(old)) candidates.emplace_back(old.name);
    }
    candidates.insert(candidates.end(), other_words_.begin(), other_words_.end());
    std::string word = nearest(name.substr(0, ending), candidates);
    base = base_of(word);
    if (!base) return word;
  }
  if (ending >= name.size()) return usual_metric(*base);
  return catalogue_.bases()[*base] + nearest(name.substr(ending), catalogue_.forms(*base));
}

}  // namespace gpuprofile::metrics
