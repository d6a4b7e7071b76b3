#include "export/replacing.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "input/readers/read_log.h"
#include "input/tables/formats.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

constexpr auto output_mark = "user.gpuprofile.output";

/// A file system without extended attributes leaves only the name to tell by.
bool may_be_an_output(const std::string& path) {
  return getxattr(path.c_str(), output_mark, nullptr, 0) >= 0 || errno == ENOTSUP;
}

/// Follows the file's name in a sentence. Empty if the file may be replaced.
std::string_view reason_to_keep(const std::string& path) try {
  // Whatever it holds: it may be a running job's and still empty, or packed in a way that we do
  // not read.
  if (is_named_like_a_log(std::filesystem::canonical(path).native())) return "is a log";

  LineSource source(path);
  const std::string_view head = source.head();
  if (tables::is_csv(head) || tables::is_nvprof(head))
    return may_be_an_output(path) ? "" : "is a log, or a table that cannot be told from one";
  if (is_log(path) || looks_like_a_rewritten_log(head)) return "is a log";
  // A frame that is torn early unpacks to nothing.
  const bool hides_its_text = head.empty() && std::filesystem::file_size(path) > 0;
  const bool is_known_text = is_text(head) && source.damage().warnings.empty() &&
                             (!hides_its_text || may_be_an_output(path));
  return is_known_text ? "" : "is not text, so it may be a log in an archive or another encoding";
} catch (const ReadError&) {
  return "cannot be read, so it may be a log";
}

}  // namespace

void refuse_to_replace(const std::vector<FoundLog>& logs, const std::string& output,
                       std::string_view option) {
  struct stat out{};
  const bool to_stdout = output.empty() || output == "-";
  const int failed = to_stdout ? fstat(STDOUT_FILENO, &out) : stat(output.c_str(), &out);
  if (failed != 0 || !S_ISREG(out.st_mode)) return;
  for (const FoundLog& log : logs) {
    struct stat in{};
    if (stat(log.path.c_str(), &in) != 0 || in.st_dev != out.st_dev || in.st_ino != out.st_ino)
      continue;
    if (to_stdout)
      throw Refusal(formatted("stdout goes to {}, which is one of the logs to be read.", log.path));
    throw Refusal(
        formatted("{} is one of the logs to be read. Give {} another name.", output, option));
  }
}

void refuse_to_replace_a_log(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const std::string_view reason = reason_to_keep(path);
  if (reason.empty()) return;
  // In `-o *.jsonl`, the first log is taken for the output's name.
  throw Refusal(
      formatted("{} {}, and would be lost. The output's name comes straight after its option: "
                "give another, or remove the file.",
                path, reason));
}

void mark_as_output(int descriptor) { fsetxattr(descriptor, output_mark, "", 0, 0); }

}  // namespace gpuprofile::tool
