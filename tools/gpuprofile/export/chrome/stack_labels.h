// What an event says of the line of code that it came from.
#pragma once

#include <string>

#include "export/chrome/members.h"
#include "symbols/places.h"

namespace gpuprofile::tool::chrome {

/// Is asked after the last record.
class StackLabels {
 public:
  explicit StackLabels(const Catalog& catalog) : places_(catalog) {}

  /// The label, with the origin's line and stack among its arguments if it has any.
  std::string with_line(std::string label, OriginId origin);
  std::string label_of_sample(OriginId origin);

 private:
  struct Described {
    /// Empty if it has none.
    std::string line;
    Members arguments;
  };

  /// It lasts until the next call.
  const Described& described(OriginId id);
  Described describe(const Origin& origin) const;

  Places places_;
  std::map<OriginId, Described> known_;
};

}  // namespace gpuprofile::tool::chrome
