#include "symbols/torch_operators.h"

#include "names/demangle.h"

namespace gpuprofile::tool {
namespace {

constexpr std::string_view operator_scope = "aten::";

/// The NAME of at::_ops::NAME::call or ::redispatch, through which every operator is entered.
std::string dispatched_name(std::string_view mangled) {
  constexpr std::string_view scope = "at::_ops::";
  const std::optional<Demangled> demangled = demangle(mangled.substr(0, mangled.find('.')));
  if (!demangled || !demangled->function.starts_with(scope)) return "";
  const std::string rest = demangled->function.substr(scope.size());
  const bool enters = rest.ends_with("::call") || rest.ends_with("::redispatch");
  return enters ? rest.substr(0, rest.find(':')) : "";
}

}  // namespace

const std::set<std::string_view>& TorchOperators::names_in(const ObjectFile& file) {
  const auto [found, is_new] = names_.try_emplace(&file);
  const std::string_view text = is_new ? file.constants() : "";
  for (size_t at = 0; (at = text.find(operator_scope, at)) != std::string_view::npos;) {
    at += operator_scope.size();
    const size_t end = text.find_first_not_of(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", at);
    found->second.insert(text.substr(at, end - at));
  }
  return found->second;
}

// An underscore joins the operator to its overload, as in "sum_dim_IntList" and "add__Tensor", so
// the operator is the longest beginning that PyTorch knows.
std::string TorchOperators::at_address(const ObjectFile& file, int64_t offset) {
  const std::optional<FunctionSymbol> symbol = file.symbol_at(static_cast<uint64_t>(offset) - 1);
  const std::string whole = symbol ? dispatched_name(symbol->name) : "";
  for (std::string_view name = whole; !name.empty();) {
    if (names_in(file).contains(name)) return std::string(operator_scope).append(name);
    const size_t joint = name.rfind('_');
    name = name.substr(0, joint == std::string_view::npos ? 0 : joint);
  }
  return "";
}

std::string TorchOperators::in_stack(int64_t stack) {
  for (const StackFrame* frame : stacks_.frames_of(stack)) {
    const Module* module = stacks_.module_of(*frame);
    if (module == nullptr || !module->path.ends_with("/libtorch_cpu.so")) continue;
    const auto [found, is_new] = known_.try_emplace(frame->frame);
    if (const ObjectFile* file = is_new ? files_.open(*module).first : nullptr)
      found->second = at_address(*file, frame->offset.value_or(0));
    if (!found->second.empty()) return found->second;
  }
  return "";
}

}  // namespace gpuprofile::tool
