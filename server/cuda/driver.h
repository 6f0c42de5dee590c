#pragma once

#include "cuda/system.h"

#include <stdexcept>

namespace slanglens::cuda {

constexpr int oldestCudaVersion = 12;

/// The CUresult values that are told apart.
enum class Result : int {
    Success = 0,
    OutOfMemory = 2,
    DeviceUnavailable = 46,
    NoDevice = 100,
    InvalidImage = 200,
    NoBinaryForGpu = 209,
    InvalidPtx = 218,
    UnsupportedPtxVersion = 222,
    NotReady = 600,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    LaunchTimeout = 702,
    MisalignedAddress = 716,
    InvalidAddressSpace = 717,
    LaunchFailed = 719,
    SystemDriverMismatch = 803,
};

using DevicePointer = unsigned long long;
using Context = struct ContextState*;
using LoadedModule = struct ModuleState*;
using Kernel = struct KernelState*;
using Event = struct EventState*;
using Stream = struct StreamState*;

/// The functions of cuda.h, which the build does not need. Loading them does not start the driver.
struct Driver {
    LibraryStatus status;
    int majorVersion = 0;

    Result (*init)(unsigned);
    Result (*version)(int*);
    Result (*errorName)(Result, const char**);
    Result (*errorString)(Result, const char**);
    Result (*deviceCount)(int*);
    Result (*device)(int*, int);
    Result (*deviceName)(char*, int, int);
    Result (*deviceAttribute)(int*, int, int);
    Result (*deviceMemory)(size_t*, int);
    Result (*retainContext)(Context*, int);
    Result (*setContext)(Context);
    Result (*loadModule)(LoadedModule*, const void*);
    Result (*unloadModule)(LoadedModule);
    Result (*findKernel)(Kernel*, LoadedModule, const char*);
    Result (*findGlobal)(DevicePointer*, size_t*, LoadedModule, const char*);
    Result (*allocate)(DevicePointer*, size_t);
    Result (*free)(DevicePointer);
    Result (*memoryInfo)(size_t*, size_t*);
    Result (*copyToDevice)(DevicePointer, const void*, size_t);
    Result (*copyToHost)(void*, DevicePointer, size_t);
    Result (*launch)(Kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**,
                     void**);
    Result (*createEvent)(Event*, unsigned);
    Result (*destroyEvent)(Event);
    Result (*recordEvent)(Event, Stream);
    Result (*queryEvent)(Event);
    Result (*elapsedTime)(float*, Event, Event);
};

const Driver& driver();
/// `driverStatus` was asked, and `cuInit` failed. Only a new process can try again.
bool hasDriverFailedToStart();

struct DriverError : std::runtime_error {
    DriverError(Result result, std::string_view doing);
    Result result;
};

/// Throws a DriverError that says what could not be done, such as "load the kernel".
void check(Result result, std::string_view doing);

} // namespace slanglens::cuda
