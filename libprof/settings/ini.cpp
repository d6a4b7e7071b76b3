// INI files, through inih. It cuts long lines, takes every indented line for a continuation and
// reports only its first error, so it is fed one tidy line at a time.
#include <ini.h>

#include <algorithm>
#include <map>

#include "base/suggest.h"
#include "base/text.h"
#include "settings/config_text.h"
#include "settings/keys.h"
#include "settings/messages.h"

namespace gpuprofile {
namespace {

/// The section whose keys are the user's own names.
constexpr std::string_view define_section = "define";

/// One line, and the indented lines that continue it.
struct Statement {
  const ConfigLine* line = nullptr;
  Value continuation;
  /// What did not fit in inih's buffer.
  std::string_view overflow;
  /// What inih made of it. No key: a section's heading, or a mistake.
  std::string section, key, value;

  bool is_heading() const { return line->text.starts_with('['); }
};

bool is_assignment(std::string_view text) {
  const size_t name_size = std::ranges::find_if_not(text, is_word_character) - text.begin();
  return name_size > 0 && trim(text.substr(name_size)).starts_with('=');
}

std::vector<Statement> group_lines(std::span<const ConfigLine> lines) {
  std::vector<Statement> statements;
  for (const ConfigLine& line : lines) {
    const bool continues = line.indented && !statements.empty() && !statements.back().is_heading();
    if (continues && !is_assignment(line.text) && !line.text.starts_with('[')) {
      statements.back().continuation.push_back(line);
    } else {
      statements.push_back({.line = &line});
    }
  }
  return statements;
}

std::string_view heading_name(std::string_view heading) {
  return trim(heading.substr(1, heading.find(']') - 1));
}

/// Fills in each statement's section, key and value.
void parse(std::vector<Statement>& statements) {
  struct Cursor {
    std::vector<Statement>& statements;
    size_t next = 0;
  } cursor{statements};

  const auto feed = [](char* buffer, int size, void* state) -> char* {
    auto& [all, next] = *static_cast<Cursor*>(state);
    if (next == all.size()) return nullptr;
    Statement& statement = all[next++];
    const std::string_view text = statement.line->text;
    const size_t room = size - sizeof "[]\n";
    std::string fed(trim(text.substr(0, room)));
    statement.overflow = text.substr(fed.size());
    if (statement.is_heading()) fed = "[" + std::string(heading_name(fed)) + "]";
    buffer[fed.copy(buffer, fed.size())] = '\0';
    return buffer;
  };
  const auto take = [](void* state, const char* section, const char* key, const char* value) {
    auto& [all, next] = *static_cast<Cursor*>(state);
    Statement& statement = all[next - 1];
    statement.section = lower_case(section);
    statement.key = key;
    statement.value = unquoted(trim(value + std::string(statement.overflow)));
    return 1;
  };
  ini_parse_stream(feed, &cursor, take, &cursor);
}

bool is_section(std::string_view name) {
  return name == define_section || std::ranges::count(keys(), name, &Key::section) > 0;
}

/// One word of every key, or of those in `section`.
std::vector<std::string> words_of_keys(std::string_view Key::* word,
                                       std::string_view section = "") {
  std::vector<std::string> words;
  for (const Key& key : keys()) {
    if (section.empty() || key.section == section) words.emplace_back(key.*word);
  }
  return words;
}

void check_heading(const ConfigLine& line, std::vector<Note>& notes) {
  const std::string name = excerpt(heading_name(line.text));
  if (!is_section(lower_case(name))) {
    std::vector<std::string> sections = words_of_keys(&Key::section);
    sections.emplace_back(define_section);
    notes.push_back(messages::unknown_section({line.origin, name, nearest(name, sections)}));
  } else if (line.text.find(']') != line.text.size() - 1) {
    notes.push_back(messages::bad_section_line({line.origin, excerpt(line.text), name}));
  }
}

Note explain_unknown_key(const Statement& statement) {
  const std::string& origin = statement.line->origin;
  const std::string written = excerpt(statement.key);
  const std::string meant = nearest(written, words_of_keys(&Key::name));
  if (statement.section.empty() || meant == lower_case(written)) {
    const Key& home = *std::ranges::find(keys(), meant, &Key::name);
    return messages::misplaced_key({origin, written, meant, home.section});
  }
  return messages::unknown_key({origin, written, statement.section,
                                nearest(written, words_of_keys(&Key::name, statement.section))});
}

Note explain_stray_line(const Written& line) {
  return messages::bad_config_line({line.origin, excerpt(line.text)});
}

void assign(const Key& key, const Statement& statement, Settings& settings) {
  Value value{{statement.value, statement.line->origin}};
  for (const Written& more : statement.continuation) {
    if (key.is_list) {
      value.push_back(more);
    } else {
      settings.notes.push_back(explain_stray_line(more));
    }
  }
  set_key(key, value, settings);
}

void define(const Statement& statement, Settings& settings) {
  const std::string& name = statement.key;
  Written expression{statement.value, statement.line->origin};
  for (const Written& more : statement.continuation) expression.text += " " + more.text;
  if (is_digit(name.front()) || !std::ranges::all_of(name, is_word_character)) {
    settings.notes.push_back(
        messages::bad_value({expression.origin, "a counter's name", excerpt(name),
                             "expected letters, digits and underscores, with no digit first."}));
    return;
  }
  const std::string lower = lower_case(name);
  std::vector<Definition>& all = settings.counters.definitions;
  std::erase_if(all, [&](const Definition& earlier) { return lower_case(earlier.name) == lower; });
  all.push_back({name, std::move(expression)});
}

}  // namespace

void apply_ini(std::span<const ConfigLine> lines, Settings& settings) {
  std::vector<Statement> statements = group_lines(lines);
  parse(statements);
  std::map<std::string, std::string> set_at;
  const auto note_repeat = [&](const Statement& statement) {
    const std::string name = lower_case(statement.key);
    const std::string& origin = statement.line->origin;
    const auto [earlier, first] = set_at.emplace(statement.section + "." + name, origin);
    if (first) return;
    settings.notes.push_back(messages::repeated_key({origin, excerpt(name), earlier->second}));
  };
  for (const Statement& statement : statements) {
    const ConfigLine& line = *statement.line;
    if (statement.is_heading()) {
      check_heading(line, settings.notes);
    } else if (statement.key.empty()) {
      settings.notes.push_back(explain_stray_line(line));
    } else if (statement.section == define_section) {
      note_repeat(statement);
      define(statement, settings);
    } else if (const Key* key = find_key(statement.section, lower_case(statement.key))) {
      note_repeat(statement);
      assign(*key, statement, settings);
    } else if (statement.section.empty() || is_section(statement.section)) {
      settings.notes.push_back(explain_unknown_key(statement));
    }
  }
}

}  // namespace gpuprofile
