// gpuprofile diff
#include "report/diff.h"

#include <unistd.h>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "commands/named_kernels.h"
#include "commands/run_reader.h"
#include "report/report.h"
#include "settings/values.h"
#include "text/formatted.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {
namespace {

std::optional<double> limit_of_gate(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("--fail-above");
  try {
    return text ? std::optional(parse_share(*text)) : std::nullopt;
  } catch (const BadValue& error) {
    throw Refusal(formatted(R"(--fail-above cannot be "{}": {})", *text, error.advice));
  }
}

/// Half of a run would pass for a shorter one, so every file must be read.
void read_run(const std::string& operand, const Choice& choice, Profile& profile,
              std::vector<Caveat>& caveats) {
  const std::vector<FoundLog> logs = find_logs({operand});
  const Reading reading = RunReader(logs, choice).read(profile);
  if (reading.inputs.files.size() < logs.size())
    throw Refusal(formatted("nothing is compared, since not all of {} can be read.", operand));
  if (choice.cuts() && profile.get<BusyTime>().total().devices == 0)
    throw Refusal(formatted("no launch of {} starts in that part of its run.", operand));
  for (const std::string& problem : reading.inputs.problems)
    caveats.push_back({"read_problem", problem});
  if (const int64_t skipped = reading.inputs.skipped_lines; skipped > 0) {
    caveats.push_back(
        {"skipped_lines", formatted("{} has {} torn or foreign.", operand,
                                    counted(skipped, "line that is", "lines that are"))});
  }
}

/// A program that crashed before its first launch must not pass for a fast one.
void require_work(const Comparison& comparison, RunPart Match::* side, const std::string& operand) {
  for (const Change& change : comparison.changes) {
    if ((change.*side).timed.count > 0) return;
  }
  throw Refusal(
      formatted("{} has no launch with a time, so there is nothing to compare. "
                "`gpuprofile report` says what it holds.",
                operand));
}

const KernelSummary* only_kernel(std::string_view pattern, const Profile& profile,
                                 const std::string& run) {
  const std::vector found = kernels_named(std::string(trim(pattern)), profile, run);
  if (found.size() == 1) return found.front();
  throw Refusal(formatted(
      R"("{}" stands for {} of {}, such as "{}" and "{}". Name one for --pair.)", excerpt(pattern),
      counted(found.size(), "kernel"), run, found[0]->name, found[1]->name));
}

std::vector<Pairing> pairings_in(const Arguments& arguments, const Profile& before,
                                 const Profile& after) {
  std::vector<Pairing> pairings;
  for (const std::string& text : arguments.values("--pair")) {
    const std::vector names = split(text, '=');
    if (names.size() != 2)
      throw Refusal(formatted(R"(--pair takes two kernels as OLD=NEW, not "{}".)", excerpt(text)));
    const Pairing pairing{only_kernel(names[0], before, arguments.operands[0]),
                          only_kernel(names[1], after, arguments.operands[1])};
    for (const auto side : {&Pairing::before, &Pairing::after}) {
      if (std::ranges::count(pairings, pairing.*side, side) > 0)
        throw Refusal(formatted(R"("{}" is in two pairs.)", (pairing.*side)->name));
    }
    pairings.push_back(pairing);
  }
  return pairings;
}

int diff(const Arguments& arguments) {
  const std::vector<std::string>& runs = arguments.operands;
  if (runs.size() != 2) {
    throw Refusal(formatted("diff takes OLD and NEW, and got {}. For a job, name its folder.",
                            counted(runs.size(), "operand")));
  }
  const std::optional<double> limit = limit_of_gate(arguments);
  const size_t top = arguments.count("--top").value_or(Report::default_top);

  const Choice choice = choice_in(arguments);
  Profile before;
  Profile after;
  std::vector<Caveat> damage;
  read_run(runs[0], choice, before, damage);
  read_run(runs[1], choice, after, damage);
  const Comparison comparison = compare_runs(before, after, pairings_in(arguments, before, after));
  require_work(comparison, &Match::before, runs[0]);
  require_work(comparison, &Match::after, runs[1]);

  Diff result{.comparison = comparison,
              .before = before.get<BusyTime>().total(),
              .after = after.get<BusyTime>().total(),
              .caveats = caveats_of(before, after, comparison),
              .top = top};
  result.caveats.insert(result.caveats.end(), damage.begin(), damage.end());
  if (limit) result.gate = gate_of(comparison, *limit);
  print(arguments.has("--json") ? diff_json(result)
                                : diff_text(result, takes_colour(STDOUT_FILENO)));
  return result.gate && !result.gate->passed() ? status_failed : status_fine;
}

}  // namespace

Command diff_command() {
  Command command{
      .name = "diff",
      .summary = "Say what got slower between two runs",
      .options = {{.name = "--fail-above",
                   .value = "PERCENT",
                   .help =
                       "End with status 1 if the run or a kernel is slower by more, such as 5%"},
                  {.name = "--pair",
                   .value = "OLD=NEW",
                   .help = "Compare a kernel with one of another name; may be repeated",
                   .repeats = true},
                  {.name = "--json", .help = "Print all figures as JSON, in nanoseconds"},
                  top_option()},
      .operands = {.name = "LOGS", .help = "OLD and NEW: each a log, or a job's folder"},
      .examples = {"gpuprofile diff old.jsonl new.jsonl",
                   "gpuprofile diff --fail-above 5% baseline/ logs/",
                   "gpuprofile diff --pair gemm_naive=gemm_tiled old.jsonl new.jsonl"},
      .run = diff,
  };
  std::ranges::move(choice_options(), std::back_inserter(command.options));
  return command;
}

}  // namespace gpuprofile::tool
