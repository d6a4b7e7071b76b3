#include "fuzz/reading.h"

#include <sys/mman.h>
#include <unistd.h>

#include "format/jsonl_writer.h"
#include "fuzz/fuzzer.h"
#include "input/readers/read_log.h"

namespace gpuprofile::fuzz {

using namespace tool;

std::string path_with(std::string_view content) {
  static const int file = memfd_create("log", MFD_CLOEXEC);
  require(ftruncate(file, 0) == 0);
  require(pwrite(file, content.data(), content.size(), 0) == std::ssize(content));
  return "/proc/self/fd/" + std::to_string(file);
}

Transcript transcribe(std::string_view content) {
  Transcript transcript;
  const auto write = [&](std::string_view proc, const Record& record) {
    jsonl::write(transcript.lines, proc, record);
  };
  try {
    transcript.skipped_lines = read_log(path_with(content), write).skipped_lines;
  } catch (const ReadError&) {
    return {};
  }
  return transcript;
}

}  // namespace gpuprofile::fuzz
