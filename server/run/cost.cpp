#include "run/cost.h"

#include "cuda/compile.h"
#include "cuda/log.h"
#include "cuda/names.h"
#include "run/bind.h"
#include "run/comments.h"
#include "run/failure.h"
#include "run/program.h"

namespace slanglens::run {
namespace {

constexpr uint32_t usualBlockThreads = 256;

uint32_t threadsOf(const ir::Dim3& block) { return block[0] * block[1] * block[2]; }

/// A derivative takes its kernel's block, as it does in most programs.
uint32_t writtenBlockThreads(const CheckedFile& file, const sema::Decl* kernel) {
    for (const RunComment& comment : findRunComments(file.source())) {
        try {
            const LaunchSyntax launch = parseLaunch(comment.launch);
            if (launch.block && file.resolve(launch).function == kernel &&
                geometryProblem({1, 1, 1}, *launch.block).empty())
                return threadsOf(*launch.block);
        } catch (const Failure&) {
            continue; // a line that cannot run has no block to give
        }
    }
    return usualBlockThreads;
}

std::string launchName(const lower::EntryRequest& entry) {
    return qualifiedName(*entry.function) + (!entry.derivative                       ? ""
                                             : entry.derivative == ir::Mode::Forward ? ".fwd"
                                                                                     : ".bwd");
}

Costs measure(CheckedFile& file, const Job& job, const EmitOptions& options, uint32_t blockThreads) {
    std::vector<lower::EntryRequest> entries = entriesOf(file, options);
    std::erase_if(entries, [](const auto& each) { return lower::entryKindOf(*each.function) == ir::EntryKind::Host; });
    if (entries.empty())
        failLaunch({file.source()}, "a [TorchEntryPoint] runs on the CPU; name a kernel with '--entry'");
    const ir::Module module = file.compile(entries, lower::Target::Cuda);
    Costs costs{architectureOf(options)};
    const cuda::Compiled report = cuda::compile(
        module, cuda::emit(module), {cuda::Target::Resources, costs.architecture, file.searchPaths(), job.fastMath});
    file.accept(report.diagnostics);
    for (uint32_t index = 0; index < entries.size(); ++index) {
        const ir::Entry& entry = module.entries[index];
        const auto resources = cuda::readResources(report.image, cuda::kernelSymbol(entry.name));
        if (!resources)
            fail(Code::DeviceError, cuda::rangeOfEntry(module, index), "NVRTC gave no figures for '", entry.name, "'");
        const uint32_t threads = entry.kind == ir::EntryKind::Compute ? threadsOf(entry.blockSize)
                                 : blockThreads != 0 ? blockThreads
                                                     : writtenBlockThreads(file, entries[index].function);
        costs.kernels.push_back({launchName(entries[index]), *resources, threads,
                                 cuda::occupancyOf(*resources, threads, costs.architecture)});
    }
    costs.diagnostics = file.warnings();
    return costs;
}

} // namespace

Costs measureCosts(const Job& job, const EmitOptions& options, uint32_t blockThreads) {
    try {
        CheckedFile file(job);
        return measure(file, job, options, blockThreads);
    } catch (Failure& failure) {
        return {.diagnostics = std::move(failure.diagnostics)};
    }
}

} // namespace slanglens::run
