#include "input/integrity/checkpoints.h"

#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

/// 0 past the list's end.
int64_t number_at(const std::vector<int64_t>& list, int64_t row) {
  return row >= 0 && row < std::ssize(list) ? std::max<int64_t>(list[row], 0) : 0;
}

}  // namespace

void Checkpoints::follow(std::string_view proc, const Record& record) {
  if (const auto* checkpoint = std::get_if<Checkpoint>(&record))
    processes_[proc].last = *checkpoint;
  if (std::holds_alternative<End>(record)) processes_.erase(proc);
  const auto* line = std::get_if<Summary>(&record);
  if (line == nullptr || !line->row) return;

  Pending& pending = processes_[proc];
  if (number_at(pending.last.counts, *line->row) > 0) pending.last.counts[*line->row] = 0;
  if (const Subject*& subject = pending.rows[*line->row]; subject == nullptr) {
    subject = &*subjects_
                    .insert({line->kind, std::string(line->name), std::string(line->symbol),
                             line->device, line->block, line->variant, line->regs,
                             line->smem_static, line->smem_dynamic})
                    .first;
  }
}

void Checkpoints::recover(const RecordSink& sink) const {
  for (const auto& [proc, pending] : processes_) {
    const Checkpoint& last = pending.last;
    for (const auto& [row, subject] : pending.rows) {
      const int64_t count = number_at(last.counts, row);
      if (count == 0) continue;
      const int64_t untimed = std::min(number_at(last.untimed_counts, row), count);
      const int64_t total_ns = saturated(Total{number_at(last.totals_us, row)} * 1000);
      const Total error_ns = Total{total_ns} * number_at(last.error_percents, row) / 100;
      sink(proc, Summary{.kind = subject->kind,
                         .name = subject->name,
                         .symbol = subject->symbol,
                         .device = subject->device,
                         .start_ns = last.start_ns,
                         .span_ns = last.span_ns,
                         .count = count,
                         .untimed = unless_zero(untimed),
                         .estimated = unless_zero(count - untimed),
                         .total_ns = unless_zero(total_ns),
                         .error_ns = unless_zero(saturated(error_ns)),
                         .bytes = unless_zero(number_at(last.byte_counts, row)),
                         .block = subject->block,
                         .variant = subject->variant,
                         .regs = subject->regs,
                         .smem_static = subject->smem_static,
                         .smem_dynamic = subject->smem_dynamic});
    }
  }
}

}  // namespace gpuprofile::tool
