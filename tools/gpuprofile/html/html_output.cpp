#include "html/html_output.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "cli/output.h"
#include "export/output_file.h"
#include "export/replacing.h"
#include "html/document.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// Empty for what is not a plain file.
OptionalInt plain_file_bytes(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

bool may_become_a_page(const std::string& path) {
  if (path.ends_with(".html") || path.ends_with(".html.gz")) return true;
  if (plain_file_bytes(path).value_or(0) == 0) return true;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  return file && std::fgetc(file.get()) == '<';
}

std::string checked_page_path(const std::string& path, const std::vector<FoundLog>& logs) {
  if (!html::has_page()) {
    throw Refusal(
        "this build has no --html, because uPlot was missing. Run `npm ci` in gpuprofile's source "
        "folder and build again, or use tools/install.");
  }
  if (path.empty()) throw Refusal("--html takes the name of the page to write.");
  if (path == "-" || path == "/dev/stdout") return path;
  refuse_to_replace(logs, path, "--html");
  // In `--html *.jsonl`, the first log would be taken for the page's name.
  if (!may_become_a_page(path)) {
    throw Refusal(formatted(
        "{} is there already, and is not a page. The page's name comes first: --html page.html "
        "LOGS.",
        path));
  }
  return path;
}

}  // namespace

HtmlOutput::HtmlOutput(const std::string& path, const std::vector<FoundLog>& logs, bool with_source)
    : path_(checked_page_path(path, logs)), file_(path_), with_source_(with_source) {
  file_.keep_as_private_as(logs);
  remove_on_signal(file_.draft());
}

void HtmlOutput::watch(Profile& profile) {
  profile.show_timeline_to([this, &profile](const Gap& gap) { tracks_.add(gap, profile.names()); });
}

void HtmlOutput::add(const Ids& ids, const Record& record) {
  tracks_.add(ids, record);
  models_.add(ids.process, record);
}

void HtmlOutput::write(Report report) {
  report.with_source = with_source_;
  // With the two thousand of ncu's full set, the page would have room for three kernels.
  report.max_counters = 256;
  models_.finish();
  file_.write(html::document(report, tracks_, models_));
  file_.commit();
  if (!is_stdout()) tell(formatted("wrote {}", path_));
}

bool are_all_empty(const std::vector<FoundLog>& logs) {
  return std::ranges::all_of(logs,
                             [](const FoundLog& log) { return plain_file_bytes(log.path) == 0; });
}

}  // namespace gpuprofile::tool
