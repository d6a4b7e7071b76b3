#include "settings/log_form.h"

#include <utility>

#include "base/text.h"
#include "settings/messages.h"
#include "settings/variables.h"

namespace gpuprofile {
namespace {

void fit_to_table(Settings& settings) {
  const auto insist = [&]<class T>(T& setting, T needed, std::string_view key) {
    if (std::exchange(setting, needed) != needed)
      settings.notes.push_back(messages::table_needs_launches({key}));
  };
  TraceSettings& trace = settings.trace;
  insist(settings.log.detail, Detail::launches, "[log] detail");
  insist(trace.sample, 1.0, "[trace] sample");
  if (settings.log.legacy || trace.graphs == GraphDetail::sampled)
    insist(trace.graphs, GraphDetail::nodes, "[trace] graphs");
  insist(trace.migrations, false, "[trace] migrations");
  insist(settings.counters.sampling_interval, std::optional<Duration>(), "[sampling] interval");
  // These are on by default, and would be gathered for nothing.
  trace.health = false;
  trace.stack_every = 0;
  for (const Written& metric : settings.counters.metrics)
    settings.log.counters.push_back(metric.text);
}

}  // namespace

bool is_named_csv(std::string_view path) {
  const std::string lower = lower_case(path);
  return lower.ends_with(".csv") || lower.ends_with(".csv.zst");
}

void choose_legacy(const Environment& environment, LogSettings& log) {
  const auto chosen = first_of_families(environment, "PROFILE");
  log.legacy = chosen && (chosen->origin == "COMPUTE_PROFILE" || chosen->origin == "CUDA_PROFILE");
  if (!log.legacy) return;
  log.path = default_log_name;
  log.csv = false;
}

void settle_log_form(Settings& settings) {
  LogSettings& log = settings.log;
  if (!log.legacy && is_named_csv(log.path)) log.csv = true;
  if (log.path == default_log_name) log.path = log.default_name();
  if (log.is_table()) fit_to_table(settings);
}

}  // namespace gpuprofile
