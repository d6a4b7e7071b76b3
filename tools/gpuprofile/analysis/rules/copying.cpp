// Copies that cost more than they need to.
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {

std::vector<Finding> pageable_copy(const Profile& profile) {
  const CopyHabits::Tally& copies = profile.get<CopyHabits>().pageable();
  if (copies.count() == 0) return {};
  const Total ns = copies.total_ns();
  // Pinned memory is taken to be twice as fast, or to fill the bus if that is more. GPUs have had
  // PCIe 4 or better since Ampere.
  const Total least_bytes_per_ns = capability_of(profile) >= 80 ? 24 : 12;
  const Total pinned_ns = std::min(ns / 2, copies.bytes / least_bytes_per_ns);
  return if_it_matters(
      profile,
      {.text = formatted(
           "{} moved {} from or to pageable memory in {}, at {}. Pin that "
           "memory, with cudaMallocHost (PyTorch: pin_memory=True), and they take about {} less.",
           counted(copies.count(), "copy", "copies"), bytes_text(copies.bytes), time_text(ns),
           bandwidth_text(ratio(copies.bytes, ns) * 1e9), time_text(ns - pinned_ns)),
       .at_stake_ns = ns - pinned_ns},
      "The copies are made at", copies);
}

std::vector<Finding> tiny_copies(const Profile& profile) {
  constexpr int64_t fewest_copies = 100;
  const CopyHabits::Tally& copies = profile.get<CopyHabits>().tiny();
  if (copies.count() < fewest_copies) return {};
  return if_it_matters(
      profile,
      {.text = formatted("Small copies, of {} in all, were made {}, which is nearly all "
                         "overhead. Gather the pieces, and copy them at once.",
                         bytes_text(copies.bytes), times_text(copies)),
       .at_stake_ns = copies.total_ns()},
      "The copies are made at", copies);
}

std::vector<Finding> no_overlap(const Profile& profile) {
  const CopyOverlap& overlap = profile.get<Timeline>().overlap();
  const Total shorter_ns = std::min(overlap.compute_ns, overlap.transfer_ns);
  if (overlap.turns < fewest_repeats || ratio(overlap.both_ns, shorter_ns) > 0.05) return {};
  return if_it_matters(
      profile,
      {.text = formatted("Copies ({}) and kernels ({}) took turns {} times, and ran side by side "
                         "for {}. Copy the next piece on a second stream, from pinned memory.",
                         time_text(overlap.transfer_ns), time_text(overlap.compute_ns),
                         grouped(overlap.turns), time_text(overlap.both_ns)),
       .at_stake_ns = shorter_ns - overlap.both_ns},
      "The copies are made at", profile.get<CopyHabits>().transfers());
}

}  // namespace gpuprofile::tool::rules
