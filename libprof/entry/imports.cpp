#include "entry/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <span>

namespace gpuprofile::capture {
namespace {

#ifdef __x86_64__
constexpr std::array import_relocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#else
constexpr std::array import_relocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#endif

uintptr_t page_of(uintptr_t address) { return address / getpagesize() * getpagesize(); }

void write_slot(const LoadedObject& object, uintptr_t slot, void* function) {
  const bool is_protected = slot >= object.protected_from && slot < object.protected_to;
  void* page = std::bit_cast<void*>(page_of(slot));
  if (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return;
  std::atomic_ref(*std::bit_cast<void**>(slot)) = function;
  if (is_protected) mprotect(page, 1, PROT_READ);
}

void replace_in(const LoadedObject& object, const Elf64_Dyn* dynamic, const Replacer& replacer) {
  std::map<int64_t, uintptr_t> tags;
  for (; dynamic->d_tag != DT_NULL; ++dynamic) tags[dynamic->d_tag] = dynamic->d_un.d_val;
  // The loader turns these into addresses, unless the section is read-only.
  const auto address = [&](int64_t tag) {
    return tags[tag] < object.base ? object.base + tags[tag] : tags[tag];
  };
  const auto table = [&](int64_t start, int64_t bytes) {
    return std::span(std::bit_cast<const Elf64_Rela*>(address(start)),
                     tags[bytes] / sizeof(Elf64_Rela));
  };
  const auto* symbols = std::bit_cast<const Elf64_Sym*>(address(DT_SYMTAB));
  const auto* names = std::bit_cast<const char*>(address(DT_STRTAB));
  // The many relocations that name no symbol come first.
  const std::span of_data = table(DT_RELA, DT_RELASZ);
  const std::span named = of_data.subspan(std::min(tags[DT_RELACOUNT], of_data.size()));

  for (const std::span relocations : {table(DT_JMPREL, DT_PLTRELSZ), named}) {
    for (const Elf64_Rela& relocation : relocations) {
      if (std::ranges::count(import_relocations, ELF64_R_TYPE(relocation.r_info)) == 0) continue;
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx != SHN_UNDEF || relocation.r_addend != 0 || tags.contains(DT_TEXTREL))
        continue;
      const uintptr_t slot = object.base + relocation.r_offset;
      if (slot % alignof(void*) != 0) continue;
      const uintptr_t bound = std::atomic_ref(*std::bit_cast<uintptr_t*>(slot));
      // A weak import that nothing defines stays null. One that is not bound yet leads to a stub.
      if (bound == 0) continue;
      const bool is_stub = bound >= object.start && bound < object.end;
      if (void* instead =
              replacer(names + symbol.st_name, is_stub ? nullptr : std::bit_cast<void*>(bound)))
        write_slot(object, slot, instead);
    }
  }
}

}  // namespace

std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*bytes*/, void* list) {
        LoadedObject object{info->dlpi_name, info->dlpi_addr};
        for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type == PT_LOAD) {
            object.start = std::min(object.start, object.base + segment.p_vaddr);
            object.end = std::max(object.end, object.base + segment.p_vaddr + segment.p_memsz);
          }
          if (segment.p_type != PT_GNU_RELRO) continue;
          object.protected_from = page_of(object.base + segment.p_vaddr);
          object.protected_to = page_of(object.base + segment.p_vaddr + segment.p_memsz);
        }
        static_cast<std::vector<LoadedObject>*>(list)->push_back(std::move(object));
        return 0;
      },
      &objects);
  return objects;
}

LoaderCounts loader_counts() {
  LoaderCounts counts;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*bytes*/, void* result) {
        *static_cast<LoaderCounts*>(result) = {info->dlpi_adds, info->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

void replace_imports(const LoadedObject& object, const Replacer& replacer) {
  // This waits for a thread that is still loading it, and keeps it from being unloaded.
  void* handle =
      dlopen(object.path.empty() ? nullptr : object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return;
  const link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 && map->l_addr == object.base)
    replace_in(object, map->l_ld, replacer);
  dlclose(handle);
}

}  // namespace gpuprofile::capture
