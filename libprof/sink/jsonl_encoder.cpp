#include "format/jsonl_writer.h"
#include "record/interning.h"
#include "record/preamble.h"
#include "sink/encoder.h"

namespace gpuprofile {
namespace {

class JsonlEncoder final : public Encoder {
 public:
  explicit JsonlEncoder(std::string proc) : proc_(std::move(proc)) {}

  void write(const Record& record, OpenChunks& out) override {
    Chunk& chunk = out.of(0);
    const size_t start = chunk.lines.size();
    jsonl::write(chunk.lines, proc_, record);
    if (const OptionalInt launches = launches_in(record)) {
      chunk.droppable += *launches;
    } else {
      chunk.essential.append(chunk.lines, start);
      definitions_ += defines_stack(record) ? 1 : 0;
    }
  }

  OptionalInt launches_in(const Record& record) const override {
    if (defines_stack(record) && definitions_ >= lasting_definitions) return 0;
    if (holds_any<Checkpoint, Collective, CollectiveTotal, PcSamples>(record)) return 0;
    if (is_preamble(record) || holds_any<End>(record)) return {};
    const auto* summary = std::get_if<Summary>(&record);
    return summary != nullptr ? summary->count : 1;
  }

  std::string last_line(const End& end) const override {
    std::string line;
    jsonl::write(line, proc_, end);
    return line;
  }

 private:
  std::string proc_;
  size_t definitions_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> jsonl_encoder(std::string proc) {
  return std::make_unique<JsonlEncoder>(std::move(proc));
}

}  // namespace gpuprofile
