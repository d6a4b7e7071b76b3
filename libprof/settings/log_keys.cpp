// The keys of [log].

#include <array>

#include "settings/keys.h"

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;

Duration parse_interval(std::string_view text) {
  const Duration interval = parse_duration(text);
  if (interval < 1ms) throw BadValue{"the shortest interval is 1ms."};
  return interval;
}

constexpr std::array log_table{
    Key{.section = "log",
        .name = "path",
        .default_text = default_log_name,
        .help = "The log's file or folder; a name that ends in .zst is compressed",
        .parse = [](const Value& v, Settings& s) { s.log.path = parse_path(single(v)); }},
    Key{.section = "log",
        .name = "flush",
        .default_text = "200ms",
        .help = "How often finished work is written to the log",
        .parse = [](const Value& v, Settings& s) { s.log.flush = parse_interval(single(v)); }},
    Key{.section = "log",
        .name = "mode",
        .default_text = "0600",
        .help = "The permissions of a new log, in octal",
        .parse = [](const Value& v, Settings& s) { s.log.mode = parse_mode(single(v)); }},
    Key{.section = "log",
        .name = "quiet",
        .default_text = "false",
        .help = "Leave out the closing line on stderr; warnings still appear",
        .parse = [](const Value& v, Settings& s) { s.log.quiet = parse_switch(single(v)); }},
    Key{.section = "log",
        .name = "exit_wait",
        .default_text = "5s",
        .help = "How long an exit waits for work that is still on the GPU",
        .parse = [](const Value& v, Settings& s) { s.log.exit_wait = parse_duration(single(v)); }},
    Key{.section = "log",
        .name = "index",
        .help = "A file to which each process adds its id and the absolute path of its log",
        .parse = [](const Value& v, Settings& s) { s.log.index = single(v); }},
    Key{.section = "log",
        .name = "detail",
        .default_text = "launches",
        .help = "launches: a line for each; summary: totals and histograms for each interval",
        .parse = [](const Value& v, Settings& s) { s.log.detail = parse_word<Detail>(single(v)); }},
    Key{.section = "log",
        .name = "interval",
        .default_text = "10s",
        .help = "The time that one summary line covers",
        .parse = [](const Value& v, Settings& s) { s.log.interval = parse_interval(single(v)); }},
    Key{.section = "log",
        .name = "max_size",
        .default_text = "2GiB",
        .help = "Detail drops to summary at this size, or sooner on a disk with little room",
        .parse = [](const Value& v, Settings& s) { s.log.max_bytes = parse_size(single(v)); }},
    Key{.section = "log",
        .name = "arguments",
        .default_text = "true",
        .help = "Log the program's arguments as well as its name",
        .parse = [](const Value& v, Settings& s) { s.log.arguments = parse_switch(single(v)); }},
    Key{.section = "log",
        .name = "csv",
        .default_text = "false",
        .help =
            "Write a table of launches in place of JSON Lines, as a name that ends in .csv does",
        .parse = [](const Value& v, Settings& s) { s.log.csv = parse_switch(single(v)); }},
    Key{.section = "log",
        .name = "scratch",
        .help = "A local folder in which the log is written, to be moved to its path at exit",
        .parse = [](const Value& v, Settings& s) { s.log.scratch = single(v); }},
};

}  // namespace

std::span<const Key> log_keys() { return log_table; }

}  // namespace gpuprofile
