// A table has launches only, so notes go to stderr alone.
#include <algorithm>
#include <map>
#include <set>

#include "format/csv_writer.h"
#include "format/legacy_writer.h"
#include "format/row_maker.h"
#include "sink/encoder.h"
#include "sink/held_rows.h"
#include "sink/messages.h"

namespace gpuprofile {
namespace {

constexpr Duration wait_for_counted = std::chrono::milliseconds(500);
constexpr size_t max_held_rows = 4096;

class TableEncoder final : public Encoder {
 public:
  TableEncoder(const LogSettings& settings, std::string proc, Notify notify)
      : is_legacy_(settings.legacy),
        wanted_(settings.counters),
        proc_(std::move(proc)),
        notify_(std::move(notify)),
        layout_{.columns = settings.legacy_columns, .counters = wanted_, .csv = settings.csv},
        settled_(!is_legacy_ || wanted_.empty()) {}

  void write(const Record& record, OpenChunks& out) override {
    const LaunchRow* row = rows_.take(proc_, record);
    if (row == nullptr) return std::visit([&](const auto& typed) { learn(typed, out); }, record);
    if (wanted_.empty()) return write_row(*row, out);
    file_of(row->context.value_or(1), row->device.value_or(0), out);
    held_.add(*row);
    if (!row->counters.empty()) settle(planned_, out);
    if (row->uncounted == Uncounted::unavailable) settle({}, out);
    if (held_.size() >= max_held_rows) release(out, Release::all);
  }

  OptionalInt worth(const Record& record) const override {
    const auto is_launch = []<class T>(const T&) { return std::derived_from<T, Operation>; };
    return std::visit(is_launch, record) ? OptionalInt(1) : std::nullopt;
  }

  void release(OpenChunks& out, Release which) override {
    if (which == Release::all) settle_on_a_guess(out);
    if (!settled_) return;
    held_.release(which == Release::due ? monotonic_ns() - wait_for_counted.count() : INT64_MAX,
                  [&](const LaunchRow& row) { write_row(row, out); });
    if (which == Release::all && files_.empty()) file_of(1, 0, out);
  }

 private:
  struct File {
    int64_t number = 0;
    int64_t device = 0;
  };

  void learn(const auto& /*record*/, OpenChunks& /*out*/) {}
  void learn(const Device& device, OpenChunks& /*out*/) { gpus_[device.device] = device.name; }
  void learn(const Counter& counter, OpenChunks& /*out*/) { planned_.insert(counter.name); }
  void learn(const Heartbeat& /*beat*/, OpenChunks& out) { settle_on_a_guess(out); }

  void learn(const Process& process, OpenChunks& out) {
    layout_.epoch_ns = process.epoch_ns.value_or(0);
    if (!is_legacy_) file_of(1, 0, out);
  }

  void learn(const Context& context, OpenChunks& out) {
    file_of(context.context, context.device.value_or(0), out);
  }

  void learn(const Note& note, OpenChunks& /*out*/) {
    if (note.code != "unknown_counter") return;
    for (const std::string& name : wanted_) {
      if (note.text.find("counter \"" + name + '"') != std::string::npos) unknown_.insert(name);
    }
  }

  void learn(const Summary& /*summary*/, OpenChunks& /*out*/) {
    if (!std::exchange(told_of_summaries_, true)) notify_(messages::table_lacks_summaries());
  }

  /// The old log has no column for a counter that cannot be had, and which those are is known only
  /// at the first counted launch. Headers and rows wait for that.
  void settle(const std::set<std::string>& available, OpenChunks& out) {
    if (std::exchange(settled_, true)) return;
    layout_.counters.clear();
    for (const std::string& name : wanted_) {
      auto& left_out = unknown_.contains(name) ? heading_.invalid : heading_.unavailable;
      (available.contains(name) ? layout_.counters : left_out).push_back(name);
    }
    for (const auto& [context, file] : files_) write_header(file, out);
  }

  void settle_on_a_guess(OpenChunks& out) {
    if (!settled_)
      settle(planned_.empty() ? std::set(wanted_.begin(), wanted_.end()) : planned_, out);
  }

  /// Files are numbered in the order in which their contexts appear. Our CSV is one for all.
  int64_t file_of(int64_t context, int64_t device, OpenChunks& out) {
    const auto [found, is_new] =
        files_.try_emplace(is_legacy_ ? context : 1, File{std::ssize(files_), device});
    if (is_new && settled_) write_header(found->second, out);
    return found->second.number;
  }

  void write_header(const File& file, OpenChunks& out) {
    heading_.device = file.device;
    heading_.gpu = gpus_[file.device];
    heading_.context = file.number + 1;
    Chunk& chunk = out.of(file.number);
    chunk.essential = is_legacy_ ? legacy::header(layout_, heading_) : csv::header(wanted_);
    chunk.lines += chunk.essential;
  }

  void write_row(const LaunchRow& row, OpenChunks& out) {
    Chunk& chunk = out.of(file_of(row.context.value_or(1), row.device.value_or(0), out));
    is_legacy_ ? legacy::write_row(chunk.lines, layout_, row)
               : csv::write_row(chunk.lines, wanted_, row);
    ++chunk.droppable;
  }

  const bool is_legacy_;
  const std::vector<std::string> wanted_;
  const std::string proc_;
  Notify notify_;
  legacy::Layout layout_;
  legacy::Heading heading_;
  /// The counters' columns are known.
  bool settled_;
  bool told_of_summaries_ = false;

  RowMaker rows_;
  HeldRows held_;
  std::map<int64_t, std::string> gpus_;
  /// By context.
  std::map<int64_t, File> files_;
  std::set<std::string> planned_;
  std::set<std::string> unknown_;
};

}  // namespace

std::unique_ptr<Encoder> table_encoder(const LogSettings& settings, std::string proc,
                                       Notify notify) {
  return std::make_unique<TableEncoder>(settings, std::move(proc), std::move(notify));
}

}  // namespace gpuprofile
