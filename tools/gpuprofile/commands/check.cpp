// gpuprofile check
#include <unistd.h>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "counters/chip.h"
#include "counters/config_review.h"
#include "text/formatted.h"
#include "text/json_writer.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

// Rounded from measurements on Hopper; docs/counters.md has them.
constexpr int64_t single_pass_ns = 1'000'000;
constexpr int64_t replayed_pass_ns = 9'000'000;

std::string launches_text(const LaunchChoice& choice) {
  using enum LaunchChoice::Rule;
  if (choice.rule == first) return formatted("The first {} of each kernel and shape", choice.count);
  if (choice.rule == every) return formatted("One in {} of each kernel and shape", choice.count);
  if (choice.rule == all) return "All";
  return formatted("As many as fit in {} of the wall time", percent_text(choice.share));
}

std::string cost_text(const ConfigReview& review) {
  if (review.passes == 1) {
    return formatted("A counted launch runs alone, and takes roughly {} longer.",
                     time_text(single_pass_ns));
  }
  if (!review.settings.counters.replay) {
    return formatted(
        "No kernel is rerun. One set of values takes {} launches of the same kernel "
        "and shape, and each of them runs alone.",
        review.passes);
  }
  return formatted(
      "A counted kernel runs alone, {} times over. That adds roughly {}, and more "
      "when much of the GPU's memory is in use.",
      review.passes, time_text(Total{review.passes} * replayed_pass_ns));
}

void draw_counters(const ConfigReview& review, TerminalText& out) {
  if (review.counters.empty()) return;
  Table table{.title = "Counters", .columns = {{"unit", Align::left}, {"combined", Align::left}}};
  for (const Counter& counter : review.counters) {
    table.rows.push_back({.name = counter.name,
                          .cells = {{counter.unit}, {std::string(word_for(counter.combine))}}});
  }
  table.draw(out);
  out.gap();
  out.paragraph({launches_text(review.settings.counters.launches) + "."},
                {"Launches  ", Style::strong});
  out.paragraph({cost_text(review)}, {"Cost      ", Style::strong});
}

std::string verdict_of(const ConfigReview& review) {
  const std::string collected =
      review.counters.empty()
          ? "no counters for launches"
          : formatted("{} in {} on {}", counted(review.counters.size(), "counter"),
                      counted(review.passes, "pass", "passes"), review.chip);
  return formatted("{}, {}; {}", counted(review.errors.size(), "error"),
                   counted(review.warnings.size(), "warning"), collected);
}

std::string review_text(const ConfigReview& review, const std::string& config) {
  TerminalText out(takes_colour(STDOUT_FILENO));
  out.paragraph({formatted("{}: {}", config, verdict_of(review)), Style::strong});
  out.gap();
  for (const auto& text : review.errors) out.paragraph({text}, {"error    ", Style::alert});
  for (const auto& text : review.warnings) out.paragraph({text}, {"warning  ", Style::accent});
  draw_counters(review, out);
  out.gap();
  for (const auto& [key, value] : review.settings.chosen) {
    if (key != "counters.metrics") out.paragraph({value}, {key + " = ", Style::faint});
  }
  return out.text();
}

std::string review_json(const ConfigReview& review) {
  std::vector<std::string> names;
  names.reserve(review.counters.size());
  for (const Counter& counter : review.counters) names.push_back(counter.name);
  JsonWriter json;
  json.object([&] {
    json.text_or_null("chip", review.chip);
    json.field("passes", review.passes);
    json.key("errors").list(review.errors);
    json.key("warnings").list(review.warnings);
    json.key("metrics").list(names);
    json.key("counters").objects(review.counters, [&](const Counter& counter) {
      json.field("name", counter.name);
      json.text_or_null("unit", counter.unit);
      json.field("combine", word_for(counter.combine));
      json.field("expression", counter.expression);
    });
    json.key("settings").object([&] {
      for (const auto& [key, value] : review.settings.chosen) json.field(key, value);
    });
  });
  return json.text();
}

int check_config(const Arguments& arguments) {
  if (arguments.operands.size() != 1) {
    throw Refusal("check takes one config or preset, as in `gpuprofile check gpu_profile.ini`.");
  }
  const std::string& config = arguments.operands.front();
  const ConfigReview review = review_config(config, arguments.value("--chip"));
  print(arguments.has("--json") ? review_json(review) : review_text(review, config));
  return review.errors.empty() ? status_fine : status_refused;
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Say what a config will do and cost; needs no GPU",
      .options = {chip_option(), {.name = "--json", .help = "Print the result as JSON"}},
      .operands = {.name = "CONFIG", .help = "A config file, or a preset's name"},
      .examples = {"gpuprofile check gpu_profile.ini", "gpuprofile check --chip GB202 roofline"},
      .run = check_config,
  };
}

}  // namespace gpuprofile::tool
