#include "cupti/activity_reader.h"

#include <array>
#include <cstring>
#include <unordered_map>

#include "base/clock.h"

namespace gpuprofile::cupti {
namespace {

// Every release from CUDA 12.1 on begins its records with these layouts.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
using MemsetRecord = CUpti_ActivityMemset4;
using GraphRecord = CUpti_ActivityGraphTrace;
using MigrationRecord = CUpti_ActivityUnifiedMemoryCounter2;

constexpr std::array known_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                 CUPTI_ACTIVITY_KIND_KERNEL,
                                 CUPTI_ACTIVITY_KIND_MEMCPY,
                                 CUPTI_ACTIVITY_KIND_MEMCPY2,
                                 CUPTI_ACTIVITY_KIND_MEMSET,
                                 CUPTI_ACTIVITY_KIND_GRAPH_TRACE,
                                 CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER};

/// Set in a record's kind until its work has ended.
constexpr uint32_t unfinished_bit = 1U << 31U;

std::string_view copy_name(size_t kind) {
  return copy_names.at(kind < copy_names.size() ? kind : 0);
}

Memory memory_of(size_t kind) {
  using enum Memory;
  constexpr std::array kinds{none, pageable, pinned, device, array, managed, device, managed};
  return kinds.at(kind < kinds.size() ? kind : 0);
}

/// Copies each kernel name once for a buffer. The same address in a later buffer may hold another
/// name, if a module was reloaded between them.
class BufferNames {
 public:
  explicit BufferNames(NamePool& pool) : pool_(pool) {}

  std::string_view operator()(const char* name) {
    const auto [entry, added] = seen_.try_emplace(name);
    if (added) entry->second = pool_.keep(name != nullptr ? name : "(unnamed)");
    return entry->second;
  }

