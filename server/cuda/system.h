#pragma once

// What this machine has of CUDA. A library that loads is kept for the life of the process. Asking for the driver starts
// it, and a process that has done so must not fork and use the GPU in the child.

#include <cstdint>
#include <string>
#include <vector>

namespace slanglens::cuda {

struct LibraryStatus {
    /// Why it cannot be used, and what to do about that, as a diagnostic's message. Empty if it can be used.
    std::string problem;
    std::string path;
    /// The CUDA version, such as "13.0".
    std::string version;
};

struct Gpu {
    std::string name;
    /// Such as "sm_90".
    std::string architecture;
    uint64_t memoryBytes = 0;
};

struct NvrtcStatus : LibraryStatus {
    /// The folders that hold the toolkit's headers, which half precision needs.
    std::vector<std::string> includeFolders;
};

struct DriverStatus : LibraryStatus {
    /// By device number. If there is none, `problem` says so.
    std::vector<Gpu> gpus;
};

const NvrtcStatus& nvrtcStatus();
const DriverStatus& driverStatus();

} // namespace slanglens::cuda
