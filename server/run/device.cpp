#include "run/device.h"

#include "cpu/executor.h"
#include "cuda/system.h"
#include "ir/faults.h"
#include "run/failure.h"

#include <algorithm>
#include <charconv>

namespace slanglens::run {

std::string Device::name() const {
    return gpu ? concat("cuda:", *gpu, " (", cuda::driverStatus().gpus[*gpu].name, ')') : "cpu";
}

Device chooseDevice(std::string_view wanted, const SourceRange& range) {
    if (wanted == "cpu" || (wanted == "auto" && cuda::driverStatus().gpus.empty()))
        return {};
    uint32_t index = 0;
    if (wanted != "auto" && wanted != "cuda") {
        const char* end = wanted.data() + wanted.size();
        if (!wanted.starts_with("cuda:") || wanted.size() == 5 ||
            std::from_chars(wanted.data() + 5, end, index).ptr != end)
            fail(Code::DeviceError, range, "'", wanted, "' is not a device; use auto, cpu, cuda or cuda:N");
    }
    const cuda::DriverStatus& driver = cuda::driverStatus();
    if (driver.gpus.empty())
        fail(Code::DeviceError, range, driver.problem);
    if (index >= driver.gpus.size())
        fail(Code::DeviceError, range, "there is no '", wanted, "': this machine has ",
             counted(driver.gpus.size(), "GPU"), ", numbered from 0");
    return {index};
}

bool isFinished(const Diagnostics& findings) { return std::ranges::none_of(findings, ir::endsTheRun); }

std::chrono::steady_clock::time_point deadlineAfter(double seconds) {
    return std::chrono::steady_clock::now() +
           std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
}

ir::LaunchResult execute(const ir::Module& module, Binding& binding, const Device& device,
                         const ExecutionOptions& options) {
    ir::LaunchOptions launchOptions{deadlineAfter(options.seconds), options.sanitize && !device.gpu};
    launchOptions.measureCosts = options.measureCosts && !device.gpu;
    launchOptions.isOrdered = options.isOrdered;
    launchOptions.probes = options.probes;
    launchOptions.onProgress = options.onProgress;
    launchOptions.dispatch = [&](const ir::Launch& launch) -> ir::LaunchResult {
        const ir::Entry& entry = module.entries[launch.entry];
        if (const std::string problem = geometryProblem(launch.grid, launch.block); !problem.empty())
            return {{Diagnostic(Code::InvalidLaunch, module.userRange(module[entry.function].origin),
                                concat("'", entry.name, "' cannot be dispatched: ", problem))}};
        if (!device.gpu || entry.kind == ir::EntryKind::Host)
            return cpu::execute(module, launch, binding.memory, launchOptions);
        return cuda::execute(module, device.executable, launch, binding.memory, launchOptions);
    };
    return launchOptions.dispatch(binding.launch);
}

} // namespace slanglens::run
