// The kinds and reasons that records have, each with the word that a log gives it.
#pragma once

#include <cstdint>

#include "base/enum_words.h"

namespace gpuprofile {

enum class OperationKind : uint8_t { none, kernel, copy, memset, graph, migration };
constexpr auto words_of(OperationKind /*any*/) {
  using enum OperationKind;
  return std::to_array<EnumWord<OperationKind>>({{kernel, "kernel"},
                                                 {copy, "copy"},
                                                 {memset, "memset"},
                                                 {graph, "graph"},
                                                 {migration, "migration"}});
}

enum class Memory : uint8_t { none, pageable, pinned, device, array, managed, other };
constexpr auto words_of(Memory /*any*/) {
  using enum Memory;
  return std::to_array<EnumWord<Memory>>({{pageable, "pageable"},
                                          {pinned, "pinned"},
                                          {device, "device"},
                                          {array, "array"},
                                          {managed, "managed"}});
}

/// What keeps a kernel's occupancy below 1.
enum class OccupancyLimit : uint8_t { none, registers, shared_memory, block_size };
constexpr auto words_of(OccupancyLimit /*any*/) {
  using enum OccupancyLimit;
  return std::to_array<EnumWord<OccupancyLimit>>(
      {{registers, "registers"}, {shared_memory, "shared_memory"}, {block_size, "block_size"}});
}

enum class UnfinishedReason : uint8_t { none, stalled, fault, exit };
constexpr auto words_of(UnfinishedReason /*any*/) {
  using enum UnfinishedReason;
  return std::to_array<EnumWord<UnfinishedReason>>(
      {{stalled, "stalled"}, {fault, "fault"}, {exit, "exit"}});
}

enum class UnseenReason : uint8_t { none, device_launch, conditional_limit, counted_only };
constexpr auto words_of(UnseenReason /*any*/) {
  using enum UnseenReason;
  return std::to_array<EnumWord<UnseenReason>>({{device_launch, "device_launch"},
                                                {conditional_limit, "conditional_limit"},
                                                {counted_only, "counted_only"}});
}

/// `launch` is one that failed, and `window` is where the program starts or stops tracing.
enum class CallType : uint8_t { none, wait, alloc, free, load, launch, window };
constexpr auto words_of(CallType /*any*/) {
  using enum CallType;
  return std::to_array<EnumWord<CallType>>({{wait, "wait"},
                                            {alloc, "alloc"},
                                            {free, "free"},
                                            {load, "load"},
                                            {launch, "launch"},
                                            {window, "window"}});
}

enum class MigrationKind : uint8_t { none, to_device, to_host, gpu_fault, cpu_fault };
constexpr auto words_of(MigrationKind /*any*/) {
  using enum MigrationKind;
  return std::to_array<EnumWord<MigrationKind>>({{to_device, "to_device"},
                                                 {to_host, "to_host"},
                                                 {gpu_fault, "gpu_fault"},
                                                 {cpu_fault, "cpu_fault"}});
}
constexpr bool is_fault(MigrationKind kind) {
  return kind == MigrationKind::gpu_fault || kind == MigrationKind::cpu_fault;
}

enum class FrameKind : uint8_t { none, native, python, device };
constexpr auto words_of(FrameKind /*any*/) {
  using enum FrameKind;
  return std::to_array<EnumWord<FrameKind>>(
      {{native, "native"}, {python, "python"}, {device, "device"}});
}

/// How a counter is combined across launches. A mean is weighted by the launch's entry in
/// `weights`, or else by its time.
enum class Combine : uint8_t { none, sum, max, min, mean };
constexpr auto words_of(Combine /*any*/) {
  using enum Combine;
  return std::to_array<EnumWord<Combine>>(
      {{sum, "sum"}, {max, "max"}, {min, "min"}, {mean, "mean"}});
}

/// An `info` goes to the log only. The others also go to stderr.
enum class Level : uint8_t { none, info, warning, error };
constexpr auto words_of(Level /*any*/) {
  using enum Level;
  return std::to_array<EnumWord<Level>>({{info, "info"}, {warning, "warning"}, {error, "error"}});
}

}  // namespace gpuprofile
