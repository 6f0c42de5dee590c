#include "run/bench.h"

#include "run/array_text.h"
#include "run/device.h"
#include "run/failure.h"
#include "run/infer.h"

#include <algorithm>
#include <cmath>

namespace slanglens::run {
namespace {

/// Between the two nearest samples, as NumPy takes it.
double quantile(std::span<const double> sorted, double fraction) {
    const double position = fraction * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<size_t>(position);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

Benchmark summarize(cuda::Timings timings, const Binding& binding) {
    std::vector<double>& samples = timings.milliseconds;
    std::ranges::sort(samples);
    Benchmark result{timings.warmUps,        samples.size(),          samples.front(), quantile(samples, 0.25),
                     quantile(samples, 0.5), quantile(samples, 0.75), samples.back()};
    for (size_t index = 0; index < binding.memory.size(); ++index)
        if (!binding.unmentioned.contains(index))
            result.bytes += binding.memory[index].bytes.size();
    if (result.median > 0)
        result.gigabytesPerSecond = static_cast<double>(result.bytes) / result.median / 1e6;
    return result;
}

Device chooseGpu(const Job& job, const SourceRange& range) {
    Device device = chooseDevice(job.device, range);
    if (device.gpu)
        return device;
    fail(Code::DeviceError, range, "a benchmark needs a GPU, and ",
         job.device == "cpu" ? "the device is set to 'cpu'"
                             : "none was found; 'slanglens doctor' says why, and 'slanglens cost' needs none");
}

} // namespace

void benchmark(const Job& job, CheckedFile& file, const Request& request, const StageListener& onStage,
               Report& report) {
    if (lower::entryKindOf(*request.entry.function) == ir::EntryKind::Host)
        failLaunch(request.anchor, "'", request.launch.function,
                   "' runs on the CPU; name one of the kernels that it dispatches");
    Device device = chooseGpu(job, request.anchor);
    const RunClock clock{job, request, onStage};
    const cuda::DeviceOptions target{device.gpu.value_or(0), file.searchPaths(), job.fastMath, clock};
    const ir::Module module = file.compile({&request.entry, 1}, lower::Target::Cuda);
    requireFit(module, 0, request.launch);
    const Inference inference = infer(module, 0, request.launch, request.context, job.timeLimitSeconds);
    const ir::Module checked = withChecks(module);
    device.executable = cuda::build(checked, target);
    const cuda::Executable unchecked = cuda::build(module, target);
    Binding binding = bind(checked, 0, inference.launch, request.context);
    report.launch = show(inference.launch);
    report.isInferred = inference.isInferred;
    report.device = device.name();

    clock.start();
    // A fault stays an error even if made-up values caused it, since nothing would guard the timed launches.
    file.accept(execute(checked, binding, device, {job.timeLimitSeconds}).findings);
    clock.pause();
    binding = bind(module, 0, inference.launch, request.context);

    clock.start();
    cuda::Timings timings =
        cuda::timeLaunches(module, unchecked, binding.launch, binding.memory, deadlineAfter(job.timeLimitSeconds));
    file.accept(timings.findings);
    report.milliseconds = report.benchmark.emplace(summarize(std::move(timings), binding)).median;
}

std::string describe(const Benchmark& benchmark) {
    return concat("median ", printReal(benchmark.median, 3), " ms, middle half ", printReal(benchmark.lowerQuartile, 3),
                  " to ", printReal(benchmark.upperQuartile, 3), " ms, ", printReal(benchmark.gigabytesPerSecond, 4),
                  " GB/s");
}

} // namespace slanglens::run
