// report --by kernel
#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

void kernel_view_text(const Report& report, TerminalText& out) {
  sections::kernels.text(report, out);
}

}  // namespace

const Section views::kernel = {.text = kernel_view_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
