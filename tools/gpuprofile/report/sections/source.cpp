// Each sampled kernel's hot lines. Also report --by source.
#include <algorithm>

#include "analysis/logged_settings.h"
#include "analysis/source/stall_reasons.h"
#include "names/kernel_class.h"
#include "report/sections/section.h"
#include "report/views/view.h"
#include "text/brief_names.h"
#include "text/columns.h"

namespace gpuprofile::tool {
namespace {

struct SampledKernel {
  const KernelSummary* kernel;
  KernelSource source;
};

std::vector<SampledKernel> sampled_kernels(const Report& report) {
  std::vector<SampledKernel> list;
  for (const KernelSummary* kernel : report.kernels()) {
    KernelSource source = report.profile.get<SourceSamples>().of(*kernel);
    if (source.was_sampled()) list.push_back({kernel, std::move(source)});
  }
  return list;
}

std::string place_text(const DeviceLine& line, OptionalInt offset = {}) {
  if (offset) return formatted("{:#06x}", *offset);
  constexpr size_t widest_file = 28;
  const std::string_view file = line.file.substr(line.file.rfind('/') + 1);
  return formatted("{}:{}", shortened(printable(file), widest_file), line.line);
}

std::string_view remedy_for(SourceGap gap, const KernelSummary& kernel) {
  if (gap == SourceGap::no_lineinfo) {
    return is_vendors(kernel.base_name, kernel.signature)
               ? "no lines, as with all kernels of a library that was built without them"
               : "code with no lines: add -lineinfo to the options of nvcc or NVRTC";
  }
  if (gap == SourceGap::unread)
    return "no lines: its code was loaded before profiling began, or a warning gives the cause";
  return gap == SourceGap::changed
             ? "no text for a file that had changed since it was compiled: build again"
             : "no text for a file that was not there when the program ran";
}

bool shows_gap(const HotLine& line, SourceGap gap) {
  const bool is_about_text = gap == SourceGap::changed || gap == SourceGap::missing;
  return is_about_text ? !line.offset && line.at.text.empty() : line.offset.has_value();
}

class SourceText {
 public:
  SourceText(const Report& report, TerminalText& out)
      : out_(out), in_brief_(report.view == nullptr), most_lines_(in_brief_ ? 3 : report.top) {}

  void draw(const SampledKernel& one) {
    const auto& [kernel, source] = one;
    constexpr size_t widest_name = 56;
    if (!in_brief_) out_.gap();
    out_.line({{"  " + shortened(printable(kernel->name), widest_name), Style::strong},
               {formatted("  {} in {}", counted(source.stalls.total(), "sample"),
                          counted(source.launches, "launch", "launches")),
                Style::faint}});
    const bool has_lines =
        std::ranges::any_of(source.lines, [](const HotLine& line) { return !line.offset; });
    if (source.stalls.total() > 0 && (!in_brief_ || !has_lines))
      remark("warps: " + stalls_text(source.stalls, in_brief_ ? 3 : 5));
    const std::span lines = lines_to_show(source);
    for (const HotLine& line : has_lines || !in_brief_ ? lines : lines.first(0))
      draw_line(source, line);
    constexpr Total few_samples = 100;
    if (source.gaps.contains(SourceGap::unattributed)) {
      remark(
          formatted("CUPTI lost {}its samples, as it had run untraced: use gpuprofile run --config "
                    "source, and no other profiler",
                    source.stalls.total() > 0 ? "some of " : ""));
    } else if (source.stalls.total() < few_samples) {
      remark("too few samples to rely on: raise [source] launches, or lower [source] period");
    }
    for (const SourceGap gap : source.gaps) {
      const auto has_it = [&](const HotLine& line) { return shows_gap(line, gap); };
      if (gap == SourceGap::unattributed || std::ranges::none_of(lines, has_it)) continue;
      const std::string_view remedy = remedy_for(gap, *kernel);
      if (remedies_.insert(remedy).second || !in_brief_) remark(std::string(remedy));
    }
  }

  void explain_stalls() {
    out_.gap();
    for (const std::string& reason : reasons_) {
      if (const std::string_view meaning = meaning_of_stall(reason); !meaning.empty())
        out_.paragraph({std::string(meaning), Style::faint},
                       {"  " + padded(reason, 20), Style::faint});
    }
  }

 private:
  static constexpr std::string_view under_share = "                    ";

  void remark(const std::string& text) { out_.paragraph({text, Style::faint}, {"    "}); }

  std::string stalls_text(const Stalls& stalls, size_t most) {
    std::string text;
    for (size_t listed = 0; const auto& [reason, share] : stalls.ranked()) {
      if (listed == most || (listed > 0 && share < 0.1)) break;
      text += formatted("{}{} {}", listed++ == 0 ? "" : ", ", reason, percent_text(share));
      reasons_.emplace(reason);
    }
    return text;
  }

  std::span<const HotLine> lines_to_show(const KernelSource& source) const {
    const double least_share = in_brief_ ? 0.1 : 0.01;
    const size_t large = std::ranges::count_if(source.lines, [&](const HotLine& line) {
      return source.share_of(line.stalls) >= least_share;
    });
    return std::span(source.lines)
        .first(std::min(std::clamp<size_t>(large, 1, most_lines_), source.lines.size()));
  }

