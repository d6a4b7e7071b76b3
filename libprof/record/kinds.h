// The kinds and reasons that records have, each with the word that a log gives it.
#pragma once

#include "base/enum_words.h"

namespace gpuprofile {

WORD_ENUM(OperationKind, kernel, copy, memset, graph, migration)

/// `other` stands for any word that this release does not know.
WORD_ENUM(Memory, pageable, pinned, device, array, managed, other)

/// What keeps a kernel's occupancy below 1.
WORD_ENUM(OccupancyLimit, registers, shared_memory, block_size)

/// Why a launch that was chosen for counting has no counters.
WORD_ENUM(Uncounted, communicates, capture, graph, other_work, spread, mismatch, unread,
          unavailable)

WORD_ENUM(UnfinishedReason, stalled, fault, exit)

WORD_ENUM(UnseenReason, device_launch, conditional_limit, counted_only)

/// `launch` is one that failed, `window` is where the program starts or stops tracing, and
/// `callback` queues a host function in a stream.
WORD_ENUM(CallType, wait, alloc, free, load, launch, window, callback)

WORD_ENUM(CollectiveOp, all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, reduce,
          gather, scatter, send, receive)
constexpr bool is_point_to_point(CollectiveOp op) {
  return op == CollectiveOp::send || op == CollectiveOp::receive;
}

WORD_ENUM(MigrationKind, to_device, to_host, gpu_fault, cpu_fault)
constexpr bool is_fault(MigrationKind kind) {
  return kind == MigrationKind::gpu_fault || kind == MigrationKind::cpu_fault;
}

/// The last two are marks between frames, and say how the frames outside them were found.
WORD_ENUM(FrameKind, native, python, device, backward, inferred)

/// Whose code a Python frame runs. `library` is an installed package or the standard library.
WORD_ENUM(FrameOwner, user, library, generated)

/// Why a PC sample lacks its line or a line's text: the code was built without -lineinfo; its line
/// table could not be read; the source file is missing, or has changed since the build; or CUPTI
/// did not know that the samples were the kernel's.
WORD_ENUM(SourceGap, no_lineinfo, unread, missing, changed, unattributed)

/// How a counter is combined across launches. A mean is weighted by the launch's entry in
/// `weights`, or else by its time.
WORD_ENUM(Combine, sum, max, min, mean)

/// An `info` goes to the log only. The others also go to stderr.
WORD_ENUM(Level, info, warning, error)

}  // namespace gpuprofile
