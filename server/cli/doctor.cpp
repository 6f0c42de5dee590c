#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cuda/system.h"
#include "run/worker.h"

#include <thread>

namespace slanglens::cli {
namespace {

std::string describe(const cuda::LibraryStatus& library) {
    const std::string found = library.version.empty() ? "" : concat("CUDA ", library.version, ", ", library.path);
    return concat(found, found.empty() || library.problem.empty() ? "" : "; ", library.problem);
}

} // namespace

int doctor(const Options& options) {
    const cuda::NvrtcStatus& nvrtc = cuda::nvrtcStatus();
    const cuda::DriverStatus& driver = cuda::driverStatus();
    Outcome outcome;
    outcome.facts = {{"slanglens", std::string(version())},
                     {"cpu", counted(std::thread::hardware_concurrency(), "thread")},
                     {"nvrtc", describe(nvrtc)}};
    if (nvrtc.problem.empty())
        outcome.facts.emplace_back(
            "headers", nvrtc.includeFolders.empty()
                           ? "none found; half precision on a GPU needs the CUDA runtime's headers"
                           : join(nvrtc.includeFolders, ", ", [](const std::string& each) { return each; }));
    outcome.facts.emplace_back("driver", describe(driver));
    for (size_t i = 0; i < driver.gpus.size(); ++i) {
        const cuda::Gpu& gpu = driver.gpus[i];
        outcome.facts.emplace_back(concat("cuda:", i),
                                   concat(gpu.name, ", ", gpu.architecture, ", ", gpu.memoryBytes >> 20, " MiB"));
    }
    outcome.facts.emplace_back("device", run::defaultDeviceName());
    if (options.format == Format::Text)
        for (const auto& [name, text] : outcome.facts)
            print(printable(concat(name, std::string(11 - name.size(), ' '), text, '\n')));
    return finish(std::move(outcome), options);
}

} // namespace slanglens::cli
