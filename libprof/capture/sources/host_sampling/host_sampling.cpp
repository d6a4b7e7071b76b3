// `host_sample` lines: what a Python program was doing while its GPU was idle.

#include "capture/sources/host_sampling/busy_moments.h"
#include "capture/sources/host_sampling/host_sampler.h"
#include "capture/sources/sources.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

class HostSampling final : public Source {
 public:
  explicit HostSampling(SessionState& session) : session_(session) {}

  void poll(const SourceOutput& /*out*/) override {
    const python::Interpreter* python = session_.stacks.python();
    if (sampler_ == nullptr && python != nullptr)
      sampler_ = std::make_unique<HostSampler>(session_, *python);
  }

  void saw_work(const cupti::Activity& work) override {
    if (sampler_ != nullptr) busy_.add(work.device, work.start_ns, work.end_ns);
  }

  void settle(const SourceOutput& out, int64_t settled_ns) override {
    if (sampler_ == nullptr) return;
    for (const HostSampler::Sample& sample : sampler_->take(settled_ns)) {
      if (!out.log_is_full && busy_.was_any_idle(sample.end_ns)) add(out, sample);
    }
    busy_.forget_before(settled_ns);
    for (auto entry = runs_.begin(); entry != runs_.end();) {
      Run& run = entry->second;
      const bool is_over = run.last.end_ns + 2 * (run.last.end_ns - run.last.start_ns) < settled_ns;
      // So that a thread which is killed where it sits has had a line.
      const bool is_due = Duration(run.last.end_ns - run.written_ns) >= 1s;
      if (is_over || is_due) write(out, run);
      entry = is_over ? runs_.erase(entry) : std::next(entry);
    }
  }

 private:
  /// Samples of one thread, one after the other.
  struct Run {
    HostSampler::Sample last;
    /// They stand for the time since `written_ns`, and the earlier ones have their lines.
    std::shared_ptr<const std::string> frames;
    int64_t written_ns = 0;
    int64_t start_ns = 0;
    /// Until then, further samples are taken to be like the last that was chosen.
    int64_t next_choice_ns = 0;
  };

  void add(const SourceOutput& out, const HostSampler::Sample& sample) {
    Run& run = runs_[sample.thread];
    if (run.last.end_ns != sample.start_ns) {
      write(out, run);
      run = {.written_ns = sample.start_ns, .start_ns = sample.start_ns};
    }
    if (sample.end_ns >= run.next_choice_ns) {
      if (run.frames && run.frames != sample.frames) write(out, run);
      run.frames = sample.frames;
      // A gap of 10 s gets about 200 choices, and one of an hour gets one a second.
      run.next_choice_ns =
          sample.end_ns +
          std::min<Duration>(Duration(sample.end_ns - run.start_ns) / 32, 1s).count();
    }
    run.last = sample;
  }

  void write(const SourceOutput& out, Run& run) {
    const int64_t start_ns = std::exchange(run.written_ns, run.last.end_ns);
    if (start_ns == run.last.end_ns) return;
    if (const OptionalInt stack =
            out.stacks.write(stack_of(out.stacks, *run.frames, run.last.end_ns))) {
      out.log.write(HostSample{start_ns - session_.epoch.monotonic_ns, run.last.end_ns - start_ns,
                               run.last.thread, *stack});
    }
  }

  SharedStack stack_of(StackWriter& writer, const std::string& packed, int64_t now_ns) {
    constexpr size_t max_known = 1U << 11U;
    const size_t hash = std::hash<std::string>()(packed);
    if (const auto known = known_.find(hash); known != known_.end()) return known->second;
    std::vector<StackFrame> frames = python::unpack_frames(packed);
    const bool is_whole = may_write_new_stack(now_ns);
    if (!is_whole) {
      const auto users = std::ranges::find(frames, FrameOwner::user, &StackFrame::owner);
      if (users != frames.begin()) frames.erase(frames.begin(), users - 1);
    }
    SharedStack stack = StackWriter::stack_of(writer.frames_of(frames));
    if (known_.size() == max_known) known_.clear();
    if (is_whole) known_[hash] = stack;
    return stack;
  }

  /// While a program imports or compiles, nearly every sample is new, and has a hundred frames.
  /// Past 25 a second, a stack ends with the function that the user's line has called.
  bool may_write_new_stack(int64_t now_ns) {
    constexpr int64_t each_ns = 40'000'000;
    constexpr int64_t in_a_burst = 100;
    spent_until_ns_ = std::max(spent_until_ns_, now_ns - in_a_burst * each_ns);
    if (spent_until_ns_ > now_ns) return false;
    spent_until_ns_ += each_ns;
    return true;
  }

  SessionState& session_;
  /// Null until Python has been found.
  std::unique_ptr<HostSampler> sampler_;
  BusyMoments busy_;
  /// By thread.
  std::map<int64_t, Run> runs_;
  /// By the hash of their packed frames.
  std::unordered_map<size_t, SharedStack> known_;
  int64_t spent_until_ns_ = 0;
};

}  // namespace

std::unique_ptr<Source> make_host_sampling(SessionState& session) {
  const Settings& settings = session.settings;
  // A summary has no gaps to explain.
  if (settings.trace.stack_every == 0 || !settings.logs_each_launch()) return nullptr;
  return std::make_unique<HostSampling>(session);
}

}  // namespace gpuprofile::capture
