#include "cpu/effects.h"

#include "base/text.h"
#include "cpu/executor.h"
#include "cpu/gang.h"
#include "cpu/layout.h"
#include "platform/memory.h"

namespace slanglens::cpu::effects {
namespace {

constexpr uint64_t maxAllocationBytes = uint64_t{16} << 30;

const Site& siteOf(const Step& step, const Strand& strand) { return strand.gang->job().program.sites[step.site]; }

std::vector<uint64_t> operandBits(const Step& step, Strand& strand, uint32_t lane) {
    std::vector<uint64_t> bits;
    for (const auto& [operand, width] : siteOf(step, strand).operands)
        bits.push_back(strand.read(operand, width, lane));
    return bits;
}

ir::Launch launchOf(const Step& step, Strand& strand) {
    const Job& job = strand.gang->job();
    const std::vector<uint64_t> bits = operandBits(step, strand, strand.firstActiveLane());
    auto next = bits.begin();
    ir::Launch launch{.entry = static_cast<uint32_t>(siteOf(step, strand).instruction->immediate),
                      .uniforms = job.launch.uniforms};
    for (ir::Dim3* extent : {&launch.grid, &launch.block})
        for (uint32_t& size : *extent)
            size = static_cast<uint32_t>(*next++);
    for (const ir::Parameter& parameter : job.module[job.module.entries[launch.entry].function].parameters) {
        ir::Bytes& argument = launch.arguments.emplace_back(job.module[parameter.type].size);
        for (const Leaf leaf : leavesOf(job.module, parameter.type))
            std::memcpy(&argument[leaf.offset], &*next++, byteSize(leaf.scalar));
    }
    return launch;
}

} // namespace

const Step* print(const Step& step, Strand& strand) {
    Gang& gang = *strand.gang;
    const Site& site = siteOf(step, strand);
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        for (const uint32_t lane : Bits{strand.active[warp]}) {
            if (!gang.canPrint())
                continue;
            const std::vector<uint64_t> bits = operandBits(step, strand, warp * warpSize + lane);
            gang.print({gang.rangeOf(step.site), ir::formatPrint(gang.job().module, *site.function, *site.instruction,
                                                                 std::span(bits).subspan(1))});
        }
    }
    return step.next();
}

const Step* fault(const Step& step, Strand& strand) {
    Gang& gang = *strand.gang;
    const Site& site = siteOf(step, strand);
    // A site raises one kind of fault, so any code serves as its key.
    const uint32_t lane = strand.firstActiveLane();
    gang.report(Code::OutOfBounds, step.site, strand.activeLaneCount(), gang.firstThread() + lane, [&] {
        const ir::Module& module = gang.job().module;
        std::vector<int64_t> operands;
        for (const uint64_t bits : operandBits(step, strand, lane)) {
            const ir::TypeId type = (*site.function)[site.instruction->operands[operands.size()]].type;
            operands.push_back(wrapInteger(module[type].scalar, static_cast<int64_t>(bits)));
        }
        return ir::describeFault(module, *site.instruction, operands, gang.placeOfThread(gang.firstThread() + lane), 1);
    });
    return step.next();
}

const Step* inlineCuda(const Step& step, Strand& strand) {
    strand.gang->stop({Code::Unsupported, strand.gang->rangeOf(step.site),
                       "inline CUDA runs only on the GPU; run this with '--device cuda'"});
    return nullptr;
}

const Step* allocate(const Step& step, Strand& strand) {
    Gang& gang = *strand.gang;
    double size = 1;
    for (const uint64_t factor : operandBits(step, strand, strand.firstActiveLane()))
        size *= static_cast<double>(factor);
    ir::Memory& memory = gang.job().memory;
    if (size > static_cast<double>(maxAllocationBytes) || memory.size() + 1 == firstLocalRegion) {
        gang.stop({Code::LimitExceeded, gang.rangeOf(step.site),
                   concat("a host function can allocate at most ", firstLocalRegion - 1, " tensors, of at most ",
                          maxAllocationBytes >> 30, " GiB each")});
        return nullptr;
    }
    memory.push_back({.bytes = platform::zeroedBytes(static_cast<uint64_t>(size)), .startsUnwritten = true});
    gang.mapAllocations();
    strand.setUniform(step.out, Width::Wide, ir::portableAddress(memory.size() - 1, 0));
    return step.next();
}

const Step* dispatch(const Step& step, Strand& strand) {
    Gang& gang = *strand.gang;
    Job& job = gang.job();
    const ir::Launch launch = launchOf(step, strand);
    ir::LaunchResult result =
        job.options.dispatch ? job.options.dispatch(launch) : execute(job.module, launch, job.memory, job.options);
    gang.mapAllocations();
    for (ir::Printed& text : result.printed)
        if (gang.canPrint())
            gang.print(std::move(text));
    for (Diagnostic& finding : result.findings) {
        std::optional<ir::ThreadPlace> thread;
        for (const ir::Culprit& culprit : result.culprits)
            if (culprit.code == finding.code && culprit.range == finding.range)
                thread = culprit.thread;
        if (!finding.range.file || finding.code == Code::InvalidLaunch)
            finding.range = gang.rangeOf(step.site);
        if (ir::endsTheRun(finding))
            job.isStopped = true;
        // Its message has a count already.
        gang.findings.add(std::move(finding), 0, thread);
    }
    return job.isStopped ? nullptr : step.next();
}

} // namespace slanglens::cpu::effects
