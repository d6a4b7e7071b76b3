#include "analysis/cluster/accounts.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/cluster/rank_time.h"
#include "analysis/cluster/runs.h"
#include "model/intervals.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// The id and the uid, and for a run with no id, its number.
using JobKey = std::tuple<std::string, OptionalInt, size_t>;

std::string gpu_of(const ProcessSummary& summary, int64_t device) {
  const auto listed = summary.devices.find(device);
  if (listed != summary.devices.end() && !listed->second.uuid.empty()) return listed->second.uuid;
  // Each process numbers its GPUs from 0, so a number alone cannot show that two share one.
  return formatted("{} {}", summary.proc, device);
}

Stretch tenure_of(const ProcessSummary& summary, int64_t until_ns) {
  const OptionalInt epoch_ns = summary.process.epoch_ns;
  const int64_t first_ns = summary.first_seen_ns.value_or(0);
  const Total from_ns = epoch_ns ? std::min<int64_t>(first_ns, 0) : first_ns;
  const Total to_ns = std::max<Total>(until_ns, from_ns);
  return {epoch_ns.value_or(0) + from_ns, epoch_ns.value_or(0) + to_ns};
}

/// The parts of its tenure in which tracing was on.
std::vector<Stretch> traced_in(const Profile& profile, const ProcessSummary& summary,
                               int64_t until_ns) {
  const int64_t epoch_ns = summary.process.epoch_ns.value_or(0);
  const Stretch all = tenure_of(summary, until_ns);
  std::vector<Stretch> parts =
      profile.get<Timeline>().traced_within(summary.id, {all.from - epoch_ns, all.to - epoch_ns});
  for (Stretch& part : parts) part = {part.from + epoch_ns, part.to + epoch_ns};
  return parts;
}

class Ledger {
 public:
  void add(const Profile& profile, const ProcessSummary& summary, const JobKey& job) {
    const Work& work = profile.get<RankWork>().of(summary.id);
    jobs_.insert(job);
    const OptionalInt measured_ns = measured_until_ns(summary, work);
    for (const int64_t device : work.devices) {
      const std::string gpu = gpu_of(summary, device);
      tenures_[gpu].push_back(tenure_of(summary, summary.last_seen_ns.value_or(0)));
      if (measured_ns)
        std::ranges::copy(traced_in(profile, summary, *measured_ns),
                          std::back_inserter(measured_[gpu]));
    }
    account_.users.insert(user_of(summary.process));
    account_.programs.insert(program_of(summary.process));
    ++account_.processes;
    if (measured_ns) account_.busy_ns += profile.get<BusyTime>().of(summary.id).busy_ns;
    account_.has_timeline |= profile.get<BusyTime>().of(summary.id).devices > 0;
    account_.launches += work.launches;
    account_.kernel_ns += work.kernel_ns;
    account_.estimated |= work.estimated;
    account_.busy_error.merge(work.busy_error);
    account_.kernel_error.merge(work.kernel_error);
    account_.unknown_ns += work.unknown_ns;
  }

  void call(std::string name, std::string label) {
    account_.name = std::move(name);
    account_.label = std::move(label);
  }

  Account close() {
    account_.users.erase("");
    account_.programs.erase("");
    account_.jobs = std::ssize(jobs_);
    account_.gpus = std::ssize(tenures_);
    for (auto& [gpu, tenures] : tenures_) account_.held_ns += length_of_union(tenures);
    for (auto& [gpu, tenures] : measured_) account_.measured_ns += length_of_union(tenures);
    // Processes that share a GPU can be busy on it at once.
    account_.busy_ns = std::min(account_.busy_ns, account_.measured_ns);
    return std::move(account_);
  }

 private:
  Account account_;
  std::set<JobKey> jobs_;
  std::map<std::string, std::vector<Stretch>> tenures_;
  std::map<std::string, std::vector<Stretch>> measured_;
};

std::string name_by(AccountBy by, const Process& process) {
  if (by == AccountBy::job) return process.job;
  return by == AccountBy::user ? user_of(process) : program_of(process);
}

}  // namespace

double Account::gpu_hours() const {
  constexpr Total ns_per_hour = 3'600'000'000'000;
  return ratio(held_ns, ns_per_hour);
}

std::vector<Account> accounts_of(const Profile& profile, AccountBy by) {
  std::map<JobKey, Ledger> ledgers;
  for (size_t number = 0; const Run& run : runs_of(profile.processes())) {
    const JobKey job{run.first().job, run.first().uid, run.first().job.empty() ? ++number : 0};
    const std::string unnamed = by == AccountBy::job ? run.label() : "unknown";
    for (const ProcessSummary* summary : run.members) {
      const std::string name = name_by(by, summary->process);
      Ledger& ledger = ledgers[by == AccountBy::job ? job : JobKey(name, std::nullopt, 0)];
      ledger.call(name, name.empty() ? unnamed : name);
      ledger.add(profile, *summary, job);
    }
  }
  std::vector<Account> accounts;
  accounts.reserve(ledgers.size());
  for (auto& [key, ledger] : ledgers) accounts.push_back(ledger.close());
  std::ranges::sort(accounts, {}, [](const Account& account) {
    return std::pair(-account.held_ns, std::tie(account.label, account.users));
  });
  return accounts;
}

}  // namespace gpuprofile::tool
