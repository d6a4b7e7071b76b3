#include "analysis/profile.h"

#include <variant>

namespace gpuprofile::tool {
namespace {

void offer(auto& analysis, ProcessId process, const auto& record) {
  if constexpr (requires { analysis.add(process, record); }) analysis.add(process, record);
}

void conclude(auto& analysis) {
  if constexpr (requires { analysis.finish(); }) analysis.finish();
}

}  // namespace

void Profile::add(std::string_view proc, const Record& record) {
  const ProcessId process = std::get<Processes>(analyses_).id_of(proc);
  const auto offer_to_all = [&](const auto& typed) {
    std::apply([&](auto&... analysis) { (offer(analysis, process, typed), ...); }, analyses_);
  };
  std::visit(offer_to_all, record);
}

void Profile::finish() {
  std::get<Timeline>(analyses_).walk(get<Processes>(), std::get<BusyTime>(analyses_));
  std::get<MemoryUse>(analyses_).walk(get<Processes>());
  std::apply([](auto&... analysis) { (conclude(analysis), ...); }, analyses_);
}

}  // namespace gpuprofile::tool
