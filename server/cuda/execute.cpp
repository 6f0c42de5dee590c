#include "cuda/execute.h"

#include "base/text.h"
#include "cuda/log.h"
#include "cuda/mirror.h"
#include "cuda/names.h"
#include "cuda/nvrtc.h"
#include "cuda/support.h"
#include "ir/faults.h"

#include <algorithm>
#include <atomic>
#include <thread>

namespace slanglens::cuda {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> isDeviceLost = false;

/// A cubin for the GPU itself, since an older driver cannot read a newer NVRTC's PTX. But a GPU that is newer than
/// NVRTC has a newer driver too, and takes PTX.
CompileOptions optionsFor(const Gpu& gpu, const DeviceOptions& device) {
    CompileOptions options{Target::Cubin, gpu.architecture, device.includeFolders, device.fastMath};
    if (!nvrtcStatus().problem.empty())
        return options;
    const int own = std::stoi(gpu.architecture.substr(3));
    const std::vector<int> known = supportedArchitectures();
    const auto newer = std::ranges::upper_bound(known, own);
    if (newer != known.begin() && newer[-1] != own) {
        options.target = Target::Ptx;
        options.architecture = concat("sm_", newer[-1]);
    }
    return options;
}

std::string describeFreeMemory() {
    size_t free = 0, total = 0;
    return driver().memoryInfo(&free, &total) != Result::Success
               ? ""
               : concat("; the GPU has ", free >> 20, " of its ", total >> 20, " MiB free");
}

std::string adviceFor(Result result) {
    switch (result) {
    case Result::InvalidImage:
    case Result::NoBinaryForGpu:
    case Result::InvalidPtx:
    case Result::UnsupportedPtxVersion:
        return concat("; NVRTC is from CUDA ", nvrtcStatus().version, " and the driver from CUDA ",
                      driverStatus().version,
                      ", so update the driver or set SLANGLENS_NVRTC to an NVRTC of its version");
    case Result::OutOfMemory:
        return concat(describeFreeMemory(), "; make the launch smaller, or end other programs that use the GPU");
    case Result::DeviceUnavailable: return "; another program may have the GPU to itself";
    case Result::LaunchTimeout: return "; a GPU that drives a display stops a kernel after a few seconds";
    case Result::MisalignedAddress:
    case Result::InvalidAddressSpace:
    case Result::LaunchFailed:
    case Result::IllegalAddress: return "; run with '--device cpu' to find the line";
    case Result::LaunchOutOfResources: return "; use fewer threads in a block";
    default: return {};
    }
}

/// One launch, and what the driver has lent for it.
class Run {
public:
    Run(const ir::Module& module, const Source& source, ir::Memory& memory)
        : module_(module), source_(source), mirror_(module, memory) {}
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    ~Run() {
        // These would wait for a kernel that is still running.
        if (isDeviceLost)
            return;
        for (const Event event : {start_, stop_})
            if (event)
                api_.destroyEvent(event);
        if (loaded_)
            api_.unloadModule(loaded_);
    }

    void load(uint32_t ordinal, const std::string& image) {
        int device = 0;
        Context context = nullptr;
        check(api_.device(&device, static_cast<int>(ordinal)), "open the GPU");
        // It is never released, so that the next launch of this process starts at once.
        check(api_.retainContext(&context, device), "open the GPU");
        check(api_.setContext(context), "open the GPU");
        check(api_.loadModule(&loaded_, image.c_str()), "load the kernel");
    }

    void start(const ir::Launch& launch) {
        const ir::Entry& entry = module_.entries[launch.entry];
        check(api_.findKernel(&kernel_, loaded_, kernelSymbol(entry.name).c_str()), "load the kernel");
        bindUniforms(launch);
        for (size_t index = 0; index < launch.arguments.size(); ++index) {
            ir::Bytes& argument = arguments_.emplace_back(
                mirror_.translate(launch.arguments[index], module_[entry.function].parameters[index].type));
            // An empty struct takes a byte in C++.
            argument.resize(std::max<size_t>(1, argument.size()));
        }
        check(api_.createEvent(&start_, 0), timing);
        check(api_.createEvent(&stop_, 0), timing);
        restart(launch);
    }

    /// From the host's values again.
    void restart(const ir::Launch& launch) {
        const std::string doing = concat("launch '", module_.entries[launch.entry].name, "'");
        std::vector<void*> pointers;
        pointers.reserve(arguments_.size());
        for (ir::Bytes& argument : arguments_)
            pointers.push_back(argument.data());
        mirror_.upload();
        check(api_.recordEvent(start_, nullptr), timing);
        if (std::ranges::count(launch.grid, 0) == 0)
            check(api_.launch(kernel_, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
                              launch.block[2], 0, nullptr, pointers.data(), nullptr),
                  doing);
        isDeviceLost = true;
        check(api_.recordEvent(stop_, nullptr), running);
    }

