#pragma once

// NVRTC's results on disk, by all that decides them. A cache that is damaged or cannot be written only costs time.

#include "cuda/nvrtc.h"

#include <optional>

namespace slanglens::cuda {

std::optional<NvrtcOutput> findCached(std::string_view key);
void storeCached(std::string_view key, const NvrtcOutput& output);

} // namespace slanglens::cuda
