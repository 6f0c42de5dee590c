#pragma once

#include <string>

namespace fake {

/// An environment variable, or `otherwise`.
std::string setting(const char* name, const char* otherwise = "");

/// Appends a line to the file FAKE_CUDA_LOG.
void log(const std::string& line);

} // namespace fake
