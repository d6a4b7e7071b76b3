// Memory that ran out, or is going to.
#include "analysis/rules/joining.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"

namespace gpuprofile::tool::rules {
namespace {

/// After how many more steps its GPU would be full. Empty if the GPU's size is not known.
std::optional<Total> steps_left(const ProcessSummary& summary, const MemoryPool& pool,
                                const Growth& growth) {
  const auto device = summary.devices.find(pool.device.value_or(-1));
  if (device == summary.devices.end() || !device->second.memory_bytes) return std::nullopt;
  const Total free_bytes = std::max<Total>(*device->second.memory_bytes - growth.final_bytes, 0);
  return free_bytes * growth.steps / growth.bytes;
}

/// A cache of past tokens grows too, but slowly.
bool is_leaking(const ProcessSummary& summary, const MemoryPool& pool) {
  constexpr Total least_bytes = 64 << 20;
  constexpr Total distant_steps = 10'000;
  return pool.growth && pool.growth->bytes >= least_bytes &&
         steps_left(summary, pool, *pool.growth).value_or(0) <= distant_steps;
}

/// A loop that loads a model's layers grows too, but the real work comes after it.
bool only_sets_up(const Profile& profile, ProcessId process) {
  const Steps* steps = profile.get<Timeline>().steps_of(process);
  return steps != nullptr && steps->phases &&
         steps->phases->end.busy_ns > 2 * steps->phases->steady.busy_ns;
}

std::string advice_after_failure(const MemoryPool& pool, bool ran_out, bool has_grown) {
  if (!ran_out) return "It had not run out: check the call's arguments.";
  if (has_grown) return "Its memory had grown with each step.";
  return formatted("Ask for less, or free something first{}.",
                   pool.partial ? "" : ": report --by memory lists the largest");
}

std::string growth_text(const ProcessSummary& summary, const MemoryPool& pool,
                        const Growth& growth) {
  // The steps that are compared may lie a step or two off those that allocate.
  const bool is_one_block =
      4 * growth.blocks >= 3 * growth.steps && growth.blocks <= growth.steps + 1;
  std::string text =
      formatted("{} keeps {} of {} memory in each step, {} more over {}.", summary.label(),
                is_one_block ? "a block of " + bytes_text(growth.block.bytes)
                             : "about " + bytes_text(growth.bytes / growth.steps),
                word_for(pool.kind), bytes_text(growth.bytes), counted(growth.steps, "step"));
  if (pool.went_without && is_out_of_memory(pool.error)) {
    text += formatted(" It ran out at {} ({}).", bytes_text(pool.at_failure.bytes), pool.error);
  } else if (const std::optional<Total> left = steps_left(summary, pool, growth)) {
    text += formatted(" At that rate the GPU is full after {} more.", grouped(*left));
  }
  return text + " Free what each step allocates: look for a list that keeps its tensors.";
}

}  // namespace

std::vector<Finding> failed_alloc(const Profile& profile) {
  std::vector<Finding> found;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    for (const MemoryPool& pool : profile.get<MemoryUse>().of(summary->id)) {
      if (!pool.went_without) continue;
      const std::string held =
          formatted(" while it held {} in {}", bytes_text(pool.at_failure.bytes),
                    counted(pool.at_failure.allocations, "allocation"));
      const bool ran_out = is_out_of_memory(pool.error);
      const bool has_grown = ran_out && is_leaking(*summary, pool);
      const Finding finding{
          .text = formatted("{} could not get {} of {} memory ({}){}{}. {}", summary->label(),
                            bytes_text(pool.failed.bytes), word_for(pool.kind), pool.error,
                            pool.partial || !ran_out ? "" : held,
                            pool.failures > 1
                                ? formatted(", the last of {} failures", grouped(pool.failures))
                                : "",
                            advice_after_failure(pool, ran_out, has_grown)),
          .rank = summary->process.rank,
          .example = Instance{pool.failed.time_ns, 0, summary->id},
          .follows_from = has_grown ? "memory_growth" : ""};
      found.push_back(located(profile, finding, "It was asked for at",
                              lines_of(profile.places(), pool.failed.origin)));
    }
  }
  return found;
}

std::vector<Finding> memory_growth(const Profile& profile) {
  std::vector<Finding> found;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    for (const MemoryPool& pool : profile.get<MemoryUse>().of(summary->id)) {
      if (!pool.growth || !is_leaking(*summary, pool)) continue;
      if (!pool.went_without && only_sets_up(profile, summary->id)) continue;
      const Finding finding{.text = growth_text(*summary, pool, *pool.growth),
                            .rank = summary->process.rank,
                            .job = summary->process.job,
                            .example = Instance{pool.growth->block.time_ns, 0, summary->id}};
      found.push_back(
          located(profile, finding, "The new memory is asked for at", pool.growth->origins));
    }
  }
  return one_for_all_ranks(profile, std::move(found), [](const Finding& /*any*/) { return true; });
}

}  // namespace gpuprofile::tool::rules
