#include "symbols/launch_sites.h"

#include <algorithm>
#include <array>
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

bool is_cudas(const Frame& frame, const std::string& mangled) {
  return has_any(frame.function, runtime_functions) || has_any(frame.file, toolkit_files) ||
         is_host_stub(frame.function, mangled) || is_hidden_host_stub(frame.function, mangled);
}

int64_t offset_of(const StackTable::Address& address) { return address.frame->offset.value_or(0); }

}  // namespace

void LaunchSites::add(ProcessId /*process*/, const Symbol& symbol) {
  std::string& mangled = entry(mangled_, symbol.symbol);
  mangled = std::max(mangled, symbol.mangled);
}

void LaunchSites::add(ProcessId /*process*/, const Process& record) {
  if (record.epoch_ns)
    first_epoch_ns_ = std::min(first_epoch_ns_.value_or(*record.epoch_ns), *record.epoch_ns);
}

std::pair<const ObjectFile*, NoLine> LaunchSites::open(const Module& module) const {
  const ObjectFile& file = files_.try_emplace(module.path, module.path).first->second;
  if (!file.is_open()) return {nullptr, NoLine::missing};
  // With no build id, only a file that is older than the run is known to be the same.
  const bool same = file.build_id() == module.build_id &&
                    (!module.build_id.empty() || file.modified_ns() < first_epoch_ns_);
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
  const TailCalls calls =
      tail_calls_at(*file, offset_of(caller),
                    same_file ? std::optional<uint64_t>(offset_of(callee)) : std::nullopt);
  if (!calls.lost_in.empty())
    return {{{.function = std::string(calls.lost_in)}, caller.module->path, NoLine::tail_call}};
  std::vector<Frame> frames;
  for (const uint64_t offset : calls.addresses)
    std::ranges::copy(frames_at(*caller.module, static_cast<int64_t>(offset)),
                      std::back_inserter(frames));
  return frames;
}

std::vector<Frame> LaunchSites::resolve(std::string_view symbol, const Addresses& stack,
                                        bool whole) const {
  const auto named = mangled_.find(symbol);
  const std::string mangled = named != mangled_.end() ? named->second : "";
  std::vector<Frame> frames;
  bool left_stub = false;
  for (const Address& address : stack) {
    if (address.module == nullptr) {
      const StackFrame& frame = *address.frame;
      frames.push_back(
          {{frame.function, frame.source_file, static_cast<int>(frame.line.value_or(0))}});
      if (whole) continue;
      break;
    }
    const std::string& path = address.module->path;
    if (frames.empty() && is_nvidias(path)) continue;
    const auto [file, why] = open(*address.module);
    // Looking a name up in a framework's library is slow, and can give no line.
    if (!whole && (file == nullptr || !file->has_debug_information())) {
      frames.push_back({{}, path, file == nullptr ? why : NoLine::no_debug_information});
      break;
    }
    std::vector<Frame> here;
    if (frames.empty() && &address != stack.data())
      here = frames_between(*std::prev(&address), address, left_stub);
    std::ranges::copy(frames_at(*address.module, offset_of(address)), std::back_inserter(here));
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

std::vector<LaunchSite> LaunchSites::sites_of(std::string_view symbol) const {
  std::vector<LaunchSite> sites;
  std::vector stacks = stacks_.stacks_of(symbol);
  stacks.resize(std::min(stacks.size(), max_stacks));
  const auto place = [](const Frame& f) { return std::tie(f.why, f.file, f.line, f.module); };
  for (const auto& [stack, count] : stacks) {
    const std::vector<Frame> frames = resolve(symbol, stack, false);
    if (frames.empty()) continue;
    auto known = std::ranges::find(sites, place(frames[0]), place);
    if (known == sites.end()) known = sites.insert(known, {frames[0]});
    known->stacks += count;
  }
  std::ranges::sort(sites, {},
                    [&](const LaunchSite& site) { return std::pair(-site.stacks, place(site)); });
  return sites;
}

std::vector<Frame> LaunchSites::stack_of(std::string_view symbol) const {
  const std::vector stacks = stacks_.stacks_of(symbol);
  return stacks.empty() ? std::vector<Frame>() : resolve(symbol, stacks.front().addresses, true);
}

}  // namespace gpuprofile::tool
