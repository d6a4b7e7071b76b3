// export --format nvprof: the table of `nvprof --csv --print-gpu-trace`, one for each process.
#include "export/exporter.h"
#include "format/row_maker.h"
#include "model/processes.h"
#include "nvprof/results.h"
#include "nvprof/trace.h"

namespace gpuprofile::tool {
namespace {

class NvprofExporter : public Exporter {
 public:
  explicit NvprofExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override {
    const ProcessId process = processes_.add(proc, record);
    if (const LaunchRow* row = maker_.take(proc, record)) trace_.add(process, *row);
  }

  void finish() override {
    trace_.print(
        [&](std::string_view text) { out_.write(text); },
        [&](size_t id) { out_.write(nvprof::introduction(processes_.all()[id].process, true)); });
  }

 private:
  OutputFile& out_;
  RowMaker maker_;
  nvprof::Trace trace_{{.csv = true, .unit = nvprof::TimeUnit::us}};
  Processes processes_;
};

}  // namespace

std::unique_ptr<Exporter> export_nvprof(OutputFile& out) {
  return std::make_unique<NvprofExporter>(out);
}

}  // namespace gpuprofile::tool
