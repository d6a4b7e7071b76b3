#include "record/interning.h"

namespace gpuprofile {
namespace {

/// Of 53 bits, which every reader of JSON keeps exactly.
int64_t hash_of(std::string_view text) {
  return static_cast<int64_t>(std::hash<std::string_view>()(text) >> 11U);
}

}  // namespace

int64_t intern(Module module, const Define& define) {
  module.module = hash_of(module.build_id + " " + module.path);
  define(module.module, module);
  return module.module;
}

int64_t intern(StackFrame frame, const Define& define) {
  std::string text = std::string(word_for(frame.kind)).append(word_for(frame.owner));
  for (const OptionalInt& number : {frame.module, frame.offset, frame.line})
    text += " " + std::to_string(number.value_or(-1));
  frame.frame = hash_of(text + '\0' + frame.function + '\0' + frame.source_file);
  define(frame.frame, frame);
  return frame.frame;
}

int64_t intern(CallStack stack, const Define& define) {
  const std::span bytes = std::as_bytes(std::span(stack.frames));
  stack.stack = hash_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  define(stack.stack, stack);
  return stack.stack;
}

}  // namespace gpuprofile
