#include "input/readers/jsonl_reader.h"

#include <array>
#include <future>
#include <string>

#include "input/readers/jsonl_owners.h"
#include "input/readers/jsonl_parser.h"

namespace gpuprofile::tool::jsonl {
namespace {

/// Parsing takes most of the time, so this many blocks are parsed ahead, each on a thread. More
/// would wait for the one thread that takes their records.
constexpr size_t blocks_ahead = 4;

/// Where no thread can be had, `deferred` leaves the work to the caller.
constexpr std::launch aside = std::launch::async | std::launch::deferred;

struct Slot {
  std::string block;
  Parser parser;
  /// Last, so that its thread has ended before the others are destroyed.
  std::future<const ParsedBlock&> parsed;

  void start(LineSource& source, std::launch policy) {
    if (!source.next(block)) return;
    parsed = std::async(policy, [this]() -> const ParsedBlock& { return parser.parse(block); });
  }
};

}  // namespace

bool recognises(std::string_view head) {
  Parser parser;
  while (!head.empty()) {
    std::string line(take_line(head));
    if (!parser.parse(line).lines.empty()) return true;
  }
  return false;
}

int64_t read(LineSource& source, const RecordSink& sink) {
  std::array<Slot, blocks_ahead> slots;
  // The first block is needed at once, and is all that a small log has.
  for (Slot& slot : slots)
    slot.start(source, &slot == slots.data() ? std::launch::deferred : aside);

  Owners owners(source.path());
  int64_t skipped = 0;
  for (size_t turn = 0; slots[turn].parsed.valid(); turn = (turn + 1) % slots.size()) {
    const ParsedBlock& parsed = slots[turn].parsed.get();
    for (const Line& line : parsed.lines) sink(owners.of(line), line.record);
    skipped += parsed.skipped;
    slots[turn].start(source, aside);
  }
  return skipped;
}

}  // namespace gpuprofile::tool::jsonl
