#include "names/kernel_name.h"

#include "names/demangle.h"
#include "names/short_name.h"

namespace gpuprofile {
namespace {

/// 64-bit FNV-1a, folded to 48 bits. Stored logs are joined on it, so it can never change.
std::string symbol_of(std::string_view mangled) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : mangled) hash = (hash ^ byte) * 0x100000001b3;
  hash ^= hash >> 48;
  std::string digits;
  for (int shift = 44; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) & 15];
  return digits;
}

/// A signature without its return type and its parameters. The return type may be anything, such
/// as "std::enable_if<!(N < 4), void>::type", so the name is read from its end.
std::string_view function_in(std::string_view signature) {
  size_t end = signature.size();
  int parentheses = 0;
  int angles = 0;
  for (size_t at = signature.size(); at-- > 0;) {
    const char c = signature[at];
    parentheses += static_cast<int>(c == ')') - static_cast<int>(c == '(');
    if (parentheses > 0) continue;
    if (end == signature.size()) end = at;
    angles += static_cast<int>(c == '>') - static_cast<int>(c == '<');
    if (c == ' ' && angles == 0 && at + 1 < end) return signature.substr(at + 1, end - at - 1);
  }
  return signature.substr(0, end);
}

}  // namespace

KernelName name_kernel(std::string_view mangled) {
  constexpr size_t max_name_bytes = 200;
  KernelName kernel{{.symbol = symbol_of(mangled), .mangled = std::string(mangled)}};
  if (auto demangled = demangle(mangled)) {
    kernel.signature = std::move(demangled->signature);
    kernel.name = short_name(demangled->function, kernel.symbol);
  } else {
    kernel.signature = kernel.name = mangled;
  }
  // The name is on every launch's line, and the whole of it is on the symbol's.
  if (kernel.name.size() > max_name_bytes) {
    size_t cut = max_name_bytes;
    while (cut > 0 && (kernel.name[cut] & 0xC0) == 0x80) --cut;  // Not inside a character.
    kernel.name.replace(cut, std::string::npos, "...");
  }
  return kernel;
}

KernelName name_by_signature(std::string_view signature) {
  KernelName kernel = name_kernel(signature);
  if (!signature.ends_with(')')) return kernel;
  const std::string_view function = function_in(signature);
  if (!function.empty()) kernel.name = short_name(function, kernel.symbol);
  kernel.mangled.clear();
  return kernel;
}

}  // namespace gpuprofile
