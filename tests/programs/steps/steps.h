// A program that is written on its command line: `steps launch=20 sync ask abort`.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "programs/support.h"

/// What follows a step's `=`.
struct Value {
  std::string text;

  int64_t number() const { return std::stoll(text); }
  int64_t ms_as_ns() const { return number() * 1'000'000; }
};

using Step = void (*)(const Value&);

/// Each file names its steps by defining one of these.
struct Steps {
  Steps(std::initializer_list<std::pair<const std::string, Step>> steps);
};

/// False if there is no such step.
bool run_step(const std::string& word);

/// Whether the test has written a line, which is then consumed.
bool test_has_answered();
