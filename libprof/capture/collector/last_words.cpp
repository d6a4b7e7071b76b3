#include "capture/collector/last_words.h"

#include "capture/messages.h"
#include "cupti/messages.h"

namespace gpuprofile::capture {

Note closing_line(const SessionState& session, const Pipeline& pipeline, const Process& process,
                  const Log& log) {
  const std::string path = log.path();
  if (const int64_t lost = pipeline.lost() + log.dropped(); lost > 0)
    return messages::logged_in_part({path, std::to_string(lost)});
  const Recorder::Totals totals = pipeline.recorder.totals();
  if (totals.kernels == 0) {
    const bool hears_calls = session.tracer == nullptr || session.holder.is_ours();
    if (!session.window.ever_opened())
      return hears_calls ? messages::never_started({path}) : messages::other_profiler();
    if (totals.filtered_out > 0)
      return messages::none_chosen({std::to_string(totals.filtered_out), path});
    const bool saw_all =
        hears_calls && session.window.phase() <= 2 && session.window.started_ns() != 0;
    if (saw_all && pipeline.joiner.first_launch_ns() == 0 &&
        pipeline.joiner.graph_launches() == 0 &&
        (!pipeline.estimator || pipeline.estimator->kernel_launches() == 0)) {
      return messages::no_kernels(
          {process.command.empty() ? "the program" : process.command.front(), path,
           totals.others == 0 ? " only" : " and copies"});
    }
  }
  const std::string estimated =
      totals.estimated_kernels == 0
          ? ""
          : " (" + std::to_string(totals.estimated_kernels) + " of them estimated)";
  return messages::logged(
      {std::to_string(totals.kernels), totals.kernels == 1 ? "" : "s", estimated, path});
}

}  // namespace gpuprofile::capture
