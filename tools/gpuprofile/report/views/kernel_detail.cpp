// report --kernel: all that is known of each chosen kernel, one after another.
#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

void detail_text(const Report& report, TerminalText& out) {
  const std::vector kernels = report.kernels();
  for (const KernelSummary* kernel : report.shown(kernels)) {
    out.heading(formatted("━━ {}", kernel->name));
    Report one = report;
    one.kernel_pattern = kernel->name;
    std::erase_if(one.findings,
                  [&](const Finding& finding) { return finding.kernel != kernel->name; });
    if (!one.findings.empty()) views::finding.text(one, out);
    for (const Section* section : {&sections::limits, &sections::source, &sections::kernels})
      section->text(one, out);
  }
  mention_rest(out, kernels.size(), report.top);
}

constexpr Section detail_section = {.text = detail_text, .json = no_further_keys};

}  // namespace

const View kernel_detail = {"kernel", &detail_section};

}  // namespace gpuprofile::tool
