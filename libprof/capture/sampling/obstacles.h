// When launch sampling must give way to a full trace.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "capture/session_state.h"
#include "settings/variables.h"

namespace gpuprofile::capture {

/// Empty if there is none. It follows "because".
inline std::string_view obstacle_to_sampling(const SessionState& session) {
  const auto number_in = [&](std::string_view variable) {
    return std::strtol(std::string(value_of(session.environment, variable)).c_str(), nullptr, 10);
  };
  constexpr cupti::Release first_with_names{12030};
  constexpr int usual_connections = 8;
  const auto connections = number_in("CUDA_DEVICE_MAX_CONNECTIONS");

  if (session.settings.counters.any()) return "counters need CUPTI's records";
  if (session.settings.trace.migrations) return "migrations need CUPTI's records";
  if (session.driver->release() < first_with_names)
    return "a driver before CUDA 12.3 does not give a kernel's name";
  if (number_in("CUDA_LAUNCH_BLOCKING") != 0)
    return "events cannot time a launch under CUDA_LAUNCH_BLOCKING";
  if (connections > 0 && connections < usual_connections)
    return "with so low a CUDA_DEVICE_MAX_CONNECTIONS, an event would hold up other streams";
  return "";
}

}  // namespace gpuprofile::capture
