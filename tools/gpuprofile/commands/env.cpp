// gpuprofile env
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "running/loading.h"
#include "settings/settings.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// How one language writes a text and sets a variable. In the patterns {0} is the variable and {1}
/// the quoted text. Shell lines end in ";", so that they also work when `eval` joins them.
struct Syntax {
  std::string_view quote;
  /// Inside quotes, each of the `special` characters is written as `escape` says.
  std::string_view special;
  std::string_view escape;
  std::string_view set;
  /// Adds to the end of a list with colons, which may be unset.
  std::string_view append;

  std::string line(std::string_view pattern, std::string_view name, std::string_view text) const {
    std::string quoted(quote);
    for (const char character : text) {
      const bool plain = special.find(character) == std::string_view::npos;
      quoted += plain ? std::string(1, character) : formatted(fmt::runtime(escape), character);
    }
    quoted += quote;
    return formatted(fmt::runtime(pattern), name, quoted) + "\n";
  }
};

constexpr Syntax sh = {.quote = "'",
                       .special = "'",
                       .escape = R"('\{}')",
                       .set = "export {0}={1};",
                       .append = R"(export {0}="${{{0}:+${0}:}}"{1};)"};
constexpr Syntax csh = {.quote = "'",
                        .special = "'!",
                        .escape = R"('\{}')",
                        .set = "setenv {0} {1};",
                        .append = R"(setenv {0} "`printenv {0} | tr '\n' :`"{1};)"};
constexpr Syntax fish = {.quote = "'",
                         .special = R"('\)",
                         .escape = R"(\{})",
                         .set = "set -gx {0} {1};",
                         .append = "set -gx --path {0} ${0} {1};"};
constexpr Syntax lua = {.quote = "\"",
                        .special = R"("\)",
                        .escape = R"(\{})",
                        .set = R"(setenv("{0}", {1}))",
                        .append = R"(append_path("{0}", {1}))"};

/// A container inherits the host's variables, so what they name has to be at the same path in it.
std::string apptainer_binds(const std::string& library) {
  if (library.find_first_of(",:") != std::string::npos) {
    throw Refusal(
        formatted("Apptainer cannot bind {}, which has a comma or a colon in it. Move "
                  "gpuprofile to a folder without.",
                  library));
  }
  std::string binds = formatted("{0}:{0}:ro", library);
  for (const char* part : {"/share/gpuprofile", "/etc/gpuprofile.ini"}) {
    const std::string path = install_prefix() + part;
    if (access(path.c_str(), R_OK) == 0) binds += formatted(",{0}:{0}:ro", path);
  }
  return sh.line(R"(export {0}="${{{0}:+${0},}}"{1};)", "APPTAINER_BIND", binds);
}

struct Dialect {
  std::string_view name;
  const Syntax* syntax;
  /// Goes before the name of each variable.
  std::string_view prefix;
  std::string (*preamble)(const std::string& library) = nullptr;
};

constexpr std::array targets = {
    Dialect{"sh", &sh},
    Dialect{"csh", &csh},
    Dialect{"fish", &fish},
    Dialect{"lmod", &lua},
    Dialect{"apptainer", &sh, "APPTAINERENV_", apptainer_binds},
};

int env(const Arguments& arguments) {
  const std::string library = library_path();
  const Dialect& target =
      *std::ranges::find(targets, arguments.value("--for").value_or("sh"), &Dialect::name);
  const Syntax& syntax = *target.syntax;
  const std::string prefix(target.prefix);

  std::string text = target.preamble != nullptr ? target.preamble(library) : "";
  for (const char* name : injection_variables)
    text += syntax.line(syntax.set, prefix + name, library);
  if (arguments.has("--preload")) {
    if (!can_be_preloaded(library)) {
      throw Refusal(
          formatted("LD_PRELOAD cannot name {}, which has a space or a colon in it. "
                    "Leave out --preload, or move gpuprofile.",
                    library));
    }
    text += syntax.line(syntax.append, prefix + preload_variable, library);
  }
  print(text);
  return status_fine;
}

}  // namespace

Command env_command() {
  Option target_option{
      .name = "--for", .value = "TARGET", .help = "Who reads the lines (default sh)"};
  for (const Dialect& target : targets) target_option.choices.emplace_back(target.name);
  return {
      .name = "env",
      .summary = "Print the lines after which GPU_PROFILE=1 is all that it takes",
      .options = {{.name = "--preload", .help = "Also add the library to LD_PRELOAD"},
                  target_option},
      .examples = {R"sh(eval "$(gpuprofile env)")sh", "gpuprofile env --for fish | source",
                   "gpuprofile env --for lmod > modulefiles/gpuprofile.lua"},
      .run = env,
  };
}

}  // namespace gpuprofile::tool