    /// Polls, since CUDA's own waits have no time limit.
    bool finishesBy(Clock::time_point deadline) {
        constexpr std::chrono::microseconds longestPause{2000};
        Result state = Result::NotReady;
        for (std::chrono::microseconds pause{10}; (state = api_.queryEvent(stop_)) == Result::NotReady;) {
            if (Clock::now() >= deadline)
                return false;
            std::this_thread::sleep_for(pause);
            pause = std::min(2 * pause, longestPause);
        }
        check(state, running);
        isDeviceLost = false;
        return true;
    }

    double elapsedMilliseconds() const {
        float milliseconds = 0;
        check(api_.elapsedTime(&milliseconds, start_, stop_), timing);
        return milliseconds;
    }

    /// In code that stops at a fault: a fault at which some thread did, or null.
    const ir::Instruction* stop() const {
        const uint32_t number = source_.faults.empty() ? 0 : read<uint32_t>(stopSymbol, 1)[0];
        if (number - 1 >= source_.faults.size())
            return nullptr;
        const Site& site = source_.faults[number - 1];
        return &module_[site.function][site.instruction];
    }

    ir::LaunchResult collect(OnFault onFault) {
        const double milliseconds = elapsedMilliseconds();
        ir::LaunchResult result = onFault == OnFault::Record ? readFaults() : ir::LaunchResult{};
        result.printed = readPrinted();
        result.milliseconds = milliseconds;
        mirror_.download();
        return result;
    }

private:
    static constexpr std::string_view timing = "time the kernel";
    static constexpr std::string_view running = "run the kernel";

    DevicePointer addressOf(const std::string& symbol) const {
        DevicePointer address = 0;
        size_t size = 0;
        check(api_.findGlobal(&address, &size, loaded_, symbol.c_str()), concat("find '", symbol, "' on the GPU"));
        return address;
    }

    void bindUniforms(const ir::Launch& launch) {
        for (const auto& [global, symbol] : source_.uniforms) {
            const ir::Bytes value = mirror_.translate(launch.uniforms[global.index], module_[global].type);
            if (!value.empty())
                check(api_.copyToDevice(addressOf(symbol), value.data(), value.size()),
                      concat("set '", module_[global].name, "'"));
        }
    }

    template <class Element>
    std::vector<Element> read(const char* symbol, size_t count) const {
        std::vector<Element> elements(count);
        if (count > 0)
            check(api_.copyToHost(elements.data(), addressOf(symbol), count * sizeof(Element)),
                  "read the kernel's reports");
        return elements;
    }

    ir::LaunchResult readFaults() const {
        const std::vector<FaultRecord> records = read<FaultRecord>(faultSymbol, source_.faults.size());
        ir::FindingLog log;
        for (size_t site = 0; site < records.size(); ++site) {
            const FaultRecord& record = records[site];
            if (record.count == 0)
                continue;
            const ir::Instruction& fault = module_[source_.faults[site].function][source_.faults[site].instruction];
            ir::ThreadPlace first;
            std::ranges::copy(record.block, first.block.begin());
            std::ranges::copy(record.thread, first.thread.begin());
            log.add(describeFault(module_, fault, std::span(record.operands, fault.operands.size()), first, 1),
                    record.count, first);
        }
        return log.take();
    }

    std::vector<ir::Printed> readPrinted() const {
        if (source_.prints.empty())
            return {};
        const uint64_t wanted = 1 + read<uint64_t>(printSymbol, 1)[0];
        const std::vector<uint64_t> words = read<uint64_t>(printSymbol, std::min<uint64_t>(wanted, printCapacity));
        std::vector<ir::Printed> printed;
        // A site's number is checked, since a kernel with raw pointers can write anywhere.
        for (auto rest = std::span(words).subspan(1); !rest.empty() && rest[0] - 1 < source_.prints.size();) {
            const Site& site = source_.prints[rest[0] - 1];
            const ir::Instruction& print = module_[site.function][site.instruction];
            if (rest.size() < print.operands.size())
                break;
            printed.push_back(
                {module_.userRange(print.origin),
                 formatPrint(module_, module_[site.function], print, rest.subspan(1, print.operands.size() - 1))});
            rest = rest.subspan(print.operands.size());
        }
        if (wanted > printCapacity && !printed.empty())
            printed.push_back({printed.back().range, "(the rest of the output was dropped)\n"});
        return printed;
    }

