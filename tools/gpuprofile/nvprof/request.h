// What an nvprof command line asks for.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "nvprof/sheet.h"
#include "record/records.h"

namespace gpuprofile::tool::nvprof {

/// The launches that --kernels chooses for counting.
struct Scope {
  /// As `[counters] kernels` takes them.
  std::string globs = "*";
  OptionalInt context;
  OptionalInt stream;
  /// Of each kernel, from 1.
  OptionalInt invocation;
  bool is_given = false;
};

struct Request {
  bool trace = false;
  bool summary = false;
  std::vector<std::string> metrics;
  std::vector<std::string> events;
  bool query_metrics = false;
  bool query_events = false;
  std::string devices = "all";
  Scope scope;
  Style style;
  std::string log_file = "%2";
  bool from_start = true;
  bool version = false;
  std::vector<std::string> program;

  bool counts() const { return !metrics.empty() || !events.empty(); }
};

/// For help.
std::vector<Option> options();

/// Options end at the first word that is none. Throws Refusal.
Request parse_request(const std::vector<std::string>& words);

}  // namespace gpuprofile::tool::nvprof
