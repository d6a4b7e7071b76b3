#include "capture/stacks/native_frames.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <map>

#include "base/hex.h"

namespace gpuprofile::capture {
namespace {

struct Location {
  uintptr_t address = 0;
  std::string module;
  std::string build_id;
  uintptr_t offset = 0;
};

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& object) {
  return {object.dlpi_phdr, object.dlpi_phnum};
}

std::string build_id_of(const dl_phdr_info& object) {
  for (const ElfW(Phdr) & segment : segments_of(object)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto padded = [](size_t bytes) { return (bytes + 3) / 4 * 4; };
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    std::span notes(reinterpret_cast<const unsigned char*>(object.dlpi_addr + segment.p_vaddr),
                    segment.p_memsz);
    for (ElfW(Nhdr) note; notes.size() >= sizeof note;) {
      std::memcpy(&note, notes.data(), sizeof note);
      const size_t start = sizeof note + padded(note.n_namesz);
      if (start + padded(note.n_descsz) > notes.size()) break;
      if (note.n_type == NT_GNU_BUILD_ID) return hex_text(notes.subspan(start, note.n_descsz));
      notes = notes.subspan(start + padded(note.n_descsz));
    }
  }
  return "";
}

int fill_locations(dl_phdr_info* object, size_t /*size*/, void* argument) {
  for (Location& location : *static_cast<std::vector<Location>*>(argument)) {
    const uintptr_t offset = location.address - object->dlpi_addr;
    const bool inside = std::ranges::any_of(segments_of(*object), [&](const ElfW(Phdr) & segment) {
      return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
    });
    if (inside)
      location = {location.address,
                  *object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe",
                  build_id_of(*object), offset};
  }
  return 0;
}

bool is_below_the_program(const Location& location) {
  const std::string_view file = basename(location.module.c_str());
  return file.starts_with("libcuda.so") || file.starts_with("libcupti");
}

std::string absolute(const std::string& path) {
  // Others are left alone, since their file server may be slow.
  if (path.starts_with('/') && path != "/proc/self/exe") return path;
  std::array<char, PATH_MAX> real{};
  return realpath(path.c_str(), real.data()) != nullptr ? real.data() : path;
}

}  // namespace

void intern_native_frames(std::span<const uintptr_t> addresses, const Define& define) {
  std::vector<Location> locations;
  for (const uintptr_t address : addresses) locations.push_back({address});
  dl_iterate_phdr(fill_locations, &locations);

  std::map<std::string_view, int64_t> modules;
  for (const Location& location : locations) {
    const bool ours = location.module == locations.front().module;
    if (location.module.empty() || (modules.empty() && (ours || is_below_the_program(location))))
      continue;
    const auto [module, is_new] = modules.try_emplace(location.module);
    if (is_new)
      module->second =
          intern(Module{.path = absolute(location.module), .build_id = location.build_id}, define);
    intern(StackFrame{.kind = FrameKind::native,
                      .module = module->second,
                      .offset = static_cast<int64_t>(location.offset)},
           define);
  }
}

}  // namespace gpuprofile::capture
