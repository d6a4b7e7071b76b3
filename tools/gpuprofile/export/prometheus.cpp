// export --format prometheus: the text format, for node_exporter's folder of *.prom files.
#include <algorithm>
#include <map>

#include "analysis/cluster/accounts.h"
#include "analysis/findings.h"
#include "export/exporter.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

// Each distinct label is a series that the server keeps, so their number and length are capped.
constexpr size_t most_kernel_labels = 100;
constexpr size_t most_job_labels = 1000;
constexpr size_t widest_label = 200;
constexpr std::string_view the_rest = "(other)";

std::string label(std::string_view key, std::string_view value) {
  std::string text = std::string(key) + "=\"";
  for (const char letter : shortened(printable(value), widest_label)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

/// One metric. Values that come with the same labels are added up, since a series may appear once.
class Gauge {
 public:
  /// A name that ends in _seconds takes nanoseconds.
  Gauge(std::string_view name, std::string_view help) : name_(name), help_(help) {}

  void add(const std::string& labels, Total value) { series_[labels] += value; }

  void write(OutputFile& out) const {
    constexpr Total ns_per_second = 1'000'000'000;
    out.write(formatted("# HELP {0} {1}\n# TYPE {0} gauge\n", name_, help_));
    for (const auto& [labels, value] : series_) {
      out.write(formatted("{}{{{}}} {}\n", name_, labels,
                          ratio(value, name_.ends_with("_seconds") ? ns_per_second : 1)));
    }
  }

 private:
  std::string_view name_;
  std::string_view help_;
  std::map<std::string, Total> series_;
};

std::string first_name(const std::set<std::string>& names) {
  return names.empty() ? "" : *names.begin();
}

void write_job_gauges(const Profile& profile, OutputFile& out) {
  Gauge held("gpuprofile_job_gpu_seconds", "GPU time that the job held.");
  Gauge busy("gpuprofile_job_busy_seconds", "GPU time in which the job had work running.");
  Gauge error("gpuprofile_job_busy_error_seconds",
              "How far off that may be, if it is an estimate.");
  Gauge unknown("gpuprofile_job_unknown_seconds", "GPU time in which it may have had more work.");
  Gauge processes("gpuprofile_job_processes", "Processes of the job that wrote a log.");
  for (size_t place = 0; const Account& job : accounts_of(profile, AccountBy::job)) {
    // Prometheus keeps the label `job` for itself.
    const std::string labels =
        place++ >= most_job_labels
            ? label("job_id", the_rest)
            : formatted("{},{},{}", label("job_id", job.name), label("user", first_name(job.users)),
                        label("program", first_name(job.programs)));
    if (job.knows_held()) held.add(labels, job.held_ns);
    if (job.knows_busy()) busy.add(labels, job.busy_ns);
    if (const OptionalInt ns = job.busy_error.ns(); ns > 0) error.add(labels, *ns);
    if (job.unknown_ns > 0) unknown.add(labels, job.unknown_ns);
    processes.add(labels, job.processes);
  }
  for (const Gauge* gauge : {&held, &busy, &error, &unknown, &processes}) gauge->write(out);
}

void write_kernel_gauges(const Profile& profile, OutputFile& out) {
  Gauge time("gpuprofile_kernel_seconds", "GPU time of the kernel's launches.");
  Gauge error("gpuprofile_kernel_error_seconds", "How far off that may be, if it is an estimate.");
  Gauge launches("gpuprofile_kernel_launches", "Launches of the kernel.");
  Gauge estimated("gpuprofile_kernel_estimated_launches",
                  "Those of them whose time is estimated from a sample.");
  std::set<std::string> named;
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    std::string labels = label("kernel", kernel.base_name);
    if (named.size() < most_kernel_labels) named.insert(labels);
    if (!named.contains(labels)) labels = label("kernel", the_rest);
    if (kernel.times.max_ns()) time.add(labels, kernel.times.total_ns());
    if (const OptionalInt ns = kernel.times.error().ns(); ns > 0) error.add(labels, *ns);
    launches.add(labels, kernel.times.count());
    if (kernel.times.estimated() > 0) estimated.add(labels, kernel.times.estimated());
  }
  for (const Gauge* gauge : {&time, &error, &launches, &estimated}) gauge->write(out);
}

void write_finding_gauges(const Study& study, OutputFile& out) {
  Gauge findings("gpuprofile_findings", "Findings that gpuprofile report makes of the same logs.");
  for (const Finding& finding : findings_of(study)) findings.add(label("code", finding.code), 1);
  findings.write(out);
}

class PrometheusExporter : public Exporter {
 public:
  explicit PrometheusExporter(OutputFile& out) : out_(out) {}

  void add(std::string_view proc, const Record& record) override { study_.whole.add(proc, record); }
  Study* study() override { return &study_; }

  void finish() override {
    write_job_gauges(study_.whole, out_);
    write_kernel_gauges(study_.whole, out_);
    write_finding_gauges(study_, out_);
  }

 private:
  OutputFile& out_;
  Study study_;
};

}  // namespace

std::unique_ptr<Exporter> export_prometheus(OutputFile& out) {
  return std::make_unique<PrometheusExporter>(out);
}

}  // namespace gpuprofile::tool
