#include "export/cut.h"

#include <algorithm>

#include "base/text.h"
#include "cli/parsed_option.h"
#include "record/preamble.h"

namespace gpuprofile::tool {
namespace {

KernelFilter parse_kernels(const std::string& text) { return parse_filter({{text}}); }

std::vector<std::pair<int64_t, int64_t>> parse_ranks(const std::string& text) {
  const auto refuse = [] { throw BadValue{"expected ranks such as 3 or 0,4-7."}; };
  std::vector<std::pair<int64_t, int64_t>> runs;
  for (const Written& word : parse_names({{text}})) {
    const std::string_view run = word.text;
    const OptionalInt first = parse_natural(run.substr(0, run.find('-')));
    const OptionalInt last = parse_natural(run.substr(run.find('-') + 1));
    if (!first || !last || *last < *first) refuse();
    runs.emplace_back(*first, *last);
  }
  if (runs.empty()) refuse();
  return runs;
}

}  // namespace

std::vector<Option> cut_options() {
  return {
      {.name = "--rank", .value = "LIST", .help = "Only these ranks, such as 0,4-7"},
      {.name = "--kernel",
       .value = "GLOBS",
       .help = "Only these kernels, by name or signature, and no copies; ! excludes"},
  };
}

Cut::Cut(const Arguments& arguments)
    : ranks_(parsed(arguments, "--rank", parse_ranks).value_or(decltype(ranks_){})),
      kernels_(parsed(arguments, "--kernel", parse_kernels)) {}

bool Cut::keeps(std::string_view proc, const Record& record) {
  if (const auto* symbol = std::get_if<Symbol>(&record); symbol != nullptr && kernels_)
    entry(signatures_, symbol->symbol) = symbol->signature;
  // Ranks share their stacks, so any rank's log may be the one that defines another's.
  if (defines_stack(record)) return true;
  if (!ranks_.empty()) {
    int64_t& rank = entry(rank_of_, proc);
    if (const auto* process = std::get_if<Process>(&record)) rank = process->rank.value_or(0);
    if (!keeps_rank(rank)) return false;
  }
  return (!kernels_ || keeps_kernel(record)) && time.keeps(proc, record);
}

bool Cut::keeps_kernel(const Record& record) {
  const auto keeps_total = [&](const auto& total) {
    return keeps_name(total.kind == OperationKind::kernel, total.name, total.symbol);
  };
  return std::visit(Overloaded{
                        [&](const Summary& r) { return keeps_total(r); },
                        [&](const StackTotal& r) { return keeps_total(r); },
                        [&]<class T>(const T& r) {
                          if constexpr (!std::derived_from<T, Operation>) {
                            return !holds_any<Migration, Interval>(record);
                          } else if constexpr (requires { r.symbol; }) {
                            return keeps_name(true, r.name, r.symbol);
                          } else {
                            return false;
                          }
                        },
                    },
                    record);
}

bool Cut::keeps_rank(int64_t rank) const {
  return std::ranges::any_of(
      ranks_, [&](const auto& run) { return run.first <= rank && rank <= run.second; });
}

bool Cut::keeps_name(bool is_kernel, std::string_view name, std::string_view symbol) {
  const std::string& signature = entry(signatures_, symbol);
  return is_kernel && kernels_->accepts(name, signature.empty() ? name : signature);
}

}  // namespace gpuprofile::tool