  void draw_line(const KernelSource& source, const HotLine& line) {
    out_.line({{"    "},
               share_cell(source.share_of(line.stalls)),
               {"  " + place_text(line.at, line.offset)},
               {"  " + stalls_text(line.stalls, in_brief_ ? 1 : 2), Style::alert}});
    if (!line.at.text.empty())
      out_.line({{std::string(under_share)}, {std::string(line.at.text), Style::accent}});
    for (const DeviceLine& caller : line.callers) draw_caller(source, caller);
  }

  /// With its share of the kernel, which is its own and that of all that is inlined there.
  void draw_caller(const KernelSource& source, const DeviceLine& caller) {
    const HotLine& row = *std::ranges::find(source.lines, caller, &HotLine::at);
    const double share = source.share_of(row.stalls) + source.share_of(row.inlined);
    out_.line({{formatted("{}└ inlined at {} ({})  ", under_share, place_text(caller),
                          percent_text(share)),
                Style::faint},
               {std::string(caller.text), Style::accent}});
  }

  TerminalText& out_;
  bool in_brief_;
  size_t most_lines_;
  std::set<std::string> reasons_;
  std::set<std::string_view> remedies_;
};

/// One launch cannot be both sampled and counted.
void mention_uncounted(const Report& report, std::span<const SampledKernel> all,
                       TerminalText& out) {
  const bool were_asked_for = report.profile.processes().any([](const ProcessSummary& each) {
    return logged_setting(each.process, "counters.metrics").has_value();
  });
  std::vector<std::string> names;
  for (const auto& [kernel, source] : all) {
    if (were_asked_for && kernel->counters.empty()) names.push_back(kernel->name);
  }
  if (names.empty()) return;
  const std::string more = names.size() > 1 ? formatted(" and {} more", names.size() - 1) : "";
  out.gap();
  out.paragraph({formatted("{}{}: no counters, which take a second launch. --config "
                           "memory,compute,stalls,roofline counts the first.",
                           brief_names({names.front()}, 40).front(), more),
                 Style::faint},
                {"  "});
}

void source_text(const Report& report, TerminalText& out) {
  const std::vector all = sampled_kernels(report);
  if (all.empty()) return;
  out.heading("Hot lines");
  if (!report.inputs.part.empty())
    out.line({{"  Samples have no times, so these are of the whole run.", Style::faint}});
  SourceText text(report, out);
  for (const SampledKernel& one : report.shown(all)) text.draw(one);
  mention_rest(out, all.size(), report.top);
  text.explain_stalls();
  mention_uncounted(report, all, out);
}

void source_view(const Report& report, TerminalText& out) {
  if (!sampled_kernels(report).empty()) return source_text(report, out);
  out.gap();
  out.paragraph(
      {"No instructions were sampled. To sample them, build with -lineinfo, and run the "
       "program with gpuprofile run --config source."});
  sections::warnings.text(report, out);
}

void write_device_line(JsonWriter& out, const DeviceLine& line, const Report& report) {
  out.text_or_null("file", line.file);
  out.field("line", unless_zero(line.line));
  out.text_or_null("function", line.function);
  if (!line.text.empty() && report.with_source) out.field("text", line.text);
}

void source_json(const Report& report, JsonWriter& out) {
  struct Listed {
    const SampledKernel* of;
    const HotLine* line;
    Total gpu_ns;
  };
  const std::vector all = sampled_kernels(report);
  std::vector<Listed> rows;
  for (const SampledKernel& one : all) {
    for (const HotLine& line : one.source.lines)
      rows.push_back(
          {&one, &line, part_of(one.kernel->times.total_ns(), one.source.share_of(line.stalls))});
  }
  std::ranges::stable_sort(rows, std::greater(), &Listed::gpu_ns);
  out.key("source_lines").objects(rows, [&](const Listed& row) {
    const HotLine& line = *row.line;
    const std::vector stalls = (line.stalls.total() > 0 ? line.stalls : line.inlined).ranked();
    out.field("kernel", row.of->kernel->name);
    write_device_line(out, line.at, report);
    if (line.offset) out.field("offset", line.offset);
    out.field("share", row.of->source.share_of(line.stalls));
    out.field("inlined_share", row.of->source.share_of(line.inlined));
    out.field("gpu_ns", row.gpu_ns);
    out.field("samples", line.stalls.total());
    out.field("stall_reason", stalls.front().first);
    out.key("stalls").object([&] {
      for (const auto& [reason, share] : stalls) out.field(reason, share);
    });
    out.key("inlined_at").objects(line.callers, [&](const DeviceLine& caller) {
      write_device_line(out, caller, report);
    });
  });
  out.key("sampled_kernels").objects(all, [&](const SampledKernel& one) {
    out.field("kernel", one.kernel->name);
    out.field("launches", one.source.launches);
    out.field("samples", one.source.stalls.total());
    std::vector<std::string_view> gaps;
    gaps.reserve(one.source.gaps.size());
    for (const SourceGap gap : one.source.gaps) gaps.push_back(word_for(gap));
    out.key("gaps").list(gaps);
  });
}

}  // namespace

const Section sections::source = {.text = source_text, .json = source_json};
const Section views::source = {.text = source_view, .json = no_further_keys};

}  // namespace gpuprofile::tool
