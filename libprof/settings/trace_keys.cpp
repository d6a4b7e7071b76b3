// The keys of [trace].

#include <array>

#include "base/suggest.h"
#include "settings/keys.h"

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;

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

constexpr std::array trace_table{
    Key{.section = "trace",
        .name = "kernels",
        .default_text = "*",
        .help = "The kernels to log, as globs on the name or the signature; a leading ! excludes",
        .is_list = true,
        .parse = [](const Value& v, Settings& s) { s.trace.kernels = parse_filter(v); }},
    Key{.section = "trace",
        .name = "start",
        .default_text = "on",
        .help = "When to start: on (at once), off (at cudaProfilerStart) or after a delay",
        .parse = [](const Value& v, Settings& s) { s.trace.start = parse_start(single(v)); }},
    Key{.section = "trace",
        .name = "duration",
        .default_text = "all",
        .help = "How long tracing lasts each time that it starts: all, or a time",
        .parse = [](const Value& v, Settings& s) { s.trace.duration = parse_length(single(v)); }},
    Key{.section = "trace",
        .name = "range",
        .help = "Trace only while an NVTX range whose name matches this glob is open",
        .parse = [](const Value& v, Settings& s) { s.trace.range = unquoted(single(v)); }},
    Key{.section = "trace",
        .name = "graphs",
        .default_text = "nodes",
        .help = "nodes: a line for each; whole: one for each graph launch; sampled: like sample = "
                "5%, while graphs run",
        .parse = [](const Value& v,
                    Settings& s) { s.trace.graphs = parse_word<GraphDetail>(single(v)); }},
    Key{.section = "trace",
        .name = "sample",
        .default_text = "100%",
        .help = "Trace a busy program for this share of the time, and log estimated summaries",
        .parse = [](const Value& v, Settings& s) { s.trace.sample = parse_share(single(v)); }},
    Key{.section = "trace",
        .name = "copies",
        .default_text = "true",
        .help = "Log copies and memsets",
        .parse = [](const Value& v, Settings& s) { s.trace.copies = parse_switch(single(v)); }},
    Key{.section = "trace",
        .name = "calls",
        .default_text = "true",
        .help = "Log the calls that wait, allocate, free or load, which explain idle time",
        .parse = [](const Value& v, Settings& s) { s.trace.calls = parse_switch(single(v)); }},
    Key{.section = "trace",
        .name = "stacks",
        .default_text = "first",
        .help =
            "When to take a kernel's native stack: at its first launch, every N launches, or off",
        .parse = [](const Value& v,
                    Settings& s) { s.trace.stack_every = parse_stacks(single(v)); }},
    Key{.section = "trace",
        .name = "health",
        .default_text = "true",
        .help = "Log clocks, power, temperature and throttling once a second",
        .parse = [](const Value& v, Settings& s) { s.trace.health = parse_switch(single(v)); }},
    Key{.section = "trace",
        .name = "migrations",
        .default_text = "false",
        .help = "Log the page faults and migrations of unified memory",
        .parse = [](const Value& v, Settings& s) { s.trace.migrations = parse_switch(single(v)); }},
};

}  // namespace

std::span<const Key> trace_keys() { return trace_table; }

}  // namespace gpuprofile
