#include "symbols/tail_calls.h"

#include <cstring>

namespace gpuprofile::tool {
namespace {

/// Where the direct call or jump goes that ends at `end`, if that is what ends there.
std::optional<uint64_t> branch_target(const ObjectFile& file, uint64_t end) {
  int32_t word = 0;
#if defined(__aarch64__)
  const auto code = file.code_before(end, sizeof word);
  if (code.empty()) return std::nullopt;
  std::memcpy(&word, code.data(), sizeof word);
  const bool is_b_or_bl = (word & 0x7c000000) == 0x14000000;
  return is_b_or_bl ? std::optional(end - sizeof word + ((word << 6) >> 4)) : std::nullopt;
#else
  constexpr unsigned char call = 0xe8;
  constexpr unsigned char jump = 0xe9;
  constexpr unsigned char short_jump = 0xeb;
  const auto code = file.code_before(end, 1 + sizeof word);
  if (code.empty()) return std::nullopt;
  std::memcpy(&word, &code[1], sizeof word);
  if (code[0] == call || code[0] == jump) return end + word;
  return code[3] == short_jump ? std::optional(end + static_cast<int8_t>(code[4])) : std::nullopt;
#endif
}

/// Empty for an indirect branch, and for one into another file.
std::optional<FunctionSymbol> function_entered(const ObjectFile& file, uint64_t end) {
  const std::optional<uint64_t> target = branch_target(file, end);
  const auto symbol = target ? file.symbol_at(*target) : std::nullopt;
  return symbol && symbol->address == target ? symbol : std::nullopt;
}

/// The compiler names the pieces of a function "f.cold" and the like. Empty for none.
std::string_view whole_name(const std::optional<FunctionSymbol>& symbol) {
  return symbol ? symbol->name.substr(0, symbol->name.find('.')) : "";
}

struct JumpSearch {
  const ObjectFile& file;
  std::string_view goal;
  std::vector<uint64_t> route;
  std::vector<std::vector<uint64_t>> found;

  void from(const FunctionSymbol& function) {
    constexpr size_t most_jumps = 4;
    for (const uint64_t end : file.tail_jumps_in(function.address)) {
      const std::optional<FunctionSymbol> next = function_entered(file, end);
      route.push_back(end);
      if (whole_name(next) == goal) {
        found.emplace_back(route.rbegin(), route.rend());
      } else if (next && route.size() < most_jumps) {
        from(*next);
      }
      route.pop_back();
    }
  }
};

}  // namespace

TailCalls tail_calls_at(const ObjectFile& file, uint64_t return_address,
                        std::optional<uint64_t> callee) {
  const std::optional<FunctionSymbol> called = function_entered(file, return_address);
  JumpSearch search{file, whole_name(callee ? file.symbol_at(*callee - 1) : std::nullopt)};
  if (!called || whole_name(called) == search.goal) return {};
  search.from(*called);
  if (search.found.size() == 1) return {.addresses = search.found[0]};
  return {.lost_in = called->name};
}

}  // namespace gpuprofile::tool
