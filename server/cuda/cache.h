#pragma once

// NVRTC's results on disk, by all that decides them. A cache that is damaged or cannot be written only costs time.

#include <optional>
#include <string>

namespace slanglens::cuda {

std::optional<std::string> findCached(std::string_view key);
void storeCached(std::string_view key, std::string_view image);

} // namespace slanglens::cuda