    const Driver& api_ = driver();
    const ir::Module& module_;
    const Source& source_;
    Mirror mirror_;
    LoadedModule loaded_ = nullptr;
    Kernel kernel_ = nullptr;
    std::vector<ir::Bytes> arguments_;
    Event start_ = nullptr;
    Event stop_ = nullptr;
};

/// Empty if there is none.
std::string problemWith(uint32_t device) {
    const DriverStatus& status = driverStatus();
    if (status.problem.empty() && device >= status.gpus.size())
        return concat("there is no GPU ", device, "; this machine has ", counted(status.gpus.size(), "GPU"),
                      ", numbered from 0");
    return status.problem;
}

/// Launches a kernel once, and again for as long as `repeats` says. Gives what stopped that, if anything did.
Diagnostics launchWhile(const ir::Module& module, const Executable& executable, const ir::Launch& launch,
                        ir::Memory& memory, Clock::time_point deadline, const std::function<bool(Run&)>& repeats) {
    const auto failure = [&](Code code, std::string message) {
        return Diagnostics{{code, rangeOfEntry(module, launch.entry), std::move(message)}};
    };
    if (!executable.compiled.diagnostics.empty())
        return executable.compiled.diagnostics;
    if (isDeviceLost)
        return failure(Code::DeviceError, "the GPU cannot be used after the failure of an earlier kernel");
    try {
        Run run(module, executable.source, memory);
        run.load(executable.options.device, executable.compiled.image);
        for (run.start(launch); run.finishesBy(deadline); run.restart(launch))
            if (!repeats(run))
                return {};
        return failure(Code::TimeLimit, "the kernel was still running on the GPU at the time limit");
    } catch (const DriverError& error) {
        return failure(Code::DeviceError, error.what() + adviceFor(error.result));
    }
}

Executable buildWith(const ir::Module& module, const DeviceOptions& device, OnFault onFault) {
    Executable executable{device, emit(module, Printing::Recorded, onFault)};
    if (std::string problem = problemWith(device.device); !problem.empty())
        executable.compiled.diagnostics.emplace_back(Code::DeviceError, rangeOfEntry(module, 0), std::move(problem));
    else
        executable.compiled =
            compile(module, executable.source, optionsFor(driverStatus().gpus[device.device], device));
    return executable;
}

/// Repeats a launch in which a thread stopped at `fault`, with the code that describes each fault and goes on.
ir::LaunchResult describeFaults(const ir::Module& module, const Executable& executable, const ir::Launch& launch,
                                ir::Memory& memory, Clock::duration timeLeft, const ir::Instruction& fault) {
    if (!executable.describing) {
        executable.options.onCompile(true);
        executable.describing = std::make_unique<Executable>(buildWith(module, executable.options, OnFault::Record));
        executable.options.onCompile(false);
    }
    ir::LaunchResult result;
    const Clock::time_point now = Clock::now();
    const Clock::time_point deadline = now + std::min(timeLeft, Clock::time_point::max() - now);
    const Diagnostics failures = launchWhile(module, *executable.describing, launch, memory, deadline, [&](Run& run) {
        result = run.collect(OnFault::Record);
        return false;
    });
    if (!failures.empty())
        result = {};
    if (result.findings.empty())
        result.findings.emplace_back(Code::DeviceError, module.userRange(fault.origin),
                                     concat("a thread went past a bound here, but a second launch to find out more ",
                                            failures.empty() ? "did not, so threads may race" : "failed",
                                            "; run with '--device cpu'"));
    result.findings.insert(result.findings.end(), failures.begin(), failures.end());
    return result;
}

} // namespace

Executable build(const ir::Module& module, const DeviceOptions& device) {
    return buildWith(module, device, OnFault::Stop);
}

ir::LaunchResult execute(const ir::Module& module, const Executable& executable, const ir::Launch& launch,
                         ir::Memory& memory, const ir::LaunchOptions& options) {
    const Clock::duration timeLeft = options.deadline - Clock::now();
    ir::LaunchResult result;
    const ir::Instruction* fault = nullptr;
    const Diagnostics failures = launchWhile(module, executable, launch, memory, options.deadline, [&](Run& run) {
        fault = run.stop();
        if (!fault)
            result = run.collect(OnFault::Stop);
        return false;
    });
    if (!failures.empty())
        return {failures};
    return fault ? describeFaults(module, executable, launch, memory, timeLeft, *fault) : result;
}

Timings timeLaunches(const ir::Module& module, const Executable& executable, const ir::Launch& launch,
                     ir::Memory& memory, Clock::time_point deadline) {
    constexpr size_t warmUps = 10;
    constexpr size_t timedLaunches = 100;
    Timings timings;
    std::vector<double>& times = timings.milliseconds;
    // No launch starts after half time, so the last one ends before the deadline.
    const Clock::time_point halfTime = deadline - (deadline - Clock::now()) / 2;
    timings.findings = launchWhile(module, executable, launch, memory, deadline, [&](Run& run) {
        times.push_back(run.elapsedMilliseconds());
        return times.size() < warmUps + timedLaunches && Clock::now() < halfTime;
    });
    timings.warmUps = std::min(warmUps, times.size() / 2);
    times.erase(times.begin(), times.begin() + static_cast<std::ptrdiff_t>(timings.warmUps));
    return timings;
}

bool needsNewProcess() { return isDeviceLost || hasDriverFailedToStart(); }

} // namespace slanglens::cuda
