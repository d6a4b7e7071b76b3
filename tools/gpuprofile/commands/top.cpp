// gpuprofile top
#include <unistd.h>

#include <chrono>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "text/terminal_text.h"
#include "top/followed_logs.h"
#include "top/live_screen.h"
#include "top/terminal.h"

namespace gpuprofile::tool {
namespace {

constexpr std::chrono::milliseconds frame_time(500);

std::string frame_of(const LiveJob& job, const FollowedLogs& logs, bool behind, ScreenSize size) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  std::vector<std::string> problems = logs.problems();
  if (is_a_screen(STDOUT_FILENO) && !logs.repeats().empty()) problems.push_back(logs.repeats());
  return live_text(
      {.job = job, .problems = problems, .behind = behind, .now_ns = now.count(), .size = size},
      takes_colour(STDOUT_FILENO));
}

void print_one_frame(const LiveJob& job, FollowedLogs& logs) {
  logs.catch_up(std::chrono::steady_clock::time_point::max());
  if (job.processes().size() == 0) {
    for (const std::string& problem : logs.problems()) tell(problem);
    throw Refusal("no log there has a record yet. On a terminal, top waits for one.");
  }
  if (!logs.repeats().empty()) tell(logs.repeats());
  print(frame_of(job, logs, false, {.columns = TerminalText::width, .rows = 60}));
}

void show_until_quit(const LiveJob& job, FollowedLogs& logs) {
  Terminal terminal;
  bool behind = false;
  do {
    behind = !logs.catch_up(std::chrono::steady_clock::now() + frame_time);
    Terminal::show(frame_of(job, logs, behind, Terminal::size()));
  } while (terminal.wait(behind ? std::chrono::milliseconds(0) : frame_time));
}

int follow_job(const Arguments& arguments) {
  LiveJob job;
  FollowedLogs logs(arguments.operands,
                    [&](std::string_view proc, const Record& record) { job.add(proc, record); });
  (is_a_screen(STDOUT_FILENO) ? show_until_quit : print_one_frame)(job, logs);
  return status_fine;
}

}  // namespace

Command top_command() {
  return {
      .name = "top",
      .summary = "Watch a running job's logs, until q is pressed",
      .operands = logs_operands(),
      .examples = {"gpuprofile top", "ssh -t login gpuprofile top logs/"},
      .run = follow_job,
  };
}

}  // namespace gpuprofile::tool
