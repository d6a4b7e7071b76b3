// What `report --by NAME` shows. Each view is a Section, and a row in report/report.cpp.
#pragma once

#include <span>
#include <string_view>

#include "report/sections/section.h"

namespace gpuprofile::tool {

struct View {
  std::string_view name;
  /// Its text follows the overview, in place of the other sections. Its JSON keys are added to
  /// theirs.
  const Section* section;
};

/// For a view whose figures every report has.
inline void no_further_keys(const Report& /*report*/, JsonWriter& /*out*/) {}

namespace views {

extern const Section kernel;
extern const Section finding;
extern const Section line;
extern const Section torch_operator;
extern const Section source;
extern const Section range;
extern const Section step;
extern const Section gap;
extern const Section memory;
extern const Section rank;
extern const Section job;
extern const Section user;
extern const Section program;

}  // namespace views

/// What `report --kernel` shows.
extern const View kernel_detail;

std::span<const View> all_views();
/// Null if there is none of that name.
const View* view_named(std::string_view name);

}  // namespace gpuprofile::tool
