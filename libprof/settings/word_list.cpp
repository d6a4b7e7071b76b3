// The config of NVIDIA's old command-line profiler: one option or counter on each line.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "settings/config_text.h"
#include "settings/keys.h"
#include "settings/messages.h"

namespace gpuprofile {
namespace {

/// A word that is no counter, and the columns that it adds to the old log.
struct OldOption {
  std::string_view name;
  legacy::Columns columns = 0;
};

constexpr auto old_options = [] {
  using namespace legacy;
  constexpr Columns grid = columns(grid_x, grid_y);
  constexpr Columns block = columns(block_x, block_y, block_z);
  return std::to_array<OldOption>({
      {"timestamp", columns(timestamp)},
      {"gpustarttimestamp", columns(gpu_start)},
      {"gpuendtimestamp", columns(gpu_end)},
      {"gridsize", grid},
      {"gridsize3d", grid | columns(grid_z)},
      {"threadblocksize", block},
      {"dynsmemperblock", columns(smem_dynamic)},
      {"stasmemperblock", columns(smem_static)},
      {"regperthread", columns(regs)},
      {"streamid", columns(stream)},
      {"cacheconfigexecuted", columns(cache_executed)},
      {"cacheconfigrequested", columns(cache_requested)},
      {"memtransfersize", columns(transfer_size)},
      {"memtransferdir", columns(transfer_direction)},
      {"memtransferhostmemtype", columns(transfer_host_memory)},
      // OpenCL's words for the same.
      {"ndrangesize", grid},
      {"ndrangesize3d", grid | columns(grid_z)},
      {"workgroupsize", block},
      {"stasmemperworkgroup", columns(smem_static)},
      {"regperworkitem", columns(regs)},
      // What is always so.
      {"method"},
      {"gputime"},
      {"cputime"},
      {"occupancy"},
      {"countermodeaggregate"},
      {"conckerneltrace"},
      // No known log shows what these gave.
      {"localblocksize"},
      {"cudadevice"},
  });
}();

constexpr std::string_view start_option = "enableonstart";
constexpr std::string_view form_option = "profilelogformat";

std::string first_word(const ConfigLine& line) {
  return lower_case(line.text.substr(0, line.text.find_first_of(" \t=")));
}

std::string argument_of(const ConfigLine& line) {
  const std::string_view rest = trim(std::string_view(line.text).substr(first_word(line).size()));
  return std::string(rest.starts_with('=') ? trim(rest.substr(1)) : rest);
}

void set_row_form(const ConfigLine& line, std::string_view form, Settings& settings) {
  try {
    const bool csv = parse_keyword(form, {"kvp", "csv"}) == 1;
    if (settings.log.legacy) settings.log.csv = csv;
  } catch (const BadValue& bad) {
    settings.notes.push_back(
        messages::bad_value({line.origin, "profilelogformat", excerpt(form), bad.advice}));
  }
}

}  // namespace

bool sets_old_option(const ConfigLine& line) {
  const std::string word = first_word(line);
  return word == start_option || word == form_option;
}

bool fits_word_list(const ConfigLine& line) {
  const std::string& text = line.text;
  const bool is_prose = text.find('_') == std::string::npos &&
                        std::ranges::count(text, ' ') > std::ranges::count(text, ',') + 2;
  const auto is_name = [](const Written& name) {
    return name.text.find_first_of("0123456789\"'{<") != 0;
  };
  return sets_old_option(line) || (!is_prose && std::ranges::all_of(parse_names({line}), is_name));
}

void apply_word_list(std::span<const ConfigLine> lines, Settings& settings) {
  settings.legacy.config = true;
  settings.counters.other_words = {std::string(start_option), std::string(form_option)};
  for (const OldOption& option : old_options)
    settings.counters.other_words.emplace_back(option.name);
  Value counters;
  for (const ConfigLine& line : lines) {
    const std::string word = first_word(line);
    if (word == start_option) {
      set_key(*find_key("trace", "start"), {{argument_of(line), line.origin}}, settings);
    } else if (word == form_option) {
      set_row_form(line, argument_of(line), settings);
    } else {
      for (Written& name : parse_names({line})) {
        const auto* option =
            std::ranges::find(old_options, lower_case(name.text), &OldOption::name);
        if (option != old_options.end()) {
          settings.log.legacy_columns |= option->columns;
        } else {
          counters.push_back(std::move(name));
        }
      }
    }
  }
  if (!counters.empty()) set_key(*find_key("counters", "metrics"), counters, settings);
}

}  // namespace gpuprofile
