// export --format folded: "range;range;caller;callee;kernel NANOSECONDS", for flame graphs.
#include <ranges>

#include "analysis/profile.h"
#include "export/exporter.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// The format has no escapes. A semicolon would end the frame, and # would begin a comment.
std::string folded_frame(std::string_view name) {
  if (name.find_first_not_of(' ') == std::string_view::npos) return "(unnamed)";
  std::string text;
  for (const char letter : printable(name)) {
    if (letter == ';' || (letter == '#' && text.empty())) {
      text += formatted("\\x{:02x}", letter);
    } else {
      text += letter;
    }
  }
  return text;
}

/// A last word that is a number would be read as a second count, unless it is in quotes. Readers
/// take Unicode's spaces for spaces too.
std::string folded_leaf(std::string_view name) {
  const std::string text = folded_frame(name);
  const size_t before = text.find_last_not_of("0123456789.");
  const bool misleads = before != std::string::npos && before + 1 < text.size() &&
                        (text[before] == ' ' || static_cast<unsigned char>(text[before]) >= 0x80);
  return misleads || text.ends_with(' ') ? '"' + text + '"' : text;
}

/// A Python frame is "step (train.py:12)", as py-spy writes it. Machine code has its function
/// alone.
std::string caller_frame(const Places& places, const CodeLine& frame) {
  constexpr size_t widest_frame = 200;
  if (frame.is_mark()) return formatted("[{}]", word_for(frame.kind));
  std::string text(frame.function);
  if (frame.kind == FrameKind::python)
    text += formatted(" ({}:{})", places.short_file_of(frame), frame.line);
  return folded_frame(shortened(printable(text), widest_frame));
}

class FoldedExporter : public Exporter {
 public:
  explicit FoldedExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override {
    std::visit([&](const auto& typed) { place(proc, typed); }, record);
  }

  void finish() override {
    profile_.finish();
    write_range(RangeTree::root, "");
  }

 private:
  /// The timeline takes only work that has a start. A flame graph shows none, so any will do.
  template <class R>
  void place(std::string_view proc, R record) {
    if constexpr (GpuWork<R>) record.start_ns = record.start_ns.value_or(0);
    profile_.add(proc, std::move(record));
  }

  void write_range(RangeId range, const std::string& path) {
    const RangeTotals& totals = profile_.get<Timeline>().range_totals();
    ByName<Total> stacks;
    for (const auto& [id, ns] :
         range == RangeTree::root ? outside_ranges() : totals[range].own_ns) {
      const Origin& origin = profile_.origins()[id];
      for (const CreditedStack& each : profile_.places().stacks_of(origin)) {
        if (const Total part_ns = each.portion.of(ns); part_ns > 0)
          stacks[callers_of(each.stack, origin.symbol()) + folded_leaf(origin.name->text)] +=
              part_ns;
      }
    }
    for (const auto& [stack, ns] : stacks) out_.write(formatted("{}{} {}\n", path, stack, ns));

    const RangeTree& tree = profile_.ranges();
    for (const RangeId child : totals.children(tree, range))
      write_range(child, path + folded_frame(tree[child].name) + ';');
  }

  /// With summarised work, since a summary does not say in which ranges its launches were.
  IdMap<OriginId, Total> outside_ranges() const {
    IdMap<OriginId, Total> left_ns;
    for (const auto& [origin, work] : profile_.get<WorkByOrigin>().totals())
      left_ns[origin] = work.gpu_ns;
    const RangeTotals& totals = profile_.get<Timeline>().range_totals();
    for (uint32_t range = RangeTree::root + 1; range < profile_.ranges().size(); ++range) {
      for (const auto& [origin, ns] : totals[RangeId{range}].own_ns) left_ns[origin] -= ns;
    }
    return left_ns;
  }

  /// Outermost first, each with its semicolon.
  std::string callers_of(OptionalInt stack, std::string_view symbol) const {
    std::string callers;
    if (!stack) return callers;
    const std::vector<CodeLine> frames = profile_.places().frames_of(*stack, symbol);
    for (const CodeLine& frame : std::views::reverse(frames))
      callers += caller_frame(profile_.places(), frame) + ';';
    return callers;
  }

  OutputFile& out_;
  Profile profile_;
};

}  // namespace

std::unique_ptr<Exporter> export_folded(OutputFile& out) {
  return std::make_unique<FoldedExporter>(out);
}

}  // namespace gpuprofile::tool
