#include "cupti/search.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string_view>

#include "base/text.h"

namespace gpuprofile::cupti {
namespace {

using Paths = std::vector<std::string>;

/// Relative to a toolkit's root: its own layouts, old and new, and conda's.
constexpr std::array toolkit_folders{"/lib64", "/extras/CUPTI/lib64", "/lib"};

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

bool is_named(std::string_view path, std::string_view prefix) {
  return path.substr(path.rfind('/') + 1).starts_with(prefix);
}

Paths listed_in(const char* variable) {
  Paths paths;
  const char* value = getenv(variable);
  for (const std::string_view path : split(value == nullptr ? "" : value, ':')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

/// Where pip puts CUPTI for the Python package that this file belongs to, if any.
Paths pips_folders(const std::string& file) {
  constexpr std::string_view packages = "-packages/";
  const size_t found = file.find(packages);
  if (found == std::string::npos) return {};
  const std::string nvidia = file.substr(0, found + packages.size()) + "nvidia/";
  return {nvidia + "cu13/lib", nvidia + "cuda_cupti/lib"};
}

/// Our wheel is loaded into programs that have nothing to do with the packages beside it.
bool is_in_our_wheel(const std::string& file) { return contains(file, "-packages/gpuprofile/"); }

/// Those of the loaded Python packages, then the folders around a loaded libcudart.
Paths own_folders(const Paths& loaded) {
  Paths folders;
  const auto add = [&](std::string folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(std::move(folder));
  };
  Paths packages = loaded;
  const auto ours = std::ranges::stable_partition(packages, std::not_fn(is_in_our_wheel));
  // A Python may have yet to import its framework.
  if (dlsym(RTLD_DEFAULT, "Py_GetVersion") == nullptr) packages.erase(ours.begin(), ours.end());
  for (const std::string& path : packages) std::ranges::for_each(pips_folders(path), add);
  for (const std::string& path : loaded) {
    if (!is_named(path, "libcudart.so")) continue;
    add(folder_of(path));
    for (const char* root : {"/..", "/../../.."})
      add(folder_of(path) + root + "/extras/CUPTI/lib64");
  }
  return folders;
}

Paths system_folders(const Paths& loaded) {
  Paths roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    std::ranges::move(listed_in(variable), std::back_inserter(roots));
  }
  for (const std::string& folder : listed_in("PATH")) {
    if (access((folder + "/nvcc").c_str(), X_OK) == 0) roots.push_back(folder_of(folder));
  }
  glob_t found{};
  if (glob("{/usr/local,/opt}/cuda*", GLOB_BRACE, nullptr, &found) == 0) {
    roots.insert(roots.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);

  Paths folders = listed_in("LD_LIBRARY_PATH");
  for (const std::string& root : roots) {
    for (const char* below : toolkit_folders) folders.push_back(root + below);
  }
  if (const auto ours = std::ranges::find_if(loaded, is_in_our_wheel); ours != loaded.end())
    std::ranges::move(pips_folders(*ours), std::back_inserter(folders));
  return folders;
}

Paths files_in(const Paths& folders, const std::string& name) {
  Paths files;
  for (std::string path : folders) {
    path.append("/").append(name);
    if (access(path.c_str(), R_OK) == 0) files.push_back(std::move(path));
  }
  return files;
}

/// The link libcupti.so.12 leads to a file named for its date, such as libcupti.so.2025.2.1.
bool is_newer(const std::string& one, const std::string& other) {
  const auto real_name = [](const std::string& path) {
    std::array<char, PATH_MAX> real{};
    return std::string(basename(realpath(path.c_str(), real.data()) ? real.data() : path.c_str()));
  };
  return strverscmp(real_name(one).c_str(), real_name(other).c_str()) > 0;
}

}  // namespace

Paths loaded_files() {
  Paths files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* list) {
        static_cast<Paths*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

Paths cupti_candidates(const Paths& loaded, int first_major, int last_major) {
  Paths in_process;
  std::ranges::copy_if(loaded, std::back_inserter(in_process),
                       [](const std::string& path) { return is_named(path, "libcupti"); });

  const Paths own = own_folders(loaded);
  const Paths system = system_folders(loaded);
  Paths owned;
  Paths others;
  for (int major = last_major; major >= first_major; --major) {
    const std::string name = "libcupti.so." + std::to_string(major);
    const bool as_runtime = std::ranges::any_of(loaded, [&](const std::string& path) {
      return is_named(path, "libcudart.so." + std::to_string(major));
    });
    const Paths beside = files_in(own, name);
    owned.insert(as_runtime ? owned.begin() : owned.end(), beside.begin(), beside.end());

    Paths installed = files_in(system, name);
    std::ranges::stable_sort(installed, is_newer);
    others.insert(others.end(), installed.begin(), installed.end());
    others.push_back(name);
  }
  in_process.insert(in_process.end(), owned.begin(), owned.end());
  in_process.insert(in_process.end(), others.begin(), others.end());
  return in_process;
}

}  // namespace gpuprofile::cupti
