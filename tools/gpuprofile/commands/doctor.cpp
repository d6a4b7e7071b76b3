// gpuprofile doctor
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "cli/output.h"
#include "commands/all_commands.h"
#include "doctor/apart.h"
#include "doctor/checks.h"
#include "text/formatted.h"
#include "text/json_writer.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {
namespace {

using namespace doctor;

/// CUDA can take half a minute to start on a node of eight GPUs that were asleep.
constexpr size_t default_timeout_s = 60;

struct Check {
  std::string_view name;
  void (*run)(const Subject&, const Say&);
  /// It is skipped unless these earlier ones passed.
  std::vector<std::string_view> needs;
  /// It starts a child of its own for all that may hang.
  bool has_own_child = false;
};

std::vector<Check> all_checks() {
  return {
      {"library", check_library},
      {"variables", check_variables},
      {"settings", check_settings},
      {"log", check_log},
      {"driver", check_driver},
      {"gpu", check_gpus, {"driver"}},
      {"cupti", check_cupti, {"driver"}},
      {"launch", check_launch, {"library", "driver", "gpu", "cupti"}, true},
      {"counters", check_counters, {"launch"}, true},
  };
}

struct Look {
  Verdict verdict;
  std::string_view word;
  Style style;
};

constexpr auto looks = std::to_array<Look>({
    {Verdict::ok, "ok", Style::accent},
    {Verdict::warning, "warning", Style::alert},
    {Verdict::failed, "failed", Style::alert},
    {Verdict::skipped, "skipped", Style::faint},
});

const Look& look_of(const Result& result) {
  return *std::ranges::find(looks, result.verdict, &Look::verdict);
}

size_t count_of(const std::vector<Result>& results, Verdict verdict) {
  return std::ranges::count(results, verdict, &Result::verdict);
}

std::vector<Result> results_of(const Check& check, const Subject& subject,
                               const std::set<std::string_view>& passed) {
  for (const std::string_view needed : check.needs) {
    if (!passed.contains(needed)) {
      return {{Verdict::skipped, formatted(R"(It needs "{}" to pass.)", needed)}};
    }
  }
  if (!check.has_own_child) {
    return run_apart([&](const Say& say) { check.run(subject, say); }, subject.deadline);
  }
  std::vector<Result> results;
  check.run(subject, [&](Result result) { results.push_back(std::move(result)); });
  return results;
}

std::string row_text(const Result& result) {
  const auto& [verdict, word, style] = look_of(result);
  TerminalText out(takes_colour(STDOUT_FILENO));
  out.paragraph({result.text}, {formatted("{:<9}{:<11}", word, result.name), style});
  if (!result.remedy.empty()) {
    out.paragraph({result.remedy, Style::strong}, {formatted("{:>20}", "remedy  "), Style::faint});
  }
  return out.text();
}

std::string json_text(const std::vector<Result>& results) {
  JsonWriter json;
  json.object([&] {
    json.field("ok", count_of(results, Verdict::failed) == 0);
    json.key("checks").objects(results, [&](const Result& result) {
      json.field("check", result.name);
      json.field("status", look_of(result).word);
      json.field("text", result.text);
      json.text_or_null("remedy", result.remedy);
      for (const auto& [key, value] : result.facts) {
        const OptionalInt number = parse_natural(value);
        number ? json.field(key, *number) : json.text_or_null(key, value);
      }
    });
  });
  return json.text();
}

int examine(const Arguments& arguments) {
  const bool as_json = arguments.has("--json");
  const Subject subject{
      .deadline = std::chrono::seconds(arguments.count("--timeout").value_or(default_timeout_s))};
  std::vector<Result> results;
  std::set<std::string_view> passed;
  for (const Check& check : all_checks()) {
    std::vector<Result> rows = results_of(check, subject, passed);
    if (count_of(rows, Verdict::failed) + count_of(rows, Verdict::skipped) == 0)
      passed.insert(check.name);
    for (Result& row : rows) {
      if (row.name.empty()) row.name = check.name;
      // At once, so that the user can see which check hangs.
      if (!as_json) print(row_text(row));
      results.push_back(std::move(row));
    }
  }
  const size_t failures = count_of(results, Verdict::failed);
  print(as_json ? json_text(results)
                : formatted("\n{}, {}.\n", counted(failures, "failure"),
                            counted(count_of(results, Verdict::warning), "warning")));
  return failures == 0 ? status_fine : status_failed;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Say what works on this machine, and the remedy for what does not",
      .options = {{.name = "--json", .help = "Print the checks as JSON"},
                  {.name = "--timeout",
                   .value = "SECONDS",
                   .help =
                       formatted("How long each check may take (default {})", default_timeout_s)}},
      .examples = {"gpuprofile doctor", "srun --gpus 1 gpuprofile doctor",
                   R"(gpuprofile doctor --json | jq '.checks[] | select(.status == "failed")')"},
      .run = examine,
  };
}

}  // namespace gpuprofile::tool
