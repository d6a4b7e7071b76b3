#include "export/row_spool.h"

#include <string>

namespace gpuprofile::tool {

void RowSpool::add(std::string_view row, size_t counters) {
  const Prefix prefix{static_cast<uint32_t>(row.size()), static_cast<uint32_t>(counters)};
  file_.append(std::as_bytes(std::span(&prefix, 1)));
  file_.append(std::as_bytes(std::span(row)));
}

void RowSpool::drain(const std::function<void(std::string_view, size_t)>& take) {
  constexpr size_t window_bytes = 64U << 10U;
  std::string window;
  size_t start = 0;
  const auto bytes_at = [&](size_t offset, size_t count) {
    if (offset + count > start + window.size()) {
      start = offset;
      window.resize(std::min(std::max(window_bytes, count), file_.size() - start));
      file_.read(start, std::as_writable_bytes(std::span(window)));
    }
    return std::string_view(window).substr(offset - start, count);
  };
  Prefix prefix;
  for (size_t offset = 0; offset < file_.size(); offset += sizeof prefix + prefix.bytes) {
    bytes_at(offset, sizeof prefix).copy(reinterpret_cast<char*>(&prefix), sizeof prefix);
    take(bytes_at(offset + sizeof prefix, prefix.bytes), prefix.counters);
  }
}

}  // namespace gpuprofile::tool
