#include "counters/config_review.h"

#include <algorithm>
#include <array>

#include "counters/chip.h"
#include "metrics/definitions.h"
#include "metrics/plan.h"
#include "record/message.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// After these, the config still does what it says.
constexpr auto harmless_codes =
    std::to_array<std::string_view>({"repeated_key", "bad_section_line", "unsupported_option"});

/// The old profiler ran on after a word that it did not know, so its configs are full of them.
void file_note(const Note& note, ConfigReview& review) {
  const bool harmless =
      review.settings.legacy.config || std::ranges::count(harmless_codes, note.code) > 0;
  (harmless ? review.warnings : review.errors).push_back(note.text);
}

/// A run never looks at a definition that is not used, so its mistakes would show only later.
void review_unused_definitions(const Chip& chip, ConfigReview& review) {
  const CounterSettings& settings = review.settings.counters;
  const cupti::Catalogue catalogue(chip.library, chip.name);
  const metrics::Names names(catalogue);
  const metrics::Definitions definitions(settings.definitions, names);
  for (const Definition* unused : definitions.unused_by(settings.metrics)) {
    const std::string& origin = unused->expression.origin;
    try {
      definitions.expand_definition(*unused);
      review.warnings.push_back(formatted(
          R"({}: "{}" is not collected; name it in [counters] metrics.)", origin, unused->name));
    } catch (const Failure& failure) {
      review.errors.push_back(formatted("{}: {}", origin, failure.what()));
    }
  }
}

void review_counters(const Chip& chip, ConfigReview& review) {
  const metrics::Plan plan = metrics::make_plan(review.settings.counters, chip.library, chip.name);
  review.chip = chip.name;
  for (const Note& note : plan.notes) file_note(note, review);
  for (const auto& counter : plan.counters) review.counters.push_back(counter.description);
  if (plan.schedule) review.passes = static_cast<int64_t>(plan.schedule->passes());
  review_unused_definitions(chip, review);
}

}  // namespace

ConfigReview review_config(const std::string& config, const std::optional<std::string>& chip) {
  ConfigReview review{.settings = load_config(config, install_prefix())};
  for (const Note& note : review.settings.notes) file_note(note, review);
  const CounterSettings& counters = review.settings.counters;
  if (chip || !counters.metrics.empty() || !counters.definitions.empty()) {
    review_counters(choose_chip(chip), review);
  }
  if (counters.any_for_launches() && counters.sampling_interval) {
    review.warnings.emplace_back(
        "[sampling] stays off, since it needs the same hardware as [counters] metrics and [source] "
        "lines. Give it "
        "a run of its own.");
  }
  return review;
}

}  // namespace gpuprofile::tool
