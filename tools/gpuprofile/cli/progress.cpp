#include "cli/progress.h"

#include <unistd.h>

#include <string_view>

#include "cli/output.h"
#include "text/formatted.h"
#include "text/terminal_text.h"
#include "text/units.h"

namespace gpuprofile::tool {
namespace {

constexpr std::chrono::milliseconds between_draws{100};
constexpr size_t progress_width = 30;
constexpr std::string_view wipe_line = "\r\x1b[K";

}  // namespace

Progress::Progress(size_t logs) : logs_(logs), visible_(logs > 1 && is_a_screen(STDERR_FILENO)) {
  show(0);
}

Progress::~Progress() {
  if (visible_) print_to_stderr(wipe_line);
}

void Progress::show(size_t done) {
  const auto now = std::chrono::steady_clock::now();
  if (!visible_ || now < next_draw_) return;
  next_draw_ = now + between_draws;
  print_to_stderr(formatted("{}Reading │{}│ {} of {} logs", wipe_line,
                            bar(ratio(done, logs_), progress_width), grouped(done),
                            grouped(logs_)));
}

}  // namespace gpuprofile::tool
