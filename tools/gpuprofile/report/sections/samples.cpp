// Counters by time, for each GPU as a whole.
#include "report/sections/causes.h"
#include "report/sections/section.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

std::vector<SampledDevice> sampled_devices(const Report& report) {
  return report.profile.get<SampleTotals>().devices(report.profile.processes());
}

std::string level_text(const SampledCounter& counter, double level) {
  if (!counter.total) {
    return counter.unit == "percent" ? percent_text(level / 100) : number_text(level);
  }
  return counter.unit == "byte" ? bandwidth_text(level) : number_text(level) + "/s";
}

Row sampled_row(const SampledCounter& counter) {
  Row row{.name = counter.name,
          .cells = {{level_text(counter, counter.mean)}, {level_text(counter, counter.peak)}}};
  if (const std::optional total = counter.total) {
    const bool is_size = counter.unit == "byte" && std::abs(*total) < 0x1p100;
    row.cells.push_back({is_size ? bytes_text(static_cast<Total>(*total)) : number_text(*total)});
  }
  return row;
}

void samples_text(const Report& report, TerminalText& out) {
  const std::vector devices = sampled_devices(report);
  for (const SampledDevice& gpu : report.shown(devices)) {
    Table table{.title = formatted("GPU {} as a whole", gpu.device),
                .columns = {{"mean"}, {"peak"}, {"total"}}};
    for (const SampledCounter& counter : gpu.counters) table.rows.push_back(sampled_row(counter));
    table.draw(out);
    out.line({{formatted("  {} over {}, taken by {}", counted(gpu.samples, "sample"),
                         time_text(gpu.span_ns), gpu.process->label()),
               Style::faint}});
  }
  mention_rest(out, devices.size(), report.top);
}

void samples_json(const Report& report, JsonWriter& out) {
  out.key("samples").objects(sampled_devices(report), [&](const SampledDevice& gpu) {
    write_whose(out, *gpu.process);
    out.field("device", gpu.device);
    out.field("count", gpu.samples);
    out.field("span_ns", gpu.span_ns);
    out.key("counters").object([&] {
      for (const SampledCounter& counter : gpu.counters) {
        out.key(counter.name).object([&] {
          out.text_or_null("unit", counter.unit);
          if (counter.total) out.field("total", counter.total);
          out.field(counter.total ? "mean_per_second" : "mean", counter.mean);
          out.field(counter.total ? "peak_per_second" : "peak", counter.peak);
        });
      }
    });
  });
}

}  // namespace

const Section sections::samples = {.text = samples_text, .json = samples_json};

}  // namespace gpuprofile::tool
