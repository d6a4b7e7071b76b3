#include "sink/log.h"

#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <condition_variable>
#include <optional>

#include "base/mutex.h"
#include "record/preamble.h"
#include "sink/chunk_queue.h"
#include "sink/destinations.h"
#include "sink/disk_share.h"
#include "sink/disk_use.h"
#include "sink/encoder.h"
#include "sink/log_name.h"
#include "sink/messages.h"
#include "sink/quiet_thread.h"

namespace gpuprofile {
namespace {

constexpr Duration retry_interval = std::chrono::milliseconds(250);
constexpr Duration patience_with_disk = std::chrono::milliseconds(500);

std::string random_id() {
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyz";
  uint64_t bits = 0;
  // A sandbox may forbid the call.
  if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) < 0) bits = monotonic_ns() ^ getpid();
  std::string id;
  for (; id.size() < 8; bits /= digits.size()) id += digits[bits % digits.size()];
  return id;
}

std::string working_folder() {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) == nullptr) return "";
  const std::string folder = buffer.data();
  return folder == "/" ? folder : folder + "/";
}

Placement place(const LogSettings& settings, const Environment& environment, const Process& process,
                const Notify& notify) {
  const auto expand = [&](std::string_view pattern) {
    return expand_log_name(pattern, process, environment, notify, settings.legacy);
  };
  Reuse reuse{.started_ns = process.epoch_ns.value_or(0)};
  if (settings.is_table())
    reuse.rule = settings.legacy ? Reuse::replace_if_legacy : Reuse::only_if_empty;
  return {.name = expand(settings.path),
          .name_in_folder = expand(settings.default_name()),
          .working_folder = working_folder(),
          .index = settings.index,
          .mode = settings.mode,
          .reuse = reuse,
          // Old scripts read the log as soon as the program has flushed it.
          .scratch = settings.legacy ? "" : expand(settings.scratch)};
}

}  // namespace

/// Shared with the writer thread, which a dead disk can keep alive long after the Log.
struct Log::State {
  explicit State(OptionalInt world_size) : disk(world_size) {}

  const std::string proc = random_id();
  ChunkQueue queue{patience_with_disk};
  std::atomic<int64_t> dropped = 0;
  std::atomic<int64_t> breaks = 0;
  std::atomic<int64_t> gather_by_ns = 0;
  DiskShare disk;

  /// The writer thread's own.
  int files_begun = 0;

  // The collector thread's own.
  std::unique_ptr<Encoder> encoder;
  OpenChunks open_chunks{queue};
  int64_t max_bytes = 0;
  int64_t records = 0;
  int64_t dropped_when_said = 0;
  bool closed = false;

  Mutex mutex;
  std::condition_variable writer_ended;
  Notify notify GUARDED_BY(mutex);
  std::string path GUARDED_BY(mutex);
  std::optional<End> end GUARDED_BY(mutex);
  std::optional<bool> complete GUARDED_BY(mutex);
  /// The log is in this scratch folder, and the writer has yet to move it.
  std::string gathering_from GUARDED_BY(mutex);

  void report(Note note) {
    const Lock lock(mutex);
    if (notify) notify(std::move(note));
  }

  void measure_destination(std::string destination) noexcept;
  void run_writer(Placement placement) noexcept;
  bool write_chunks(Destinations& files);
  void account_for(const Chunk& chunk, const Destinations& files);
  bool write_end(Destination& destination);
  void publish_result(bool written, std::string scratch = "");
};

void Log::State::measure_destination(std::string destination) noexcept try {
  if (names_a_stream(destination)) return;
  if (const OptionalInt free_bytes = free_bytes_at(std::move(destination)))
    disk.measured_destination(*free_bytes);
} catch (const std::exception&) {
  // Out of memory. The limit of the scratch folder's disk still holds.
}

void Log::State::run_writer(Placement placement) noexcept {
  bool written = false;
  try {
    const auto opened = [this](std::string name) {
      const Lock lock(mutex);
      path = std::move(name);
    };
    const std::string scratch = placement.scratch;
    Destinations files(
        std::move(placement), [this](Note note) { report(std::move(note)); }, opened);
    written = write_chunks(files) && write_end(files.first());
    if (files.first().is_in_scratch()) {
      publish_result(written, scratch);
      files.first().gather(gather_by_ns);
    }
  } catch (const std::exception&) {
    // Out of memory. The queue now fills, and the collector says that lines are being dropped.
  }
  publish_result(written);
}

void Log::State::publish_result(bool written, std::string scratch) {
  const Lock lock(mutex);
  complete = written;
  gathering_from = std::move(scratch);
  writer_ended.notify_all();
}

/// False if an essential line could not be written.
bool Log::State::write_chunks(Destinations& files) {
  bool whole = true;
  for (Chunk chunk; queue.take(chunk);) {
    // A chunk is kept until the disk takes it, while the queue behind it fills.
    const auto write = [&] {
      return whole && files.write(chunk.file, chunk.lines, chunk.essential);
    };
    bool written = write();
    for (bool last_try = false; !written && !last_try; written = write()) {
      last_try = queue.wait_for_close(retry_interval);
    }
    account_for(chunk, files);
    if (written) continue;
    dropped += chunk.droppable;
    ++breaks;
    whole = whole && files.write(chunk.file, chunk.essential, chunk.essential);
  }
  return whole;
}

