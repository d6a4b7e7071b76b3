#include "settings/keys.h"

#include <array>
#include <bit>

#include "base/suggest.h"
#include "base/text.h"
#include "settings/messages.h"

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;

Duration parse_interval(std::string_view text) {
  const Duration interval = parse_duration(text);
  if (interval < 1ms) throw BadValue{"the shortest interval is 1ms."};
  return interval;
}

std::optional<Duration> parse_start(std::string_view text) {
  if (const auto on = switch_position(text)) return *on ? std::optional(0ns) : std::nullopt;
  if (text.find_first_of("0123456789") != std::string_view::npos) return parse_duration(text);
  const std::array<std::string, 2> words{"on", "off"};
  throw BadValue{"expected on, off or a delay such as 5min. Did you mean \"" +
                 nearest(text, words) + "\"?"};
}

std::optional<Duration> parse_length(std::string_view text) {
  if (text.find_first_of("0123456789") != std::string_view::npos) return parse_duration(text);
  parse_keyword(text, {"all"});
  return {};
}

int64_t parse_stacks(std::string_view text) {
  if (const auto on = switch_position(text)) return *on ? INT64_MAX : 0;
  if (const auto count = parse_word_and_count(text, "every")) return *count;
  constexpr std::array<int64_t, 3> every{INT64_MAX, 1, 0};
  return every.at(parse_keyword(text, {"first", "all", "off"}));
}

std::vector<int64_t> parse_devices(const Value& value) {
  const std::vector<Written> words = parse_names(value);
  if (words.size() == 1 && lower_case(words.front().text) == "all") return {};
  std::vector<int64_t> devices;
  for (const Written& word : words) {
    if (const auto device = parse_natural(word.text)) devices.push_back(*device);
  }
  if (devices.empty() || devices.size() != words.size()) {
    throw BadValue{"expected all, or the numbers of devices, such as 0, 2."};
  }
  return devices;
}

LaunchChoice parse_launches(std::string_view text) {
  using enum LaunchChoice::Rule;
  constexpr std::string_view budget_word = "budget";
  if (const auto count = parse_word_and_count(text, "first")) return {first, *count};
  if (const auto count = parse_word_and_count(text, "every")) return {every, *count};
  if (lower_case(text).starts_with(budget_word)) {
    return {.rule = budget, .share = parse_share(trim(text.substr(budget_word.size())))};
  }
  if (lower_case(text) == "all") return {};
  const std::array<std::string, 4> examples{"all", "first 10", "every 10", "budget 2%"};
  throw BadValue{"expected all, first N, every N or a budget. Did you mean \"" +
                 nearest(text, examples) + "\"?"};
}

std::optional<Duration> parse_sampling_interval(std::string_view text) {
  if (switch_position(text) == false) return {};
  const Duration interval = parse_duration(text);
  // Reading one sample takes about this long, so a shorter interval could never be kept up with.
  if (interval < 200us) throw BadValue{"expected off, or a time of at least 200us."};
  return interval;
}

int64_t parse_period(std::string_view text) {
  const int64_t cycles = parse_natural(text).value_or(0);
  if (cycles < 32 || cycles > INT32_MAX || !std::has_single_bit(static_cast<uint64_t>(cycles)))
    throw BadValue{"expected a power of two from 32 up, such as 4096 or 65536."};
  return cycles;
}

std::vector<Written> parse_metrics(const Value& value) {
  std::vector<Written> names = parse_names(value);
  for (Written& name : names) {
    name.is_optional = name.text.size() > 1 && name.text.ends_with('?');
    if (name.is_optional) name.text.pop_back();
  }
  return names;
}

/// The file or the variable that holds it.
std::string layer_of(const Value& value) {
  const std::string& origin = value.front().origin;
  return origin.substr(0, origin.rfind(':'));
}

/// Whoever narrows a preset's launches means those of PC sampling too.
void set_counted_launches(const Value& value, Settings& settings) {
  settings.counters.launches = parse_launches(single(value));
  if (settings.counters.source.launches_from == layer_of(value)) return;
  settings.counters.source.launches.reset();
  std::erase_if(settings.chosen, [](const auto& set) { return set.first == "source.launches"; });
}

