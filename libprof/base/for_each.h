// For lists of names that are needed both as code and as text.
#pragma once

/// `apply(name)` for each of up to 64 names.
#define FOR_EACH(apply, ...) FOR_EACH_SCAN(FOR_EACH_SCAN(FOR_EACH_STEP(apply, __VA_ARGS__)))

// A macro cannot call itself, so each step leaves the next one for a later scan of the text.
#define FOR_EACH_STEP(apply, name, ...) \
  apply(name) __VA_OPT__(FOR_EACH_LATER FOR_EACH_PARENS(apply, __VA_ARGS__))
#define FOR_EACH_LATER() FOR_EACH_STEP
#define FOR_EACH_PARENS ()
#define FOR_EACH_SCAN(...) \
  FOR_EACH_SCAN8(FOR_EACH_SCAN8(FOR_EACH_SCAN8(FOR_EACH_SCAN8(__VA_ARGS__))))
#define FOR_EACH_SCAN8(...) \
  FOR_EACH_SCAN2(FOR_EACH_SCAN2(FOR_EACH_SCAN2(FOR_EACH_SCAN2(__VA_ARGS__))))
#define FOR_EACH_SCAN2(...) FOR_EACH_SCAN1(__VA_ARGS__)
#define FOR_EACH_SCAN1(...) __VA_ARGS__
