// A stand-in for NVIDIA's driver, with the signatures of the real cuda.h. It refuses what the real one would, and runs
// kernels on the host. Its settings are environment variables:
//
//   FAKE_CUDA_LOG       a file that gets the name of each call, and each launch's count of float atomics
//   FAKE_CUDA_FAIL      "cuMemAlloc_v2=2" makes that call give that error
//   FAKE_CUDA_GPUS      how many there are
//   FAKE_CUDA_VERSION   such as 12040
//   FAKE_CUDA_NVRTC     likewise, the version that NVRTC claims
//   FAKE_CUDA_ARCH      such as 86
//   FAKE_CUDA_MEMORY    the bytes that can be allocated
//
// A cubin from the real NVRTC alone has no source to run. It loads, and its kernels do nothing.

#include "calls.h"
#include "host_module.h"
#include "threads.h"

#include <atomic>
#include <chrono>
#include <cstring>
#include <map>
#include <memory>
#include <thread>
#include <utility>

#include <cuda.h>

struct CUctx_st {};
struct CUmod_st : fake::HostModule {
    using HostModule::HostModule;
};
struct CUevent_st {
    bool isRecorded = false;
    bool followsLaunch = false;
};

namespace {

constexpr size_t allocationAlignment = 256;

enum class Needs { Nothing, Init, Context };

bool isStarted = false;
thread_local bool hasContext = false;
std::atomic<bool> isRunning = false;
/// After a kernel's crash, every call in the context fails.
std::atomic<CUresult> crash = CUDA_SUCCESS;
std::atomic<float> kernelMilliseconds = 0;
bool hasUnrecordedLaunch = false;
/// Sizes by address.
std::map<CUdeviceptr, size_t> ranges;

size_t allocatedBytes = 0;

size_t memoryBytes() { return std::stoull(fake::setting("FAKE_CUDA_MEMORY", "8589934592")); }

int number(const char* name, const char* otherwise) { return std::stoi(fake::setting(name, otherwise)); }

CUresult enter(const std::string& function, Needs needs) {
    fake::log(function);
    if (const std::string failure = fake::setting("FAKE_CUDA_FAIL"); failure.starts_with(function + '='))
        return static_cast<CUresult>(std::stoi(failure.substr(function.size() + 1)));
    if (needs != Needs::Nothing && !isStarted)
        return CUDA_ERROR_NOT_INITIALIZED;
    if (needs != Needs::Context)
        return CUDA_SUCCESS;
    return hasContext ? crash.load() : CUDA_ERROR_INVALID_CONTEXT;
}

/// Runs the body of a call, unless the call is out of turn or is to fail.
template <class Body>
CUresult call(const char* function, Needs needs, Body body) {
    const CUresult result = enter(function, needs);
    if (result != CUDA_SUCCESS)
        return result;
    if constexpr (std::is_same_v<decltype(body()), CUresult>) {
        return body();
    } else {
        body();
        return CUDA_SUCCESS;
    }
}

CUresult unless(bool isWrong, CUresult error) { return isWrong ? error : CUDA_SUCCESS; }

void waitForKernel() { isRunning.wait(true); }

CUresult copy(void* to, const void* from, CUdeviceptr onDevice, size_t size) {
    waitForKernel();
    auto range = ranges.upper_bound(onDevice);
    if (range == ranges.begin() || (--range, onDevice + size > range->first + range->second))
        return CUDA_ERROR_INVALID_VALUE;
    std::memcpy(to, from, size);
    return CUDA_SUCCESS;
}

void runKernel(fake::Launcher kernel, fake::Index grid, fake::Index block) {
    const auto start = std::chrono::steady_clock::now();
    const fake::Outcome outcome = fake::runGrid(kernel, grid, block);
    kernelMilliseconds = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
    crash = outcome == fake::Outcome::Finished         ? CUDA_SUCCESS
            : outcome == fake::Outcome::IllegalAddress ? CUDA_ERROR_ILLEGAL_ADDRESS
            : outcome == fake::Outcome::Deadlock       ? CUDA_ERROR_LAUNCH_TIMEOUT
                                                       : CUDA_ERROR_ILLEGAL_INSTRUCTION;
    fake::log("atomicAdd " + std::to_string(fake::floatAdditions));
    isRunning = false;
    isRunning.notify_all();
}

struct Error {
    const char* name;
    const char* meaning;
};

CUresult describe(CUresult error, const char* Error::* part, const char** text) {
    static const std::map<CUresult, Error> errors = {
        {CUDA_ERROR_INVALID_VALUE, {"CUDA_ERROR_INVALID_VALUE", "invalid argument"}},
        {CUDA_ERROR_OUT_OF_MEMORY, {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"}},
        {CUDA_ERROR_ILLEGAL_ADDRESS, {"CUDA_ERROR_ILLEGAL_ADDRESS", "an illegal memory access"}},
        {CUDA_ERROR_ILLEGAL_INSTRUCTION, {"CUDA_ERROR_ILLEGAL_INSTRUCTION", "undefined behaviour on the host"}},
        {CUDA_ERROR_LAUNCH_TIMEOUT, {"CUDA_ERROR_LAUNCH_TIMEOUT", "threads wait for each other"}},
    };
    *text = errors.contains(error) ? errors.at(error).*part : nullptr;
    return unless(!*text, CUDA_ERROR_INVALID_VALUE);
}

} // namespace

CUresult cuGetErrorName(CUresult error, const char** text) { return describe(error, &Error::name, text); }

CUresult cuGetErrorString(CUresult error, const char** text) { return describe(error, &Error::meaning, text); }

CUresult cuDriverGetVersion(int* version) {
    return call(__func__, Needs::Nothing, [&] { *version = number("FAKE_CUDA_VERSION", "13000"); });
}

CUresult cuInit(unsigned) {
    return call(__func__, Needs::Nothing, [] {
        isStarted = number("FAKE_CUDA_GPUS", "1") > 0;
        return unless(!isStarted, CUDA_ERROR_NO_DEVICE);
    });
}

CUresult cuDeviceGetCount(int* count) {
    return call(__func__, Needs::Init, [&] { *count = number("FAKE_CUDA_GPUS", "1"); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return call(__func__, Needs::Init, [&] {
        *device = ordinal;
        return unless(ordinal >= number("FAKE_CUDA_GPUS", "1"), CUDA_ERROR_INVALID_DEVICE);
    });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
    return call(__func__, Needs::Init,
                [&] { std::snprintf(name, static_cast<size_t>(length), "Fake GPU %d", device); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    return call(__func__, Needs::Init, [&] {
        const bool isMajor = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
        *value = isMajor ? number("FAKE_CUDA_ARCH", "90") / 10 : number("FAKE_CUDA_ARCH", "90") % 10;
        return unless(!isMajor && attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, CUDA_ERROR_INVALID_VALUE);
    });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
    return call(__func__, Needs::Init, [&] { *bytes = memoryBytes(); });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    return call(__func__, Needs::Context, [&] {
        *total = memoryBytes();
        *free = *total - allocatedBytes;
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    static CUctx_st primary;
    return call(__func__, Needs::Init, [&] {
        fake::log("device " + std::to_string(device));
        *context = &primary;
    });
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return call(__func__, Needs::Init, [&] { hasContext = context != nullptr; });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return call(__func__, Needs::Context, [&] {
        auto loaded = std::make_unique<CUmod_st>(static_cast<const char*>(image));
        if (!loaded->isLoaded())
            return CUDA_ERROR_INVALID_SOURCE;
        if (!loaded->runsOn("sm_" + fake::setting("FAKE_CUDA_ARCH", "90")))
            return CUDA_ERROR_NO_BINARY_FOR_GPU;
        *module = loaded.release();
        return CUDA_SUCCESS;
    });
}

CUresult cuModuleUnload(CUmodule module) {
    return call(__func__, Needs::Context, [&] {
        waitForKernel();
        delete module;
    });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return call(__func__, Needs::Context, [&] {
        *function = static_cast<CUfunction>(module->binder(name));
        return unless(!*function, CUDA_ERROR_NOT_FOUND);
    });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule module, const char* name) {
    return call(__func__, Needs::Context, [&] {
        const std::span<char> global = module->global(name);
        *address = reinterpret_cast<CUdeviceptr>(global.data());
        *size = ranges[*address] = global.size();
        return unless(global.empty(), CUDA_ERROR_NOT_FOUND);
    });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
    return call(__func__, Needs::Context, [&] {
        if (size == 0)
            return CUDA_ERROR_INVALID_VALUE;
        if (size > memoryBytes() - allocatedBytes)
            return CUDA_ERROR_OUT_OF_MEMORY;
        allocatedBytes += size;
        void* memory = std::aligned_alloc(allocationAlignment, (size / allocationAlignment + 1) * allocationAlignment);
        *address = reinterpret_cast<CUdeviceptr>(std::memset(memory, 0xCD, size));
        ranges[*address] = size;
        return CUDA_SUCCESS;
    });
}

CUresult cuMemFree(CUdeviceptr address) {
    return call(__func__, Needs::Context, [&] {
        waitForKernel();
        if (!ranges.contains(address))
            std::abort(); // the caller ignores this result
        allocatedBytes -= ranges.extract(address).mapped();
        std::free(reinterpret_cast<void*>(address));
    });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
    return call(__func__, Needs::Context, [&] { return copy(reinterpret_cast<void*>(to), from, to, size); });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
    return call(__func__, Needs::Context, [&] { return copy(to, reinterpret_cast<void*>(from), from, size); });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned, CUstream, void** arguments, void**) {
    return call(__func__, Needs::Context, [&] {
        const unsigned long long threads = 1ULL * blockX * blockY * blockZ;
        if (gridX == 0 || gridY - 1 >= 65535 || gridZ - 1 >= 65535 || threads - 1 >= 1024 || blockZ > 64)
            return CUDA_ERROR_INVALID_VALUE;
        waitForKernel();
        isRunning = hasUnrecordedLaunch = true;
        const fake::Launcher launcher = reinterpret_cast<fake::Binder>(function)(arguments);
        std::thread(runKernel, launcher, fake::Index{gridX, gridY, gridZ}, fake::Index{blockX, blockY, blockZ})
            .detach();
        return CUDA_SUCCESS;
    });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
    return call(__func__, Needs::Context, [&] { *event = new CUevent_st; });
}

CUresult cuEventDestroy(CUevent event) {
    return call(__func__, Needs::Context, [&] { delete event; });
}

CUresult cuEventRecord(CUevent event, CUstream) {
    return call(__func__, Needs::Context, [&] { *event = {true, std::exchange(hasUnrecordedLaunch, false)}; });
}

CUresult cuEventQuery(CUevent event) {
    return call(__func__, Needs::Context,
                [&] { return event->followsLaunch && isRunning ? CUDA_ERROR_NOT_READY : crash.load(); });
}

CUresult cuEventSynchronize(CUevent) {
    return call(__func__, Needs::Context, [] {
        waitForKernel();
        return crash.load();
    });
}

// CUDA 13's header renames this, and drivers of both versions keep the old name.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
    return call(__func__, Needs::Context, [&] {
        *milliseconds = stop->followsLaunch ? kernelMilliseconds.load() : 0;
        return isRunning ? CUDA_ERROR_NOT_READY
                         : unless(!start->isRecorded || !stop->isRecorded, CUDA_ERROR_INVALID_HANDLE);
    });
}
