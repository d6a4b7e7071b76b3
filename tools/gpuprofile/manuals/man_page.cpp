#include <map>

#include "manuals/manuals.h"
#include "settings/keys.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

constexpr auto opening = R"roff(.SH NAME
gpuprofile \- log every CUDA kernel launch, and see where the time went
.SH SYNOPSIS
.nf
\fBgpuprofile\fR COMMAND [OPTIONS] [OPERANDS]
eval "$(gpuprofile env)"; export GPU_PROFILE=1; ./program
.fi
.SH DESCRIPTION
The CUDA driver loads gpuprofile's library into a program, which needs no rebuild.
As the program runs, each kernel, copy and memset becomes one line of JSON in a log.
The commands below start programs that way, and read their logs.
.SH COMMANDS
)roff";

constexpr auto environment = R"roff(.SH ENVIRONMENT
.TP
.B GPU_PROFILE
1 switches profiling on. Otherwise the library does nothing.
.TP
.B GPU_PROFILE_LOG
Short for [log] path.
.TP
.B GPU_PROFILE_CONFIG
A config file, or the name of a preset.
.TP
.B GPU_PROFILE_METRICS
Short for [counters] metrics.
.TP
.B GPU_PROFILE_CUPTI
The path of the libcupti to use.
.TP
.B GPU_PROFILE_JOB
A name for the job, where the launcher gives it none.
.SH CONFIGURATION
A config is an INI file. The variable beside each key overrides it.
)roff";

constexpr auto closing = R"roff(.SH FILES
PREFIX is the folder that holds bin/gpuprofile, once links are followed.
.TP
.I PREFIX/etc/gpuprofile.ini
The site's config, which is read first.
.TP
.I ./gpu_profile.ini
Your config, unless GPU_PROFILE_CONFIG names another.
.TP
.I PREFIX/share/gpuprofile/
The presets, and example.ini, which explains every key.
.TP
.I PREFIX/share/doc/gpuprofile/
The full manual, and examples for clusters.
.SH EXIT STATUS
0 when all is well, 1 when a check failed, and 2 for bad usage or unreadable input.
A command that runs a program gives that program's status.
)roff";

/// So that it prints as it is, and can be copied into a shell.
std::string roff(std::string_view text) {
  static const std::map<char, std::string> escapes{
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}};
  std::string result = "\\&";
  for (const char character : text)
    result += escapes.contains(character) ? escapes.at(character) : std::string(1, character);
  return result;
}

std::string item(std::string_view term, std::string_view meaning) {
  return formatted(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string described(const Option& option) {
  std::string term = option.letter.empty() ? option.name : option.letter + ", " + option.name;
  if (!option.value.empty()) term += " " + option.value;
  if (option.choices.empty()) return item(term, option.help);
  return item(term, formatted("{}. One of: {}", option.help, joined(option.choices, ", ")));
}

std::string described(const Command& command) {
  std::string text = formatted(".SS {}\n{}.\n", roff(command.name), roff(command.summary));
  if (!command.operands.name.empty()) text += item(command.operands.name, command.operands.help);
  for (const Option& option : command.options) text += described(option);
  text += ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example) + "\n";
  return text + ".EE\n";
}

std::string described(const Key& key) {
  std::string meaning(key.help);
  if (!key.default_text.empty()) meaning += formatted(" (default {})", key.default_text);
  return item(formatted("[{}] {}, {}", key.section, key.name, key.variable()), meaning);
}

}  // namespace

std::string man_page(Commands commands) {
  std::string page = ".TH GPUPROFILE 1 \"\" \"gpuprofile " GPUPROFILE_VERSION "\"\n.nh\n.ad l\n";
  page += opening;
  for (const Command& command : commands) page += described(command);
  page += environment;
  for (const Key& key : keys()) page += described(key);
  return page + closing;
}

}  // namespace gpuprofile::tool
