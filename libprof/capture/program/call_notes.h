// The launch path: all that a call to the driver costs the program, apart from CUPTI and counters.
#pragma once

#include "capture/session_state.h"

namespace gpuprofile::capture {

/// Notes a call in its thread's journal. `kernel` is what it launches, if anything.
void note_entry(SessionState& session, const cupti::Call& call, const KnownKernel* kernel,
                CallEntered entered);

/// `device_of` is asked only for a call that allocates or frees.
using DeviceOf = std::function<OptionalInt(cupti::Context)>;
void note_return(SessionState& session, const cupti::Call& call, const DeviceOf& device_of);

/// Under launch sampling, where a launch has no id to go with it.
void note_first_stack(SessionState& session, const KnownKernel& kernel);

void note_fact(SessionState& session, const cupti::Fact& fact);

void note_annotation(Journal& journal, const cupti::Annotation& annotation, uint32_t phase);

/// Polls are noted only as whole runs, so that a program which spins cannot flood the log.
void note_poll(SessionState& session, const cupti::Call& call);

}  // namespace gpuprofile::capture
