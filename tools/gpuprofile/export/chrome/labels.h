// The category, name and arguments of each record's event. They are those of PyTorch's profiler
// wherever it has one, since Holistic Trace Analysis goes by them.
#pragma once

#include "export/chrome/members.h"
#include "record/records.h"

namespace gpuprofile::tool::chrome {

/// Its arguments come last, so that more can be put before its closing brace.
inline Members labelled(std::string_view category, std::string_view name,
                        const Members& arguments) {
  return Members().add("cat", category).add("name", name).add("args", arguments);
}

Members label_of(const Kernel& kernel);
Members label_of(const Copy& copy);
Members label_of(const Memset& memset);
Members label_of(const Graph& graph);
Members label_of(const Migration& migration);
Members label_of(const Range& range);
Members label_of(const Mark& mark);
Members label_of(const Call& call);
Members label_of(const Health& health);
Members label_of(const Sample& sample);

/// A log does not say which function made a launch, so this is the runtime's usual one.
inline std::string_view launcher_of(const Kernel& /*kernel*/) { return "cudaLaunchKernel"; }
inline std::string_view launcher_of(const Memset& /*memset*/) { return "cudaMemsetAsync"; }
inline std::string_view launcher_of(const Graph& /*graph*/) { return "cudaGraphLaunch"; }
inline std::string_view launcher_of(const Copy& copy) {
  return copy.async ? "cudaMemcpyAsync" : "cudaMemcpy";
}
Members label_of_launch(const Operation& work, std::string_view launcher);

}  // namespace gpuprofile::tool::chrome
