// One sentence for each way in which ranks fail to meet.
#pragma once

#include "analysis/collectives/hangs.h"

namespace gpuprofile::tool {

std::string sentence_about(const NoShow& no_show, const Processes& processes,
                           const Standings& standings);
std::string sentence_about(const Mismatch& mismatch, const Processes& processes,
                           const Standings& standings);

}  // namespace gpuprofile::tool
