#include "capture/sources/pc_sampling/device_code.h"

#include <filesystem>
#include <tuple>

#include "capture/sources/pc_sampling/messages.h"
#include "capture/sources/pc_sampling/source_lines.h"
#include "cubin/byte_reader.h"
#include "names/kernel_name.h"

namespace gpuprofile::capture {

void DeviceCode::add(std::string_view cubin) {
  const std::optional checksum = cupti::checksum_of(library_, cubin);
  if (!checksum) return;
  Cubin code;
  try {
    code.sections = cubin::debug_sections_of(cubin);
    if (!code.sections) code.gap = SourceGap::no_lineinfo;
  } catch (const cubin::Malformed& error) {
    notify_(messages::source_lines_unread({error.what()}));
  }
  const size_t bytes = code.sections ? code.sections->bytes() : 0;
  const Lock lock(mutex_);
  if (bytes > max_bytes - kept_bytes_) {
    notify_(
        messages::source_lines_unread({"the program's line tables exceed 256 MiB. Build only the "
                                       "files of interest with -lineinfo"}));
  } else if (cubins_.try_emplace(*checksum, std::move(code)).second) {
    kept_bytes_ += bytes;
  }
}

const DeviceCode::Cubin& DeviceCode::parsed(uint64_t checksum) {
  Cubin& code = cubins_[checksum];
  if (!code.sections) return code;
  try {
    code.table = std::make_unique<cubin::LineTable>(*std::exchange(code.sections, std::nullopt));
    // Linking may have joined code that has lines with code that has none.
    code.gap = SourceGap::no_lineinfo;
  } catch (const cubin::Malformed& error) {
    notify_(messages::source_lines_unread({error.what()}));
  }
  return code;
}

const std::string& DeviceCode::name_of(std::string_view mangled) {
  const auto known = names_.find(mangled);
  if (known != names_.end()) return known->second;
  return names_.emplace(mangled, name_kernel(mangled).name).first->second;
}

PcSamples DeviceCode::describe(std::span<const cubin::SourcePlace> places,
                               std::string_view function) {
  PcSamples record;
  for (const cubin::SourcePlace& place : places) {
    auto [text, gap] = text_.of(place);
    record.files.push_back(std::filesystem::path(place.file->path).lexically_normal());
    record.lines.push_back(place.line);
    record.functions.push_back(name_of(place.inlined.empty() ? function : place.inlined));
    record.texts.push_back(std::move(text));
    // The outermost lines are the user's.
    if (gap != SourceGap::none) record.gap = gap;
  }
  return record;
}

std::vector<PcSamples> DeviceCode::places_of(std::span<const cupti::PcSample> samples) {
  std::map<std::tuple<std::string_view, std::vector<cubin::SourcePlace>, uint64_t>, PcSamples>
      found;
  const Lock lock(mutex_);
  for (const cupti::PcSample& sample : samples) {
    const Cubin& code = parsed(sample.cubin);
    const std::vector places = code.table ? code.table->at(sample.function, sample.offset)
                                          : std::vector<cubin::SourcePlace>();
    const std::string_view function =
        places.empty() ? sample.function : code.table->function_at(sample.function, sample.offset);
    const auto [entry, is_new] =
        found.try_emplace({function, places, places.empty() ? sample.offset : 0});
    PcSamples& record = entry->second;
    if (is_new && places.empty()) {
      record.offset = static_cast<int64_t>(sample.offset);
      record.functions = {name_of(function)};
      record.gap = code.gap;
    } else if (is_new) {
      record = describe(places, function);
    }
    add_samples(record, sample.reason, sample.count);
  }
  std::vector<PcSamples> records;
  records.reserve(found.size());
  for (auto& [place, record] : found) records.push_back(std::move(record));
  return records;
}

}  // namespace gpuprofile::capture
