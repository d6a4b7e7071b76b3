// Memory in use, and unified memory's traffic: in the usual report, and as report --by memory.
#include <algorithm>

#include "analysis/blind_spots.h"
#include "analysis/lines/line_totals.h"
#include "analysis/moment_text.h"
#include "report/sections/causes.h"
#include "report/sections/places.h"
#include "report/sections/section.h"
#include "report/views/view.h"
#include "text/formatted.h"
#include "text/strip.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

using OwnedPool = std::pair<const ProcessSummary*, const MemoryPool*>;

/// Those with a failure first, and then by their peak.
std::vector<OwnedPool> all_pools(const Profile& profile) {
  std::multimap<std::pair<bool, Total>, OwnedPool, std::greater<>> ranked;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    for (const MemoryPool& pool : profile.get<MemoryUse>().of(summary->id))
      ranked.emplace(std::pair(pool.failures > 0, pool.peak.bytes), OwnedPool(summary, &pool));
  }
  std::vector<OwnedPool> pools;
  pools.reserve(ranked.size());
  for (const auto& [rank, pool] : ranked) pools.push_back(pool);
  return pools;
}

std::string pool_name(const Profile& profile, const OwnedPool& owned) {
  const auto& [process, pool] = owned;
  std::string name(word_for(pool->kind));
  if (pool->device)
    name += formatted("{} {}", pool->kind == Memory::device ? "" : " on", *pool->device);
  if (profile.processes().without_helpers() == 1) return name;
  return name + ", " +
         (process->process.rank ? formatted("rank {}", *process->process.rank) : process->label());
}

std::string sparkline(const MemoryPool& pool) {
  if (pool.partial) return "-";
  const Total peak = std::max<Total>(pool.peak.bytes, 1);
  std::vector<double> shares;
  shares.reserve(pool.history.size());
  for (const Total bytes : pool.history) shares.push_back(ratio(bytes, peak));
  return strip(shares);
}

std::string peak_text(const MemoryPool& pool) {
  if (!pool.partial) return bytes_text(pool.peak.bytes);
  return pool.allocations > 0 ? "at least " + bytes_text(pool.peak.bytes) : "-";
}

void draw_pools(const Report& report, TerminalText& out) {
  Table table{
      .title = "Memory",
      .columns = {{"peak"}, {"at"}, {"over time", Align::left}, {"allocations"}, {"frees"}}};
  draw_top(report, out, table, all_pools(report.profile), [&](const OwnedPool& owned) {
    const MemoryPool& pool = *owned.second;
    return Row{.name = pool_name(report.profile, owned),
               .cells = {{peak_text(pool)},
                         {pool.allocations > 0
                              ? moment_text(report.profile, owned.first->id, pool.peak.time_ns)
                              : "-"},
                         {sparkline(pool), Style::accent},
                         {grouped(pool.allocations)},
                         {grouped(pool.frees)}}};
  });
}

void draw_migrations(const Report& report, TerminalText& out) {
  Table table{.title = "Unified memory", .columns = {{"count"}, {"time"}, {"size"}, {"faults"}}};
  for (const auto& [name, total] : report.profile.get<Migrations>().totals()) {
    if (table.rows.size() == report.top) break;
    table.rows.push_back({.name = name,
                          .cells = {{grouped(total.count)},
                                    {total.ns ? time_text(*total.ns) : "-"},
                                    {total.bytes ? bytes_text(*total.bytes) : "-"},
                                    {total.faults ? grouped(*total.faults) : "-"}}});
  }
  if (!table.rows.empty()) table.draw(out);
}

void memory_text(const Report& report, TerminalText& out) {
  draw_pools(report, out);
  draw_migrations(report, out);
}

void draw_by_line(const Report& report, const std::string& title, const MemoryInUse& use,
                  TerminalText& out) {
  constexpr size_t most_inside = 3;
  const Places& places = report.profile.places();
  const Lines lines = lines_of(places, use);
  if (lines.rows.empty()) return;
  const auto cells_of = [&](const Cost& cost) {
    return std::vector<Cell>{
        share_cell(ratio(cost.bytes, use.bytes)), {bytes_text(cost.bytes)}, {grouped(cost.count)}};
  };
  Table table{.title = title + ", by line",
              .columns = {{"share", Align::left}, {"size"}, {"allocations"}}};
  for (const LineCost& row : report.shown(lines.rows)) {
    table.rows.push_back(row_for_line(places, row.line, cells_of(row.cost)));
    for (size_t count = 0; const LineCost& inner : row.inside) {
      if (count++ == most_inside || 50 * inner.cost.bytes < use.bytes) break;
      table.rows.push_back(row_for_line_inside(places, inner.line, cells_of(inner.cost)));
    }
  }
  if (lines.rest.count > 0) table.rows.push_back({"(no line)", cells_of(lines.rest)});
  table.draw(out);
  mention_rest(out, lines.rows.size(), report.top);
}

