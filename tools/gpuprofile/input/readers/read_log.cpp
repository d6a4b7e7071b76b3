#include "input/readers/read_log.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "input/readers/jsonl_owners.h"
#include "input/readers/line_source.h"
#include "input/tables/formats.h"
#include "input/tables/lines.h"

namespace gpuprofile::tool {
namespace {

int64_t read_jsonl(LineSource& source, const RecordSink& sink) {
  jsonl::Parser parser;
  jsonl::Owners owners(source.path());
  int64_t skipped = 0;
  for (std::string block; source.next(block);) {
    const jsonl::ParsedBlock& parsed = parser.parse(block);
    for (const jsonl::Line& line : parsed.lines) sink(owners.of(line), line.record);
    skipped += parsed.skipped;
  }
  return skipped;
}

struct Format {
  /// Completes "Expected ...".
  std::string_view description;
  bool (*recognises)(std::string_view head);
  /// Returns how many lines it skipped.
  int64_t (*read)(LineSource&, const RecordSink&);
};

constexpr std::array formats = {
    Format{R"(JSON Lines in UTF-8, such as {"type":"kernel","name":...})", jsonl::recognises,
           read_jsonl},
    Format{"our CSV", tables::is_csv, tables::read_csv},
    Format{"nvprof's --csv --print-gpu-trace", tables::is_nvprof, tables::read_nvprof},
    Format{"a log of CUDA_PROFILE=1", tables::is_legacy, tables::read_legacy},
};

std::string expected_formats() {
  std::string text;
  for (const Format& format : formats) {
    text.append(text.empty() ? "Expected " : ", or ").append(format.description);
  }
  return text + ", plain or compressed with zstd or gzip.";
}

/// Something else that nvprof prints.
struct NearMiss {
  /// In its header, in lower case.
  std::array<std::string_view, 4> words;
  std::string_view what;
};

constexpr auto near_misses = std::to_array<NearMiss>({
    {{"start", "duration", "grid size", "name"}, "trace as text, whose figures are rounded"},
    {{"time(%)", "calls", "avg", "name"}, "summary, which has no row for each launch"},
    {{"invocations", "name", "min", "avg"}, "summary of counters, which has no times"},
    {{"device", "context", "stream", "kernel"}, "trace of counters, which has no times"},
});

void refuse_near_miss(const std::string& path, std::string_view head) {
  for (const NearMiss& miss : near_misses) {
    const auto is_header = [&](std::string_view line) {
      return std::ranges::all_of(miss.words,
                                 [&](auto word) { return tables::mentions(line, word); });
    };
    if (!tables::any_line(head, is_header)) continue;
    throw ReadError(path + " is not a log: it looks like nvprof's " + std::string(miss.what) +
                    ". Use `nvprof --csv --print-gpu-trace` with no --metrics or --events, or "
                    "`gpuprofile run`.");
  }
}

const Format& format_of(LineSource& source) {
  const std::string_view head = source.head();
  for (const Format& format : formats) {
    if (format.recognises(head)) return format;
  }
  if (looks_like_a_rewritten_log(head)) {
    throw ReadError(source.path() +
                    " looks like a log that was saved as other JSON. Each record must have a line "
                    "of its own, ending in a line feed, and its numbers must not be in quotes. "
                    "`jq -c .` writes that, or `jq -c '.[]'` for an array.");
  }
  refuse_near_miss(source.path(), head);
  std::string text = source.path() + (head.empty() ? " is empty. " : " is not a log. ");
  for (const std::string& warning : source.damage().warnings) text += warning + " ";
  throw ReadError(text + expected_formats());
}

/// In lower case, without its folders and without ".zst" or ".gz".
std::string plain_name(std::string_view path) {
  return lower_case(without_codec_suffix(path.substr(path.rfind('/') + 1)));
}

}  // namespace

Damage read_log(const std::string& path, const RecordSink& sink) {
  LineSource source(path);
  return read_log(source, sink);
}

Damage read_log(LineSource& source, const RecordSink& sink) {
  const int64_t skipped = format_of(source).read(source, sink);
  Damage damage = source.damage();
  damage.skipped_lines += skipped;
  return damage;
}

bool looks_like_a_rewritten_log(std::string_view head) {
  const std::string_view text = trim(without_byte_order_mark(head));
  return (text.starts_with('{') || text.starts_with('[')) && contains(text, R"("type")") &&
         contains(text, R"("proc")");
}

bool is_log(const std::string& path) {
  try {
    LineSource source(path);
    format_of(source);
    return true;
  } catch (const ReadError&) {
    return false;
  }
}

bool is_named_like_a_log(std::string_view path) {
  const std::string name = plain_name(path);
  const bool is_default = name.starts_with("gpu_profile_") || name.starts_with("cuda_profile") ||
                          name.starts_with("opencl_profile");
  return name.ends_with(".jsonl") || (is_default && holds_a_table(std::string(path)));
}

bool holds_a_table(const std::string& path) {
  const std::string name = plain_name(path);
  struct stat status{};
  // Opening a FIFO would wait for a writer.
  return (name.ends_with(".csv") || name.ends_with(".log")) && stat(path.c_str(), &status) == 0 &&
         S_ISREG(status.st_mode) && is_log(path);
}

}  // namespace gpuprofile::tool
