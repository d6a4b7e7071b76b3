// gpuprofile metrics

#include "base/glob.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/output.h"
#include "commands/all_commands.h"
#include "counters/chip.h"
#include "metrics/listing.h"
#include "metrics/names.h"
#include "text/formatted.h"
#include "text/json_writer.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {
namespace {

using metrics::ListedCounter;
using metrics::OldName;

struct Matches {
  std::vector<ListedCounter> counters;
  /// Old names with no equivalent.
  std::vector<OldName> gone;

  bool empty() const { return counters.empty() && gone.empty(); }
};

bool is_old(const ListedCounter& counter) { return counter.kind != metrics::NameKind::current; }

/// Those for which `text_of` gives something that fits the glob.
Matches matching(Matches all, const std::string& glob, const auto& text_of) {
  const auto differs = [&](const auto& one) {
    return !glob_matches(glob, lower_case(text_of(one)));
  };
  std::erase_if(all.counters, differs);
  std::erase_if(all.gone, differs);
  return all;
}

Matches search(const cupti::Catalogue& catalogue, const std::string& pattern) {
  Matches all{.counters = metrics::list_counters(catalogue), .gone = metrics::old_names()};
  std::erase_if(all.gone, [](const OldName& old) { return !old.expressions.empty(); });
  const bool is_glob = pattern.find_first_of("*?") != std::string::npos;
  const std::string glob = lower_case(is_glob ? pattern : "*" + pattern + "*");

  Matches found = matching(all, glob, [](const auto& one) { return one.name; });
  if (found.empty()) found = matching(all, glob, [](const auto& one) { return one.meaning; });
  if (!found.empty()) return found;

  const metrics::Names names(catalogue);
  if (const auto metric = names.metric(pattern); metric && catalogue.countable({*metric})) {
    ListedCounter counter = metrics::describe_metric(catalogue, *metric);
    counter.of_link = !catalogue.countable_with_others({*metric});
    return {.counters = {counter}};
  }
  const std::optional meant = names.suggestion(pattern);
  throw Refusal(formatted(R"(nothing that can be counted for a launch on {} matches "{}"; {}.)",
                          catalogue.chip(), excerpt(pattern),
                          meant ? formatted(R"(the nearest name is "{}")", *meant)
                                : "try a shorter pattern, or none to list all"));
}

/// A name can be wider than a line, and must stay whole to be copied.
std::string entry_text(std::string_view name, const std::string& tags, const std::string& meaning) {
  TerminalText out(false);
  out.paragraph({meaning}, {"    "});
  return formatted("{}{}\n{}", name, tags, out.text());
}

std::string listing_text(const Matches& matches) {
  std::string text;
  for (const ListedCounter& counter : matches.counters) {
    std::string tags = counter.unit.empty() ? "" : formatted("  [{}]", counter.unit);
    if (is_old(counter) && !counter.checked) tags += "  (unchecked)";
    if (counter.of_link) tags += "  (links only)";
    text += entry_text(counter.name, tags, counter.meaning);
  }
  if (!matches.gone.empty()) text += text.empty() ? "No equivalent:\n" : "\nNo equivalent:\n";
  for (const OldName& old : matches.gone) {
    text += entry_text(formatted("  {}", old.name), formatted("  (nearest: {})", old.nearest),
                       std::string(old.meaning));
  }
  return text;
}

void write_listed(JsonWriter& json, std::vector<ListedCounter> counters, bool of_link) {
  std::erase_if(counters, [&](const ListedCounter& counter) { return counter.of_link != of_link; });
  json.objects(counters, [&](const ListedCounter& counter) {
    json.field("name", counter.name);
    json.field("kind", word_for(counter.kind));
    json.text_or_null("unit", counter.unit);
    json.field("meaning", counter.meaning);
    if (!is_old(counter)) return;
    json.field("expression", counter.expression);
    json.field("checked", counter.checked);
  });
}

std::string listing_json(const Matches& matches, const std::string& chip) {
  JsonWriter json;
  json.object([&] {
    json.field("chip", chip);
    write_listed(json.key("metrics"), matches.counters, false);
    write_listed(json.key("links"), matches.counters, true);
    json.key("no_equivalent").objects(matches.gone, [&](const OldName& old) {
      json.field("name", old.name);
      json.field("meaning", old.meaning);
      json.field("nearest", old.nearest);
    });
  });
  return json.text();
}

int list_metrics(const Arguments& arguments) {
  if (arguments.operands.size() > 1) {
    throw Refusal("metrics takes one pattern. Put quotes around one that has a space or a *.");
  }
  const Chip chip = choose_chip(arguments.value("--chip"));
  const cupti::Catalogue catalogue(chip.library, chip.name);
  const Matches matches =
      search(catalogue, arguments.operands.empty() ? "" : arguments.operands[0]);
  print(arguments.has("--json") ? listing_json(matches, chip.name) : listing_text(matches));
  return status_fine;
}

}  // namespace

Command metrics_command() {
  return {
      .name = "metrics",
      .summary = "List the counters that exist, with units and meanings",
      .options = {chip_option(), {.name = "--json", .help = "Print the list as JSON"}},
      .operands = {.name = "PATTERN", .help = "Part of a name or of a meaning, or a glob"},
      .examples = {"gpuprofile metrics gld_", "gpuprofile metrics --chip GB202 'dram__bytes*'",
                   "gpuprofile metrics 'bank conflict'"},
      .run = list_metrics,
  };
}

}  // namespace gpuprofile::tool
