// How the values of several launches make one.
#pragma once

#include <optional>

#include "metrics/expression.h"
#include "metrics/names.h"

namespace gpuprofile::metrics {

/// For an expression in today's metrics.
Combine combine_rule(const Expression& expression);

/// What a ratio was divided by, up to a constant factor: a mean with that as its weight is the
/// ratio of the totals. Empty where that is the launch's time, or the chip does not tell.
std::optional<Expression> denominator(const Expression& expression, const Names& names);

}  // namespace gpuprofile::metrics
