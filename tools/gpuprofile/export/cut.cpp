#include "export/cut.h"

#include <algorithm>

#include "base/text.h"
#include "record/preamble.h"
#include "settings/values.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool {
namespace {

/// Empty if the option was not given.
template <class Parse>
auto parsed(const Arguments& arguments, std::string_view option, Parse parse) {
  const std::optional<std::string> text = arguments.value(option);
  try {
    return text ? std::optional(parse(*text)) : std::nullopt;
  } catch (const BadValue& bad) {
    throw Refusal(formatted(R"({} cannot be "{}"; {})", option, *text, bad.advice));
  }
}

int64_t parse_time(const std::string& text) { return parse_duration(trim(text)).count(); }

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
      {.name = "--from", .value = "TIME", .help = "Begin this long into each process, such as 90s"},
      {.name = "--to", .value = "TIME", .help = "End this long into each process"},
      {.name = "--rank", .value = "LIST", .help = "Only these ranks, such as 0,4-7"},
      {.name = "--kernel",
       .value = "GLOBS",
       .help = "Only these kernels, by name or signature, and no copies; ! excludes"},
  };
}

Cut::Cut(const Arguments& arguments)
    : from_ns_(parsed(arguments, "--from", parse_time)),
      to_ns_(parsed(arguments, "--to", parse_time)),
      ranks_(parsed(arguments, "--rank", parse_ranks).value_or(decltype(ranks_){})),
      kernels_(parsed(arguments, "--kernel", parse_kernels)) {
  if (to_ns_ && *to_ns_ <= from_ns_.value_or(0)) throw Refusal("--to must be later than --from.");
}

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
  const auto keeps_launch = [&]<std::derived_from<Operation> T>(const T& launch) {
    const OptionalInt start_ns = launch.start_ns ? launch.start_ns : launch.launch_ns;
    if constexpr (requires { launch.symbol; }) {
      return keeps_name(true, launch.name, launch.symbol) && keeps_start(start_ns);
    } else {
      return keeps_name(false, launch.name, "") && keeps_start(start_ns);
    }
  };
  return std::visit(
      Overloaded{
          [&](const Summary& r) { return keeps_summary(r); },
          [&](const Migration& r) { return !kernels_ && keeps_start(r.start_ns); },
          [&](const Interval& r) { return !kernels_ && overlaps(r.start_ns, r.span_ns); },
          [&](const StackTotal& r) {
            return keeps_name(r.kind == OperationKind::kernel, r.name, r.symbol);
          },
          [&](const HostSample& r) { return overlaps(r.start_ns, r.span_ns); },
          [&](const Sample& r) { return keeps_start(r.start_ns); },
          [&](const Health& r) { return keeps_start(r.time_ns); },
          [&](const Mark& r) { return keeps_start(r.time_ns); },
          [&](const Range& r) { return keeps_span(r.start_ns, r.cpu_ns); },
          [&](const Call& r) { return keeps_span(r.start_ns, r.cpu_ns); },
          [&]<class T>(const T& r) {
            if constexpr (std::derived_from<T, Operation>) return keeps_launch(r);
            return true;
          },
      },
      record);
}

bool Cut::keeps_rank(int64_t rank) const {
  return std::ranges::any_of(
      ranks_, [&](const auto& run) { return run.first <= rank && rank <= run.second; });
}

bool Cut::keeps_name(bool is_kernel, std::string_view name, std::string_view symbol) {
  if (!kernels_) return true;
  const std::string& signature = entry(signatures_, symbol);
  return is_kernel && kernels_->accepts(name, signature.empty() ? name : signature);
}

bool Cut::keeps_summary(const Summary& summary) {
  if (!keeps_name(summary.kind == OperationKind::kernel, summary.name, summary.symbol) ||
      !overlaps(summary.start_ns, summary.span_ns))
    return false;
  const bool starts_before = from_ns_ && summary.start_ns < *from_ns_;
  const bool ends_after = to_ns_ && Total{summary.start_ns} + summary.span_ns > *to_ns_;
  if (starts_before || ends_after) straddling_ += summary.count;
  return true;
}

/// What ends just as the stretch begins has nothing in it.
bool Cut::overlaps(int64_t start_ns, int64_t span_ns) const {
  return keeps_span(start_ns, std::max<int64_t>(span_ns, 1) - 1);
}

bool Cut::keeps_start(OptionalInt start_ns) {
  if (!from_ns_ && !to_ns_) return true;
  unplaced_ += start_ns ? 0 : 1;
  return start_ns && keeps_span(*start_ns, 0);
}

bool Cut::keeps_span(int64_t start_ns, OptionalInt length_ns) const {
  const bool ends_before = from_ns_ && length_ns && Total{start_ns} + *length_ns < *from_ns_;
  return !ends_before && (!to_ns_ || start_ns < *to_ns_);
}

}  // namespace gpuprofile::tool
