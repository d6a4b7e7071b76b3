#include <string_view>

#include "commands/command_line.h"

int main(int count, char** words) {
  const std::string_view path = count > 0 ? words[0] : "";
  std::vector<std::string> arguments(words + (count > 0 ? 1 : 0), words + count);
  // A link of this name stands in for NVIDIA's tool.
  if (path.substr(path.rfind('/') + 1) == "nvprof") arguments.insert(arguments.begin(), "nvprof");
  return gpuprofile::tool::run_command_line(std::move(arguments));
}
