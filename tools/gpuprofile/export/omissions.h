// What the user may expect in an export, and will not find.
#pragma once

#include <string_view>

#include "analysis/unfinished_work.h"
#include "export/cut.h"
#include "export/exporter.h"
#include "model/estimate_error.h"
#include "model/inputs.h"
#include "text/units.h"

namespace gpuprofile::tool {

class Omissions {
 public:
  explicit Omissions(const ExportFormat& format) : format_(format) {}

  /// Is shown every record: one that is cut may still say that a launch ended after all.
  void add(std::string_view proc, const Record& record, bool is_kept);
  /// On stderr. Once, after the last record.
  void explain(const Cut& cut, const Inputs& inputs);

 private:
  void count(const Operation& work);
  Total never_ended();

  ExportFormat format_;
  Processes processes_;
  UnfinishedWork unfinished_;
  Total launches_ = 0;
  Total summarised_ = 0;
  Total estimated_ = 0;
  EstimateError error_;
  /// Those that lack a time which the format needs.
  Total untimed_ = 0;
};

}  // namespace gpuprofile::tool
