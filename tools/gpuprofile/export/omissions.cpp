#include "export/omissions.h"

#include "cli/output.h"
#include "model/durations.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

void Omissions::add(std::string_view proc, const Record& record, bool is_kept) {
  const Ids ids{.process = processes_.id_of(proc)};
  const Overloaded cases{
      [&](const Summary& summary) {
        if (!is_kept) return;
        summarised_ += summary.count;
        estimated_ += summary.estimated.value_or(0);
        error_.add(summary);
      },
      [&](const Recent& recent) { unfinished_.add(ids, recent); },
      [&](const Unfinished& line) {
        if (is_kept) unfinished_.add(ids, line);
      },
      [&]<class T>(const T& work) {
        if constexpr (std::derived_from<T, Operation>) {
          unfinished_.add(ids, work);
          if (is_kept) count(work);
        }
      },
  };
  std::visit(cases, record);
}

void Omissions::count(const Operation& work) {
  ++launches_;
  untimed_ +=
      (format_.needs_times && !measured_ns(work)) || (format_.needs_starts && !work.start_ns);
}

Total Omissions::never_ended() {
  unfinished_.finish();
  Total launches = 0;
  for (const ProcessSummary& each : processes_.all()) launches += unfinished_.of(each.id).size();
  return launches;
}

void Omissions::explain(const Cut& cut, const Inputs& inputs) {
  const auto launches = [](Total number) { return counted(number, "launch", "launches"); };
  const auto tell_no_place = [&](Total number, std::string_view which) {
    if (number > 0)
      tell(formatted("{} has no place for the {} {}.", format_.name, launches(number), which));
  };
  if (inputs.skipped_lines > 0)
    tell(counted(inputs.skipped_lines, "line") + " of the logs could not be read.");
  if (cut.time.unplaced() > 0) {
    tell(formatted("--from and --to left out {} whose start the log does not give.",
                   launches(cut.time.unplaced())));
  }
  if (!format_.takes_summaries) {
    tell_no_place(summarised_, "that the logs give only as totals");
  } else if (cut.time.straddling() > 0) {
    tell(
        formatted("summaries are kept whole, so {} in this export may lie outside --from and --to.",
                  launches(cut.time.straddling())));
  }
  if (format_.takes_summaries && estimated_ > 0) {
    tell(formatted("only a sample was timed, so this export's times for {} are estimates.{}",
                   launches(estimated_),
                   error_.ns() ? formatted(" Their sum is ±{}.", time_text(*error_.ns())) : ""));
  }
  tell_no_place(untimed_, format_.needs_starts ? "whose start or time the logs do not give"
                                               : "whose time the logs do not give");
  tell_no_place(never_ended(), "that never ended. See `gpuprofile report`");
  if (launches_ + summarised_ == 0) tell("no launch was found to export.");
}

}  // namespace gpuprofile::tool
