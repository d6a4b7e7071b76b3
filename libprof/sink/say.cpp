#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "base/hex.h"
#include "sink/descriptor.h"
#include "sink/log.h"

namespace gpuprofile {
namespace {

constinit std::atomic<bool> stderr_known = false;
constinit struct stat first_stderr{};

/// A daemon closes its stderr, and the next file that it opens gets that number.
bool is_programs_own_file() {
  struct stat now{};
  return stderr_known && fstat(STDERR_FILENO, &now) == 0 && S_ISREG(now.st_mode) &&
         (now.st_dev != first_stderr.st_dev || now.st_ino != first_stderr.st_ino);
}

}  // namespace

void remember_stderr() {
  fstat(STDERR_FILENO, &first_stderr);
  stderr_known = true;
}

void say(std::string_view text) {
  if (is_programs_own_file()) return;
  std::string line = "gpuprofile: ";
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    // Terminals also obey U+0080 to U+009F.
    const bool is_c1 = byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (is_c1) byte = static_cast<unsigned char>(text[++i]);
    if (is_c1 || byte < 0x20 || byte == 0x7F) {
      line += "\\x" + hex_text({&byte, 1});
    } else {
      line += text[i];
    }
  }
  line += '\n';
  write_all(STDERR_FILENO, line);
}

}  // namespace gpuprofile
