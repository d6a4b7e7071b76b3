#include "capture/stacks/python/interpreter.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <memory>

#include "base/text.h"
#include "capture/stacks/loaded_code.h"

namespace gpuprofile::capture::python {
namespace {

using Dealloc = void (*)(Address);

/// Null for a release that we do not know. An alpha's or a beta's layout may yet have changed.
const Layout* layout_of(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  if (parts.size() != 3 || parts[0] != "3" || parts[2].find_first_of("ab") != std::string::npos)
    return nullptr;
  const auto* found =
      std::ranges::find(layouts, parse_natural(parts[1]).value_or(0), &Layout::minor);
  return found != layouts.end() ? found : nullptr;
}

}  // namespace

const Interpreter* Interpreter::find(std::string& obstacle) {
  // A later session must not wrap the deallocator again.
  static constinit std::atomic<const Interpreter*> known = nullptr;
  if (known != nullptr) return known;
  // A program that embeds Python may have opened it for itself alone.
  void* library = RTLD_DEFAULT;
  if (dlsym(library, "Py_GetVersion") == nullptr) {
    if (void* opened = loaded_library("libpython3.")) library = opened;
  }
  const char* (*get_version)() = nullptr;
  if (!look_up(library, "Py_GetVersion", get_version)) {
    const std::string_view program = program_invocation_short_name;
    if (program.starts_with("python") || program.starts_with("pypy"))
      obstacle = "this Python does not export CPython's functions";
    return nullptr;
  }

  const std::string_view banner = get_version();
  const std::string version(banner.substr(0, banner.find(' ')));
  const Layout* layout = layout_of(version);
  if (layout == nullptr) {
    obstacle = "this is Python " + version;
    return nullptr;
  }

  auto found = std::make_unique<Interpreter>();
  found->layout = *layout;
  found->code_type = std::bit_cast<Address>(dlsym(library, "PyCode_Type"));
  if (found->code_type == 0 ||
      !look_up(library, "PyGILState_GetThisThreadState", found->this_thread_) ||
      !look_up(library, layout->minor >= 13 ? "Py_IsFinalizing" : "_Py_IsFinalizing",
               found->is_finalizing_) ||
      !look_up(library, "PyInterpreterState_Main", found->main_interpreter_) ||
      !look_up(library, "PyInterpreterState_ThreadHead", found->first_thread_of_)) {
    obstacle = "this Python does not export all of CPython's functions";
    return nullptr;
  }
  // Every object has a longer header in those builds.
  if (*std::bit_cast<const int64_t*>(found->code_type + offset::size_of_type) !=
      layout->code.size) {
    obstacle = "this Python " + version + " is free-threaded, or a build of another special kind";
    return nullptr;
  }
  found->count_freed_code();
  return known = found.release();
}

/// The only change that we make to the interpreter. No field of a code object tells it from the
/// last one at its address before 3.12, and to compare their contents would slow each launch.
void Interpreter::count_freed_code() const {
  static constinit std::atomic<Dealloc> original = nullptr;
  const std::atomic_ref slot(*std::bit_cast<Dealloc*>(code_type + offset::dealloc_of_type));
  original = slot.load();
  slot = [](Address code) {
    ++generation(code);
    original.load()(code);
  };
}

Address Interpreter::first_thread() const {
  const Address interpreter = is_finalizing() ? 0 : main_interpreter_();
  return interpreter != 0 ? first_thread_of_(interpreter) : 0;
}

}  // namespace gpuprofile::capture::python
