#include "analysis/source/blame.h"

#include <array>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// Where the toolkit's headers and installed packages are.
constexpr std::array library_folders{"/targets/", "/cuda/include/", "/usr/include/",
                                     "/site-packages/", "/dist-packages/"};

Total samples_showing(const Symptom& symptom, const HotLine& line) {
  const std::string text = lower_case(formatted("{} {}", line.at.text, line.at.function));
  if (!symptom.words.empty() && !has_any(text, symptom.words)) return 0;
  Total samples = symptom.stall_reasons.empty() ? line.stalls.total() : 0;
  for (const std::string_view reason : symptom.stall_reasons) samples += line.stalls.of(reason);
  return samples;
}

CodeLine as_code(const DeviceLine& line) {
  return {line.file, line.line, line.function, FrameKind::device,
          has_any(line.file, library_folders) ? FrameOwner::library : FrameOwner::user};
}

}  // namespace

Finding at_kernels_line(const Profile& profile, Finding finding, const KernelSummary& kernel,
                        const Symptom& symptom) {
  const KernelSource source = profile.get<SourceSamples>().of(kernel);
  const auto weight = [&](const HotLine& line) {
    return line.offset ? 0 : samples_showing(symptom, line);
  };
  const auto worst = std::ranges::max_element(source.lines, {}, weight);
  if (worst == source.lines.end() || weight(*worst) == 0) return finding;

  Place place{as_code(worst->at)};
  for (const DeviceLine& caller : worst->callers) {
    if (place.line.is_users()) break;
    place.line = as_code(caller);
  }
  finding.where = place;
  finding.text +=
      formatted(" In the kernel, that shows most at {}.", profile.places().label_of(place.line));
  return finding;
}

}  // namespace gpuprofile::tool
