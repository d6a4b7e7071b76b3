// The one file that includes CLI11.
#include "commands/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/suggest.h"
#include "cli/output.h"
#include "commands/all_commands.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

using Words = std::vector<std::string>;

constexpr auto description =
    "gpuprofile: log every CUDA kernel launch, and see where the time went.";
constexpr auto footer = R"help(Start with either of:
  gpuprofile run -- ./program
  eval "$(gpuprofile env)"; export GPU_PROFILE=1; ./program; gpuprofile report

`gpuprofile COMMAND --help` gives a command's options.)help";

void declare(CLI::App& app, const Option& option) {
  const std::string names = option.letter.empty() ? option.name : option.letter + "," + option.name;
  if (option.value.empty()) {
    app.add_flag(names)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(names)->description(option.help)->type_name(option.value);
  if (option.repeats) added->take_all();
  if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
}

void declare(CLI::App& parent, const Command& command, Words& operands) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary)->group("Commands");
  for (const Option& option : command.options) declare(app, option);
  if (!command.operands.name.empty()) {
    app.add_option(command.operands.name, operands, command.operands.help)->type_name("");
  }
  std::string examples = "Examples:";
  for (const std::string& example : command.examples) examples += "\n  " + example;
  app.footer(examples);
}

const Command& command_named(const std::vector<Command>& commands, const std::string& name) {
  Words names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw Refusal(
      formatted(R"(there is no command "{}"; did you mean "{}"? See `gpuprofile --help`.)", name,
                nearest(name, names)));
}

/// Moves another program's command line out of `words`. CLI11 would give meanings of its own to
/// some of its arguments, such as "[1,2]" and "++".
Words take_verbatim(const Command& command, Words& words) {
  auto word = words.begin() + 1;
  while (word != words.end() && word->starts_with('-') && *word != "--") {
    const bool takes_value = std::ranges::any_of(command.options, [&](const Option& option) {
      return !option.value.empty() && (*word == option.name || *word == option.letter);
    });
    word += takes_value && word + 1 != words.end() ? 2 : 1;
  }
  Words taken(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  words.erase(word, words.end());
  return taken;
}

int parse_and_run(Words words) {
  const std::vector<Command> commands = all_commands();
  Arguments arguments;
  CLI::App app(description, "gpuprofile");
  app.set_version_flag("--version", "gpuprofile " GPUPROFILE_VERSION, "Print the version and exit");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Operands");
  app.get_formatter()->column_width(24);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) declare(app, command, arguments.operands);
  app.footer(footer);

  const bool has_command = !words.empty() && !words.front().starts_with('-');
  const Command* command = has_command ? &command_named(commands, words.front()) : nullptr;
  const bool wants_help = words.size() == 2 && (words[1] == "--help" || words[1] == "-h");
  if (has_command && command->operands.with_options && !wants_help)
    return command->run({.operands = {words.begin() + 1, words.end()}});
  if (has_command && command->operands.verbatim)
    arguments.operands = take_verbatim(*command, words);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Refusal(formatted("{}. See `gpuprofile {}--help`.", error.what(),
                            has_command ? command->name + " " : ""));
  }
  if (!has_command) {
    print_to_stderr(app.help());
    return status_refused;
  }

  for (const Option& option : command->options) {
    for (const auto& given : app.get_subcommand(command->name)->get_option(option.name)->results())
      arguments.options.emplace(option.name, option.value.empty() ? "" : given);
  }
  return command->run(arguments);
}

}  // namespace

int run_command_line(Words words) {
  try {
    return parse_and_run(std::move(words));
  } catch (const std::exception& error) {
    tell(error.what());
    return status_refused;
  }
}

}  // namespace gpuprofile::tool
