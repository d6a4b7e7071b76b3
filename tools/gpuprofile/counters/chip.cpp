#include "counters/chip.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/output.h"
#include "counters/catalogue_library.h"
#include "cupti/counters/catalogue.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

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
