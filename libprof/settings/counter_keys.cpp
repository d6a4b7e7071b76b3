// The keys of [counters] and [sampling].

#include <array>

#include "base/suggest.h"
#include "base/text.h"
#include "settings/keys.h"

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;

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

constexpr std::array counter_table{
    Key{.section = "counters",
        .name = "metrics",
        .help = "The counters to collect for each launch",
        .is_list = true,
        .parse = [](const Value& v, Settings& s) { s.counters.metrics = parse_names(v); }},
    Key{.section = "counters",
        .name = "kernels",
        .default_text = "*",
        .help = "The kernels to count, as globs like those of [trace]",
        .is_list = true,
        .parse = [](const Value& v, Settings& s) { s.counters.kernels = parse_filter(v); }},
    Key{.section = "counters",
        .name = "devices",
        .default_text = "all",
        .help = "The devices to count and sample on, by their numbers in the program",
        .is_list = true,
        .parse = [](const Value& v, Settings& s) { s.counters.devices = parse_devices(v); }},
    Key{.section = "counters",
        .name = "launches",
        .default_text = "all",
        .help = "Which to count: all; first N or every N of each kernel and shape; or budget 2% of "
                "the time",
        .parse = [](const Value& v,
                    Settings& s) { s.counters.launches = parse_launches(single(v)); }},
    Key{.section = "counters",
        .name = "replay",
        .default_text = "auto",
        .help =
            "For several passes, auto reruns a kernel, and never spreads them over its launches",
        .parse =
            [](const Value& v, Settings& s) {
              s.counters.replay = parse_keyword(single(v), {"auto", "never"}) == 0;
            }},
    Key{.section = "sampling",
        .name = "interval",
        .default_text = "off",
        .help = "How often to log the activity of the whole GPU, such as 1ms",
        .parse =
            [](const Value& v, Settings& s) {
              s.counters.sampling_interval = parse_sampling_interval(single(v));
            }},
};

}  // namespace

std::span<const Key> counter_keys() { return counter_table; }

}  // namespace gpuprofile
