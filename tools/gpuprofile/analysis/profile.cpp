#include "analysis/profile.h"

#include <utility>
#include <variant>

#include "analysis/cluster/clocks.h"
#include "analysis/cluster/helpers.h"

namespace gpuprofile::tool {
namespace {

template <class Analysis>
concept Mergeable = requires(Analysis analysis) { analysis.merge(std::move(analysis)); };

template <class Analysis, class R>
void offer(Analysis& analysis, const Ids& ids, const R& record) {
  constexpr bool takes_ids = requires { analysis.add(ids, record); };
  constexpr bool takes_process = requires { analysis.add(ids.process, record); };
  static_assert(!GpuWork<R> || !(takes_ids || takes_process) || Mergeable<Analysis>);
  if constexpr (takes_ids) analysis.add(ids, record);
  if constexpr (takes_process) analysis.add(ids.process, record);
}

void offer_to_all(auto& analyses, const Ids& ids, const Record& record) {
  const auto offer_typed = [&](const auto& typed) {
    std::apply([&](auto&... analysis) { (offer(analysis, ids, typed), ...); }, analyses);
  };
  std::visit(offer_typed, record);
}

/// Counters are summed in floating point, where the result depends on the order.
bool may_be_added_in_any_order(const Record& record) {
  const auto* kernel = std::get_if<Kernel>(&record);
  return kernel != nullptr ? kernel->counters.empty() : holds_any<Copy, Memset, Graph>(record);
}

template <class Analysis>
void merge_from(auto& part, Analysis& analysis) {
  if constexpr (Mergeable<Analysis>) analysis.merge(std::move(std::get<Analysis>(part)));
}

void conclude(auto& analysis) {
  if constexpr (requires { analysis.finish(); }) analysis.finish();
}

}  // namespace

void Profile::begin_part_of(const Profile& whole,
                            const std::function<const Period*(std::string_view)>& period_of) {
  for (const ProcessSummary& each : whole.processes().all()) {
    const ProcessId id = catalog_->processes.id_of(each.proc);
    shifts_ns_.push_back(whole.shift_ns(each.id));
    const Period* period = period_of(each.proc);
    if (period == nullptr) continue;
    std::get<Timeline>(analyses_).cut_from(whole.get<Timeline>(), id, *period);
    std::get<MemoryUse>(analyses_).mark_partial(id);
  }
}

Ids Profile::add(std::string_view proc, const Record& record, std::optional<size_t> worker) {
  const Ids ids = catalog_->add(proc, record);
  if (worker && may_be_added_in_any_order(record)) {
    std::unique_ptr<Part>& part = parts_.at(*worker);
    if (!part) part = std::make_unique<Part>();
    part->kept.emplace_back(ids, &record);
  } else {
    offer_to_all(analyses_, ids, record);
  }
  return ids;
}

void Profile::catch_up(size_t worker) {
  Part* part = parts_.at(worker).get();
  if (part == nullptr) return;
  for (const auto& [ids, record] : part->kept) offer_to_all(part->analyses, ids, *record);
  part->kept.clear();
}

Total Profile::shift_ns(ProcessId process) const {
  if (shifts_ns_.empty()) shifts_ns_ = starts_on_one_clock(*this);
  return process < shifts_ns_.size() ? shifts_ns_[process] : 0;
}

void Profile::finish() {
  for (std::unique_ptr<Part>& part : parts_) {
    if (!part) continue;
    std::apply([&](auto&... analysis) { (merge_from(part->analyses, analysis), ...); }, analyses_);
    part.reset();
  }
  std::apply([](auto&... analysis) { (conclude(analysis), ...); }, analyses_);
  take_ranks_from(get<Standings>(), catalog_->processes);
  catalog_->processes.set_indices();
  find_helpers(catalog_->processes, get<RankWork>());
  std::get<Collectives>(analyses_).match(processes(), get<Standings>());
  std::get<Warnings>(analyses_).count(processes());
  std::get<Timeline>(analyses_).walk(*catalog_, std::get<BusyTime>(analyses_));
  std::get<MemoryUse>(analyses_).walk(processes(), get<Timeline>());
  std::get<WorkByOrigin>(analyses_).divide_summaries(origins());
}

}  // namespace gpuprofile::tool
