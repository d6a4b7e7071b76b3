#include "html/glossary.h"

#include "html/document.h"

namespace gpuprofile::tool::html {

int64_t Glossary::label_of(std::string_view text, std::string_view symbol) {
  const auto [found, is_new] = label_numbers_.try_emplace({text, symbol}, left_out);
  if (is_new && label_bytes_ < max_label_bytes) {
    JsonWriter trial(JsonLimits{.text_bytes = Tracks::max_label_bytes});
    trial.list(std::array{text, symbol});
    label_bytes_ += embedded_size(trial.text());
    found->second = std::ssize(texts_);
    texts_.push_back(text);
    symbols_.push_back(symbol);
  }
  return found->second;
}

int64_t Glossary::look_of(const Look& look) {
  const auto [known, is_new] = known_looks_.try_emplace(look);
  if (!is_new) return known->second;
  const Name& label = tracks_.label(look.label);
  Numbers numbers{label_of(label.text, label.symbol), left_out, 0, 0};
  if (look_numbers_.size() < max_looks) {
    numbers = {numbers[0], stacks_.site_of(look.origin), details_.number_of(look.detail),
               look.blame};
  }
  const auto [found, is_new_look] = look_numbers_.try_emplace(numbers, std::ssize(look_numbers_));
  if (is_new_look) looks_.insert(looks_.end(), numbers.begin(), numbers.end());
  return known->second = found->second;
}

void Glossary::write_detail(JsonWriter& out, const Detail& detail) const {
  const auto write_if_known = [&](std::string_view key, const auto& value) {
    if (value) out.field(key, *value);
  };
  const auto write_word = [&](std::string_view key, auto value) {
    if (!word_for(value).empty()) out.field(key, word_for(value));
  };
  write_if_known("grid", detail.grid);
  write_if_known("block", detail.block);
  write_if_known("regs", detail.regs);
  write_if_known("smem_bytes", detail.smem_bytes);
  write_if_known("graph", detail.graph);
  write_if_known("bytes", detail.bytes);
  write_if_known("time_ns", detail.time_ns);
  write_word("from", detail.from);
  write_word("to", detail.to);
  write_word("unended", detail.unended);
  if (detail.occupancy_permille) out.field("occupancy", ratio(*detail.occupancy_permille, 1000));
  if (detail.subject) out.field("subject", tracks_.label(*detail.subject).text);
  if (detail.error) out.field("error", tracks_.label(*detail.error).text);
  if (detail.estimated) out.field("estimated", true);
}

void Glossary::write(JsonWriter& out) {
  out.key("labels").list(texts_);
  out.key("symbols").list(symbols_);
  out.key("looks").list(looks_);
  out.key("details").objects(
      details_.all(), [&](const uint32_t* number) { write_detail(out, tracks_.detail(*number)); });
  out.key("blames").objects(picture_.blames.all(), [&](const Blame* blame) {
    std::vector<int64_t> pairs;
    for (const auto& [line, permille] : *blame)
      pairs.insert(pairs.end(), {stacks_.frame_of(line), permille});
    out.key("lines").list(pairs);
  });
  stacks_.write(out);
}

}  // namespace gpuprofile::tool::html
