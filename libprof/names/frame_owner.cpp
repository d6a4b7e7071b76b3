#include "names/frame_owner.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace gpuprofile {
namespace {

using namespace std::string_view_literals;

constexpr std::array typed_by_user{"<stdin"sv, "<console>"sv, "<python-input-"sv,
                                   "<ipython-input-"sv};
constexpr std::array library_folders{"/site-packages/"sv, "/dist-packages/"sv, "/lib/python3."sv,
                                     "/lib64/python3."sv};
/// Of torch.compile, Triton and TensorFlow.
constexpr std::array generators{"/torchinductor_"sv, "/.triton/"sv, "/__autograph_generated_"sv};

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

/// Wherever its cache is, torch.compile names a file "c" and 51 characters of a hash, and puts it
/// in a folder named for the first two of those.
bool is_in_inductors_cache(std::string_view file) {
  const std::string_view folder = folder_of(file);
  const std::string_view name = file.substr(folder.size());
  constexpr size_t name_length = 55;
  return name.size() == name_length && name.starts_with('c') && name.ends_with(".py") &&
         folder.ends_with("/" + std::string(name.substr(1, 2)) + "/");
}

/// PyTorch Geometric writes these two methods of each layer to temporary files, whose names end in
/// eight random characters.
bool is_geometrics_method(std::string_view file) {
  constexpr size_t ending = "12345678.py"sv.size();
  file.remove_suffix(std::min(ending, file.size()));
  return file.ends_with("_propagate_") || file.ends_with("_edge_updater_");
}

/// pip puts a package's commands, such as torchrun, beside the interpreter.
bool is_installed_command(std::string_view file, std::string_view python) {
  return folder_of(file).ends_with("/bin/") && folder_of(file) == folder_of(python);
}

}  // namespace

FrameOwner owner_of(std::string_view file, const PythonProgram& program) {
  using enum FrameOwner;
  if (file.starts_with("<frozen ")) return library;
  if (file.starts_with('<')) {
    const bool is_dash_c = file == "<string>" && program.main_file == file;
    return is_dash_c || has_any(file, typed_by_user) ? user : generated;
  }
  if (has_any(file, generators) || is_in_inductors_cache(file) || is_geometrics_method(file))
    return generated;
  return has_any(file, library_folders) || is_installed_command(file, program.python) ? library
                                                                                      : user;
}

}  // namespace gpuprofile
