// What the tables of nvprof and of nsys have in common: columns, units, and the names of work.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "input/tables/record_maker.h"
#include "input/tables/row.h"

namespace gpuprofile::tool::tables {

namespace trace {

enum Column : uint8_t {
  start,
  duration,
  grid,
  block = grid + 3,
  regs = block + 3,
  smem_static,
  smem_dynamic,
  size,
  from,
  to,
  device,
  context,
  stream,
  name,
  id
};

/// Fills in all but the launch's name, id and times. `bytes_in` reads a column that holds a size.
void read_details(Row& row, const std::function<OptionalInt(Column)>& bytes_in, LaunchRow& launch);

}  // namespace trace

struct Unit {
  /// In lower case.
  std::string_view name;
  int64_t factor;
};

OptionalInt factor_of(std::string_view unit, std::span<const Unit> units);
/// In nanoseconds.
std::span<const Unit> time_units();

/// Takes a number in brackets off the end of "Tesla K40c (0)" or "step(int*) [114]".
OptionalInt take_number(std::string_view& text, std::string_view open, char close);

/// From a kernel's signature, "[CUDA memset]" or "[CUDA memcpy HtoD]". False if it is none of them.
bool name_work(std::string_view name, LaunchRow& launch, RecordMaker& records);

}  // namespace gpuprofile::tool::tables
