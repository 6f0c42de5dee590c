#pragma once

#include "base/diagnostic.h"
#include "cuda/emit.h"

namespace slanglens::cuda {

enum class Target : uint8_t { Ptx, Cubin };

struct CompileOptions {
    Target target = Target::Cubin;
    /// Such as "sm_90".
    std::string architecture = "sm_90";
    /// Searched by the `#include` lines of inline CUDA, after the folders of the Slang files themselves.
    std::vector<std::string> includeFolders;
    bool fastMath = false;
};

/// What the assembler reports of one kernel.
struct KernelCost {
    std::string name;
    uint32_t registers = 0;
    uint32_t stackBytes = 0;
    uint32_t spillStoreBytes = 0;
    uint32_t spillLoadBytes = 0;
    uint32_t sharedBytes = 0;
};

struct Compiled {
    /// The PTX text or the cubin's bytes; empty after an error.
    std::string image;
    /// For a cubin only.
    std::vector<KernelCost> costs;
    /// An error that has no place in the user's code, such as a missing NVRTC, is put on the first entry.
    Diagnostics diagnostics;
    bool wasCached = false;
};

/// Compiles `emit(module)` with NVRTC, or takes the result from the cache on disk. Needs no GPU.
Compiled compile(const ir::Module& module, const Source& source, const CompileOptions& options);

} // namespace slanglens::cuda
