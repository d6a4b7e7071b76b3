// gpuprofile start, and gpuprofile stop
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "base/text.h"
#include "cli/output.h"
#include "commands/all_commands.h"
#include "running/target.h"
#include "settings/control.h"
#include "sink/quiet_thread.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

using namespace std::chrono_literals;

constexpr auto answer_wait = 5s;

/// Root works in another user's folder as that user, so a link there gives them nothing of root's.
class ActingAs {
 public:
  explicit ActingAs(const Target& target) {
    if (seteuid(target.owner) == 0) return;
    throw Refusal(formatted("{} belongs to another user (uid {}). Run this as them, or as root.",
                            target.title(), target.owner));
  }
  ~ActingAs() {
    if (seteuid(before_) != 0) std::terminate();
  }
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;

 private:
  uid_t before_ = geteuid();
};

std::string private_folder(uid_t owner) {
  std::string folder = control_folder(owner);
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw Refusal(formatted("cannot make {} for the request: {}.", folder, error_text(errno)));
  }
  if (!is_private_folder(folder, owner)) {
    throw Refusal(
        formatted("{} is not a folder that only uid {} can use, so no process trusts a request "
                  "in it. Have its owner or root remove it, and try again.",
                  folder, owner));
  }
  return folder;
}

/// False if the process has not taken the request in time, which is then withdrawn.
bool deliver(const std::string& request, const Target& target) {
  // Ctrl-C must not leave a request behind, to be obeyed at some later time.
  const SignalsBlocked blocked;
  const int file = open(request.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) throw Refusal(formatted("cannot write {}: {}.", request, error_text(errno)));
  close(file);

  const auto deadline = std::chrono::steady_clock::now() + answer_wait;
  while (access(request.c_str(), F_OK) == 0 && is_profiled(target.pid) &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(10ms);
  }
  return unlink(request.c_str()) != 0 && errno == ENOENT;
}

void ask(const std::string& pid, bool start) {
  const Target target = find_target(pid);
  const ActingAs owner(target);
  require_profiled(target);
  const std::string request = private_folder(target.owner) + "/" + control_name(target.pid, start);
  if (request.ends_with('/') || !deliver(request, target)) {
    if (!is_profiled(target.pid)) throw Refusal(target.title() + " ended before it answered.");
    throw Refusal(
        formatted("{} did not answer in {} s, so the request is withdrawn. If it is suspended, "
                  "resume it. If it has a /tmp of its own, as in a container, run this in there.",
                  target.title(), answer_wait.count()));
  }
  print(printable(formatted("{} tracing in {}", start ? "Started" : "Stopped", target.title())) +
        "\n");
}

/// A process that cannot be reached costs only itself.
int ask_each(const Arguments& arguments, bool start) {
  if (arguments.operands.empty()) {
    throw Refusal(formatted("{0} needs a process id, as in `gpuprofile {0} 4242`. {1}",
                            start ? "start" : "stop", list_profiled(getuid())));
  }
  int status = status_fine;
  for (const std::string& pid : arguments.operands) {
    try {
      ask(pid, start);
    } catch (const Refusal& refusal) {
      tell(refusal.what());
      status = status_refused;
    }
  }
  return status;
}

Operands pid_operands() {
  return {.name = "PID", .help = "One or more processes of this machine that are being profiled"};
}

}  // namespace

Command start_command() {
  return {
      .name = "start",
      .summary = "Start tracing in a running job, such as one with [trace] start = off",
      .operands = pid_operands(),
      .examples = {"gpuprofile start 4242; sleep 10; gpuprofile stop 4242",
                   "gpuprofile start $(pgrep -f train.py)"},
      .run = [](const Arguments& arguments) { return ask_each(arguments, true); },
  };
}

Command stop_command() {
  return {
      .name = "stop",
      .summary = "Stop tracing in a running job, until it is started again",
      .operands = pid_operands(),
      .examples = {"gpuprofile stop 4242"},
      .run = [](const Arguments& arguments) { return ask_each(arguments, false); },
  };
}

}  // namespace gpuprofile::tool
