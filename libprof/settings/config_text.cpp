#include "settings/config_text.h"

#include <algorithm>

#include "base/text.h"
#include "settings/messages.h"

namespace gpuprofile {
namespace {

constexpr size_t max_notes_per_file = 20;

std::string_view without_comment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    const bool starts_word = i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t';
    if (starts_word && (line[i] == '#' || line[i] == ';')) return line.substr(0, i);
  }
  return line;
}

/// Text that is pasted from a web page has no-break spaces, which look like any other.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::string plain;
  while (!text.empty()) {
    const bool is_space = text.starts_with(no_break_space);
    plain += is_space ? ' ' : text.front();
    text.remove_prefix(is_space ? no_break_space.size() : 1);
  }
  return plain;
}

std::vector<ConfigLine> split_lines(std::string_view text, const std::string& name) {
  std::vector<ConfigLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view raw = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(raw.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    const std::string_view content = trim(without_comment(raw));
    if (content.empty()) continue;
    lines.push_back({{std::string(content), name + ":" + std::to_string(number)},
                     raw.front() != content.front()});
  }
  return lines;
}

/// By a majority of the lines, so that one stray "=" does not turn a list of words into INI.
bool is_ini(std::span<const ConfigLine> lines) {
  int64_t votes_for_ini = 0;
  for (const ConfigLine& line : lines) {
    if (line.text.starts_with('[')) return true;
    if (line.text.find('=') != std::string::npos && !sets_old_option(line)) {
      ++votes_for_ini;
    } else if (!line.indented) {
      --votes_for_ini;
    }
  }
  return votes_for_ini > 0;
}

}  // namespace

void apply_config(std::string_view text, const std::string& name, Settings& settings) {
  if (text.find('\0') != std::string_view::npos) {
    settings.notes.push_back(messages::config_not_text({name}));
    return;
  }
  const size_t max_notes = settings.notes.size() + max_notes_per_file;
  const std::vector<ConfigLine> lines =
      split_lines(with_plain_spaces(without_byte_order_mark(text)), name);
  if (is_ini(lines)) {
    apply_ini(lines, settings);
  } else if (2 * std::ranges::count_if(lines, fits_word_list) >= std::ssize(lines)) {
    apply_word_list(lines, settings);
  } else {
    settings.notes.push_back(messages::not_a_config({name}));
  }
  if (settings.notes.size() > max_notes) {
    const std::string hidden = std::to_string(settings.notes.size() - max_notes);
    settings.notes.resize(max_notes);
    settings.notes.push_back(messages::too_many_mistakes({name, hidden}));
  }
}

}  // namespace gpuprofile