constexpr bool as_list = true;

/// The section, the name, the default, the help, and how a value is taken.
constexpr auto key_table = std::to_array<Key>({
    {"log", "path", default_log_name,
     "The log's file or folder; a name that ends in .zst is compressed",
     [](const Value& v, Settings& s) { s.log.path = parse_path(single(v)); }},
    {"log", "flush", "200ms", "How often finished work is written to the log",
     [](const Value& v, Settings& s) { s.log.flush = parse_interval(single(v)); }},
    {"log", "mode", "0600", "The permissions of a new log, in octal",
     [](const Value& v, Settings& s) { s.log.mode = parse_mode(single(v)); }},
    {"log", "quiet", "false", "Leave out the closing line on stderr; warnings still appear",
     [](const Value& v, Settings& s) { s.log.quiet = parse_switch(single(v)); }},
    {"log", "exit_wait", "5s", "How long an exit waits for work that is still on the GPU",
     [](const Value& v, Settings& s) { s.log.exit_wait = parse_duration(single(v)); }},
    {"log", "index", "",
     "A file to which each process adds its id and the absolute path of its log",
     [](const Value& v, Settings& s) { s.log.index = single(v); }},
    {"log", "detail", "launches",
     "launches: a line for each; summary: totals and histograms for each interval",
     [](const Value& v, Settings& s) { s.log.detail = parse_word<Detail>(single(v)); }},
    {"log", "interval", "10s", "The time that one summary line covers",
     [](const Value& v, Settings& s) { s.log.interval = parse_interval(single(v)); }},
    {"log", "max_size", "2GiB",
     "Detail drops to summary at this size, or sooner on a disk with little room",
     [](const Value& v, Settings& s) { s.log.max_bytes = parse_size(single(v)); }},
    {"log", "arguments", "true", "Log the program's arguments as well as its name",
     [](const Value& v, Settings& s) { s.log.arguments = parse_switch(single(v)); }},
    {"log", "csv", "false",
     "Write a table of launches in place of JSON Lines, as a name that ends in .csv does",
     [](const Value& v, Settings& s) { s.log.csv = parse_switch(single(v)); }},
    {"log", "scratch", "",
     "A local folder in which the log is written, to be moved to its path at exit",
     [](const Value& v, Settings& s) { s.log.scratch = single(v); }},

    {"trace", "kernels", "*",
     "The kernels to log, as globs on the name or the signature; a leading ! excludes",
     [](const Value& v, Settings& s) { s.trace.kernels = parse_filter(v); }, as_list},
    {"trace", "start", "on",
     "When to start: on (at once), off (at cudaProfilerStart) or after a delay",
     [](const Value& v, Settings& s) { s.trace.start = parse_start(single(v)); }},
    {"trace", "duration", "all", "How long tracing lasts each time that it starts: all, or a time",
     [](const Value& v, Settings& s) { s.trace.duration = parse_length(single(v)); }},
    {"trace", "range", "", "Trace only while an NVTX range whose name matches this glob is open",
     [](const Value& v, Settings& s) { s.trace.range = unquoted(single(v)); }},
    {"trace", "graphs", "nodes",
     "nodes: a line for each; whole: one for each graph launch; sampled: like sample = "
     "5%",
     [](const Value& v, Settings& s) { s.trace.graphs = parse_word<GraphDetail>(single(v)); }},
    {"trace", "sample", "100%",
     "Below 100%, time only a sample of launches, at about a tenth of this cost, and log estimates",
     [](const Value& v, Settings& s) { s.trace.sample = parse_share(single(v)); }},
    {"trace", "copies", "true", "Log copies and memsets",
     [](const Value& v, Settings& s) { s.trace.copies = parse_switch(single(v)); }},
    {"trace", "calls", "true",
     "Log the calls that wait, allocate, free or load, which explain idle time",
     [](const Value& v, Settings& s) { s.trace.calls = parse_switch(single(v)); }},
    {"trace", "stacks", "first",
     "When to take a kernel's native stack: first, or every N launches. off takes no stack at all",
     [](const Value& v, Settings& s) { s.trace.stack_every = parse_stacks(single(v)); }},
    {"trace", "health", "true", "Log clocks, power, temperature and throttling once a second",
     [](const Value& v, Settings& s) { s.trace.health = parse_switch(single(v)); }},
    {"trace", "migrations", "false", "Log the page faults and migrations of unified memory",
     [](const Value& v, Settings& s) { s.trace.migrations = parse_switch(single(v)); }},

    {"counters", "metrics", "", "The counters to collect for each launch",
     [](const Value& v, Settings& s) { s.counters.metrics = parse_metrics(v); }, as_list},
    {"counters", "kernels", "*", "The kernels to count, as globs like those of [trace]",
     [](const Value& v, Settings& s) { s.counters.kernels = parse_filter(v); }, as_list},
    {"counters", "devices", "all",
     "The devices for counters, PC sampling and PM sampling, by their numbers in the program",
     [](const Value& v, Settings& s) { s.counters.devices = parse_devices(v); }, as_list},
    {"counters", "launches", "all",
     "Which to count: all; first N or every N of each kernel and shape; or budget 2% of "
     "the time",
     set_counted_launches},
    {"counters", "replay", "auto",
     "For several passes, auto reruns a kernel, and never spreads them over its launches",
     [](const Value& v, Settings& s) {
       s.counters.replay = parse_keyword(single(v), {"auto", "never"}) == 0;
     }},

    {"source", "lines", "false",
     "Sample kernels' instructions, to find their hot lines and stall reasons",
     [](const Value& v, Settings& s) { s.counters.source.lines = parse_switch(single(v)); }},
    {"source", "kernels", "", "The kernels to sample, if not those of [counters]",
     [](const Value& v, Settings& s) {
       if (v.size() > 1 || !single(v).empty()) s.counters.source.kernels = parse_filter(v);
     },
     as_list},
    {"source", "launches", "", "The launches to sample, if not as in [counters]",
     [](const Value& v, Settings& s) {
       if (!single(v).empty()) s.counters.source.launches = parse_launches(single(v));
       s.counters.source.launches_from = layer_of(v);
     }},
    {"source", "period", "16384", "The cycles between two samples of an SM: a power of two",
     [](const Value& v, Settings& s) {
       s.counters.source.period_cycles = parse_period(single(v));
     }},

    {"sampling", "interval", "off", "How often to log the activity of the whole GPU, such as 1ms",
     [](const Value& v, Settings& s) {
       s.counters.sampling_interval = parse_sampling_interval(single(v));
     }},
});

std::string on_one_line(const Value& value) {
  std::string text;
  for (const Written& line : value) {
    if (!text.empty()) text += text.ends_with(',') ? " " : ", ";
    text += line.text;
  }
  return text;
}

}  // namespace

std::string Key::full_name() const { return std::string(section) + "." + std::string(name); }

std::string Key::variable() const {
  return "GPU_PROFILE_" + upper_case(section) + "_" + upper_case(name);
}

std::span<const Key> keys() { return key_table; }

const Key* find_key(std::string_view section, std::string_view name) {
  for (const Key& key : keys()) {
    if (key.section == section && key.name == name) return &key;
  }
  return nullptr;
}

void set_key(const Key& key, const Value& value, Settings& settings) {
  const std::string text = on_one_line(value);
  try {
    key.parse(value, settings);
  } catch (const BadValue& bad) {
    settings.notes.push_back(
        messages::bad_value({value.front().origin, key.name, excerpt(text), bad.advice}));
    return;
  }
  const std::string name = key.full_name();
  std::erase_if(settings.chosen, [&](const auto& earlier) { return earlier.first == name; });
  settings.chosen.emplace_back(name, text);
}

}  // namespace gpuprofile
