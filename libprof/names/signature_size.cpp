#include "names/signature_size.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <cstddef>
#include <memory_resource>
#include <type_traits>

namespace gpuprofile {
namespace {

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

}  // namespace

bool signature_fits(std::string_view mangled, size_t max_parts) {
  itanium::ManglingParser<Arena> parser(mangled.data(), mangled.data() + mangled.size());
  const itanium::Node* root = parser.parse();
  PartCounter counter(max_parts);
  counter.count(root);
  return root != nullptr && counter.fits();
}

}  // namespace gpuprofile
