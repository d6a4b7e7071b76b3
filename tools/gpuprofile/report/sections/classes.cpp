// The GPU's time by class of work: products, attention, elementwise operators and so on.
#include "analysis/classes.h"

#include "report/sections/section.h"
#include "report/sections/times.h"

namespace gpuprofile::tool {
namespace {

void classes_text(const Report& report, TerminalText& out) {
  const std::vector<ClassTotal> classes = classes_of(report.profile);
  Total all_ns = 0;
  Total known_ns = 0;
  for (const ClassTotal& each : classes) {
    all_ns += each.total_ns;
    known_ns +=
        each.kind == KernelClass::other || each.kind == KernelClass::copy ? 0 : each.total_ns;
  }
  // For a program's own few kernels, their table says more.
  constexpr size_t few_kernels = 5;
  if (2 * known_ns <= all_ns || report.profile.get<KernelTotals>().sorted().size() <= few_kernels)
    return;
  const std::string mark = about(report.profile.get<RankWork>().estimated());
  Table table{.title = "Classes", .columns = {{"share", Align::left}, {"total"}, {"count"}}};
  draw_top(report, out, table, classes, [&](const ClassTotal& each) {
    return Row{std::string(word_for(each.kind)),
               {share_cell(ratio(each.total_ns, all_ns)),
                {mark + time_text(each.total_ns)},
                {grouped(each.count)}}};
  });
}

void classes_json(const Report& report, JsonWriter& out) {
  out.key("classes").objects(classes_of(report.profile), [&](const ClassTotal& each) {
    out.field("name", word_for(each.kind));
    JSON_MEMBERS(out, each, total_ns, count);
  });
}

}  // namespace

const Section sections::classes = {.text = classes_text, .json = classes_json};

}  // namespace gpuprofile::tool
