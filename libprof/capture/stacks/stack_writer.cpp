#include "capture/stacks/stack_writer.h"

#include "capture/messages.h"
#include "capture/stacks/native_frames.h"

namespace gpuprofile::capture {
namespace {

CallStack record_of(const Stack& stack) {
  CallStack record{.stack = stack.id};
  for (const auto& known : stack.frames) record.frames.push_back(known->frame.frame);
  return record;
}

}  // namespace

std::shared_ptr<const KnownFrame> StackWriter::share(const StackFrame& frame,
                                                     std::shared_ptr<const Module> module) {
  constexpr size_t max_shared = 1U << 13U;
  if (frames_.size() == max_shared) frames_.clear();
  auto& known = frames_[frame.frame];
  if (!known) known = std::make_shared<const KnownFrame>(frame, std::move(module));
  return known;
}

Stack::Frames StackWriter::frames_of(std::span<const StackFrame> frames) {
  Stack::Frames known;
  const Define keep = [&](int64_t /*id*/, const Record& record) {
    known.push_back(share(std::get<StackFrame>(record), nullptr));
  };
  for (const StackFrame& frame : frames) intern(frame, keep);
  return known;
}

Stack::Frames StackWriter::frames_of(std::span<const uintptr_t> return_addresses) {
  Stack::Frames known;
  std::unordered_map<OptionalInt, std::shared_ptr<const Module>> modules;
  intern_native_frames(return_addresses, [&](int64_t id, const Record& record) {
    if (const auto* frame = std::get_if<StackFrame>(&record)) {
      known.push_back(share(*frame, modules[frame->module]));
    } else {
      modules[id] = std::make_shared<const Module>(std::get<Module>(record));
    }
  });
  return known;
}

SharedStack StackWriter::stack_of(Stack::Frames frames) {
  if (frames.empty()) return nullptr;
  auto stack = std::make_shared<Stack>(Stack{.frames = std::move(frames)});
  stack->id = intern(record_of(*stack), [](int64_t /*id*/, const Record& /*record*/) {});
  return stack;
}

OptionalInt StackWriter::write(const SharedStack& stack, bool is_vital) {
  if (!stack) return {};
  constexpr size_t max_later = 1U << 17U;
  const int64_t breaks = log_.breaks();
  if (std::exchange(breaks_seen_, breaks) != breaks || later_.size() >= max_later) {
    later_.clear();
    ++era_;
  }
  if (stack->written_in == era_) return stack->id;

  if (!is_defined(stack->id)) {
    if (room_ <= 0 && !is_vital) {
      if (!std::exchange(has_said_full_, true))
        notify_(messages::stacks_left_out({std::to_string(lasting_definitions)}));
      return {};
    }
    for (const auto& known : stack->frames) {
      if (is_defined(known->frame.frame)) continue;
      if (known->module && !is_defined(known->module->module))
        define(known->module->module, *known->module);
      define(known->frame.frame, known->frame);
    }
    define(stack->id, record_of(*stack));
  }
  stack->written_in = era_;
  return stack->id;
}

void StackWriter::define(int64_t id, const Record& record) {
  (lasting_.size() < lasting_definitions ? lasting_ : later_).insert(id);
  --room_;
  log_.write(record);
}

}  // namespace gpuprofile::capture
