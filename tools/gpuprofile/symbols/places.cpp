#include "symbols/places.h"

#include "names/demangle.h"
#include "symbols/python_lines.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

std::vector<CreditedStack> Places::stacks_of(const Origin& origin) const {
  if (origin.stack || origin.symbol().empty()) return {{.stack = origin.stack}};
  const std::vector<StackTable::Counted> taken = native_.stacks_of(origin.symbol());
  if (taken.empty()) return {{}};
  Total all = 0;
  for (const StackTable::Counted& each : taken) all += each.launches;
  std::vector<CreditedStack> stacks;
  stacks.reserve(taken.size());
  for (Portion portion = Portion::start_of(all); const auto& [stack, launches] : taken) {
    portion = portion.next(launches);
    stacks.push_back({.stack = stack, .portion = portion, .borrowed = true});
  }
  return stacks;
}

std::vector<CodeLine> Places::python_frames_of(int64_t stack) const {
  std::vector<CodeLine> lines;
  for (const StackFrame* frame : catalog_->stacks.frames_of(stack)) {
    const CodeLine line{frame->source_file, frame->line.value_or(0), frame->function, frame->kind,
                        frame->owner};
    if (line.kind == FrameKind::python || line.is_mark()) lines.push_back(line);
  }
  return lines;
}

CodeLine Places::line_of(const Frame& frame) const {
  const std::optional<Demangled> demangled = demangle(frame.function);
  return {.file = *texts_.insert(frame.file).first,
          .line = frame.line,
          .function = *texts_.insert(demangled ? demangled->function : frame.function).first,
          .kind = FrameKind::native,
          .owner = frame.line > 0 ? FrameOwner::user : FrameOwner::library};
}

std::optional<Place> Places::place_of(int64_t stack, std::string_view symbol) const {
  if (const std::vector<CodeLine> frames = python_frames_of(stack); !frames.empty())
    return place_in_python_stack(frames);
  const auto [found, is_new] = native_places_.try_emplace({stack, std::string(symbol)});
  if (!is_new) return found->second;
  const std::vector<Frame> frames = native_.resolve(stack, symbol, false);
  if (!frames.empty() && frames[0].line > 0) found->second = Place{line_of(frames[0])};
  return found->second;
}

std::vector<CodeLine> Places::frames_of(int64_t stack, std::string_view symbol) const {
  std::vector<CodeLine> lines = python_frames_of(stack);
  if (!lines.empty()) return lines;
  for (const Frame& frame : native_.resolve(stack, symbol, true)) {
    if (!frame.function.empty()) lines.push_back(line_of(frame));
  }
  return lines;
}

std::string_view Places::short_file_of(const CodeLine& line) const {
  if (!file_names_) file_names_.emplace(catalog_->stacks);
  return file_names_->of(line);
}

std::string Places::label_of(const CodeLine& line) const {
  if (line.file.empty()) return std::string(line.function);
  std::string label(short_file_of(line));
  if (line.line > 0) label += formatted(":{}", line.line);
  if (!line.function.empty() && line.function != "<module>")
    label += formatted(" in {}", line.function);
  return label;
}

std::string Places::source_of(const CodeLine& line) const {
  if (line.kind == FrameKind::device) {
    const auto found = catalog_->device_lines.find({std::string(line.file), line.line});
    return found == catalog_->device_lines.end() ? "" : found->second;
  }
  if (!sources_) sources_.emplace(catalog_->processes);
  return sources_->text_of(line);
}

}  // namespace gpuprofile::tool
