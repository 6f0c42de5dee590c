#include "cuda/nvrtc.h"

#include "base/text.h"
#include "cuda/driver.h"
#include "cuda/toolkit.h"
#include "platform/files.h"
#include "platform/shared_library.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace slanglens::cuda {
namespace {

namespace fs = std::filesystem;

using Handle = struct ProgramState*;

constexpr std::string_view howToInstall =
    "install it with 'pip install \"cuda-toolkit[nvrtc,cudart]\"' or with the CUDA "
    "toolkit, or set SLANGLENS_NVRTC to the path of libnvrtc.so";

/// The functions of nvrtc.h, which the build does not need. Each gives 0 for success.
struct Nvrtc {
    NvrtcStatus status;
    int major = 0;
    int minor = 0;
    int (*version)(int*, int*);
    const char* (*errorString)(int);
    int (*architectureCount)(int*);
    int (*architectures)(int*);
    int (*create)(Handle*, const char*, const char*, int, const char* const*, const char* const*);
    int (*compile)(Handle, int, const char* const*);
    int (*destroy)(Handle*);
    struct Product {
        int (*size)(Handle, size_t*);
        int (*copy)(Handle, char*);
    } log, ptx, cubin;
};

Nvrtc open(const std::string& name) {
    Nvrtc nvrtc{};
    platform::SharedLibrary library(name);
    library.bind(nvrtc.version, "nvrtcVersion");
    library.bind(nvrtc.errorString, "nvrtcGetErrorString");
    library.bind(nvrtc.architectureCount, "nvrtcGetNumSupportedArchs");
    library.bind(nvrtc.architectures, "nvrtcGetSupportedArchs");
    library.bind(nvrtc.create, "nvrtcCreateProgram");
    library.bind(nvrtc.compile, "nvrtcCompileProgram");
    library.bind(nvrtc.destroy, "nvrtcDestroyProgram");
    library.bind(nvrtc.log.size, "nvrtcGetProgramLogSize");
    library.bind(nvrtc.log.copy, "nvrtcGetProgramLog");
    library.bind(nvrtc.ptx.size, "nvrtcGetPTXSize");
    library.bind(nvrtc.ptx.copy, "nvrtcGetPTX");
    library.bind(nvrtc.cubin.size, "nvrtcGetCUBINSize");
    library.bind(nvrtc.cubin.copy, "nvrtcGetCUBIN");
    if (!library.problem().empty()) {
        nvrtc.status.problem = concat("NVRTC cannot be loaded (", library.problem(), "); ", howToInstall);
        return nvrtc;
    }
    nvrtc.version(&nvrtc.major, &nvrtc.minor);
    const fs::path path = library.pathOf("nvrtcCompileProgram");
    nvrtc.status.path = path.string();
    nvrtc.status.version = concat(nvrtc.major, '.', nvrtc.minor);
    nvrtc.status.includeFolders = headerFolders(path.parent_path());
    if (nvrtc.major < oldestCudaVersion)
        nvrtc.status.problem =
            concat("NVRTC ", nvrtc.status.version, " is older than CUDA ", oldestCudaVersion, "; ", howToInstall);
    // NVRTC asks for this by name alone, and some wheels leave it where the system does not look.
    const platform::SharedLibrary builtins(path.parent_path() / concat("libnvrtc-builtins.so.", nvrtc.status.version));
    return nvrtc;
}

Nvrtc find() {
    if (const std::string chosen = platform::environmentVariable("SLANGLENS_NVRTC"); !chosen.empty())
        return open(chosen);
    // A driver cannot load what a later major version compiled.
    std::vector<std::string> names = {"libnvrtc.so.13", "libnvrtc.so.12"};
    if (driver().majorVersion == oldestCudaVersion)
        std::ranges::reverse(names);
    const std::vector<fs::path> folders = libraryFolders();
    Nvrtc last{.status = {{concat("NVRTC 12 or 13 was not found; ", howToInstall)}}};
    for (const std::string& name : names) {
        for (const fs::path& folder : folders) {
            if (std::error_code ignored; !fs::exists(folder / name, ignored))
                continue;
            last = open(folder / name);
            if (last.status.problem.empty())
                return last;
        }
        if (Nvrtc system = open(name); system.status.problem.empty())
            return system;
    }
    return last;
}

/// Looks again after a failure, so that installing it needs no restart of the editor.
const Nvrtc& nvrtc() {
    static std::mutex mutex;
    static std::deque<Nvrtc> answers;
    const std::lock_guard lock(mutex);
    if (answers.empty() || !answers.back().status.problem.empty())
        if (Nvrtc found = find(); answers.empty() || found.status.problem != answers.back().status.problem)
            answers.push_back(std::move(found));
    return answers.back();
}

std::string fetch(const Nvrtc::Product& product, Handle program, bool isText) {
    size_t size = 0;
    product.size(program, &size);
    std::string bytes(size, '\0');
    product.copy(program, bytes.data());
    // The log has a zero byte after each tool's part.
    if (isText)
        std::erase(bytes, '\0');
    return bytes;
}

} // namespace

const NvrtcStatus& nvrtcStatus() { return nvrtc().status; }

bool nvrtcIsAtLeast(int major, int minor) { return std::pair(nvrtc().major, nvrtc().minor) >= std::pair(major, minor); }

std::vector<int> supportedArchitectures() {
    int count = 0;
    nvrtc().architectureCount(&count);
    std::vector<int> architectures(static_cast<size_t>(count));
    nvrtc().architectures(architectures.data());
    return architectures;
}

NvrtcOutput runNvrtc(const std::string& source, std::span<const Header> headers, std::vector<std::string> options,
                     bool wantsCubin) {
    const Nvrtc& api = nvrtc();
    // From 12.9 NVRTC starts the driver to keep a cache of its own.
    if (nvrtcIsAtLeast(12, 9))
        options.emplace_back("--no-cache");
    std::vector<const char*> names, texts, words;
    for (const Header& header : headers) {
        names.push_back(header.name);
        texts.push_back(header.text);
    }
    for (const std::string& option : options)
        words.push_back(option.c_str());

    Handle program = nullptr;
    int result = api.create(&program, source.c_str(), "generated.cu", static_cast<int>(headers.size()), texts.data(),
                            names.data());
    NvrtcOutput output;
    if (result == 0) {
        result = api.compile(program, static_cast<int>(words.size()), words.data());
        output.log = fetch(api.log, program, true);
        if (result == 0)
            output.image = fetch(wantsCubin ? api.cubin : api.ptx, program, !wantsCubin);
        api.destroy(&program);
    }
    output.succeeded = result == 0;
    if (!output.succeeded && output.log.empty())
        output.log = api.errorString(result);
    return output;
}

} // namespace slanglens::cuda
