#include "counters/chip.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cupti/counters/catalogue.h"
#include "cupti/library.h"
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

/// The CUPTI in GPU_PROFILE_CUPTI, or else the best that lists counters. One that crashes when it
/// is asked is passed over, and the user is told. Throws Refusal.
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

constexpr const char* default_chip = "GH100";

/// People know the product's name, and CUPTI only the chip's.
constexpr auto products =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"V100", "GV100"},
                                                                  {"T4", "TU104"},
                                                                  {"A100", "GA100"},
                                                                  {"A10", "GA102"},
                                                                  {"L4", "AD104"},
                                                                  {"L40", "AD102"},
                                                                  {"L40S", "AD102"},
                                                                  {"H100", "GH100"},
                                                                  {"H200", "GH100"},
                                                                  {"B200", "GB100"}});

std::string chip_named(const std::string& written, const cupti::Library& library) {
  std::string name = upper_case(written);
  for (const auto& [product, chip] : products) {
    if (name == product) name = chip;
  }
  const std::vector known = cupti::known_chips(library);
  if (std::ranges::count(known, name) > 0) return name;
  std::string list;
  for (const std::string& chip : known) list += (list.empty() ? "" : ", ") + chip;
  throw Refusal(formatted(R"(no chip "{}" in {}; did you mean "{}"? It knows {}.)",
                          excerpt(written), library.path, nearest(name, known), list));
}

std::string chip_at_hand(const cupti::Library& library, std::string_view remedy) {
  // Asking starts CUDA, and this process is not to be profiled.
  unsetenv("CUDA_INJECTION64_PATH");
  if (std::string chip = cupti::local_chip(library); !chip.empty()) return chip;
  tell(formatted("found no GPU to ask, so this is for {}. {}", default_chip, remedy));
  return default_chip;
}

}  // namespace

Option chip_option() {
  return {.name = "--chip",
          .value = "CHIP",
          .help = "Such as GA100, AD102, GH100, GB100 or GB202 (default: this machine's)"};
}

Chip choose_chip(const std::optional<std::string>& named, std::string_view remedy) {
  const cupti::Library library = open_catalogue_library();
  return {library, named ? chip_named(*named, library) : chip_at_hand(library, remedy)};
}

}  // namespace gpuprofile::tool
