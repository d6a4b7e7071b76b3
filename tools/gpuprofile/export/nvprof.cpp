// export --format nvprof: the table of `nvprof --csv --print-gpu-trace`, one for each process.
#include <map>

#include "export/exporter.h"
#include "format/row_maker.h"
#include "nvprof/results.h"
#include "nvprof/trace.h"

namespace gpuprofile::tool {
namespace {

class NvprofExporter : public Exporter {
 public:
  explicit NvprofExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override {
    if (const auto* process = std::get_if<Process>(&record))
      introductions_[place_of(proc)] = nvprof::introduction(*process, true);
    if (const LaunchRow* row = maker_.take(proc, record)) trace_.add(place_of(proc), *row);
  }

  void finish() override {
    trace_.print([&](std::string_view text) { out_.write(text); },
                 [&](size_t process) { out_.write(introductions_[process]); });
  }

 private:
  size_t place_of(std::string_view proc) {
    if (const auto found = places_.find(proc); found != places_.end()) return found->second;
    introductions_.push_back(nvprof::introduction({}, true));
    return places_.emplace(proc, places_.size()).first->second;
  }

  OutputFile& out_;
  RowMaker maker_;
  nvprof::Trace trace_{{.csv = true, .unit = nvprof::TimeUnit::us}};
  std::map<std::string, size_t, std::less<>> places_;
  std::vector<std::string> introductions_;
};

}  // namespace

std::unique_ptr<Exporter> export_nvprof(OutputFile& out) {
  return std::make_unique<NvprofExporter>(out);
}

}  // namespace gpuprofile::tool
