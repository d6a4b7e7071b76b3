#include "nvprof/query.h"

#include <map>
#include <set>

#include "base/text.h"
#include "counters/chip.h"
#include "metrics/listing.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

using metrics::NameKind;

struct Offer {
  std::string chip;
  std::vector<metrics::ListedCounter> counters;
};

Offer offer_here() {
  const Chip chip = choose_chip(std::nullopt, "`gpuprofile metrics --chip CHIP` lists another's.");
  return {chip.name, metrics::list_counters(cupti::Catalogue(chip.library, chip.name))};
}

/// nvprof's events took over the counters of the profiler before it.
bool is_of_kind(const metrics::ListedCounter& counter, NameKind kind) {
  return counter.kind == kind || (kind == NameKind::event && counter.kind == NameKind::counter);
}

std::string listing(const Offer& offer, NameKind kind, std::string_view title, bool csv) {
  const Sheet sheet(csv, {{"Name", csv ? 0U : 41U, true}, {"Description", 0, true}});
  std::string text = csv ? "" : formatted("Available {}:\n", title);
  text += sheet.head();
  if (!csv) text += formatted("Device {}:\n", offer.chip);
  for (const metrics::ListedCounter& counter : offer.counters) {
    if (!is_of_kind(counter, kind)) continue;
    text += csv ? sheet.row({counter.name, counter.meaning})
                : sheet.row({counter.name + ":", counter.meaning}) + "\n";
  }
  return text;
}

}  // namespace

std::string query_text(const Request& request) {
  const Offer offer = offer_here();
  const bool csv = request.style.csv;
  return (request.query_events ? listing(offer, NameKind::event, "Events", csv) : "") +
         (request.query_metrics ? listing(offer, NameKind::metric, "Metrics", csv) : "");
}

void settle_names(Request& request) {
  std::optional<Offer> offer;
  // The log has each counter once, as it was first spelled.
  std::map<std::string, std::string> spellings;
  const auto settle = [&](std::vector<std::string>& names, NameKind kind) {
    std::set<std::string> seen;
    const auto keep = [&](const std::string& name) {
      const std::string& spelled = spellings.emplace(lower_case(name), name).first->second;
      if (seen.insert(spelled).second) names.push_back(spelled);
    };
    for (const std::string& name : std::exchange(names, {})) {
      if (lower_case(name) != "all") {
        keep(name);
        continue;
      }
      if (!offer) offer = offer_here();
      for (const metrics::ListedCounter& counter : offer->counters) {
        if (is_of_kind(counter, kind)) keep(counter.name);
      }
    }
  };
  settle(request.events, NameKind::event);
  settle(request.metrics, NameKind::metric);
}

}  // namespace gpuprofile::tool::nvprof
