#include "names/short_name.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "names/name_terms.h"

namespace gpuprofile {
namespace {

/// What, among a wrapper's template arguments, tells its uses apart.
enum class NamedBy : uint8_t {
  /// The functors, and the functions whose lambdas it runs. Their instances for each element type
  /// share a name.
  operation,
  /// The same, and which of a function's lambdas it is.
  user_code,
  /// One long list of types and tile sizes, for which a few digits of the symbol stand.
  configuration,
};

struct Wrapper {
  /// The start of its outermost namespace, which often ends in a version. Empty: any.
  std::string_view library;
  /// A part of its name. Empty: all the library's kernels.
  std::string_view name;
  NamedBy named_by;
  size_t max_words;
};

constexpr auto wrappers = std::to_array<Wrapper>({
    {"cutlass", "Kernel", NamedBy::configuration, 1},
    {"cutlass", "device_kernel", NamedBy::configuration, 1},
    {"Kokkos", "parallel_launch", NamedBy::user_code, 2},
    {"RAJA", "", NamedBy::user_code, 1},
    {"thrust", "", NamedBy::user_code, 2},
    {"cub", "", NamedBy::user_code, 2},
    {"at", "elementwise", NamedBy::operation, 1},
    {"at", "reduce_kernel", NamedBy::operation, 1},
    {"", "multi_tensor_apply", NamedBy::operation, 2},
    {"at", "kernelPointwiseApply", NamedBy::operation, 1},
    {"", "elementwise_kernel_with_index", NamedBy::operation, 1},
});

// What every use of a wrapper has among its template arguments, and so tells none apart.
constexpr auto element_types = std::to_array<std::string_view>(
    {"void",     "bool",     "char",  "short",    "int",    "long",   "float",  "double",
     "signed",   "unsigned", "const", "volatile", "true",   "false",  "auto",   "Half",
     "BFloat16", "complex",  "int2",  "int4",     "float2", "float4", "double2"});
constexpr auto utility_types = std::to_array<std::string_view>(
    {"array", "Array", "tuple", "pair", "pointer", "device_ptr", "null_type", "NullType",
     "use_default", "tag", "integral_constant"});
constexpr auto kokkos_types = std::to_array<std::string_view>(
    {"Cuda", "CudaSpace", "Device", "View", "Rank", "ParallelFor", "ParallelReduce", "ParallelScan",
     "FunctorAnalysis", "Reducer", "CombinedFunctorReducer"});
constexpr auto functor_adapters = std::to_array<std::string_view>(
    {"ParallelForAgent", "ReduceOp", "BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor",
     "OpaqueType", "unary_transform_f", "binary_transform_f", "for_each_f", "wrapped_function",
     "no_stencil_tag", "always_true_predicate"});
constexpr auto boilerplate_fragments = std::to_array<std::string_view>(
    {"__nv_", "__half", "Float8_", "Policy", "policy", "iterator", "Iterator", "wrapper", "Wrapper",
     "gpu_kernel", "TensorList", "TileState", "OffsetCalculator", "WithCast", "WithoutCast"});

/// Names that mean nothing without their scope.
constexpr auto vague_words =
    std::to_array<std::string_view>({"kernel", "Kernel", "run", "apply", "functor", "Functor"});

bool is_boilerplate(std::string_view word) {
  const bool is_number = word.find_first_of("-0123456789") == 0;
  const auto is_in = [&](const auto& list) { return std::ranges::count(list, word) > 0; };
  return is_number || is_in(element_types) || is_in(utility_types) || is_in(kokkos_types) ||
         is_in(functor_adapters) || has_any(word, boilerplate_fragments);
}

const Wrapper* find_wrapper(const Term& kernel) {
  for (const Wrapper& wrapper : wrappers) {
    // "cub" and "cub_1_17" are one library, but "cublas" is another.
    const bool in_library =
        wrapper.library.empty() ||
        (kernel.root.starts_with(wrapper.library) &&
         kernel.root.find_first_of("abcdefghijklmnopqrstuvwxyz", wrapper.library.size()) !=
             wrapper.library.size());
    if (in_library && contains(kernel.word, wrapper.name)) return &wrapper;
  }
  return nullptr;
}

std::string display(const Term& term) {
  const bool needs_scope = !term.scope.empty() && std::ranges::count(vague_words, term.word) > 0;
  return (needs_scope ? std::string(term.scope) + "::" : "") + std::string(term.word);
}

std::string describe_use(const Wrapper& wrapper, std::span<const Term> arguments,
                         std::string_view symbol) {
  std::vector<std::string> words;
  for (const Term& term : arguments) {
    if (is_boilerplate(term.word)) continue;
    std::string word = display(term);
    if (wrapper.named_by == NamedBy::user_code && term.lambda > 0) {
      word += "::lambda" + std::to_string(term.lambda);
    } else if (wrapper.named_by == NamedBy::configuration && arguments.size() > 1) {
      word.append("#").append(symbol.substr(0, 6));
    }
    if (std::ranges::count(words, word) == 0) words.push_back(std::move(word));
    if (words.size() == wrapper.max_words) break;
  }
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
  return text;
}

}  // namespace

std::string short_name(std::string_view function, std::string_view symbol) {
  const std::vector<Term> terms = terms_of(function);
  if (terms.empty()) return std::string(function);
  const Term& kernel = terms.front();
  const Wrapper* wrapper = find_wrapper(kernel);
  const std::string use =
      wrapper ? describe_use(*wrapper, std::span(terms).subspan(1), symbol) : "";
  return use.empty() ? display(kernel) : std::string(kernel.word) + "<" + use + ">";
}

}  // namespace gpuprofile
