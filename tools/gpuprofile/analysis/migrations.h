// Unified memory's page faults, and the moves that they cause.
#pragma once

#include <optional>

#include "model/by_name.h"
#include "model/processes.h"
#include "text/units.h"

namespace gpuprofile::tool {

struct MigrationTotal {
  int64_t count = 0;
  std::optional<Total> ns;
  std::optional<Total> bytes;
  std::optional<Total> faults;
};

class Migrations {
 public:
  void add(ProcessId /*process*/, const Migration& migration) {
    const auto sum = [](std::optional<Total>& total, OptionalInt part) {
      if (part >= 0) total = total.value_or(0) + *part;
    };
    MigrationTotal& total = entry(totals_, word_for(migration.kind));
    ++total.count;
    sum(total.ns, migration.gpu_ns);
    sum(total.bytes, migration.bytes);
    sum(total.faults, migration.faults);
  }

  const ByName<MigrationTotal>& totals() const { return totals_; }

 private:
  ByName<MigrationTotal> totals_;
};

}  // namespace gpuprofile::tool
