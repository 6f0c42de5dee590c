#include "cuda/driver.h"

#include "base/text.h"
#include "platform/files.h"
#include "platform/shared_library.h"

#include <atomic>

namespace slanglens::cuda {
namespace {

constexpr int computeCapabilityMajor = 75;
constexpr int computeCapabilityMinor = 76;
constexpr std::string_view useTheCpu = ", or run with '--device cpu'";

std::atomic<bool> hasFailedToStart = false;

void bindAll(platform::SharedLibrary& library, Driver& api) {
    library.bind(api.init, "cuInit");
    library.bind(api.version, "cuDriverGetVersion");
    library.bind(api.errorName, "cuGetErrorName");
    library.bind(api.errorString, "cuGetErrorString");
    library.bind(api.deviceCount, "cuDeviceGetCount");
    library.bind(api.device, "cuDeviceGet");
    library.bind(api.deviceName, "cuDeviceGetName");
    library.bind(api.deviceAttribute, "cuDeviceGetAttribute");
    library.bind(api.deviceMemory, "cuDeviceTotalMem_v2");
    library.bind(api.retainContext, "cuDevicePrimaryCtxRetain");
    library.bind(api.setContext, "cuCtxSetCurrent");
    library.bind(api.loadModule, "cuModuleLoadData");
    library.bind(api.unloadModule, "cuModuleUnload");
    library.bind(api.findKernel, "cuModuleGetFunction");
    library.bind(api.findGlobal, "cuModuleGetGlobal_v2");
    library.bind(api.allocate, "cuMemAlloc_v2");
    library.bind(api.free, "cuMemFree_v2");
    library.bind(api.memoryInfo, "cuMemGetInfo_v2");
    library.bind(api.copyToDevice, "cuMemcpyHtoD_v2");
    library.bind(api.copyToHost, "cuMemcpyDtoH_v2");
    library.bind(api.launch, "cuLaunchKernel");
    library.bind(api.createEvent, "cuEventCreate");
    library.bind(api.destroyEvent, "cuEventDestroy_v2");
    library.bind(api.recordEvent, "cuEventRecord");
    library.bind(api.queryEvent, "cuEventQuery");
    library.bind(api.elapsedTime, "cuEventElapsedTime");
}

Driver load() {
    Driver api{};
    const std::string chosen = platform::environmentVariable("SLANGLENS_CUDA_DRIVER");
    platform::SharedLibrary library(chosen.empty() ? "libcuda.so.1" : chosen);
    bindAll(library, api);
    if (!library.problem().empty()) {
        api.status.problem = concat("no NVIDIA driver was found (", library.problem(), "); install one", useTheCpu);
        return api;
    }
    int version = 0;
    const bool hasVersion = api.version(&version) == Result::Success;
    api.majorVersion = version / 1000;
    api.status.path = library.pathOf("cuInit").string();
    api.status.version = concat(api.majorVersion, '.', version % 1000 / 10);
    if (!hasVersion)
        api.status.problem = concat("'", api.status.path, "' is not a working NVIDIA driver; install one", useTheCpu);
    else if (api.majorVersion < oldestCudaVersion)
        api.status.problem = concat("the NVIDIA driver is for CUDA ", api.status.version, ", and ", oldestCudaVersion,
                                    " is needed; update it", useTheCpu);
    return api;
}

Gpu describeGpu(int ordinal) {
    constexpr std::string_view doing = "describe a GPU";
    const Driver& api = driver();
    int device = 0, major = 0, minor = 0;
    char name[256] = {};
    size_t memory = 0;
    check(api.device(&device, ordinal), doing);
    check(api.deviceName(name, sizeof name - 1, device), doing);
    check(api.deviceAttribute(&major, computeCapabilityMajor, device), doing);
    check(api.deviceAttribute(&minor, computeCapabilityMinor, device), doing);
    check(api.deviceMemory(&memory, device), doing);
    return {name, concat("sm_", major, minor), memory};
}

DriverStatus start() {
    DriverStatus status{driver().status};
    if (!status.problem.empty())
        return status;
    try {
        int count = 0;
        if (const Result started = driver().init(0); started != Result::NoDevice) {
            check(started, "start");
            check(driver().deviceCount(&count), "count the GPUs");
        }
        for (int ordinal = 0; ordinal < count; ++ordinal)
            status.gpus.push_back(describeGpu(ordinal));
        if (count == 0)
            status.problem = concat("the NVIDIA driver finds no GPU; check CUDA_VISIBLE_DEVICES", useTheCpu);
    } catch (const DriverError& error) {
        status.gpus.clear();
        hasFailedToStart = true;
        status.problem = concat(
            error.what(),
            error.result == Result::SystemDriverMismatch
                ? "; the driver's library and its kernel module differ, as after an update, so restart the machine"
                : "; see whether 'nvidia-smi' works",
            useTheCpu);
    }
    return status;
}

std::string describe(Result result, std::string_view doing) {
    const char* name = nullptr;
    const char* meaning = nullptr;
    driver().errorName(result, &name);
    driver().errorString(result, &meaning);
    return concat("CUDA could not ", doing, ": ",
                  name && meaning ? concat(meaning, " (", name, ')') : concat("error ", static_cast<int>(result)));
}

} // namespace

const Driver& driver() {
    static const Driver instance = load();
    return instance;
}

bool hasDriverFailedToStart() { return hasFailedToStart; }

const DriverStatus& driverStatus() {
    static const DriverStatus status = start();
    return status;
}

DriverError::DriverError(Result result, std::string_view doing)
    : std::runtime_error(describe(result, doing)), result(result) {}

void check(Result result, std::string_view doing) {
    if (result != Result::Success)
        throw DriverError(result, doing);
}

} // namespace slanglens::cuda
