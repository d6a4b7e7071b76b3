// The file that `report --html` writes.
#pragma once

#include <string>
#include <vector>

#include "export/output_file.h"
#include "html/gpu_models.h"
#include "html/tracks.h"
#include "input/find_logs.h"
#include "report/report.h"

namespace gpuprofile::tool {

class HtmlOutput {
 public:
  /// Throws before any log is read if the page could not be written, or would replace other data.
  HtmlOutput(const std::string& path, const std::vector<FoundLog>& logs, bool with_source);

  /// Before the profile is finished, which is when it finds the gaps.
  void watch(Profile& profile);
  void add(const Ids& ids, const Record& record);
  void write(Report report);
  bool is_stdout() const { return path_ == "-" || path_ == "/dev/stdout"; }

 private:
  std::string path_;
  OutputFile file_;
  bool with_source_;
  html::Tracks tracks_;
  html::GpuModels models_;
};

/// Whether each is a file with not a byte in it, as when a job is killed at its start.
bool are_all_empty(const std::vector<FoundLog>& logs);

}  // namespace gpuprofile::tool
