#include "capture/collector/join/range_tracker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "capture/control/window.h"
#include "cupti/nvtx_payload.h"

namespace gpuprofile::capture {
namespace {

std::string_view domain_of(const cupti::RangeKey& key) {
  return key.domain != nullptr ? *key.domain : std::string_view();
}

}  // namespace

void RangeTracker::write_to(std::function<void(Record)> write) {
  write_ = std::move(write);
  for (const auto& [thread, name] : std::exchange(thread_names_, {})) name_thread(thread, name);
}

void RangeTracker::add(int64_t thread, int64_t time_ns, const cupti::Annotation& annotation,
                       uint32_t phase) {
  using Kind = cupti::Annotation::Kind;
  switch (annotation.kind) {
    case Kind::open:
      return open(thread, {annotation.key, phase, time_ns,
                           std::make_shared<const std::string>(annotation.name),
                           std::string(annotation.payload)});
    case Kind::close:
      return close(thread, time_ns, annotation, phase);
    case Kind::mark:
      if (Window::was_open_between(phase, phase)) mark(thread, time_ns, annotation);
      return;
    case Kind::thread_name:
      return name_thread(static_cast<int64_t>(annotation.key.id), annotation.name);
  }
}

void RangeTracker::mark(int64_t thread, int64_t time_ns, const cupti::Annotation& mark) {
  if (!write_) return;
  const std::shared_ptr<const OpenRanges> around = open_on(thread);
  write_(Mark{mark.name, domain_of(mark.key), time_ns, thread,
              around ? RangePath(around->names) : RangePath(), cupti::unpack(mark.payload)});
}

void RangeTracker::name_thread(int64_t thread, std::string_view name) {
  if (write_) return write_(ThreadName{thread, std::string(name)});
  if (thread_names_.size() < max_open) thread_names_[thread] = name;
}

void RangeTracker::open(int64_t thread, Open range) {
  Thread& state = threads_[thread];
  if (state.open.size() == max_open) {
    overflowed_ = true;
    if (range.key.id == 0) ++state.pushes_left_out;
    return;
  }
  if (range.key.id != 0) starter_of_[range.key.id] = thread;
  state.open.push_back(std::move(range));
  state.snapshot = nullptr;
}

void RangeTracker::close(int64_t thread, int64_t time_ns, const cupti::Annotation& end,
                         uint32_t phase) {
  const bool pushed = end.key.id == 0;
  if (!pushed) {
    const auto starter = starter_of_.extract(end.key.id);
    if (starter.empty()) return;
    thread = starter.mapped();
  }
  Thread& state = threads_[thread];
  if (pushed && state.pushes_left_out > 0) {
    --state.pushes_left_out;
    return;
  }
  for (size_t index = state.open.size(); index-- > 0;) {
    Open& range = state.open[index];
    if (pushed ? range.key != end.key : range.key.id != end.key.id) continue;
    range.payload += end.payload;
    return finish(thread, index, time_ns, phase);
  }
}

void RangeTracker::end_thread(int64_t thread, uint32_t phase) {
  const std::vector<Open>& open = threads_[thread].open;
  for (size_t index = open.size(); index-- > 0;) {
    if (open[index].key.id == 0) finish(thread, index, {}, phase);
  }
  if (open.empty()) threads_.erase(thread);
}

void RangeTracker::end_process(uint32_t phase) {
  for (const auto& [thread, state] : threads_) {
    while (!state.open.empty()) finish(thread, state.open.size() - 1, {}, phase);
  }
  starter_of_.clear();
}

void RangeTracker::finish(int64_t thread, size_t index, OptionalInt end_ns, uint32_t phase) {
  Thread& state = threads_.at(thread);
  const Open& range = state.open[index];
  if (write_ && Window::was_open_between(range.phase, phase)) {
    std::array<std::string_view, max_named> outer;
    const size_t depth = std::min(index, max_named);
    for (size_t i = 0; i < depth; ++i) outer[i] = *state.open[i].name;
    write_(Range{.name = *range.name,
                 .domain = domain_of(range.key),
                 .start_ns = range.start_ns,
                 .cpu_ns = end_ns ? OptionalInt(*end_ns - range.start_ns) : std::nullopt,
                 .thread = thread,
                 .ranges = std::span(outer).first(depth),
                 .payload = cupti::unpack(range.payload)});
  }
  state.open.erase(state.open.begin() + static_cast<ptrdiff_t>(index));
  state.snapshot = nullptr;
}

void RangeTracker::for_each_open(
    const std::function<void(int64_t, cupti::RangeKey, std::string_view)>& visit) const {
  for (const auto& [thread, state] : threads_) {
    for (const Open& range : state.open) visit(thread, range.key, *range.name);
  }
}

std::shared_ptr<const OpenRanges> RangeTracker::open_on(int64_t thread) {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return nullptr;
  Thread& state = found->second;
  if (!state.snapshot && !state.open.empty()) {
    auto snapshot = std::make_shared<OpenRanges>();
    for (const Open& range : std::span(state.open).first(std::min(state.open.size(), max_named))) {
      snapshot->owners.push_back(range.name);
      snapshot->names.emplace_back(*range.name);
    }
    state.snapshot = std::move(snapshot);
  }
  return state.snapshot;
}

}  // namespace gpuprofile::capture