void draw_live(const Report& report, ProcessId process, std::string title, const MemoryInUse& use,
               TerminalText& out) {
  if (use.largest.empty()) return;
  draw_by_line(report, title, use, out);
  Table table{.title = std::move(title),
              .columns = {{"share", Align::left}, {"allocated at"}, {"range", Align::left, 40}}};
  Total rest_bytes = use.bytes;
  for (const Allocation& allocation : use.largest) {
    rest_bytes -= allocation.bytes;
    table.rows.push_back(
        {.name = bytes_text(allocation.bytes),
         .cells = {share_cell(ratio(allocation.bytes, use.bytes)),
                   {moment_text(report.profile, process, allocation.time_ns)},
                   {report.profile.get<MemoryUse>().ranges().path_text(allocation.range)}}});
  }
  if (const int64_t rest = use.allocations - std::ssize(use.largest); rest > 0) {
    table.rows.push_back({.name = formatted("{} in {} more", bytes_text(rest_bytes), grouped(rest)),
                          .cells = {share_cell(ratio(rest_bytes, use.bytes))}});
  }
  table.draw(out);
}

void memory_view(const Report& report, TerminalText& out) {
  const std::vector<OwnedPool> pools = all_pools(report.profile);
  if (pools.empty()) {
    out.gap();
    out.paragraph({"No allocations are in the log. " +
                   how_to_get(report.profile, "[trace] calls = true and [log] detail = launches")});
  }
  memory_text(report, out);
  for (const OwnedPool& owned : report.shown(pools)) {
    const std::string name = pool_name(report.profile, owned);
    if (!owned.second->partial)
      draw_live(report, owned.first->id, "At the failure, " + name, owned.second->at_failure, out);
    draw_live(report, owned.first->id, "At the peak, " + name, owned.second->peak, out);
  }
}

void write_use(JsonWriter& out, const MemoryInUse& use, const Profile& profile, bool known) {
  const RangeTree& ranges = profile.get<MemoryUse>().ranges();
  out.field("time_ns", use.time_ns);
  out.field("bytes", known ? std::optional(use.bytes) : std::nullopt);
  out.field("allocations", known ? OptionalInt(use.allocations) : std::nullopt);
  out.key("largest").objects(known ? use.largest : std::vector<Allocation>(),
                             [&](const Allocation& allocation) {
                               JSON_MEMBERS(out, allocation, bytes, time_ns);
                               write_path(out, ranges, allocation.range);
                             });
  const Lines lines = known ? lines_of(profile.places(), use) : Lines();
  out.key("lines").objects(lines.rows, [&](const LineCost& row) {
    write_owned_line(out, row.line);
    out.field("bytes", row.cost.bytes);
    out.field("allocations", row.cost.count);
  });
}

void memory_json(const Report& report, JsonWriter& out) {
  out.key("memory").objects(all_pools(report.profile), [&](const OwnedPool& owned) {
    const MemoryPool& pool = *owned.second;
    write_whose(out, *owned.first);
    out.field("kind", word_for(pool.kind));
    JSON_MEMBERS(out, pool, device, partial, allocations, frees);
    out.field("final_bytes", pool.partial ? std::nullopt : std::optional(pool.final_bytes));
    out.key("history_bytes")
        .list(std::span(pool.history).first(pool.partial ? 0 : MemoryPool::slices));
    out.key("peak").object(
        [&] { write_use(out, pool.peak, report.profile, !pool.partial || pool.allocations > 0); });
    out.field("failures", pool.failures);
    if (pool.failures == 0) return;
    out.key("last_failure").object([&] {
      out.field("error", pool.error);
      out.field("requested_bytes", pool.failed.bytes);
      write_use(out, pool.at_failure, report.profile, !pool.partial);
    });
  });
  out.key("migrations").objects(report.profile.get<Migrations>().totals(), [&](const auto& each) {
    out.field("name", each.first);
    out.field("count", each.second.count);
    out.field("total_ns", each.second.ns);
    JSON_MEMBERS(out, each.second, bytes, faults);
  });
}

}  // namespace

const Section sections::memory = {.text = memory_text, .json = memory_json};
const Section views::memory = {.text = memory_view, .json = no_further_keys};

}  // namespace gpuprofile::tool
