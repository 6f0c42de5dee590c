#include "cuda/toolkit.h"

#include "platform/files.h"

#include <algorithm>

namespace slanglens::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> prefixes() {
    std::vector<fs::path> found;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"})
        found.emplace_back(platform::environmentVariable(variable));
    found.push_back(platform::executablePath().parent_path().parent_path());
    for (const fs::path& folder : platform::programFolders())
        found.push_back((folder / "..").lexically_normal());
    found.insert(found.end(),
                 {"/usr/local/cuda", "/opt/cuda", fs::path(platform::environmentVariable("HOME")) / ".local"});
    std::erase_if(found, [](const fs::path& prefix) { return !prefix.is_absolute(); });
    return found;
}

bool isPresent(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

} // namespace

std::vector<fs::path> libraryFolders() {
    // A build leaves this link to the NVRTC that it found.
    std::vector<fs::path> folders = {platform::executablePath().parent_path() / "cuda-libraries"};
    for (const fs::path& prefix : prefixes()) {
        folders.insert(folders.end(), {prefix / "lib64", prefix / "lib"});
        for (const fs::path& python : platform::listFolder(prefix / "lib"))
            if (python.filename().string().starts_with("python3"))
                for (const char* packages : {"site-packages", "dist-packages"})
                    for (const char* wheel : {"nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"})
                        folders.push_back(python / packages / wheel);
    }
    return folders;
}

std::vector<std::string> headerFolders(const fs::path& libraryFolder) {
    // A toolkit has one folder. CUDA 12's wheels have one each, and Debian's libraries lie a level deeper.
    constexpr const char* places[] = {
        "../include",
        "../include/cccl",
        "../../cuda_runtime/include",
        "../../cuda_nvcc/include",
        "../../cuda_cccl/include",
        "../../include",
    };
    constexpr const char* marks[] = {"cuda_fp16.h", "crt/host_defines.h", "nv/target", "cuda/std"};
    std::vector<std::string> folders;
    for (const char* place : places) {
        const fs::path folder = (libraryFolder / place).lexically_normal();
        if (std::ranges::any_of(marks, [&](const char* mark) { return isPresent(folder / mark); }))
            folders.push_back(folder.string());
    }
    return folders;
}

} // namespace slanglens::cuda
