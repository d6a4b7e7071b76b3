#include "counters/catalogue_library.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "cli/command.h"
#include "cli/output.h"
#include "cupti/counters/catalogue.h"
#include "doctor/apart.h"
#include "record/message.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

struct Trial {
  enum class Outcome : uint8_t { works, not_found, unfit, crashes };

  Outcome outcome{};
  std::string complaint;
};

/// Under `ulimit -s unlimited`, endless recursion would take all the machine's memory.
void limit_stack() {
  constexpr rlim_t usual_bytes = 8U << 20U;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(stack.rlim_cur, usual_bytes);
  setrlimit(RLIMIT_STACK, &stack);
}

// Where no driver answers, each function of CUPTI 13.2 recurses until the stack overflows, even
// cuptiGetVersion. So only a child process can find out whether a CUPTI is safe to call.
Trial try_apart(const std::string& name) {
  using doctor::Verdict;
  constexpr std::chrono::seconds deadline(60);
  const auto ask_for_chips = [&](const doctor::Say& say) {
    limit_stack();
    Verdict if_it_fails = Verdict::skipped;
    try {
      const cupti::Library library = cupti::open_library(name, {});
      if_it_fails = Verdict::warning;
      cupti::known_chips(library);
    } catch (const Failure& failure) {
      say({if_it_fails, formatted("A profiled program would be told: {}", failure.what())});
    }
  };
  const std::vector said = doctor::run_apart(ask_for_chips, deadline);
  if (said.empty()) return {Trial::Outcome::works};
  const doctor::Result& result = said.front();
  if (result.verdict == Verdict::skipped) return {Trial::Outcome::not_found, result.text};
  if (result.verdict == Verdict::warning) return {Trial::Outcome::unfit, result.text};
  return {Trial::Outcome::crashes,
          formatted("{} crashes when it is asked, as CUPTI 13.2 does without a driver.", name)};
}

Refusal no_catalogue(std::string_view complaint) {
  return Refusal(
      formatted("the list of counters comes from the CUPTI of CUDA 12.6 or later, and none could "
                "be used. Name one in GPU_PROFILE_CUPTI. {}",
                complaint));
}

}  // namespace

cupti::Library open_catalogue_library() {
  std::optional<Trial> passed_over;
  const char* chosen = std::getenv("GPU_PROFILE_CUPTI");
  if (chosen != nullptr && *chosen != '\0') {
    passed_over = try_apart(chosen);
    if (passed_over->outcome == Trial::Outcome::works) return cupti::open_library(chosen, {});
    if (passed_over->outcome != Trial::Outcome::crashes) throw no_catalogue(passed_over->complaint);
  }
  for (const std::string& name : cupti::library_candidates({})) {
    const Trial trial = try_apart(name);
    if (trial.outcome == Trial::Outcome::works) {
      if (passed_over && passed_over->outcome == Trial::Outcome::crashes)
        tell(formatted("{} The list of counters comes from {}.", passed_over->complaint, name));
      return cupti::open_library(name, {});
    }
    if (!passed_over && trial.outcome != Trial::Outcome::not_found) passed_over = trial;
  }
  throw no_catalogue(passed_over ? passed_over->complaint : "No libcupti was found.");
}

}  // namespace gpuprofile::tool
