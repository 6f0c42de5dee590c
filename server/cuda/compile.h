#pragma once

#include "base/diagnostic.h"
#include "cuda/emit.h"

namespace slanglens::cuda {

enum class Target : uint8_t {
    Ptx,
    Cubin,
    Resources, ///< the assembler's report on the cubin, for `readResources`
};

struct CompileOptions {
    Target target = Target::Cubin;
    /// Such as "sm_90".
    std::string architecture = "sm_90";
    /// Searched by the `#include` lines of inline CUDA, after the folders of the Slang files themselves.
    std::vector<std::string> includeFolders;
    bool fastMath = false;
};

struct Compiled {
    /// The PTX text, the cubin's bytes or the report; empty after an error.
    std::string image;
    /// An error that has no place in the user's code, such as a missing NVRTC, is put on the first entry.
    Diagnostics diagnostics;
};

/// Compiles `emit(module)` with NVRTC, or takes the result from the cache on disk. Needs no GPU.
Compiled compile(const ir::Module& module, const Source& source, const CompileOptions& options);

} // namespace slanglens::cuda
