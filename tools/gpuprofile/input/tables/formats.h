// The formats that are tables of launches. Whatever stands above a table's header is passed over.
#pragma once

#include <cstdint>
#include <string_view>

#include "input/readers/line_source.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool::tables {

// Each pair tells its format by the start of a file, and reads it, giving the lines that it
// skipped.

/// The log of NVIDIA's old command-line profiler, of any version, in either form.
bool is_legacy(std::string_view head);
int64_t read_legacy(LineSource& source, const RecordSink& sink);

/// What `nvprof --csv --print-gpu-trace` wrote.
bool is_nvprof(std::string_view head);
int64_t read_nvprof(LineSource& source, const RecordSink& sink);

/// What `nsys stats --report cuda_gpu_trace --format csv` writes.
bool is_nsys(std::string_view head);
int64_t read_nsys(LineSource& source, const RecordSink& sink);

/// What `ncu --csv` writes, for its details page or its raw one.
bool is_ncu(std::string_view head);
int64_t read_ncu(LineSource& source, const RecordSink& sink);

/// Our own.
bool is_csv(std::string_view head);
int64_t read_csv(LineSource& source, const RecordSink& sink);

}  // namespace gpuprofile::tool::tables
