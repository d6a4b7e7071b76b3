#include "input/readers/line_source.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t block_bytes = size_t{256} * 1024;
constexpr size_t first_step_bytes = 4096;
constexpr size_t none = std::string::npos;

}  // namespace

LineSource::LineSource(std::string path, std::optional<Bookmark> from, PipeCopy* copy)
    : file_(std::move(path), from, copy) {}

std::string_view LineSource::head() {
  while (ahead_.size() < read_limits::head_bytes && read_more(ahead_)) {
  }
  // The first line of a log holds the program's arguments, and may be the longest of all.
  while (ahead_.find('\n') == none && ahead_.size() <= read_limits::line_bytes &&
         read_more(ahead_)) {
  }
  return ahead_;
}

bool LineSource::next(std::string& block) {
  block = ahead_;
  bool more = true;
  for (;;) {
    const size_t first_end = block.find('\n');
    if (std::min(first_end, block.size()) > read_limits::line_bytes) {
      drop_first_line(block);
    } else if (more && (first_end == none || block.size() < block_bytes)) {
      more = read_more(block);
    } else {
      const size_t reach = std::max(first_end, 2 * block_bytes);
      const size_t size = more ? block.rfind('\n', reach) + 1 : none;
      ahead_.assign(block, std::min(size, block.size()));
      block.resize(block.size() - ahead_.size());
      return !block.empty();
    }
  }
}

bool LineSource::append_bytes(std::string& text) {
  if (ahead_.empty()) return read_more(text);
  text += std::exchange(ahead_, {});
  return true;
}

bool LineSource::read_more(std::string& text) {
  const size_t size = text.size();
  // In steps that grow, because clearing whole blocks would cost a small log more than parsing it.
  text.resize(size + std::clamp(text.capacity(), first_step_bytes, block_bytes));
  text.resize(size + file_.read(std::span(text).subspan(size)));
  return text.size() > size;
}

void LineSource::drop_first_line(std::string& text) {
  ++long_lines_;
  while (text.find('\n') == none) {
    text.clear();
    if (!read_more(text)) return;
  }
  text.erase(0, text.find('\n') + 1);
}

Damage LineSource::damage() const {
  Damage damage{.skipped_lines = long_lines_, .warnings = warnings_};
  if (long_lines_ > 0) {
    damage.warnings.push_back(path() + " has lines past the limit of " +
                              std::to_string(read_limits::line_bytes / read_limits::mebibyte) +
                              " MiB, which were skipped.");
  }
  if (const std::string lack = file_.damage(); !lack.empty())
    damage.warnings.push_back(path() + lack);
  return damage;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  // Logs are joined with cat, so the mark can begin any line.
  return trim(without_byte_order_mark(line));
}

}  // namespace gpuprofile::tool
