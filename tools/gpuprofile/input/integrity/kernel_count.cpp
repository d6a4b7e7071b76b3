#include "input/integrity/kernel_count.h"

#include "text/formatted.h"

namespace gpuprofile::tool {

void KernelCount::add(const Record& record) {
  if (std::holds_alternative<Kernel>(record)) {
    ++found_;
  } else if (const auto* summary = std::get_if<Summary>(&record)) {
    if (summary->kind == OperationKind::kernel) found_ += summary->count;
  } else if (const auto* end = std::get_if<End>(&record)) {
    written_ = end->kernels;
    lost_ = end->lost;
  }
}

std::string KernelCount::mismatch() const {
  // An `end` line without the key reads as 0. Lines that the disk did not take are in both counts.
  if (written_ <= 0 || (found_ <= written_ && found_ + lost_ >= written_)) return "";
  return formatted(
      "holds {}, but its end line counts {}{}. Lines were {} after it was written, so "
      "the figures are too {}.",
      counted(found_, "kernel launch", "kernel launches"), grouped(written_),
      lost_ > 0 ? formatted(" and only {} lost", grouped(lost_)) : "",
      found_ < written_ ? "removed or damaged" : "doubled or added",
      found_ < written_ ? "low" : "high");
}

}  // namespace gpuprofile::tool
