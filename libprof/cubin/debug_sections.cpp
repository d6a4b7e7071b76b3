#include "cubin/debug_sections.h"

#include <elf.h>

#include <vector>

#include "cubin/byte_reader.h"

namespace gpuprofile::cubin {
namespace {

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes) : bytes_(bytes) {
    const auto header = ByteReader(bytes).fixed<Elf64_Ehdr>();
    if (!bytes.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64) throw Malformed();
    ByteReader table(bytes, header.e_shoff);
    for (int i = 0; i < header.e_shnum; ++i) sections_.push_back(table.fixed<Elf64_Shdr>());
    names_ = contents(header.e_shstrndx);
  }

  /// Null if there is none.
  const Elf64_Shdr* find(std::string_view name) const {
    for (const Elf64_Shdr& section : sections_) {
      if (ByteReader(names_, section.sh_name).text() == name) return &section;
    }
    return nullptr;
  }

  std::string_view contents(const Elf64_Shdr* section) const {
    return section == nullptr ? "" : ByteReader(bytes_, section->sh_offset).take(section->sh_size);
  }

  std::string_view contents(size_t index) const {
    if (index >= sections_.size()) throw Malformed();
    return contents(&sections_[index]);
  }

 private:
  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::string_view names_;
};

/// Before Hopper, a relocation has no addend.
template <class Relocation>
void add_relocations(std::string_view table, std::string_view symbols, DebugSections& sections) {
  for (ByteReader entries(table); !entries.empty();) {
    const auto entry = entries.fixed<Relocation>();
    const auto symbol =
        ByteReader(symbols, ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym)).fixed<Elf64_Sym>();
    CodeAddress address{symbol.st_shndx, symbol.st_value};
    if constexpr (requires { entry.r_addend; }) address.offset += entry.r_addend;
    sections.relocations[entry.r_offset] = address;
  }
}

}  // namespace

std::optional<DebugSections> debug_sections_of(std::string_view cubin) {
  const ElfFile file(cubin);
  const std::string_view lines = file.contents(file.find(".debug_line"));
  const Elf64_Shdr* symbol_table = file.find(".symtab");
  if (lines.empty() || symbol_table == nullptr) return std::nullopt;

  DebugSections sections{std::string(lines), std::string(file.contents(file.find(".debug_str")))};
  const std::string_view symbols = file.contents(symbol_table);
  add_relocations<Elf64_Rel>(file.contents(file.find(".rel.debug_line")), symbols, sections);
  add_relocations<Elf64_Rela>(file.contents(file.find(".rela.debug_line")), symbols, sections);
  const std::string_view names = file.contents(symbol_table->sh_link);
  for (ByteReader entries(symbols); !entries.empty();) {
    const auto symbol = entries.fixed<Elf64_Sym>();
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    sections.functions.emplace(ByteReader(names, symbol.st_name).text(),
                               CodeAddress{symbol.st_shndx, symbol.st_value});
  }
  return sections;
}

}  // namespace gpuprofile::cubin
