#include "analysis/collectives/hang_text.h"

#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// "rank 0", "ranks 0, 2 and 3", "ranks 0, 1, 2, 4 and 59 more"
std::string ranks_text(const std::vector<Visit>& visits, const Processes& processes) {
  constexpr size_t most_listed = 4;
  std::string text;
  for (size_t at = 0; at < std::min(visits.size(), most_listed); ++at) {
    const ProcessSummary& summary = processes[visits[at].process];
    if (at > 0) text += at + 1 == visits.size() ? " and " : ", ";
    text += summary.process.rank ? std::to_string(*summary.process.rank) : summary.place();
  }
  if (visits.size() > most_listed)
    text += formatted(" and {} more", grouped(visits.size() - most_listed));
  return (visits.size() == 1 ? "rank " : "ranks ") + text;
}

/// "all_reduce of 4.00 KiB". Two sizes that differ must not read the same.
std::string call_text(const Visit& visit, bool exactly = false) {
  std::string text(visit.op == CollectiveOp::none ? "a collective" : word_for(visit.op));
  if (!visit.bytes) return text;
  return formatted("{} of {}", text,
                   exactly ? counted(*visit.bytes, "byte") : bytes_text(*visit.bytes));
}

/// "number 12 of communicator 94a1c5aaa40df3f7"
std::string meeting_text(const Visit& visit, const Standings& standings) {
  const auto& [series, number] = visit.meeting;
  const auto& known = standings.of(visit.process).communicators;
  const auto found = known.find(series.communicator);
  return formatted(
      "number {} of {}{}", series.captured < 0 ? number : series.captured,
      found == known.end() ? "its communicator" : "communicator " + found->second.communicator,
      series.captured < 0 ? "" : formatted(", replay {}", number));
}

std::string waiting_text(const std::vector<Visit>& visits, const Processes& processes,
                         const Standings& standings) {
  std::string text = formatted("{} {} in {} ({})", ranks_text(visits, processes),
                               visits.size() == 1 ? "waits" : "wait", call_text(visits.front()),
                               meeting_text(visits.front(), standings));
  text.front() = 'R';
  return text;
}

}  // namespace

std::string sentence_about(const NoShow& no_show, const Processes& processes,
                           const Standings& standings) {
  return formatted("{}, which {} never started{}.",
                   waiting_text(no_show.waiters, processes, standings),
                   processes[no_show.process].full_label(),
                   no_show.held_up == 0 ? ""
                                        : formatted(", and that holds up {} in other groups",
                                                    counted(no_show.held_up, "more rank")));
}

std::string sentence_about(const Mismatch& mismatch, const Processes& processes,
                           const Standings& standings) {
  const auto& [most, odd] = mismatch;
  const std::string label = processes[odd.process].full_label();
  if (odd.meeting != most.front().meeting) {
    return formatted("{} for {}, which waits in {} ({}) instead.",
                     waiting_text(most, processes, standings), label, call_text(odd),
                     meeting_text(odd, standings));
  }
  const bool is_by_size = odd.bytes != most.front().bytes;
  return formatted("As {}, {} called {}, but {} called {}.", meeting_text(odd, standings), label,
                   call_text(odd, is_by_size), ranks_text(most, processes),
                   call_text(most.front(), is_by_size));
}

}  // namespace gpuprofile::tool
