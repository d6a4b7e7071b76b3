// GPU time and idle time by stack, from which the page builds its flame graph.
#pragma once

#include "html/glossary.h"

namespace gpuprofile::tool::html {

/// The keys `work` and `idle`. Each list has three numbers for a row: its site, the label of its
/// kernel or its cause, and its time. Past a limit, the rest share a row that has neither.
void write_flames(JsonWriter& out, const Profile& profile, Glossary& glossary);

}  // namespace gpuprofile::tool::html