 private:
  NamePool& pool_;
  std::unordered_map<const char*, std::string_view> seen_;
};

Activity common(Activity::Kind kind, const auto& record) {
  Activity activity{.kind = kind,
                    .correlation = record.correlationId,
                    .start_ns = static_cast<int64_t>(record.start),
                    .end_ns = static_cast<int64_t>(record.end),
                    .device = record.deviceId,
                    .context = record.contextId,
                    .stream = record.streamId,
                    .graph = record.graphId};
  if constexpr (requires { record.graphNodeId; }) activity.node = record.graphNodeId;
  return activity;
}

Activity from_kernel(const KernelRecord& record, BufferNames& names) {
  Activity activity = common(Activity::Kind::kernel, record);
  activity.name = names(record.name);
  activity.grid = {record.gridX, record.gridY, record.gridZ};
  activity.block = {record.blockX, record.blockY, record.blockZ};
  activity.regs = record.registersPerThread;
  activity.smem_static = record.staticSharedMemory;
  activity.smem_dynamic = record.dynamicSharedMemory;
  activity.local_bytes = static_cast<int32_t>(record.localMemoryPerThread);
  activity.cache_requested = record.cacheConfig.config.requested;
  activity.cache_executed = record.cacheConfig.config.executed;
  if (record.isSharedMemoryCarveoutRequested != 0)
    activity.carveout = record.sharedMemoryCarveoutRequested;
  activity.cluster = {static_cast<int32_t>(record.clusterX), static_cast<int32_t>(record.clusterY),
                      static_cast<int32_t>(record.clusterZ)};
  activity.max_clusters = static_cast<int32_t>(record.maxActiveClusters);
  return activity;
}

template <class CopyKind>
Activity from_copy(const CopyKind& record) {
  Activity activity = common(Activity::Kind::copy, record);
  activity.name = copy_name(record.copyKind);
  activity.bytes = static_cast<int64_t>(record.bytes);
  activity.from = memory_of(record.srcKind);
  activity.to = memory_of(record.dstKind);
  activity.async = (record.flags & CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC) != 0;
  if constexpr (std::is_same_v<CopyKind, PeerCopyRecord>) {
    activity.peers = {static_cast<uint16_t>(record.srcDeviceId),
                      static_cast<uint16_t>(record.dstDeviceId)};
  }
  return activity;
}

Activity from_memset(const MemsetRecord& record) {
  Activity activity = common(Activity::Kind::memset, record);
  activity.name = "memset";
  activity.bytes = static_cast<int64_t>(record.bytes);
  return activity;
}

Activity from_graph(const GraphRecord& record) {
  Activity activity = common(Activity::Kind::graph, record);
  activity.name = "graph";
  return activity;
}

std::optional<Activity> from_migration(const MigrationRecord& record) {
  using enum MigrationKind;
  constexpr std::array kinds{none, to_device, to_host, cpu_fault, gpu_fault};
  const size_t kind = record.counterKind;
  if (kind == 0 || kind >= kinds.size()) return {};
  // A fault on the CPU has no end, and its value is the faulting instruction's address.
  const bool on_cpu = kind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT;
  const bool from_gpu = kind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
  return Activity{.kind = Activity::Kind::migration,
                  .start_ns = static_cast<int64_t>(record.start),
                  .end_ns = static_cast<int64_t>(on_cpu ? record.start : record.end),
                  .device = from_gpu ? record.srcId : record.dstId,
                  .name = word_for(kinds.at(kind)),
                  .bytes = on_cpu ? 1 : static_cast<int64_t>(record.value),
                  .migration = kinds.at(kind)};
}

uint32_t kind_of(const void* record) {
  uint32_t kind = 0;
  std::memcpy(&kind, record, sizeof kind);
  return kind;
}

std::optional<Activity> decode(const void* record, BufferNames& names) {
  switch (kind_of(record) & ~unfinished_bit) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
      return from_kernel(*static_cast<const KernelRecord*>(record), names);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return from_copy(*static_cast<const CopyRecord*>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return from_copy(*static_cast<const PeerCopyRecord*>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return from_memset(*static_cast<const MemsetRecord*>(record));
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE:
      return from_graph(*static_cast<const GraphRecord*>(record));
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return from_migration(*static_cast<const MigrationRecord*>(record));
    default:
      return {};
  }
}

constexpr size_t max_record_bytes = 512;
using RecordCopy = std::array<uint64_t, max_record_bytes / sizeof(uint64_t)>;

/// Has CUPTI step over a record of this kind, in a buffer where any word could start another.
size_t measure_record(const TracingApi& api, uint32_t kind) {
  RecordCopy words;
  words.fill(kind);
  auto* start = reinterpret_cast<uint8_t*>(words.data());
  CUpti_Activity* record = nullptr;
  for (int step = 0; step < 2; ++step) {
    if (!api.cuptiActivityGetNextRecord(start, sizeof words, &record).ok()) return 0;
  }
  return reinterpret_cast<uint8_t*>(record) - start;
}

/// CUPTI may be writing meanwhile. It marks a record as finished last, so the mark is read first.
__attribute__((no_sanitize("thread"))) void copy_words(const uint8_t* from,
                                                       std::span<uint64_t> to) {
  const auto* word = reinterpret_cast<const uint64_t*>(from);
  for (uint64_t& copied : to) copied = __atomic_load_n(word++, __ATOMIC_ACQUIRE);
}

}  // namespace

ActivityReader::ActivityReader(const TracingApi& api) : api_(api) {
  for (const uint32_t kind : known_kinds) record_bytes_[kind] = measure_record(api, kind);
}

Status ActivityReader::read(std::span<uint8_t> buffer, std::vector<Activity>& activities) {
  BufferNames names(kernel_names_);
  activities.reserve(buffer.size() / sizeof(KernelRecord));
  for (CUpti_Activity* record = nullptr; !buffer.empty();) {
    const Status status = api_.cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &record);
    if (status.code == CUPTI_ERROR_MAX_LIMIT_REACHED) break;
    if (!status.ok()) return status;
    if (const auto activity = decode(record, names)) activities.push_back(*activity);
  }
  return {};
}

size_t ActivityReader::read_in_place(std::span<const uint8_t> buffer, Withheld& withheld) {
  BufferNames names(kernel_names_);
  const int64_t latest_ns = monotonic_ns() + Duration(std::chrono::seconds(1)).count();
  std::optional<Withheld::Blockage> blockage;
  size_t finished_bytes = 0;
  RecordCopy record;
  while (buffer.size() >= sizeof record.front()) {
    copy_words(buffer.data(), std::span(record).first(1));
    const auto known = record_bytes_.find(kind_of(record.data()) & ~unfinished_bit);
    const size_t bytes = known == record_bytes_.end() ? 0 : known->second;
    if (bytes == 0 || bytes > buffer.size()) break;
    copy_words(buffer.data(), std::span(record).first(bytes / sizeof record.front()));
    buffer = buffer.subspan(bytes);

    const std::optional<Activity> activity = decode(record.data(), names);
    if (!activity) break;
    if (blockage) {
      blockage->other_streams |= blockage->first.could_be_overtaken_by(*activity);
    } else if ((kind_of(record.data()) & unfinished_bit) != 0) {
      blockage = {.first = *activity};
    } else if (activity->timed() && activity->end_ns < latest_ns) {
      withheld.finished.push_back(*activity);
      finished_bytes += bytes;
    } else {
      break;
    }
  }
  if (blockage) withheld.blockages.push_back(*blockage);
  return finished_bytes;
}

}  // namespace gpuprofile::cupti
