// A program or library on this machine, and what its debug information says about an address.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace gpuprofile::tool {

struct SourceFrame {
  /// As the linker knows it where that is recorded, which for C++ is mangled. Empty if unknown.
  std::string function;
  /// Empty, and 0, without debug information.
  std::string file;
  int line = 0;
};

struct FunctionSymbol {
  std::string_view name;
  uint64_t address = 0;
};

/// The only user of libdw. It reads local files, and never asks a debuginfod server.
class ObjectFile {
 public:
  explicit ObjectFile(const std::string& path);

  bool is_open() const { return module_ != nullptr; }
  /// In hex. Empty if it has none.
  std::string build_id() const;
  /// Unix time.
  int64_t modified_ns() const { return modified_ns_; }
  bool has_debug_information() const;

  /// The function that holds the call before a return address, after those inlined into it there.
  std::vector<SourceFrame> frames_at(uint64_t return_address) const;
  std::optional<FunctionSymbol> symbol_at(uint64_t address) const;
  /// Empty unless the file has that many bytes of code there.
  std::span<const unsigned char> code_before(uint64_t address, size_t count) const;
  /// Its section .rodata, which holds its string literals. Empty if it has none.
  std::string_view constants() const;
  /// Where each jump ends by which the function calls another as its last act.
  std::vector<uint64_t> tail_jumps_in(uint64_t function) const;

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  int64_t modified_ns_ = 0;
};

}  // namespace gpuprofile::tool
