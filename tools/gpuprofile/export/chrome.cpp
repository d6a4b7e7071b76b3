// export --format chrome: a timeline for Perfetto and Holistic Trace Analysis.

#include "export/chrome/labels.h"
#include "export/chrome/stack_labels.h"
#include "export/chrome/trace_writer.h"
#include "export/exporter.h"
#include "model/durations.h"
#include "model/spill/spilling_sorter.h"

namespace gpuprofile::tool::chrome {
namespace {

/// Lines come in any order, and lanes can only be found in that of time. So labels wait on disk
/// while their slices are sorted.
class ChromeExporter : public Exporter {
 public:
  explicit ChromeExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override {
    ids_ = catalog_.add(proc, record);
    std::visit(
        [&](const auto& typed) {
          if constexpr (requires { label_of(typed); } ||
                        std::same_as<decltype(typed), const HostSample&>)
            draw(typed);
        },
        record);
  }

  void finish() override {
    TraceWriter writer(out_, catalog_.processes);
    StackLabels stacks(catalog_);
    std::string label;
    slices_.drain([&](const Slice& slice) {
      label.resize(slice.label_bytes);
      labels_.read(slice.label_offset, std::as_writable_bytes(std::span(label)));
      writer.write(slice, slice.track.kind == TrackKind::host_samples
                              ? stacks.label_of_sample(slice.origin)
                              : stacks.with_line(label, slice.origin));
    });
    writer.finish();
  }

 private:
  void draw(const std::derived_from<Operation> auto& work) {
    const OptionalInt gpu_ns = measured_ns(work);
    if (!work.start_ns || !gpu_ns) return;
    // An arrow has one head, so a graph's nodes get none.
    const uint64_t arrow = work.launch_ns && !work.node ? ++arrows_ : 0;
    keep({.track = on_device(TrackKind::stream, work.device, work.stream),
          .start_ns = *work.start_ns,
          .length_ns = *gpu_ns,
          .arrow = arrow,
          .origin = ids_.origin},
         label_of(work));
    if (!work.launch_ns) return;
    keep({.track = on_thread(work.thread),
          .start_ns = *work.launch_ns,
          .length_ns = length_of(work.cpu_ns),
          .arrow = arrow,
          .shared_launch = work.node ? work.id : std::nullopt},
         label_of_launch(work, launcher_of(work)));
  }

  void draw(const Range& range) {
    keep({on_thread(range.thread), range.start_ns,
          range.cpu_ns ? length_of(range.cpu_ns) : Slice::unended},
         label_of(range));
  }
  void draw(const Mark& mark) { keep({on_thread(mark.thread), mark.time_ns}, label_of(mark)); }
  void draw(const Call& call) {
    keep({.track = on_thread(call.thread),
          .start_ns = call.start_ns,
          .length_ns = length_of(call.cpu_ns),
          .origin = ids_.origin},
         label_of(call));
  }
  void draw(const HostSample& sample) {
    slices_.add({.track = {.process = ids_.process,
                           .kind = TrackKind::host_samples,
                           .number = sample.thread},
                 .start_ns = sample.start_ns,
                 .length_ns = length_of(sample.span_ns),
                 .origin = ids_.origin});
  }
  void draw(const Migration& moved) {
    keep({on_device(TrackKind::migrations, moved.device), moved.start_ns, length_of(moved.gpu_ns)},
         label_of(moved));
  }
  void draw(const Health& health) {
    keep({on_device(TrackKind::counters, health.device), health.time_ns}, label_of(health));
  }
  void draw(const Sample& sample) {
    keep({on_device(TrackKind::counters, sample.device), sample.start_ns}, label_of(sample));
  }

  Track on_thread(OptionalInt thread) const {
    return {.process = ids_.process, .number = thread.value_or(0)};
  }
  Track on_device(TrackKind kind, OptionalInt device, OptionalInt stream = std::nullopt) const {
    return {ids_.process, kind, device.value_or(0), stream.value_or(0)};
  }

  void keep(Slice slice, const Members& label) {
    slice.label_offset = labels_.size();
    slice.label_bytes = label.text().size();
    slices_.add(slice);
    labels_.append(std::as_bytes(std::span(label.text())));
  }

  OutputFile& out_;
  Catalog catalog_;
  /// Of the record that is being added.
  Ids ids_;
  SpillingSorter<Slice> slices_;
  SpillFile labels_;
  uint64_t arrows_ = 0;
};

}  // namespace
}  // namespace gpuprofile::tool::chrome

std::unique_ptr<gpuprofile::tool::Exporter> gpuprofile::tool::export_chrome(OutputFile& out) {
  return std::make_unique<chrome::ChromeExporter>(out);
}
