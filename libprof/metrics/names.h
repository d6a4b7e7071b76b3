// From a name as the user wrote it to the metrics of one chip.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cupti/counters/catalogue.h"
#include "metrics/expression.h"
#include "metrics/old_names.h"
#include "record/records.h"

namespace gpuprofile::metrics {

/// Takes names in any letter case.
class Names {
 public:
  /// `other_words` are no counters, but may be suggested for a wrong name.
  explicit Names(const cupti::Catalogue& catalogue, std::span<const std::string> other_words = {});

  /// One of today's metrics or an old name, in the catalogue's spelling. Throws a Failure that
  /// gives a suggestion, which may be one of the user's `own`.
  Expression resolve(const std::string& name, std::span<const std::string> own = {}) const;

  /// The catalogue's spelling of one of today's metrics, if the chip has it.
  std::optional<std::string> metric(std::string_view name) const;
  /// Null if it is none.
  const OldName* old_name(std::string_view name) const;
  /// Empty if the chip has no equivalent.
  std::optional<Expression> translate(const OldName& old) const;
  /// The base at that place in the catalogue, in the form to show someone who gave none.
  std::string usual_metric(size_t base) const;
  /// The nearest valid name, if that is near enough to have been meant.
  std::optional<std::string> suggestion(const std::string& name,
                                        std::span<const std::string> own = {}) const;

 private:
  std::string nearest_valid(const std::string& name, std::span<const std::string> own = {}) const;
  std::optional<size_t> base_of(std::string_view name) const;
  std::optional<Expression> look_up(const std::string& name) const;
  Note explain_old(const OldName& old) const;
  Note explain_unknown(const std::string& name, std::span<const std::string> own) const;

  const cupti::Catalogue& catalogue_;
  std::span<const std::string> other_words_;
  /// Places in the catalogue, by lower-case name.
  std::map<std::string, size_t, std::less<>> bases_;
  std::vector<OldName> old_names_ = old_names();
  /// Each takes tens of milliseconds, and a wrong file can hold thousands of words.
  mutable int suggestions_left_ = 50;
};

}  // namespace gpuprofile::metrics
