// Each script completes commands, options and their choices, and leaves all else to file names.
#include "manuals/manuals.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

using Words = std::vector<std::string>;

Words spellings(const Option& option) {
  return option.letter.empty() ? Words{option.name} : Words{option.letter, option.name};
}

std::string bash_cases(const Command& command) {
  std::string cases;
  Words names{"--help"};
  for (const Option& option : command.options) {
    names.push_back(option.name);
    if (option.choices.empty()) continue;
    for (const std::string& spelling : spellings(option)) {
      cases += formatted("    {},{},*) offers='{}' ;;\n", command.name, spelling,
                         joined(option.choices, " "));
    }
  }
  return cases + formatted("    {},*,-*) offers='{}' ;;\n", command.name, joined(names, " "));
}

std::string zsh_quoted(std::string_view text) { return '"' + escaped(text, R"("$`\)") + '"'; }

std::string zsh_case(const Command& command) {
  Words specs{"'--help[List the options]'"};
  for (const Option& option : command.options) {
    const std::string action =
        option.choices.empty() ? "_files" : "(" + joined(option.choices, " ") + ")";
    const std::string value =
        option.value.empty() ? "" : formatted(":{}:{}", escaped(option.value, ":"), action);
    for (const std::string& spelling : spellings(option)) {
      specs.push_back(
          zsh_quoted(formatted("{}[{}]{}", spelling, escaped(option.help, R"([]\)"), value)));
    }
  }
  if (!command.operands.name.empty())
    specs.emplace_back(command.operands.verbatim ? "'*::program:_normal'" : "'*:file:_files'");
  return formatted("  {}) _arguments -S \\\n    {} ;;\n", command.name, joined(specs, " \\\n    "));
}

std::string fish_quoted(std::string_view text) { return "'" + escaped(text, R"('\)") + "'"; }

std::string fish_line(const Command& command, const Option& option) {
  std::string line = formatted("complete -c gpuprofile -n '__gpuprofile_at {}' -l {} -d {}",
                               command.name, option.name.substr(2), fish_quoted(option.help));
  if (!option.letter.empty()) line += " -s " + option.letter.substr(1);
  if (!option.value.empty()) line += " -r";
  if (!option.choices.empty()) line += " -f -a " + fish_quoted(joined(option.choices, " "));
  return line + "\n";
}

}  // namespace

std::string bash_completion(Commands commands) {
  Words names{"--help", "--version"};
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(command.name);
    cases += bash_cases(command);
  }
  // bash passes the word being completed as $2, and the one before as $3.
  return formatted(R"bash(_gpuprofile() {{
  local offers=
  case ${{COMP_WORDS[1]}},$3,$2 in
{}  esac
  if ((COMP_CWORD == 1)); then offers='{}'; fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$2")
}}
complete -o default -F _gpuprofile gpuprofile
)bash",
                   cases, joined(names, " "));
}

std::string zsh_completion(Commands commands) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries += "    " + zsh_quoted(command.name + ":" + command.summary) + "\n";
    cases += zsh_case(command);
  }
  return formatted(R"zsh(#compdef gpuprofile
if ((CURRENT == 2)); then
  local -a summaries=(
{}  )
  _describe command summaries
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)zsh",
                   summaries, cases);
}

std::string fish_completion(Commands commands) {
  std::string script = R"fish(function __gpuprofile_at
    set -l words (commandline -opc)
    test "$words[2]" = "$argv"
end
complete -c gpuprofile -l help -d 'List the options'
)fish";
  for (const Command& command : commands) {
    script += formatted("complete -c gpuprofile -n __gpuprofile_at -f -a {} -d {}\n", command.name,
                        fish_quoted(command.summary));
    for (const Option& option : command.options) script += fish_line(command, option);
  }
  return script;
}

}  // namespace gpuprofile::tool
