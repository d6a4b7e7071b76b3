#include "html/document.h"

namespace gpuprofile::tool::html {
namespace {

/// web/index.html with its styles and scripts in it.
constexpr char bundle_text[] =  // NOLINT(*-avoid-c-arrays): too long to measure while compiling.
#include "page_bundle.h"
    ;
constexpr std::string_view bundle(bundle_text, sizeof bundle_text - 1);
constexpr std::string_view data_slot = "<!--data-->";

/// In JSON a < can only be in a string, where it has another spelling.
void append_data(std::string& page, std::string_view id, std::string_view json) {
  page.append(R"(<script type="application/json" id=")").append(id).append("\">");
  for (const char letter : json) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  page += "</script>\n";
}

}  // namespace

bool has_page() { return !bundle.empty(); }

std::string document(const Report& report, Tracks& tracks, const GpuModels& models) {
  const size_t slot = bundle.find(data_slot);
  std::string page(bundle.substr(0, slot));
  append_data(page, "figures-data", figures_json(report, models));
  append_data(page, "timeline-data", timeline_json(report, picture_of(report, tracks), tracks));
  return page.append(bundle.substr(slot + data_slot.size()));
}

}  // namespace gpuprofile::tool::html
