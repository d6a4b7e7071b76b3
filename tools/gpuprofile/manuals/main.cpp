// usage: write_manual man|bash|zsh|fish
#include <map>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "manuals/manuals.h"

int main(int count, char** words) {
  using namespace gpuprofile::tool;
  const std::map<std::string_view, std::string (*)(Commands)> writers{{"man", man_page},
                                                                      {"bash", bash_completion},
                                                                      {"zsh", zsh_completion},
                                                                      {"fish", fish_completion}};
  const auto writer = writers.find(count == 2 ? words[1] : "");
  if (writer == writers.end()) {
    tell("write_manual takes one of man, bash, zsh and fish.");
    return status_refused;
  }
  print(writer->second(all_commands()));
  return status_fine;
}
