#include "doctor/checks.h"

#include <algorithm>

#include "base/text.h"

namespace gpuprofile::tool::doctor {

Result result_of(const Note& note, Verdict verdict) {
  const std::string_view text = note.text;
  const size_t seam = std::min(text.find(". "), text.find("; "));
  if (seam == std::string_view::npos) {
    return {verdict, note.text, "See docs/troubleshooting.md, under " + note.code + "."};
  }
  const std::string_view rest = text.substr(seam + 2);
  return {verdict, std::string(text.substr(0, seam)) + ".",
          upper_case(rest.substr(0, 1)).append(rest.substr(std::min<size_t>(1, rest.size())))};
}

}  // namespace gpuprofile::tool::doctor
