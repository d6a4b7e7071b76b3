#include "commands/run_reader.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "cli/output.h"
#include "cli/parsed_option.h"

namespace gpuprofile::tool {
namespace {

int64_t parse_time(const std::string& text) { return parse_duration(trim(text)).count(); }

std::pair<int64_t, int64_t> parse_steps(const std::string& text) {
  const size_t colon = text.find(':');
  const auto number = [](std::string_view part, int64_t if_absent) {
    return trim(part).empty() ? OptionalInt(if_absent) : parse_natural(trim(part));
  };
  const OptionalInt from = number(std::string_view(text).substr(0, colon), 0);
  const OptionalInt to = number(std::string_view(text).substr(colon + 1), INT64_MAX);
  if (colon == std::string::npos || !from || !to || *to <= *from)
    throw BadValue{"expected A:B for the steps from A up to but not including B, such as 10:20."};
  return {*from, *to};
}

/// "Cut to steps 10 to 19 up to 2.00 s."
std::string part_text(const Choice& choice, const Profile& uncut) {
  std::string text = "Cut to the run";
  if (choice.steps) {
    const auto [from, to] = *choice.steps;
    const int64_t last = to - 1;
    const bool goes_on = uncut.processes().any([&](const ProcessSummary& each) {
      const Steps* steps = uncut.get<Timeline>().steps_of(each.id);
      return steps != nullptr && std::ranges::count(steps->spans, last, &StepSpan::number) > 0;
    });
    text = goes_on ? formatted("Cut to steps {} to {}", from, last)
                   : formatted("Cut to the steps from {} on", from);
    if (from == last) text = formatted("Cut to step {}", from);
  }
  if (choice.from_ns) text += " from " + time_text(*choice.from_ns);
  if (choice.to_ns) text += " up to " + time_text(*choice.to_ns);
  return text + ".";
}

std::string why_no_steps(const Profile& profile) {
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    const Steps* steps = profile.get<Timeline>().steps_of(summary->id);
    if (steps == nullptr) continue;
    const auto [least, most] = std::ranges::minmax(steps->spans, {}, &StepSpan::number);
    return formatted("--steps is outside the steps that were measured, which are {} to {}.",
                     least.number, most.number);
  }
  return "--steps needs steps, and this run has none. `report --by step` says how to get them; "
         "--from and --to cut by time.";
}

}  // namespace

std::vector<Option> choice_options() {
  return {
      {.name = "--from", .value = "TIME", .help = "Begin this long into the run, such as 90s"},
      {.name = "--to", .value = "TIME", .help = "End this long into the run"},
      {.name = "--steps",
       .value = "A:B",
       .help = "Only the steps from A up to but not including B"},
  };
}

Choice choice_in(const Arguments& arguments) {
  const Choice choice{.from_ns = parsed(arguments, "--from", parse_time),
                      .to_ns = parsed(arguments, "--to", parse_time),
                      .steps = parsed(arguments, "--steps", parse_steps)};
  if (choice.to_ns && *choice.to_ns <= choice.from_ns.value_or(0))
    throw Refusal("--to must be later than --from.");
  return choice;
}

RunReader::RunReader(std::vector<FoundLog> logs, const Choice& choice)
    : logs_(std::move(logs)), choice_(choice) {
  for (FoundLog& log : logs_) {
    std::error_code not_there;
    if (log.path == stdin_path || !std::filesystem::is_regular_file(log.path, not_there))
      log.copy = std::make_shared<PipeCopy>();
  }
  if (!choice.cuts()) return;
  auto uncut = std::make_unique<Profile>();
  uncut->keep_all_steps();
  if (read(*uncut).inputs.files.empty()) return;
  std::optional<TimeCut> cut = cut_for(choice, *uncut);
  if (!cut)
    throw Refusal(formatted("{}{}", logs_.size() == 1 ? logs_.front().path + ": " : "",
                            why_no_steps(*uncut)));
  cut_ = std::move(*cut);
  uncut_ = std::move(uncut);
}

Reading RunReader::read(const SharedSink& sink) {
  const Reading reading = read_logs(logs_, sink, first_.has_value());
  if (!first_) first_ = reading;
  if (reading.inputs.files.size() < first_->inputs.files.size())
    throw Refusal(reading.inputs.problems.back());
  return *first_;
}

Reading RunReader::read_through(TimeCut& cut, Profile& profile, const Filter& keeps,
                                const Observer& observer) {
  const auto take = [&](std::string_view proc, const Record& record, auto worker) {
    if ((keeps && !keeps(proc, record)) || !cut.keeps(proc, record)) return;
    const Ids ids = profile.add(proc, record, worker);
    if (observer) observer(ids, record);
  };
  Reading reading = read({take, std::bind_front(&Profile::catch_up, &profile)});
  if (!reading.inputs.files.empty()) profile.finish();
  return reading;
}

Reading RunReader::read(Profile& profile, const Filter& keeps, const Observer& observer) {
  TimeCut cut = cut_;
  if (uncut_) profile.begin_part_of(*uncut_, std::bind_front(&TimeCut::period_of, &cut));
  Reading reading = read_through(cut, profile, keeps, observer);
  if (!uncut_) return reading;
  reading.inputs.part = part_text(choice_, *uncut_);
  if (cut.unplaced() > 0)
    reading.inputs.part += formatted(" That leaves out {} whose start is not known.",
                                     counted(cut.unplaced(), "launch", "launches"));
  if (cut.straddling() > 0)
    reading.inputs.part += formatted(" Summaries are kept whole, so {} may lie outside it.",
                                     counted(cut.straddling(), "launch", "launches"));
  return reading;
}

void RunReader::read_steady(Study& study, const Filter& keeps) {
  std::optional<TimeCut> cut = study.steady_cut();
  if (!cut) return;
  auto steady = std::make_unique<Profile>();
  steady->begin_part_of(study.whole, std::bind_front(&TimeCut::period_of, &*cut));
  // The steady loop lies within the part that was asked for. A log that grows may gain processes.
  const auto is_known = [&](std::string_view proc, const Record& record) {
    return cut->period_of(proc) != nullptr && (!keeps || keeps(proc, record));
  };
  try {
    read_through(*cut, *steady, is_known, {});
    study.steady = std::move(steady);
  } catch (const Refusal& refusal) {
    tell(formatted("{} So the figures include the start-up.", refusal.what()));
  }
}

}  // namespace gpuprofile::tool
