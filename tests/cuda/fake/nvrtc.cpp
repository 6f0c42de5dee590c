// The real NVRTC, which this library is linked to, but for one thing: each image starts with its source, for the
// driver here to compile for the host. Then come a form feed, the real image's size on a line, and the real image.

#include "calls.h"

#include <algorithm>

#include <dlfcn.h>
#include <nvrtc.h>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::string source;

std::string prefix(size_t realSize) { return source + '\f' + std::to_string(realSize) + '\n'; }

nvrtcResult sizeWithSource(decltype(&nvrtcGetPTXSize) getSize, nvrtcProgram program, size_t* size) {
    const nvrtcResult result = getSize(program, size);
    *size += prefix(*size).size();
    return result;
}

nvrtcResult copyWithSource(decltype(&nvrtcGetPTXSize) getSize, decltype(&nvrtcGetPTX) get, nvrtcProgram program,
                           char* out) {
    size_t size = 0;
    getSize(program, &size);
    const std::string text = prefix(size);
    return get(program, std::ranges::copy(text, out).out);
}

} // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) {
    const std::string pretended = fake::setting("FAKE_CUDA_NVRTC");
    if (pretended.empty())
        return REAL(nvrtcVersion)(major, minor);
    *major = std::stoi(pretended) / 1000;
    *minor = std::stoi(pretended) % 1000 / 10;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* text, const char* name, int headerCount,
                               const char* const* headers, const char* const* headerNames) {
    fake::log(__func__);
    source = text;
    return REAL(nvrtcCreateProgram)(program, text, name, headerCount, headers, headerNames);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
    return sizeWithSource(REAL(nvrtcGetCUBINSize), program, size);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) {
    return sizeWithSource(REAL(nvrtcGetPTXSize), program, size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* out) {
    return copyWithSource(REAL(nvrtcGetCUBINSize), REAL(nvrtcGetCUBIN), program, out);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* out) {
    return copyWithSource(REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX), program, out);
}
