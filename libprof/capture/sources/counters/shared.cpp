#include "capture/sources/counters/shared.h"

#include "capture/sources/counters/messages.h"

namespace gpuprofile::capture {
namespace {

const Message* explanation(Uncounted reason) {
  if (reason == Uncounted::communicates) return &messages::uncounted_communicates;
  return reason == Uncounted::other_work ? &messages::uncounted_other_work : nullptr;
}

}  // namespace

// One launch cannot serve both. Sampling has the first, because CUPTI never attributes the samples
// of a kernel whose first launch was counted. After that, counters go first.
void SharedCounting::see(Candidate& launch) {
  using Sighting = Chooser::Sighting;
  const Sighting counted = counts ? chooser.see(*launch.kernel, launch.request) : Sighting();
  const Sighting sampled =
      samples ? source_chooser.see(*launch.kernel, launch.request) : Sighting();
  const auto counters_yield = [&] {
    return sampled.ordinal == 1 ||
           (sampled.due && (hindered || !source_chooser.has_had_turn(sampled)));
  };
  launch.for_source = sampled.kernel != nullptr && (!counted.due || counters_yield());
  launch.sighting = launch.for_source ? sampled : counted;
}

void SharedCounting::charge(Duration held) {
  chooser.charge(held);
  source_chooser.charge(held);
}

const metrics::Plan& SharedCounting::plan_for(int device) {
  const Lock lock(plans_mutex_);
  const std::string chip = cupti::chip_name(library, device);
  if (const auto found = plans_.find(chip); found != plans_.end()) return found->second;

  const metrics::Plan& plan =
      plans_.emplace(chip, metrics::make_plan(settings.counters, library, chip)).first->second;
  for (const Note& note : plan.notes) session.mailbox.post(note);
  for (const metrics::PlannedCounter& counter : plan.counters) {
    if (is_new("counter " + counter.description.name)) session.mailbox.post(counter.description);
  }
  return plan;
}

void SharedCounting::tell_once(const Note& note) {
  if (is_new(note.code)) session.mailbox.post(note);
}

void SharedCounting::refuse(const Candidate& launch, Uncounted why) {
  if (!launch.sighting.due || why == not_chosen) return;
  ledger.not_counted(launch.key, why);
  if (why == Uncounted::communicates) chooser_of(launch).pass_over(launch.sighting);
  // A launch that is itself being captured does not run, and loses nothing.
  if (why == Uncounted::capture) refused_calls.add(launch.key.correlation, why);
  if (const Message* message = explanation(why)) tell_once((*message)({launch.kernel->name}));
}

void SharedCounting::refuse_graph(uint32_t call, const Note& why) {
  refused_calls.add(call, Uncounted::graph);
  tell_once(why);
}

void SharedCounting::explain(const cupti::Activity& record) {
  const Uncounted why = refused_calls.reason(record.correlation);
  if (why == Uncounted::none) return;
  const KnownKernel& kernel = session.kernels.find(record.name);
  if (!(counts && chooser.accepts(kernel)) && !(samples && source_chooser.accepts(kernel))) return;
  if (why == Uncounted::graph) {
    if (record.node != 0) ledger.not_counted({record.correlation, record.node}, why);
  } else if (!ran_beside_capture.exchange(true)) {
    tell_once(messages::uncounted_capture({kernel.name}));
  }
}

void SharedCounting::libraries_reached(const std::string& stage) {
  if (is_new("stage " + stage)) session.loading.register_exit_handler();
}

void SharedCounting::give_way_if_over() {
  if (is_tracing() || !is_over()) return;
  close_every_batch();
  session.window.allow_tracing();
  has_given_way_ = true;
}

bool SharedCounting::is_new(const std::string& topic) {
  const Lock lock(told_mutex_);
  return told_.insert(topic).second;
}

}  // namespace gpuprofile::capture
