#include "symbols/object_file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "base/hex.h"

namespace gpuprofile::tool {
namespace {

constexpr Dwfl_Callbacks local_files_only{.find_debuginfo = dwfl_build_id_find_debuginfo};
/// Of the entries in a unit of debug information.
constexpr int max_nesting = 200;

std::string text_or_none(const char* text) { return text != nullptr ? text : ""; }

std::string function_name(Dwarf_Die& die) {
  Dwarf_Attribute value;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_name}) {
    if (dwarf_attr_integrate(&die, name, &value) != nullptr)
      return text_or_none(dwarf_formstring(&value));
  }
  return "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &value), &number);
  return number;
}

/// Calls `visit` with each entry below `parent`, a parent before its children.
void each_entry(Dwarf_Die& parent, auto&& visit, int depth = 0) {
  Dwarf_Die child;
  if (depth == max_nesting || dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
    each_entry(child, visit, depth + 1);
  } while (dwarf_siblingof(&child, &child) == 0);
}

/// Outermost first. dwarf_getscopes would miss a lambda, which lies outside the code of its parent.
std::vector<Dwarf_Die> functions_at(Dwarf_Die& unit, Dwarf_Addr address) {
  std::vector<Dwarf_Die> functions;
  each_entry(unit, [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
        dwarf_haspc(&die, address) > 0)
      functions.push_back(die);
  });
  return functions;
}

/// Where an inlined function was called from.
SourceFrame caller_of(Dwarf_Die& inlined, Dwarf_Die& unit) {
  Dwarf_Files* files = nullptr;
  size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) return {};
  const Dwarf_Word file = number_of(inlined, DW_AT_call_file);
  return {.file = text_or_none(dwarf_filesrc(files, file, nullptr, nullptr)),
          .line = static_cast<int>(number_of(inlined, DW_AT_call_line))};
}

}  // namespace

ObjectFile::ObjectFile(const std::string& path)
    : session_(dwfl_begin(&local_files_only), dwfl_end) {
  // A log can name anything, and opening a pipe would block.
  struct stat status{};
  if (!session_ || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  constexpr int64_t ns_per_second = 1'000'000'000;
  modified_ns_ = (status.st_mtim.tv_sec * ns_per_second) + status.st_mtim.tv_nsec;
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

std::string ObjectFile::build_id() const {
  Dwarf_Addr address = 0;
  dwfl_module_getelf(module_, &address);
  const unsigned char* bytes = nullptr;
  const int count = dwfl_module_build_id(module_, &bytes, &address);
  return count > 0 ? hex_text(std::span(bytes, count)) : "";
}

bool ObjectFile::has_debug_information() const {
  Dwarf_Addr bias = 0;
  return dwfl_module_getdwarf(module_, &bias) != nullptr;
}

std::vector<SourceFrame> ObjectFile::frames_at(uint64_t return_address) const {
  const Dwarf_Addr address = return_address - 1;
  std::vector<SourceFrame> frames(1);
  Dwarf_Addr bias = 0;
  // libdw gives the nearest unit for code that is in none.
  Dwarf_Die* unit = dwfl_module_addrdie(module_, address, &bias);
  std::vector<Dwarf_Die> functions;
  if (unit != nullptr && dwarf_haspc(unit, address - bias) > 0) {
    functions = functions_at(*unit, address - bias);
    Dwfl_Line* line = dwfl_module_getsrc(module_, address);
    frames[0].file =
        text_or_none(dwfl_lineinfo(line, nullptr, &frames[0].line, nullptr, nullptr, nullptr));
  }
  for (; !functions.empty(); functions.pop_back()) {
    frames.back().function = function_name(functions.back());
    if (dwarf_tag(&functions.back()) == DW_TAG_subprogram) break;
    frames.push_back(caller_of(functions.back(), *unit));
  }
  if (frames.back().function.starts_with("_Z")) return frames;
  if (const auto symbol = symbol_at(address)) frames.back().function = symbol->name;
  return frames;
}

std::optional<FunctionSymbol> ObjectFile::symbol_at(uint64_t address) const {
  GElf_Off offset = 0;
  GElf_Sym symbol;
  const char* name =
      dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
  if (name == nullptr || offset >= symbol.st_size) return std::nullopt;
  return FunctionSymbol{name, address - offset};
}

std::span<const unsigned char> ObjectFile::code_before(uint64_t address, size_t count) const {
  Dwarf_Addr offset = address - 1;
  Dwarf_Addr bias = 0;
  const Elf_Data* data = elf_rawdata(dwfl_module_address_section(module_, &offset, &bias), nullptr);
  if (data == nullptr || data->d_buf == nullptr || offset >= data->d_size || offset + 1 < count)
    return {};
  return {static_cast<const unsigned char*>(data->d_buf) + offset + 1 - count, count};
}

std::string_view ObjectFile::constants() const {
  Dwarf_Addr bias = 0;
  Elf* elf = dwfl_module_getelf(module_, &bias);
  size_t section_names = 0;
  if (elf_getshdrstrndx(elf, &section_names) != 0) return {};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr ||
        text_or_none(elf_strptr(elf, section_names, header.sh_name)) != ".rodata")
      continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr)
      return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return {};
}

std::vector<uint64_t> ObjectFile::tail_jumps_in(uint64_t function) const {
  std::vector<uint64_t> ends;
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module_, function, &bias);
  if (unit == nullptr) return ends;
  for (Dwarf_Die& die : functions_at(*unit, function - bias)) {
    if (dwarf_tag(&die) != DW_TAG_subprogram) continue;
    each_entry(die, [&](Dwarf_Die& call) {
      for (const auto& [is_tail, end] : {std::pair(DW_AT_call_tail_call, DW_AT_call_return_pc),
                                         std::pair(DW_AT_GNU_tail_call, DW_AT_low_pc)}) {
        Dwarf_Attribute value;
        Dwarf_Addr address = 0;
        if (dwarf_hasattr(&call, is_tail) != 0 &&
            dwarf_formaddr(dwarf_attr(&call, end, &value), &address) == 0)
          ends.push_back(address + bias);
      }
    });
  }
  return ends;
}

}  // namespace gpuprofile::tool
