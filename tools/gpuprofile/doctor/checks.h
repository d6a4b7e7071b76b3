// What `gpuprofile doctor` checks. The table in commands/doctor.cpp gives their order.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "base/text.h"
#include "settings/settings.h"

namespace gpuprofile::tool::doctor {

enum class Verdict : uint8_t { ok, warning, failed, skipped };

/// One row of the result.
struct Result {
  Verdict verdict = Verdict::ok;
  std::string text;
  /// Every warning and failure has one.
  std::string remedy;
  /// For JSON, where a value of nothing but digits becomes a number.
  std::map<std::string, std::string> facts;
  /// Empty for the name of the check itself.
  std::string name;
};

/// Takes each row as soon as it is known, since the check may not get further.
using Say = std::function<void(Result)>;

struct Subject {
  Environment environment = current_environment();
  Settings settings = load_settings(environment, install_prefix());
  /// For each check.
  std::chrono::seconds deadline;
};

/// One of the library's messages, which give the cause and then the remedy.
inline Result result_of(const Note& note, Verdict verdict) {
  const std::string_view text = note.text;
  const size_t seam = std::min(text.find(". "), text.find("; "));
  if (seam == std::string_view::npos) {
    return {verdict, note.text, "See docs/troubleshooting.md, under " + note.code + "."};
  }
  return {verdict, std::string(text.substr(0, seam)) + ".", capitalised(text.substr(seam + 2))};
}

void check_library(const Subject& subject, const Say& say);
void check_variables(const Subject& subject, const Say& say);
void check_settings(const Subject& subject, const Say& say);
void check_log(const Subject& subject, const Say& say);

void check_driver(const Subject& subject, const Say& say);
void check_gpus(const Subject& subject, const Say& say);
void check_cupti(const Subject& subject, const Say& say);

void check_launch(const Subject& subject, const Say& say);
void check_counters(const Subject& subject, const Say& say);

}  // namespace gpuprofile::tool::doctor
