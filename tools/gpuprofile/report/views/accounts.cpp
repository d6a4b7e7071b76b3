// report --by job, user and program
#include "analysis/cluster/accounts.h"

#include <algorithm>
#include <array>

#include "report/sections/times.h"
#include "report/views/view.h"
#include "text/columns.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

struct AccountWords {
  AccountBy by;
  std::string_view title;
  std::string_view list_key;
  std::string_view name_key;
};

constexpr auto account_words = std::to_array<AccountWords>({
    {AccountBy::job, "Jobs", "jobs", "job"},
    {AccountBy::user, "Users", "users", "user"},
    {AccountBy::program, "Programs", "programs", "program"},
});
template <AccountBy by>
constexpr AccountWords words_for = *std::ranges::find(account_words, by, &AccountWords::by);

/// "train.py", or "train.py +2".
Cell first_of(const std::set<std::string>& names) {
  constexpr size_t width = 14;
  if (names.empty()) return {"-"};
  return {shortened(printable(*names.begin()), width) +
          (names.size() > 1 ? formatted(" +{}", names.size() - 1) : "")};
}

template <class Number>
std::optional<Number> only_if(bool known, Number number) {
  return known ? std::optional(number) : std::nullopt;
}

Row account_row(const Account& account, AccountBy by) {
  Row row{.name = account.label,
          .cells = {{account.knows_held() ? number_text(account.gpu_hours()) : "-"},
                    account.knows_busy() ? share_cell(ratio(account.busy_ns, account.measured_ns))
                                         : Cell{"    -"},
                    {grouped(account.gpus)},
                    by == AccountBy::job ? first_of(account.users) : Cell{grouped(account.jobs)},
                    first_of(by == AccountBy::program ? account.users : account.programs)}};
  if (account.estimated) row.name += " ~";
  // A site has many rows, so only a doubt of a percentage point gets a line.
  const double error = ratio(account.busy_error.ns().value_or(0), account.measured_ns);
  const double unknown = ratio(account.unknown_ns, account.measured_ns);
  if (unknown >= 0.01) {
    add_remark(row, formatted("~ ±{}, and another {} is unknown", percent_text(error),
                              percent_text(unknown)));
  } else if (error >= 0.01) {
    add_remark(row, "~ ±" + percent_text(error));
  }
  return row;
}

template <AccountBy by>
void accounts_text(const Report& report, TerminalText& out) {
  Table table{.title = std::string(words_for<by>.title),
              .columns = {{"GPU hours"},
                          {"busy", Align::left},
                          {"GPUs"},
                          by == AccountBy::job ? Column{"user", Align::left} : Column{"jobs"},
                          {by == AccountBy::program ? "user" : "program", Align::left}}};
  draw_top(report, out, table, accounts_of(report.profile, by),
           [](const Account& account) { return account_row(account, by); });
}

template <AccountBy by>
void accounts_json(const Report& report, JsonWriter& out) {
  const AccountWords& words = words_for<by>;
  out.key(words.list_key).objects(accounts_of(report.profile, by), [&](const Account& account) {
    out.text_or_null(words.name_key, account.name);
    if (by != AccountBy::job) out.field("jobs", account.jobs);
    if (by != AccountBy::user) out.key("users").list(account.users);
    if (by != AccountBy::program) out.key("programs").list(account.programs);
    JSON_MEMBERS(out, account, processes, gpus);
    out.field("gpu_hours", only_if(account.knows_held(), account.gpu_hours()));
    out.field("held_ns", only_if(account.knows_held(), account.held_ns));
    out.field("measured_ns", only_if(account.knows_held(), account.measured_ns));
    out.field("busy_ns", only_if(account.knows_busy(), account.busy_ns));
    JSON_MEMBERS(out, account, launches, kernel_ns, estimated, unknown_ns);
    out.field("busy_error_ns", account.busy_error.ns());
    out.field("kernel_error_ns", account.kernel_error.ns());
  });
}

template <AccountBy by>
constexpr Section accounts_view{.text = accounts_text<by>, .json = accounts_json<by>};

}  // namespace

const Section views::job = accounts_view<AccountBy::job>;
const Section views::user = accounts_view<AccountBy::user>;
const Section views::program = accounts_view<AccountBy::program>;

}  // namespace gpuprofile::tool
