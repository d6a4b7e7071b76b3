#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstring>

namespace gpuprofile {

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return "";
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (is_upper(c)) c += 'a' - 'A';
  }
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    if (is_lower(c)) c -= 'a' - 'A';
  }
  return upper;
}

std::string capitalised(std::string_view word) {
  return word.empty() ? "" : upper_case(word.substr(0, 1)).append(word.substr(1));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string excerpt(std::string_view text) {
  constexpr size_t max_bytes = 120;
  if (text.size() <= max_bytes) return std::string(text);
  return std::string(text.substr(0, max_bytes)).append("...");
}

std::string error_text(int error) {
  const locale_t english = newlocale(LC_ALL_MASK, "C", nullptr);
  std::string text = strerror_l(error, english);
  freelocale(english);
  return text;
}

bool read_up_to(int fd, size_t max_bytes, std::string& out) {
  std::array<char, 4096> block{};
  while (out.size() < max_bytes) {
    const ssize_t count = read(fd, block.data(), std::min(block.size(), max_bytes - out.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) out.append(block.data(), count);
  }
  return true;
}

std::string read_start_of(const std::string& path, size_t max_bytes) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return "";
  std::string text;
  read_up_to(fd, max_bytes, text);
  close(fd);
  return text;
}

}  // namespace gpuprofile
