#include "capture/attachment.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "capture/messages.h"
#include "cupti/messages.h"
#include "settings/messages.h"

namespace gpuprofile::capture {
namespace {

/// This thread's latest call to the driver.
struct LastCall {
  uint64_t session = 0;
  cupti::Context context = nullptr;
  bool is_under_way = false;
};
constinit thread_local LastCall last_call;

Environment environment_with(Environment variables) {
  variables["GPU_PROFILE"] = "1";
  variables["GPU_PROFILE_TRACE_START"] = "on";
  // Launch sampling must have seen every stream and graph being made, and asking for whole graphs
  // ends a process in which one has run.
  variables["GPU_PROFILE_TRACE_SAMPLE"] = "100%";
  variables["GPU_PROFILE_TRACE_GRAPHS"] = "nodes";
  variables.merge(current_environment());
  return variables;
}

void require_config(const Settings& settings) {
  const auto is_missing = [](const Note& note) {
    return note.code == messages::config_not_found.code ||
           note.code == messages::config_unreadable.code;
  };
  if (std::ranges::none_of(settings.notes, is_missing)) return;
  std::string presets;
  for (const std::string& name : preset_names(install_prefix()))
    presets += (presets.empty() ? "" : ", ") + name;
  throw Failure(messages::no_such_config({presets}));
}

}  // namespace

void Attachment::attach(Environment variables, Loading loading) {
  if (is_attached_.exchange(true)) throw Failure(messages::nested_profile());
  try {
    begin(std::move(variables), loading);
  } catch (const std::exception&) {
    free_session();
    is_attached_ = false;
    throw;
  }
}

void Attachment::begin(Environment variables, Loading loading) {
  if (!free_session()) throw Failure(messages::last_profile_stuck());
  if (loading.cupti_taken) throw Failure(messages::cupti_in_use());
  if (!cupti_path_.empty()) variables["GPU_PROFILE_CUPTI"] = cupti_path_;
  loading.relay = this;
  session_ = std::make_unique<Session>(Epoch(), loading, environment_with(std::move(variables)));
  require_config(session_->settings());
  ++serial_;
  receiving_ = session_.get();
  try {
    session_->attach();
  } catch (const Failure& failure) {
    if (failure.note().code != messages::other_profiler.code) throw;
    throw Failure(messages::cupti_in_use());
  }
  cupti_path_ = session_->cupti_path();
  listening_ = session_.get();
}

void Attachment::detach() {
  if (listening_ == nullptr) return;
  session_->detach();
  free_session();
  is_attached_ = false;
}

bool Attachment::free_session() {
  using namespace std::chrono_literals;
  listening_ = nullptr;
  receiving_ = nullptr;
  const int64_t deadline_ns = monotonic_ns() + Duration(1s).count();
  while (session_ && (visitors_ > 0 || quiet_threads > 0)) {
    if (monotonic_ns() >= deadline_ns) return false;
    std::this_thread::sleep_for(100us);
  }
  session_.reset();
  return true;
}

uint64_t Attachment::enter(const cupti::Call& call) {
  uint64_t token = 0;
  visit([&](Session& session) {
    const LastCall before = std::exchange(last_call, {serial_, call.context, true});
    if (before.session != last_call.session || before.context != call.context)
      session.adopt(call.context);
    token = session.listener().enter(call);
  });
  return token;
}

void Attachment::leave(const cupti::Call& call, uint64_t from_enter) {
  visit([&](Session& session) {
    // A long wait may have begun before this profile did, or during an earlier one.
    if (std::exchange(last_call.is_under_way, false) && last_call.session == serial_)
      session.listener().leave(call, from_enter);
  });
}

void Attachment::context_created(cupti::Context context, std::optional<Context> line) {
  visit([&](Session& session) { session.listener().context_created(context, line); });
}

void Attachment::context_ending(cupti::Context context) {
  visit([&](Session& session) { session.listener().context_ending(context); });
}

void Attachment::observed(const cupti::Fact& fact) {
  visit([&](Session& session) { session.listener().observed(fact); });
}

void Attachment::code_loaded(std::string_view cubin) {
  visit([&](Session& session) { session.listener().code_loaded(cubin); });
}

void Attachment::finished(std::vector<cupti::Activity> activities, size_t lost) {
  visit(receiving_,
        [&](Session& session) { session.listener().finished(std::move(activities), lost); });
}

void Attachment::notify(Note note) {
  visit(receiving_, [&](Session& session) { session.listener().notify(std::move(note)); });
}

}  // namespace gpuprofile::capture
