#include "doctor/apart.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <sstream>
#include <system_error>
#include <thread>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool::doctor {
namespace {

using namespace std::chrono_literals;

constexpr auto broken_driver =
    "If it uses the driver, check that `nvidia-smi` works, and look for NVRM in `dmesg`; the "
    "driver may need to be installed again, or the machine restarted.";

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot run a check");
  return result;
}

/// Unlike a pipe, it never makes the child wait, nor the parent.
struct MemoryFile {
  int descriptor = checked(memfd_create("doctor", MFD_CLOEXEC));

  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string text() const {
    std::string text;
    lseek(descriptor, 0, SEEK_SET);
    read_up_to(descriptor, size_t{1} << 20U, text);
    return text;
  }
};

/// The verdict as one byte, then texts that each end in a NUL. An empty key ends the facts.
std::string packed(const Result& result) {
  std::string bytes(1, static_cast<char>(result.verdict));
  const auto add = [&](const auto&... texts) { ((bytes += texts, bytes += '\0'), ...); };
  add(result.name, result.text, result.remedy);
  for (const auto& [key, value] : result.facts) add(key, value);
  add("");
  return bytes;
}

std::vector<Result> unpacked(const std::string& bytes) {
  std::istringstream in(bytes);
  const auto next = [&] {
    std::string text;
    std::getline(in, text, '\0');
    return text;
  };
  std::vector<Result> results;
  for (char verdict = 0; in.get(verdict);) {
    Result& result = results.emplace_back(Result{static_cast<Verdict>(verdict)});
    for (std::string* text : {&result.name, &result.text, &result.remedy}) *text = next();
    for (std::string key = next(); !key.empty(); key = next()) result.facts[key] = next();
  }
  return results;
}

[[noreturn]] void be_child(const std::function<void(const Say&)>& work, int results, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  constexpr rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  // A child that cannot be killed must not hold our caller's pipe open.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output, stream);

  const Say say = [&](const Result& result) {
    const std::string bytes = packed(result);
    if (write(results, bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
  };
  try {
    work(say);
  } catch (const std::exception& error) {
    say({Verdict::failed, formatted("The check broke off: {}", error.what()), broken_driver});
  }
  std::exit(0);
}

/// Empty if it missed the deadline. It is then killed but not waited for, because a process that
/// is stuck in the driver outlives even that.
std::optional<int> wait_for(pid_t child, std::chrono::seconds deadline) {
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  while (checked(waitpid(child, &status, WNOHANG)) == 0) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (std::chrono::floor<std::chrono::seconds>(waited) >= deadline) {
      kill(child, SIGKILL);
      return std::nullopt;
    }
    std::this_thread::sleep_for(2ms);
  }
  return status;
}

Result death(int status, const std::string& output) {
  const std::string how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                              : formatted("status {}", WEXITSTATUS(status));
  const std::string said = output.empty() ? "" : " It said: " + excerpt(trim(output));
  return {Verdict::failed, formatted("The check crashed ({}).{}", how, said), broken_driver};
}

}  // namespace

std::vector<Result> run_apart(const std::function<void(const Say&)>& work,
                              std::chrono::seconds deadline) {
  const MemoryFile results;
  const MemoryFile output;
  // Where SIGCHLD is ignored, a child's status is thrown away.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  const pid_t child = checked(fork());
  if (child == 0) be_child(work, results.descriptor, output.descriptor);

  const std::optional<int> status = wait_for(child, deadline);
  std::vector<Result> said = unpacked(results.text());
  if (!status) {
    said.push_back({Verdict::failed, formatted("No answer in {} s.", deadline.count()),
                    formatted("If the machine is only slow, raise --timeout. {}", broken_driver)});
  } else if (*status != 0) {
    said.push_back(death(*status, output.text()));
  }
  return said;
}

}  // namespace gpuprofile::tool::doctor
