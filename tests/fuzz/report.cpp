// The whole of `gpuprofile report`: a log may hold any number, in any order.
#include "report/report.h"

#include <simdjson.h>

#include "fuzz/fuzzer.h"
#include "fuzz/reading.h"
#include "input/readers/read_log.h"
#include "report/views/view.h"
#include "text/columns.h"
#include "text/terminal_text.h"

namespace gpuprofile::fuzz {

using namespace tool;

namespace {

/// It fits its page, and cannot steer a terminal.
void check_text(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    require(printable(line) == line);
    require(width_of(line) <= TerminalText::width);
    text.remove_prefix(line.size() + 1);
  }
}

void check_json(const std::string& json) {
  static simdjson::dom::parser parser;
  const simdjson::error_code error = parser.parse(json).error();
  // Totals may pass 64 bits, which JSON allows and simdjson does not.
  require(error == simdjson::SUCCESS || error == simdjson::NUMBER_ERROR);
}

}  // namespace

void test(std::string_view input) {
  Study study;
  Profile& profile = study.whole;
  Inputs inputs{.files = {path_with(input)}};
  try {
    const Damage damage = read_log(
        inputs.files.front(), [&](auto proc, const Record& record) { profile.add(proc, record); });
    inputs.skipped_lines = damage.skipped_lines;
    inputs.problems = damage.warnings;
  } catch (const ReadError&) {
    return;
  }
  profile.finish();

  if (std::optional<TimeCut> cut = study.steady_cut()) {
    study.steady = std::make_unique<Profile>();
    study.steady->begin_part_of(profile, std::bind_front(&TimeCut::period_of, &*cut));
    read_log(inputs.files.front(), [&](auto proc, const Record& record) {
      if (cut->keeps(proc, record)) study.steady->add(proc, record);
    });
    study.steady->finish();
  }

  Report report{.study = study, .inputs = inputs};
  for (const std::string_view view : {"", "line", "operator", "memory", "step", "finding"}) {
    report.view = view_named(view);
    check_text(report_text(report, false));
    check_json(report_json(report));
  }
}

}  // namespace gpuprofile::fuzz
