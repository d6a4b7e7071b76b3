#include "analysis/compare/matching.h"

#include <map>
#include <tuple>

#include "analysis/profile.h"
#include "model/other_profilers.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// The word for its kind, base name, symbol, and which variant it is.
using WorkKey = std::tuple<std::string_view, std::string, std::string, std::optional<KernelBuild>>;

struct ListedWork {
  std::string name;
  std::string signature;
  const Durations* times = nullptr;
  std::vector<CombinedCounter> counters;
};
using WorkList = std::map<WorkKey, ListedWork>;

WorkKey key_of(const KernelSummary& kernel) {
  return {"kernel", kernel.base_name, kernel.symbol, kernel.build};
}

WorkList work_of(const Profile& profile) {
  WorkList list;
  for (const KernelSummary& each : profile.get<KernelTotals>().sorted())
    list[key_of(each)] = {each.name, each.signature, &each.times, each.counters};
  for (const CopySummary* each : profile.get<CopyTotals>().sorted())
    list[{"copy", each->name, "", {}}] = {each->name, each->name, &each->times};
  for (const GraphSummary* each : profile.get<GraphTotals>().sorted()) {
    const std::string label = each->graph ? formatted("graph {}", *each->graph) : "graph";
    list[{"graph", "graph", label, {}}] = {"graph", label, &each->times};
  }
  return list;
}

void pool_into(RunPart& work, const ListedWork& listed) {
  const Durations& times = *listed.times;
  work.counters = work.count == 0 ? listed.counters : std::vector<CombinedCounter>();
  work.count = saturated(Total{work.count} + times.count());
  work.timed.count = saturated(Total{work.timed.count} + times.count() - times.untimed());
  work.timed.total_ns += times.total_ns();
  work.timed.histogram.merge(times.histogram());
}

/// "Kernel<Gemm>" from "Kernel<Gemm#1a2b3c>". Those digits are of the symbol, which is another for
/// each profiler's spelling of the name.
std::string without_symbol(std::string name, std::string_view symbol) {
  const std::string digits = "#" + std::string(symbol.substr(0, 6));
  const size_t at = name.find(digits);
  return at == std::string::npos ? name : name.erase(at, digits.size());
}

void add_side(std::map<WorkKey, Match>& matches, RunPart Match::* side, const WorkList& ours,
              const WorkList& theirs, bool symbols_agree) {
  for (const auto& [key, listed] : ours) {
    const auto& [kind, base_name, symbol, build] = key;
    const std::string name = symbols_agree ? base_name : without_symbol(base_name, symbol);
    const bool in_both = theirs.contains(key);
    Match& match = matches[in_both ? key : WorkKey{kind, name, "", {}}];
    match.kind = from_word<OperationKind>(kind);
    // Of the two runs, the one with more kernels of that name has the longer name for it.
    if (match.name.size() < listed.name.size()) match.name = in_both ? listed.name : name;
    match.signature = (match.*side).count == 0 ? listed.signature : name;
    pool_into(match.*side, listed);
  }
}

}  // namespace

std::vector<Match> matches_of(const Profile& before, const Profile& after,
                              std::span<const Pairing> pairings) {
  WorkList earlier = work_of(before);
  WorkList later = work_of(after);
  std::vector<Match> list;
  for (const auto& [was, is] : pairings) {
    Match& match =
        list.emplace_back(Match{OperationKind::kernel, is->name, is->signature, was->name});
    pool_into(match.before, earlier.extract(key_of(*was)).mapped());
    pool_into(match.after, later.extract(key_of(*is)).mapped());
  }
  std::map<WorkKey, Match> matches;
  const bool symbols_agree = profiler_of(before.processes()) == profiler_of(after.processes());
  add_side(matches, &Match::before, earlier, later, symbols_agree);
  add_side(matches, &Match::after, later, earlier, symbols_agree);
  for (auto& [key, match] : matches) list.push_back(std::move(match));
  return list;
}

}  // namespace gpuprofile::tool
