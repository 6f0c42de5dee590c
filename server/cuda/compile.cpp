#include "cuda/compile.h"

#include "base/map.h"
#include "base/text.h"
#include "cuda/cache.h"
#include "cuda/log.h"
#include "cuda/nvrtc.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::cuda {
namespace {

constexpr const char* fixedWidthTypes = R"(#pragma once
typedef signed char int8_t; typedef unsigned char uint8_t; typedef short int16_t; typedef unsigned short uint16_t;
typedef int int32_t; typedef unsigned uint32_t; typedef long long int64_t; typedef unsigned long long uint64_t;
typedef long long intptr_t; typedef unsigned long long uintptr_t;
)";

/// Inline CUDA is usually written for nvcc. NVRTC has what these declare built in, but not the headers.
constexpr Header hostHeaders[] = {
    {"stdint.h", fixedWidthTypes},
    {"stddef.h", ""},
    {"stdio.h", ""},
    {"stdlib.h", ""},
    {"string.h", ""},
    {"assert.h", ""},
    {"math.h", ""},
};

/// Empty if NVRTC can compile for the architecture.
std::string checkArchitecture(const std::string& architecture) {
    const std::vector<int> supported = supportedArchitectures();
    const auto nameOf = [](int number) { return concat("sm_", number); };
    for (const int number : supported)
        for (const char* variant : {"", "a", "f"})
            if (architecture == nameOf(number) + variant)
                return {};
    return concat("NVRTC ", nvrtcStatus().version, " cannot compile for '", architecture, "'; it knows ",
                  join(supported, ", ", nameOf),
                  architecture == "sm_70" || architecture == "sm_72" ? "; set SLANGLENS_NVRTC to an NVRTC 12" : "");
}

std::vector<std::string> codeOptions(const ir::Module& module, const Source& source, const CompileOptions& options) {
    std::vector<std::string> words = {"--std=c++17", "--disable-warnings"};
    if (options.target != Target::Ptx)
        words.push_back("--gpu-architecture=" + options.architecture);
    else
        words.insert(words.end(),
                     {"--gpu-architecture=compute" + options.architecture.substr(2), "--generate-line-info"});
    // A header written for nvcc, such as cuda.h, may declare host functions, which NVRTC would refuse.
    if (!module.preludes.empty())
        words.emplace_back("--device-as-default-execution-space");
    // It leaves out textures and the runtime API, whose declarations take a fifth of a small kernel's time.
    if (!source.hasInlineCuda && nvrtcIsAtLeast(12, 4))
        words.emplace_back("--minimal");
    if (options.target == Target::Resources)
        words.emplace_back("--ptxas-options=--verbose");
    if (options.fastMath)
        words.emplace_back("--use_fast_math");
    return words;
}

Set<std::string> includeFolders(const ir::Module& module, const CompileOptions& options) {
    Set<std::string> folders;
    Set<const SourceFile*> seen;
    if (!module.preludes.empty())
        for (const ir::Origin& origin : module.origins)
            if (!origin.isLibrary && origin.range.file && seen.insert(origin.range.file.get()).second)
                folders.insert(std::filesystem::absolute(origin.range.file->path()).parent_path().string());
    folders.insert(options.includeFolders.begin(), options.includeFolders.end());
    folders.insert(nvrtcStatus().includeFolders.begin(), nvrtcStatus().includeFolders.end());
    return folders;
}

/// A cubin does not depend on where its code came from, so moving code or files keeps the key.
std::string cacheKey(const Source& source, const std::vector<std::string>& options, Target target) {
    std::string key =
        concat(nvrtcStatus().path, ' ', nvrtcStatus().version, ' ', join(options, " ", std::identity{}), '\n');
    for (const std::string_view line : splitLines(source.text))
        if (target == Target::Ptx || !line.starts_with("#line "))
            append(key, line, '\n');
    return key;
}

/// The user's headers may change while the source does not.
bool includesHeaders(const ir::Module& module) {
    return std::ranges::any_of(module.preludes,
                               [](const std::string& text) { return text.find("include") != std::string::npos; });
}

} // namespace

Compiled compile(const ir::Module& module, const Source& source, const CompileOptions& options) {
    const std::string problem =
        nvrtcStatus().problem.empty() ? checkArchitecture(options.architecture) : nvrtcStatus().problem;
    if (!problem.empty())
        return {.diagnostics = {{Code::DeviceError, rangeOfEntry(module, 0), problem}}};

    std::vector<std::string> words = codeOptions(module, source, options);
    const std::string key = includesHeaders(module) ? "" : cacheKey(source, words, options.target);
    if (std::optional<std::string> cached = key.empty() ? std::nullopt : findCached(key))
        return {std::move(*cached)};

    for (const std::string& folder : includeFolders(module, options))
        words.push_back("--include-path=" + folder);
    NvrtcOutput output = runNvrtc(source.text, hostHeaders, std::move(words), options.target != Target::Ptx);
    if (!output.succeeded)
        return {.diagnostics = readErrors(module, output.log)};
    if (options.target == Target::Resources)
        output.image = std::move(output.log);
    if (!key.empty())
        storeCached(key, output.image);
    return {std::move(output.image)};
}

} // namespace slanglens::cuda
