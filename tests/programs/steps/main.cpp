#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <map>
#include <span>

#include "programs/steps/steps.h"

namespace {

std::map<std::string, Step>& all_steps() {
  static std::map<std::string, Step> steps;
  return steps;
}

void read_line() {
  for (char byte = 0; byte != '\n' && read(STDIN_FILENO, &byte, 1) == 1;) {
  }
}

const Steps test_steps{
    {"ready", [](const Value&) { std::puts("ready"); }},
    {"ask",
     [](const Value&) {
       std::puts("ready");
       read_line();
     }},
    {"sleep", [](const Value& ms) { usleep(ms.number() * 1000); }},
};

}  // namespace

Steps::Steps(std::initializer_list<std::pair<const std::string, Step>> steps) {
  all_steps().insert(steps);
}

bool test_has_answered() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  const bool answered = poll(&input, 1, 0) > 0;
  if (answered) read_line();
  return answered;
}

bool run_step(const std::string& word) {
  const size_t equals = word.find('=');
  const auto step = all_steps().find(word.substr(0, equals));
  if (step == all_steps().end()) return false;
  step->second({equals == std::string::npos ? "" : word.substr(equals + 1)});
  return true;
}

int main(int argc, char** argv) {
  // Loading a kernel later would wait for one that hangs.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  setlinebuf(stdout);
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    if (!run_step(word)) {
      std::fputs("usage: steps STEP[=VALUE]...\n", stderr);
      for (const auto& [name, run] : all_steps()) std::fprintf(stderr, "  %s\n", name.c_str());
      return 2;
    }
  }
  std::puts("done");
}
