#pragma once

#include "cuda/system.h"

#include <span>

namespace slanglens::cuda {

struct Header {
    const char* name;
    const char* text;
};

struct NvrtcOutput {
    bool succeeded = false;
    std::string log;
    std::string image;
};

/// These need an NVRTC that loaded.
NvrtcOutput runNvrtc(const std::string& source, std::span<const Header> headers, std::vector<std::string> options,
                     bool wantsCubin);
bool nvrtcIsAtLeast(int major, int minor);
/// In rising order, such as 90 for "sm_90".
std::vector<int> supportedArchitectures();

} // namespace slanglens::cuda
