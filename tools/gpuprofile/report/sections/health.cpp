// Clocks, power, temperature and energy.

#include "report/sections/section.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

std::vector<GpuReadings> gpus_in(const Report& report) {
  return report.profile.get<GpuHealth>().by_gpu(report.profile.processes());
}

std::string clock_text(const ReadingStats& mhz) {
  if (mhz.count == 0) return "-";
  return mhz.min == mhz.max ? formatted("{} MHz", *mhz.max)
                            : formatted("{}-{} MHz", *mhz.min, *mhz.max);
}

Row health_row(const GpuReadings& gpu, bool names_host) {
  const OptionalInt power_mw = gpu.power_mw.mean();
  return {.name = formatted("{}GPU {}", names_host ? gpu.host + " " : "", gpu.device.device),
          .cells = {{clock_text(gpu.sm_mhz)},
                    {power_mw ? formatted("{:.0f} W", ratio(*power_mw, 1000)) : "-"},
                    {gpu.temperature_c.max ? formatted("{} °C", *gpu.temperature_c.max) : "-"},
                    {gpu.energy_mj ? formatted("{} in {}", energy_text(*gpu.energy_mj),
                                               time_text(*gpu.metered_ns))
                                   : "-"},
                    {gpu.throttle_known > 0 ? formatted("{} of {}", grouped(gpu.throttled),
                                                        counted(gpu.throttle_known, "reading"))
                                            : "-",
                     gpu.throttled > 0 ? Style::alert : Style::plain}}};
}

void health_text(const Report& report, TerminalText& out) {
  const std::vector<GpuReadings> gpus = gpus_in(report);
  if (gpus.empty()) return;
  Table table{.title = "Health",
              .columns = {{"SM clock"}, {"mean power"}, {"hottest"}, {"energy"}, {"throttled"}}};
  Total energy_mj = 0;
  for (const GpuReadings& gpu : gpus) {
    energy_mj += gpu.energy_mj.value_or(0);
    if (table.rows.size() < report.top)
      table.rows.push_back(health_row(gpu, gpus.front().host != gpus.back().host));
  }
  if (gpus.size() > 1 && energy_mj > 0)
    table.rows.push_back({.name = "all", .cells = {{}, {}, {}, {energy_text(energy_mj)}}});
  table.draw(out);
  mention_rest(out, gpus.size(), report.top);
}

void health_json(const Report& report, JsonWriter& out) {
  out.key("health").objects(gpus_in(report), [&](const GpuReadings& gpu) {
    const auto write = [&](std::string_view key, const ReadingStats& stats) {
      out.key(key).object([&] {
        out.field("min", stats.min);
        out.field("mean", stats.mean());
        out.field("max", stats.max);
      });
    };
    out.text_or_null("host", gpu.host);
    out.field("device", gpu.device.device);
    out.text_or_null("uuid", gpu.device.uuid);
    out.field("readings", gpu.count);
    write("sm_mhz", gpu.sm_mhz);
    write("memory_mhz", gpu.memory_mhz);
    write("power_mw", gpu.power_mw);
    write("temperature_c", gpu.temperature_c);
    write("memory_used_bytes", gpu.memory_used_bytes);
    JSON_MEMBERS(out, gpu, energy_mj, metered_ns);
    out.field("throttled", gpu.throttle_known > 0 ? OptionalInt(gpu.throttled) : std::nullopt);
    out.key("throttle").list(gpu.reasons);
  });
}

}  // namespace

const Section sections::health = {.text = health_text, .json = health_json};

}  // namespace gpuprofile::tool
