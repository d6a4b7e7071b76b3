// What launch sampling asks of the driver and reads from calls, in the place of CUPTI's records.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "cupti/events.h"

namespace gpuprofile::cupti {

/// While one lives, this thread's calls cannot invalidate a stream capture elsewhere.
class CapturesSpared {
 public:
  CapturesSpared();
  ~CapturesSpared();
  CapturesSpared(const CapturesSpared&) = delete;
  CapturesSpared& operator=(const CapturesSpared&) = delete;

 private:
  int mode_;
};

/// While one lives, the stream's context is current, as it need not be for a copy or a graph.
class InContextOf {
 public:
  InContextOf(Stream stream, Context current);
  explicit InContextOf(Context context);
  ~InContextOf();
  InContextOf(const InContextOf&) = delete;
  InContextOf& operator=(const InContextOf&) = delete;

  Context context() const { return context_; }

 private:
  Context context_;
  bool is_pushed_ = false;
};

Context current_context();
/// Empty if there is no current context.
std::optional<gpuprofile::Context> describe_current_context();

/// Also true if the driver will not say, since the program's own call is then about to fail.
bool is_being_captured(Stream stream);
/// No other stream of the process has it, as one may have the same handle. Empty if it is not
/// known.
std::optional<uint64_t> id_of(Stream stream);

// The driver's special handles, without its header.
inline bool is_legacy(Stream stream) { return std::bit_cast<uintptr_t>(stream) <= 1; }
inline bool is_per_thread(Stream stream) { return std::bit_cast<uintptr_t>(stream) == 2; }

/// On leaving a `capture_end`. One that was invalidated ends too.
bool has_ended_capture(const Call& call);

struct KernelCode {
  /// Null if the handle is not a kernel's.
  const char* mangled = nullptr;
  int32_t regs = 0;
  int32_t smem_static = 0;
};

/// The runtime launches a CUkernel where others launch a CUfunction. This takes both, and loads the
/// code if that has yet to be done.
KernelCode code_of(Function kernel, int64_t device);

struct NewStream {
  Stream stream = nullptr;
  /// It takes turns with the legacy default stream.
  bool blocking = false;
};

/// On leaving a successful `stream_create`.
NewStream stream_made_by(const Call& call);

/// On entering a `context_end`: whether it is about that context.
bool may_end(const Call& call, Context context, int64_t device);
/// Releasing a primary context ends it only if nobody else has retained it.
bool only_releases(const Call& call);
/// On leaving such a call.
bool has_ended_context(const Call& call);

}  // namespace gpuprofile::cupti
