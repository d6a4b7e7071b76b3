#include "names/demangle.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <memory_resource>
#include <type_traits>

namespace gpuprofile {
namespace {

constexpr size_t max_mangled_bytes = 128 << 10;
constexpr size_t max_signature_parts = 1'000'000;
/// The demangler recurses as deep as a name nests, which can be once for each byte.
constexpr size_t stack_bytes_per_byte = 1024;
constexpr size_t max_bytes_on_callers_stack = 128;

namespace itanium = llvm::itanium_demangle;

/// The allocator that LLVM's parser asks for, under the names that it uses.
class Arena {
 public:
  void reset() { memory_.release(); }

  template <class T, class... Arguments>
  T* makeNode(Arguments&&... arguments) {
    return new (memory_.allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  void* allocateNodeArray(size_t count) { return memory_.allocate(count * sizeof(void*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_{std::pmr::new_delete_resource()};
};

/// Walks the tree as printing would, until the allowance is used up.
class PartCounter {
 public:
  explicit PartCounter(size_t allowance) : left_(allowance) {}
  bool fits() const { return left_ > 0; }

  template <class Part>
  void count(const Part& part) {
    if constexpr (std::is_convertible_v<Part, const itanium::Node*>) {
      if (part == nullptr || left_ == 0) return;
      --left_;
      part->visit([this](const auto* node) { this->count_children(*node); });
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      for (const itanium::Node* element : part) count(element);
    }
  }

 private:
  void count_children(const auto& node) {
    node.match([&](const auto&... parts) { (this->count(parts), ...); });
  }

  /// These can form a cycle, and only conversion operators have them, which no kernel is.
  void count_children(const itanium::ForwardTemplateReference&) { left_ = 0; }

  size_t left_;
};

/// A mangled name can refer twice to a part that does the same, so 300 bytes can stand for
/// terabytes, and LLVM ends the process when it runs out of memory. False if the name does not
/// parse, or has more than `max_signature_parts` parts once its references are followed.
bool signature_fits(std::string_view mangled) {
  itanium::ManglingParser<Arena> parser(mangled.data(), mangled.data() + mangled.size());
  const itanium::Node* root = parser.parse();
  PartCounter counter(max_signature_parts);
  counter.count(root);
  return root != nullptr && counter.fits();
}

std::string take_text(char* text) {
  const std::unique_ptr<char, decltype(&free)> owned(text, free);
  return text == nullptr ? "" : text;
}

struct Job {
  std::string mangled;
  std::optional<Demangled> result;
};

void* run(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  try {
    if (!signature_fits(job.mangled)) return nullptr;
    llvm::ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(job.mangled.c_str()) || !demangler.isFunction()) return nullptr;
    job.result = {.signature = take_text(demangler.finishDemangle(nullptr, nullptr)),
                  .function = take_text(demangler.getFunctionName(nullptr, nullptr))};
  } catch (const std::bad_alloc&) {
    // The mangled name serves instead.
  }
  return nullptr;
}

/// Only the pages that get used are ever backed by memory.
void run_on_large_stack(Job& job) {
  // The program's thread-local variables come out of the same space.
  constexpr size_t base_bytes = 2 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, base_bytes + job.mangled.size() * stack_bytes_per_byte);
  // The new thread inherits the mask, and so takes none of the program's signals.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run, &job) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (started) pthread_join(thread, nullptr);
}

}  // namespace

std::optional<Demangled> demangle(std::string_view mangled) {
  // With -rdc, nvcc puts the name of its source file in front of a static kernel's.
  if (const size_t start = mangled.find("__Z");
      mangled.starts_with("__nv_static_") && start != std::string_view::npos) {
    mangled.remove_prefix(start + 1);
  }
  if (!mangled.starts_with("_Z") || mangled.size() > max_mangled_bytes) return std::nullopt;
  Job job{.mangled = std::string(mangled)};
  if (mangled.size() <= max_bytes_on_callers_stack) {
    run(&job);
  } else {
    run_on_large_stack(job);
  }
  return std::move(job.result);
}

}  // namespace gpuprofile
