#include "analysis/kernel_totals.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "format/kernel_name.h"

namespace gpuprofile {
namespace {

/// Demanglers differ in where they put them.
std::string without_spaces(std::string signature) {
  std::erase(signature, ' ');
  return signature;
}

}  // namespace

// An old log has a grid, a block, both or neither, and what it lacks is no difference.
void KernelTotals::Tally::add_shape(const Shape& shape, Maybe ns) {
  const auto differ = [](const auto& a, const auto& b) { return a && b && a != b; };
  const auto rank = [](const Shape& each, Maybe length_ns) {
    return std::tuple(each.grid.has_value(), each.block.has_value(), length_ns, each);
  };
  if (shape == summary.shape) {
    longest_ns = std::max(longest_ns, ns);
    return;
  }
  summary.shape_varies |=
      differ(shape.grid, summary.shape.grid) || differ(shape.block, summary.shape.block);
  if (rank(shape, ns) < rank(summary.shape, longest_ns)) return;
  summary.shape = shape;
  longest_ns = ns;
}

KernelTotals::Tally& KernelTotals::tally_of(std::string_view symbol, std::string_view name) {
  key_.assign(symbol).append(1, '\0').append(name);
  const auto [found, is_new] = tallies_.try_emplace(key_);
  if (is_new) {
    found->second.summary.name = name;
    found->second.summary.symbol = symbol;
  }
  return found->second;
}

void KernelTotals::add(ProcessId process, const Kernel& launch) {
  Tally& tally = tally_of(launch.symbol, launch.name);
  const Maybe ns = measured_ns(launch);
  tally.add_shape({.grid = launch.grid, .block = launch.block}, ns);
  tally.summary.times.add(ns);
  tally.summary.disturbed += launch.disturbed ? 1 : 0;
  if (launch.counters.empty()) return;
  tally.counters.add(launch);
  meanings_.has_counted(process);
}

void KernelTotals::add(ProcessId /*process*/, const Summary& summary) {
  if (summary.kind != "kernel" || summary.count < 1) return;
  tally_of(summary.symbol, summary.name).summary.times.add(summary);
}

// Where two lines disagree, the greater wins, so that their order does not matter.
void KernelTotals::add(ProcessId /*process*/, const Symbol& symbol) {
  std::string& signature = entry(signatures_, symbol.symbol);
  signature = std::max(signature, symbol.signature);
}

// nvprof's trace has no mangled names, so its symbols are made from signatures. Such a kernel joins
// the one with that signature and a true symbol, if there is just one. It has no counters.
void KernelTotals::join_demangled() {
  std::unordered_multimap<std::string, Tally*> mangled;
  std::vector<std::string> demangled;
  for (auto& [key, tally] : tallies_) {
    const std::string& signature = entry(signatures_, tally.summary.symbol);
    if (name_kernel(signature).symbol == tally.summary.symbol) {
      demangled.push_back(key);
    } else {
      mangled.emplace(without_spaces(signature), &tally);
    }
  }
  for (const std::string& key : demangled) {
    const Tally& from = tallies_.at(key);
    const std::string signature = without_spaces(entry(signatures_, from.summary.symbol));
    if (mangled.count(signature) != 1 || !from.counters.combined(meanings_).empty()) continue;
    Tally& into = *mangled.find(signature)->second;
    into.add_shape(from.summary.shape, from.longest_ns);
    into.summary.shape_varies |= from.summary.shape_varies;
    into.summary.times.merge(from.summary.times);
    tallies_.erase(key);
  }
}

void KernelTotals::finish() {
  meanings_.finish();
  join_demangled();
  sorted_.reserve(tallies_.size());
  for (auto& [key, tally] : std::exchange(tallies_, {})) {
    KernelSummary& kernel = sorted_.emplace_back(std::move(tally.summary));
    const std::string& signature = entry(signatures_, kernel.symbol);
    kernel.signature = signature.empty() ? kernel.name : signature;
    kernel.counters = tally.counters.combined(meanings_);
    kernel.counted = tally.counters.longest();
    launches_ = saturated(Total{launches_} + kernel.times.count());
    total_ns_ += kernel.times.total_ns();
  }
  std::ranges::sort(sorted_, {}, [](const KernelSummary& kernel) {
    return std::pair(-kernel.times.total_ns(),
                     std::tie(kernel.name, kernel.signature, kernel.symbol));
  });
}

}  // namespace gpuprofile
