// A table has launches only, so notes go to stderr alone.
#include <algorithm>
#include <deque>
#include <forward_list>
#include <map>
#include <set>

#include "format/csv_writer.h"
#include "format/legacy_writer.h"
#include "format/row_maker.h"
#include "sink/encoder.h"
#include "sink/messages.h"

namespace gpuprofile {
namespace {

constexpr Duration wait_for_counted = std::chrono::milliseconds(500);
constexpr size_t max_held_rows = 4096;

/// A counted kernel is reported after the copies that follow it, and a table's reader takes its
/// order for that of the launches. So rows wait here, and leave in the order of their ids.
class HeldRows {
 public:
  /// What the row takes from a RowMaker must outlive it; the rest is copied.
  void add(const LaunchRow& row) {
    Held held{.row = row,
              .added_ns = monotonic_ns(),
              .ranges = {row.ranges.begin(), row.ranges.end()},
              .counters = {row.counters.begin(), row.counters.end()}};
    const auto keep = [&](std::string_view& text) { text = held.texts.emplace_front(text); };
    keep(held.row.name);
    keep(held.row.symbol);
    std::ranges::for_each(held.ranges, keep);
    std::ranges::for_each(held.counters, keep, &CounterValue::name);
    held.row.ranges = held.ranges;
    held.row.counters = held.counters;
    held.row.weights = {};
    const auto id_of = [](const Held& other) { return other.row.id; };
    rows_.insert(std::ranges::upper_bound(rows_, row.id, {}, id_of), std::move(held));
  }

  size_t size() const { return rows_.size(); }

  /// Gives `take` the rows that were added by that time, and all that were launched before them.
  void release(int64_t added_by_ns, const auto& take) {
    const auto is_due = [&](const Held& held) { return held.added_ns <= added_by_ns; };
    const auto end = std::find_if(rows_.rbegin(), rows_.rend(), is_due).base();
    for (auto held = rows_.begin(); held != end; ++held) take(held->row);
    rows_.erase(rows_.begin(), end);
  }

 private:
  struct Held {
    LaunchRow row;
    int64_t added_ns = 0;
    std::forward_list<std::string> texts;
    std::vector<std::string_view> ranges;
    std::vector<CounterValue> counters;
  };

  std::deque<Held> rows_;
};

class TableEncoder final : public Encoder {
 public:
  TableEncoder(const LogSettings& settings, std::string proc, Notify notify)
      : is_legacy_(settings.legacy),
        wanted_(settings.counters),
        proc_(std::move(proc)),
        notify_(std::move(notify)),
        layout_{.columns = settings.legacy_columns, .counters = wanted_, .csv = settings.csv},
        columns_known_(!is_legacy_ || wanted_.empty()) {}

  void write(const Record& record, OpenChunks& out) override {
    const LaunchRow* row = rows_.take(proc_, record);
    if (row == nullptr) return std::visit([&](const auto& typed) { learn(typed, out); }, record);
    if (wanted_.empty()) return write_row(*row, out);
    file_of(row->context.value_or(1), row->device.value_or(0), out);
    held_.add(*row);
    if (!row->counters.empty()) fix_columns(planned_, out);
    if (row->uncounted == Uncounted::unavailable) fix_columns({}, out);
    if (held_.size() >= max_held_rows) release(out, Release::all);
  }

  OptionalInt launches_in(const Record& record) const override {
    const auto is_launch = []<class T>(const T&) { return std::derived_from<T, Operation>; };
    return std::visit(is_launch, record) ? OptionalInt(1) : std::nullopt;
  }

  void release(OpenChunks& out, Release which) override {
    if (which == Release::all) guess_columns(out);
    if (!columns_known_) return;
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
  void learn(const Heartbeat& /*beat*/, OpenChunks& out) { guess_columns(out); }

  void learn(const Process& process, OpenChunks& out) {
    layout_.epoch_ns = process.epoch_ns.value_or(0);
    if (!is_legacy_) file_of(1, 0, out);
  }

  void learn(const Context& context, OpenChunks& out) {
    file_of(context.context, context.device.value_or(0), out);
  }

  void learn(const Note& note, OpenChunks& /*out*/) {
    if (note.code == "unknown_counter") unknown_.insert(note.counter);
  }

  void learn(const Summary& /*summary*/, OpenChunks& /*out*/) {
    if (!std::exchange(told_of_summaries_, true)) notify_(messages::table_lacks_summaries());
  }

  /// The old log has no column for a counter that cannot be had, and which those are is known only
  /// at the first counted launch. Headers and rows wait for that.
  void fix_columns(const std::set<std::string>& available, OpenChunks& out) {
    if (std::exchange(columns_known_, true)) return;
    layout_.counters.clear();
    for (const std::string& name : wanted_) {
      auto& left_out = unknown_.contains(name) ? heading_.invalid : heading_.unavailable;
      (available.contains(name) ? layout_.counters : left_out).push_back(name);
    }
    for (const auto& [context, file] : files_) write_header(file, out);
  }

  void guess_columns(OpenChunks& out) {
    if (!columns_known_)
      fix_columns(planned_.empty() ? std::set(wanted_.begin(), wanted_.end()) : planned_, out);
  }

  /// Files are numbered in the order in which their contexts appear. Our CSV is one for all.
  int64_t file_of(int64_t context, int64_t device, OpenChunks& out) {
    const auto [found, is_new] =
        files_.try_emplace(is_legacy_ ? context : 1, File{std::ssize(files_), device});
    if (is_new && columns_known_) write_header(found->second, out);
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
  bool columns_known_;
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
