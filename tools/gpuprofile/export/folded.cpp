// export --format folded: "range;range;caller;callee;kernel NANOSECONDS", for flame graphs.
#include <ranges>

#include "analysis/profile.h"
#include "export/exporter.h"
#include "names/demangle.h"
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

std::string caller_frame(const std::string& function) {
  constexpr size_t widest_function = 200;
  const std::optional<Demangled> demangled = demangle(function);
  return folded_frame(
      shortened(printable(demangled ? demangled->function : function), widest_function));
}

class FoldedExporter : public Exporter {
 public:
  explicit FoldedExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override {
    const Ids ids = std::visit([&](const auto& typed) { return place(proc, typed); }, record);
    if (const auto* summary = std::get_if<Summary>(&record); summary && summary->total_ns > 0)
      summarised_ns_[ids.name->id] += *summary->total_ns;
  }

  void finish() override {
    profile_.finish();
    write_range(RangeTree::root, "");
  }

 private:
  /// The timeline takes only work that has a start. A flame graph shows none, so any will do.
  template <class R>
  Ids place(std::string_view proc, R record) {
    if constexpr (GpuWork<R>) record.start_ns = record.start_ns.value_or(0);
    return profile_.add(proc, std::move(record));
  }

  void write_range(RangeId range, const std::string& path) {
    const RangeTotals& totals = profile_.get<Timeline>().range_totals();
    ByName<Total> stacks;
    const auto add_stacks = [&](const NameMap<Total>& times_ns) {
      for (const auto& [id, ns] : times_ns) {
        const Name& name = profile_.names()[id];
        stacks[callers_of(name.symbol) + folded_leaf(name.text)] += ns;
      }
    };
    add_stacks(totals[range].own_ns);
    // A summary does not say in which ranges its launches were.
    if (range == RangeTree::root) add_stacks(summarised_ns_);
    for (const auto& [stack, ns] : stacks) out_.write(formatted("{}{} {}\n", path, stack, ns));

    const RangeTree& tree = profile_.ranges();
    for (const RangeId child : totals.children(tree, range))
      write_range(child, path + folded_frame(tree[child].name) + ';');
  }

  /// Outermost first, each with its semicolon.
  const std::string& callers_of(const std::string& symbol) {
    const auto [found, is_new] = callers_.try_emplace(symbol);
    if (!is_new || symbol.empty()) return found->second;
    const std::vector<Frame> stack = profile_.get<LaunchSites>().stack_of(symbol);
    for (const Frame& frame : std::views::reverse(stack)) {
      if (!frame.function.empty()) found->second += caller_frame(frame.function) + ';';
    }
    return found->second;
  }

  OutputFile& out_;
  Profile profile_;
  NameMap<Total> summarised_ns_;
  ByName<std::string> callers_;
};

}  // namespace

std::unique_ptr<Exporter> export_folded(OutputFile& out) {
  return std::make_unique<FoldedExporter>(out);
}

}  // namespace gpuprofile::tool
