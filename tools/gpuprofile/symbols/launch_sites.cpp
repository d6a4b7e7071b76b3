#include "symbols/launch_sites.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

#include "base/text.h"
#include "symbols/tail_calls.h"

namespace gpuprofile::tool {
namespace {

constexpr auto nvidia_libraries = std::to_array<std::string_view>(
    {"libcuda.", "libcudart", "libcupti", "libcublas", "libcudnn", "libcufft", "libcurand",
     "libcusolver", "libcusparse", "libcutensor", "libnccl", "libnpp", "libnvjpeg"});
constexpr std::string_view device_stub = "__device_stub_";
/// The runtime when it is linked statically, and the stubs that nvcc writes.
constexpr auto runtime_functions = std::to_array<std::string_view>(
    {"cudaLaunch", "libcudart_static", "__cudart", "_ZN6cudart", device_stub, "cudaGraphLaunch"});
constexpr auto toolkit_files = std::to_array<std::string_view>(
    {".cudafe1.stub.c", "/include/crt/", "/cuda_runtime.h", "/thrust/", "/cub/"});

bool is_nvidias(std::string_view module) {
  const std::string_view file = module.substr(module.rfind('/') + 1);
  return std::ranges::any_of(nvidia_libraries,
                             [&](std::string_view name) { return file.starts_with(name); });
}

/// nvcc gives the host a function of the kernel's own name, which does the launching. Where that
/// is inlined and local to its file, only its plain name is recorded.
bool is_host_stub(const std::string& function, const std::string& mangled) {
  if (function.empty()) return false;
  if (function == mangled || function.starts_with(mangled + ".")) return true;
  const std::string plain = function.substr(0, function.find('<'));
  const std::string encoded = std::to_string(plain.size()) + plain;
  return !function.starts_with("_Z") && mangled.find(encoded) != std::string::npos;
}

/// An anonymous namespace has one name on the host and another on the device.
bool is_hidden_host_stub(const std::string& function, const std::string& mangled) {
  constexpr std::string_view anonymous = "12_GLOBAL__N_1";
  const size_t at = function.find(anonymous);
  return at != std::string::npos && mangled.find("_GLOBAL__N_") != std::string::npos &&
         mangled.ends_with(
             function.substr(at + anonymous.size(), function.find('.') - at - anonymous.size()));
}

/// Such as cudaMalloc, where the runtime is linked statically. It comes without debug information.
bool is_runtime_call(const Frame& frame) {
  constexpr std::string_view prefix = "cuda";
  return frame.line == 0 && frame.function.starts_with(prefix) &&
         std::isupper(static_cast<unsigned char>(frame.function[prefix.size()])) != 0;
}

bool is_cudas(const Frame& frame, const std::string& mangled) {
  return is_runtime_call(frame) || has_any(frame.function, runtime_functions) ||
         has_any(frame.file, toolkit_files) || is_host_stub(frame.function, mangled) ||
         is_hidden_host_stub(frame.function, mangled);
}

/// Unix time. Empty if no log says.
OptionalInt first_epoch_ns(const Processes& processes) {
  OptionalInt first_ns;
  for (const ProcessSummary& each : processes.all()) {
    if (const OptionalInt epoch_ns = each.process.epoch_ns)
      first_ns = std::min(first_ns.value_or(*epoch_ns), *epoch_ns);
  }
  return first_ns;
}

}  // namespace

std::pair<const ObjectFile*, NoLine> LaunchSites::open(const Module& module) const {
  const ObjectFile& file = files_.try_emplace(module.path, module.path).first->second;
  if (!file.is_open()) return {nullptr, NoLine::missing};
  // With no build id, only a file that is older than the run is known to be the same.
  const bool same =
      file.build_id() == module.build_id &&
      (!module.build_id.empty() || file.modified_ns() < first_epoch_ns(catalog_->processes));
  return same ? std::pair(&file, NoLine::none) : std::pair(nullptr, NoLine::changed);
}

const std::vector<Frame>& LaunchSites::frames_at(const Module& module, int64_t offset) const {
  const auto [found, is_new] = frames_.try_emplace({module.module, offset});
  if (!is_new) return found->second;
  const auto [file, why] = open(module);
  if (file == nullptr) return found->second = {{{}, module.path, why}};
  for (const SourceFrame& frame : file->frames_at(offset)) {
    found->second.push_back(
        {frame, module.path, frame.line > 0 ? NoLine::none : NoLine::no_debug_information});
  }
  return found->second;
}

std::vector<Frame> LaunchSites::frames_between(const Address& callee, const Address& caller,
                                               bool callee_is_stub) const {
  const ObjectFile* file = open(*caller.module).first;
  if (file == nullptr) return {};
  const bool same_file = callee.module == caller.module;
  // A stub is only ever called from its own file.
  if (callee_is_stub && !same_file) return {{{}, callee.module->path, NoLine::tail_call}};
  const TailCalls calls = tail_calls_at(
      *file, caller.offset, same_file ? std::optional<uint64_t>(callee.offset) : std::nullopt);
  if (!calls.lost_in.empty())
    return {{{.function = std::string(calls.lost_in)}, caller.module->path, NoLine::tail_call}};
  std::vector<Frame> frames;
  for (const uint64_t offset : calls.addresses)
    std::ranges::copy(frames_at(*caller.module, static_cast<int64_t>(offset)),
                      std::back_inserter(frames));
  return frames;
}

std::vector<LaunchSites::Address> LaunchSites::addresses_in(int64_t stack) const {
  std::vector<Address> addresses;
  for (const StackFrame* frame : catalog_->stacks.frames_of(stack)) {
    const Module* module = catalog_->stacks.module_of(*frame);
    if (module == nullptr) return {};
    addresses.push_back({module, frame->offset.value_or(0)});
  }
  return addresses;
}

std::vector<Frame> LaunchSites::resolve(int64_t stack, std::string_view symbol, bool whole) const {
  const auto named = catalog_->mangled_names.find(symbol);
  const std::string mangled = named != catalog_->mangled_names.end() ? named->second : "";
  const std::vector<Address> addresses = addresses_in(stack);
  std::vector<Frame> frames;
  bool left_stub = false;
  for (const Address& address : addresses) {
    const std::string& path = address.module->path;
    if (frames.empty() && is_nvidias(path)) continue;
    const auto [file, why] = open(*address.module);
    // Looking a name up in a framework's library is slow, and can give no line.
    if (!whole && (file == nullptr || !file->has_debug_information())) {
      frames.push_back({{}, path, file == nullptr ? why : NoLine::no_debug_information});
      break;
    }
    std::vector<Frame> here;
    if (frames.empty() && &address != addresses.data())
      here = frames_between(*std::prev(&address), address, left_stub);
    std::ranges::copy(frames_at(*address.module, address.offset), std::back_inserter(here));
    left_stub = here.back().function.find(device_stub) != std::string::npos;
    // All that CUDA's own code calls is its own too, whether or not that has a name.
    for (const Frame& frame : here) {
      if (is_cudas(frame, mangled)) {
        frames.clear();
      } else {
        frames.push_back(frame);
      }
    }
    if (!whole && !frames.empty() && frames.back().line > 0) break;
  }
  return frames;
}

std::vector<StackTable::Counted> LaunchSites::stacks_of(std::string_view symbol) const {
  std::vector stacks = catalog_->stacks.native_stacks_of(symbol);
  stacks.resize(std::min(stacks.size(), max_stacks));
  return stacks;
}

std::vector<LaunchSite> LaunchSites::sites_of(std::string_view symbol) const {
  std::vector<LaunchSite> sites;
  const auto place = [](const Frame& f) { return std::tie(f.why, f.file, f.line, f.module); };
  for (const auto& [stack, count] : stacks_of(symbol)) {
    const std::vector<Frame> frames = resolve(stack, symbol, false);
    if (frames.empty()) continue;
    auto known = std::ranges::find(sites, place(frames[0]), place);
    if (known == sites.end()) known = sites.insert(known, {frames[0]});
    known->stacks += count;
  }
  std::ranges::sort(sites, {},
                    [&](const LaunchSite& site) { return std::pair(-site.stacks, place(site)); });
  return sites;
}

}  // namespace gpuprofile::tool
