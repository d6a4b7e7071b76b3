#include "analysis/kernel_totals.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "analysis/kernel_names.h"
#include "base/glob.h"
#include "names/kernel_name.h"

namespace gpuprofile::tool {
namespace {

/// Demanglers differ in where they put them.
std::string without_spaces(std::string signature) {
  std::erase(signature, ' ');
  return signature;
}

KernelBuild build_of(const auto& line) {
  KernelBuild build{
      .regs = line.regs, .smem_bytes = smem_bytes_of(line), .smem_static = line.smem_static};
  if (!line.block) return build;
  int64_t threads = 1;
  for (const int64_t side : *line.block) threads *= std::clamp<int64_t>(side, 1, 1 << 16);
  build.threads = threads;
  return build;
}

}  // namespace

KernelBuild build_sampled_in(const PcSamples& record) { return build_of(record); }

// An old log has a grid, a block, both or neither, and what it lacks is no difference.
void KernelTotals::Tally::compare_shape(const Shape& shape) {
  for (const auto extent : {&Shape::grid, &Shape::block}) {
    if (!(first.*extent)) first.*extent = shape.*extent;
    summary.shape_varies |= shape.*extent && shape.*extent != first.*extent;
  }
}

void KernelTotals::Tally::add_shape(const Shape& shape, OptionalInt ns) {
  const auto rank = [](const Shape& each, OptionalInt length_ns) {
    return std::tuple(each.grid.has_value(), each.block.has_value(), length_ns, each);
  };
  if (shape == summary.shape) {
    longest_ns = std::max(longest_ns, ns);
    return;
  }
  compare_shape(shape);
  if (rank(shape, ns) < rank(summary.shape, longest_ns)) return;
  summary.shape = shape;
  longest_ns = ns;
}

void KernelTotals::Tally::add(const Kernel& launch) {
  const OptionalInt ns = measured_ns(launch);
  add_shape({.grid = launch.grid, .block = launch.block}, ns);
  summary.times.add(ns);
  summary.needs.add(launch);
  summary.disturbed += launch.disturbed ? 1 : 0;
  if (!launch.counters.empty()) counters.add(launch);
}

void KernelTotals::Tally::merge(const Tally& other) {
  add_shape(other.summary.shape, other.longest_ns);
  compare_shape(other.first);
  summary.shape_varies |= other.summary.shape_varies;
  summary.times.merge(other.summary.times);
  summary.needs.merge(other.summary.needs);
  summary.disturbed += other.summary.disturbed;
}

void KernelTotals::Family::limit_builds() {
  may_have_variants &= builds.size() <= max_builds;
  if (!may_have_variants) builds.clear();
}

// One piece of code may be launched with any block and any dynamic shared memory, but its registers
// and its static shared memory never change.
bool KernelTotals::Family::has_variants() const {
  if (!may_have_variants || builds.size() < 2) return false;
  std::set<std::pair<OptionalInt, OptionalInt>> codes;
  for (const auto& [build, tally] : builds) {
    if (build.regs) codes.emplace(build.regs, build.smem_static);
  }
  return said_to_have_variants || codes.size() > 1;
}

void KernelTotals::add_to_family(const Name& name, const auto& line) {
  Family& family = tallies_[name.id];
  if (family.summary.times.count() == 0) {
    family.summary.base_name = line.name;
    family.summary.symbol = line.symbol;
    family.may_have_variants = name_kernel(line.name).symbol == line.symbol;
  }
  family.add(line);
  if (!family.may_have_variants) return;
  family.said_to_have_variants |= line.variant;
  family.builds[build_of(line)].add(line);
  family.limit_builds();
}

void KernelTotals::add(const Ids& ids, const Kernel& launch) {
  add_to_family(*ids.name, launch);
  if (!launch.counters.empty()) meanings_.has_counted(ids.process);
}

void KernelTotals::add(const Ids& ids, const Summary& summary) {
  if (summary.kind == OperationKind::kernel && summary.count > 0) add_to_family(*ids.name, summary);
}

void KernelTotals::merge(const KernelTotals& other) {
  for (const auto& [id, more] : other.tallies_) {
    Family& family = tallies_[id];
    if (family.summary.times.count() == 0) {
      family = more;
      continue;
    }
    family.merge(more);
    family.may_have_variants &= more.may_have_variants;
    family.said_to_have_variants |= more.said_to_have_variants;
    for (const auto& [build, tally] : more.builds) family.builds[build].merge(tally);
    family.limit_builds();
  }
}

// Where two lines disagree, the greater wins, so that their order does not matter.
void KernelTotals::add(ProcessId /*process*/, const Symbol& symbol) {
  std::string& signature = entry(signatures_, symbol.symbol);
  signature = std::max(signature, symbol.signature);
}

// nvprof's trace has no mangled names, so its symbols are made from signatures. Such a kernel joins
// the one with that signature and a true symbol, if there is just one. It has no counters.
void KernelTotals::join_demangled() {
  std::unordered_multimap<std::string, NameId> mangled;
  std::vector<NameId> demangled;
  for (const auto& [key, tally] : tallies_) {
    const std::string& signature = entry(signatures_, tally.summary.symbol);
    if (name_kernel(signature).symbol == tally.summary.symbol) {
      demangled.push_back(key);
    } else {
      mangled.emplace(without_spaces(signature), key);
    }
  }
  for (const NameId key : demangled) {
    const Tally& from = tallies_[key];
    const std::string signature = without_spaces(entry(signatures_, from.summary.symbol));
    if (mangled.count(signature) != 1 || !from.counters.combined(meanings_).empty()) continue;
    tallies_[mangled.find(signature)->second].merge(from);
    tallies_[key] = {};
  }
}

void KernelTotals::conclude(Tally tally) {
  KernelSummary& kernel = sorted_.emplace_back(std::move(tally.summary));
  const std::string& signature = entry(signatures_, kernel.symbol);
  kernel.signature = signature.empty() ? kernel.base_name : signature;
  kernel.counters = tally.counters.combined(meanings_);
  kernel.counted = tally.counters.longest();
  launches_ = saturated(Total{launches_} + kernel.times.count());
  total_ns_ += kernel.times.total_ns();
}

void KernelTotals::finish() {
  meanings_.finish();
  join_demangled();
  sorted_.reserve(tallies_.size());
  for (const auto& [key, family] : std::exchange(tallies_, {})) {
    if (family.summary.times.count() == 0) continue;  // It has joined another.
    if (!family.has_variants()) {
      conclude(family);
      continue;
    }
    for (auto [build, tally] : family.builds) {
      tally.summary.base_name = family.summary.base_name;
      tally.summary.symbol = family.summary.symbol;
      tally.summary.build = build;
      conclude(std::move(tally));
    }
  }
  name_apart(sorted_);
  std::ranges::sort(sorted_, {}, [](const KernelSummary& kernel) {
    return std::pair(-kernel.times.total_ns(),
                     std::tie(kernel.name, kernel.signature, kernel.symbol));
  });
}

std::vector<const KernelSummary*> KernelTotals::matching(std::string_view pattern) const {
  std::vector<const KernelSummary*> found;
  for (const KernelSummary& kernel : sorted_) {
    if (kernel.name == pattern) return {&kernel};
    if (glob_matches(pattern, kernel.name) || glob_matches(pattern, kernel.base_name) ||
        glob_matches(pattern, kernel.signature))
      found.push_back(&kernel);
  }
  return found;
}

std::string KernelTotals::name_of(const Name& kernel) const {
  const auto found = std::ranges::find_if(sorted_, [&](const KernelSummary& each) {
    return each.symbol == kernel.symbol && each.base_name == kernel.text && !each.build;
  });
  return found == sorted_.end() ? kernel.text : found->name;
}

}  // namespace gpuprofile::tool
