// What each job, user or program cost: the GPU time that it held, and how much of it was busy.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "analysis/profile.h"

namespace gpuprofile::tool {

enum class AccountBy : uint8_t { job, user, program };

struct Account {
  /// The job's id, the user or the program. Empty if the logs do not say.
  std::string name;
  /// For people: the name, or what tells a run that has no id from others.
  std::string label;
  std::set<std::string> users;
  std::set<std::string> programs;
  int64_t jobs = 0;
  int64_t processes = 0;
  int64_t gpus = 0;
  /// From when a process started CUDA to when it was last seen, on each GPU that it used. Processes
  /// that share a GPU count it once.
  Total held_ns = 0;
  /// Of `held_ns`: all but the time for which a killed process had not yet written its summary.
  Total measured_ns = 0;
  /// Of `measured_ns`.
  Total busy_ns = 0;
  Total launches = 0;
  Total kernel_ns = 0;
  bool estimated = false;
  EstimateError busy_error;
  EstimateError kernel_error;
  /// Not in `busy_ns`, though a GPU may have been at work.
  Total unknown_ns = 0;
  /// Some operation had both a start and a time, which an old log may lack.
  bool has_timeline = false;

  bool knows_held() const { return held_ns > 0 || gpus == 0; }
  bool knows_busy() const {
    return (measured_ns > 0 || gpus == 0) && (has_timeline || launches == 0);
  }
  double gpu_hours() const;
};

/// By the time held, descending. A job is all steps and restarts with one id and user, or else one
/// run that has no id.
std::vector<Account> accounts_of(const Profile& profile, AccountBy by);

}  // namespace gpuprofile::tool