void Log::State::account_for(const Chunk& chunk, const Destinations& files) {
  const int begun = files.any().files_begun();
  if (std::exchange(files_begun, begun) != begun && begun > 1) ++breaks;
  disk.wrote(std::ssize(chunk.lines), files.size_bytes());
  const int64_t now_ns = monotonic_ns();
  if (!disk.wants_measuring(now_ns)) return;
  const OptionalInt free_bytes = files.any().free_bytes();
  if (!free_bytes) return queue.keep_short(ChunkQueue::max_chunks);
  if (disk.wants_earlier_logs(*free_bytes))
    disk.found_earlier_logs(bytes_of_fresh_logs_beside(files.any().absolute_path()));
  disk.measured(*free_bytes, now_ns);
  queue.keep_short(disk.chunks_to_queue());
}

bool Log::State::write_end(Destination& destination) {
  Lock lock(mutex);
  std::optional<End> last = end;
  lock.unlock();
  if (!last) return false;
  last->lost += dropped;
  const std::string line = encoder->last_line(*last);
  if (!line.empty()) return destination.write_end(line);
  if (last->lost > 0) report(messages::table_incomplete({std::to_string(last->lost)}));
  return true;
}

Log::Log(const LogSettings& settings, const Environment& environment, const Process& process,
         Notify notify)
    : state_(std::make_shared<State>(process.world_size)) {
  Placement placement = place(settings, environment, process, notify);
  placement.proc = state_->proc;
  state_->max_bytes = settings.max_bytes;
  state_->encoder = settings.is_table() ? table_encoder(settings, state_->proc, notify)
                                        : jsonl_encoder(state_->proc);
  state_->notify = std::move(notify);
  write(process);
  flush();
  if (!placement.scratch.empty()) {
    // On a thread of its own: a scratch folder is there so that no write waits for that disk.
    start_quiet_thread("gpuprofile-disk",
                       [state = state_, path = placement.absolute(placement.name)]() mutable {
                         state->measure_destination(std::move(path));
                       });
  }
  start_quiet_thread("gpuprofile-log",
                     [state = state_, placement = std::move(placement)]() mutable {
                       state->run_writer(std::move(placement));
                     });
}

Log::~Log() {
  if (!state_->closed) state_->open_chunks.close();
  const Lock lock(state_->mutex);
  state_->notify = nullptr;
}

void Log::write(const Record& record) {
  State& state = *state_;
  if (state.closed) return;
  ++state.records;
  const OptionalInt dropped_launches =
      state.open_chunks.make_room() ? std::nullopt : state.encoder->launches_in(record);
  if (!dropped_launches) return state.encoder->write(record, state.open_chunks);
  if (defines_stack(record)) ++state.breaks;
  if (state.dropped.fetch_add(*dropped_launches) == 0) state.report(messages::log_overflow());
}

void Log::flush() {
  if (state_->closed) return;
  state_->encoder->release(state_->open_chunks, Encoder::Release::due);
  state_->open_chunks.flush();
  // The `end` line has the count too, but a job that is killed has none. Only when it has doubled,
  // since a slow disk drops lines again and again.
  const int64_t dropped = state_->dropped;
  if (dropped > 2 * state_->dropped_when_said && state_->open_chunks.make_room()) {
    state_->dropped_when_said = dropped;
    state_->report(messages::log_resumed({std::to_string(dropped)}));
  }
}

void Log::flush_and_wait(Duration patience) {
  if (!state_->closed) state_->encoder->release(state_->open_chunks, Encoder::Release::ready);
  flush();
  state_->queue.wait_until_written(patience);
}

bool Log::close(const End& end, Duration patience, Duration to_gather) {
  // So that the writer has given up, and has removed half a copy, before the process is gone.
  constexpr Duration to_tidy = std::chrono::milliseconds(200);
  State& state = *state_;
  const auto deadline = std::chrono::steady_clock::now() + patience + to_gather;
  if (!state.closed) state.encoder->release(state.open_chunks, Encoder::Release::all);
  Lock lock(state.mutex);
  if (!std::exchange(state.closed, true)) {
    state.end = end;
    state.gather_by_ns = Duration((deadline - to_tidy).time_since_epoch()).count();
    state.open_chunks.close();
  }
  state.writer_ended.wait_for(lock, patience,
                              [&]() REQUIRES(state.mutex) { return state.complete.has_value(); });
  if (!state.complete) state.notify(messages::log_unfinished());
  if (!state.writer_ended.wait_until(
          lock, deadline, [&]() REQUIRES(state.mutex) { return state.gathering_from.empty(); }))
    state.notify(
        messages::not_gathered({state.path, "its disk is too slow", state.gathering_from}));
  return state.complete.value_or(false);
}

std::string Log::path() const {
  const Lock lock(state_->mutex);
  return state_->path;
}

std::optional<Note> Log::why_full() const {
  const State& state = *state_;
  if (state.disk.size_bytes() >= state.max_bytes)
    return messages::log_full({std::to_string(state.max_bytes)});
  if (state.disk.is_used_up(state.open_chunks.text_bytes()))
    return messages::disk_low({std::to_string(state.disk.limit_bytes())});
  return {};
}

int64_t Log::records() const { return state_->records; }

int64_t Log::breaks() const { return state_->breaks; }

int64_t Log::dropped() const { return state_->dropped; }

}  // namespace gpuprofile
