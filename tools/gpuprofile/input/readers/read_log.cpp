#include "input/readers/read_log.h"

#include <sys/stat.h>

#include <array>

#include "base/text.h"
#include "input/readers/jsonl_owners.h"
#include "input/readers/line_source.h"
#include "input/readers/near_misses.h"
#include "input/tables/formats.h"
#include "input/torch/torch_reader.h"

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
    Format{"a trace of torch.profiler", torch::is_trace, torch::read_trace},
    Format{"our CSV", tables::is_csv, tables::read_csv},
    Format{"nsys's cuda_gpu_trace as CSV", tables::is_nsys, tables::read_nsys},
    Format{"ncu's --csv", tables::is_ncu, tables::read_ncu},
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

const Format& format_of(LineSource& source) {
  const std::string_view head = source.head();
  refuse_known_binary(source.path(), head);
  for (const Format& format : formats) {
    if (format.recognises(head)) return format;
  }
  if (looks_like_a_rewritten_log(head)) {
    throw ReadError(source.path() +
                    " looks like a log that was saved as other JSON. Each record must have a line "
                    "of its own, ending in a line feed, and its numbers must not be in quotes. "
                    "`jq -c .` writes that, or `jq -c '.[]'` for an array.");
  }
  refuse_known_text(source.path(), head);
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
  const bool may_be_one =
      name.ends_with(".csv") || name.ends_with(".log") || name.ends_with(".json");
  // Opening a FIFO would wait for a writer.
  return may_be_one && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && is_log(path);
}

}  // namespace gpuprofile::tool
