#include "cpu/gang.h"

#include "base/text.h"

namespace slanglens::cpu {
namespace {

constexpr uint32_t clockInterval = 64;

ir::Dim3 positionIn(const ir::Dim3& extent, uint64_t index) {
    const uint64_t row = index / extent[0];
    return {static_cast<uint32_t>(index % extent[0]), static_cast<uint32_t>(row % extent[1]),
            static_cast<uint32_t>(row / extent[1])};
}

size_t rowsFor(uint32_t bytes) { return (size_t{bytes} + sizeof(Row) - 1) / sizeof(Row); }

void addLanes(GangMask& mask, uint32_t first, uint32_t count) {
    for (uint32_t lane = first; lane < first + count;) {
        const uint32_t taken = std::min(first + count - lane, warpSize - lane % warpSize);
        mask[lane / warpSize] |= allLanes >> (warpSize - taken) << lane % warpSize;
        lane += taken;
    }
}

const Step& barrierOf(const Strand& waiting) { return waiting.resume[-1]; }

} // namespace

Gang::Gang(Job& job) : probes(job), job_(job), shared_(rowsFor(job.program.sharedBytes)) {
    if (job.options.sanitize)
        sanitizer_ = std::make_unique<Sanitizer>(*this);
    mapAllocations();
    mapLocals();
    Strand& strand = *strands_.emplace_back(std::make_unique<Strand>());
    strand.gang = this;
    strand.frames.resize(job.program.frameCount);
    prepareRegisters(strand);
}

void Gang::mapAllocations() {
    allocations_.resize(job_.memory.size() + 1);
    for (RegionId id = 1; id < allocations_.size(); ++id) {
        ir::Allocation& allocation = job_.memory[id - 1];
        allocations_[id] = {.id = id,
                            .storage = ir::Storage::Uniform,
                            .isWritable = true,
                            .bytes = allocation.bytes.data(),
                            .size = allocation.bytes.size()};
        if (sanitizer_)
            sanitizer_->watchAllocation(allocations_[id], allocation);
    }
}

void Gang::mapLocals() {
    for (const Local& local : job_.program.locals) {
        Region& region = locals_.emplace_back();
        region.id = firstLocalRegion + static_cast<RegionId>(locals_.size() - 1);
        region.storage = local.storage;
        region.isWritable = local.storage == ir::Storage::Private || local.storage == ir::Storage::Shared;
        region.size = region.isWritable ? job_.module[local.type].size : local.bytes.size();
        if (local.storage == ir::Storage::Private) {
            region.privateOffset = local.offset;
        } else if (local.storage == ir::Storage::Shared) {
            region.bytes = reinterpret_cast<std::byte*>(shared_.data()) + local.offset;
            if (sanitizer_)
                sanitizer_->watchShared(region, local.offset);
        } else {
            region.bytes = const_cast<std::byte*>(local.bytes.data());
        }
    }
}

void Gang::prepareRegisters(Strand& strand) const {
    const Program& program = job_.program;
    strand.registers.resize(rowsFor(program.registerBytes));
    for (const ConstantRegister& constant : program.constants)
        strand.setUniform(constant.operand, constant.width, constant.bits);
    for (uint32_t lane = 0; lane < program.shape.warps() * warpSize; ++lane) {
        const ir::Dim3 position = positionIn(job_.launch.block, lane % program.shape.lanesPerBlock);
        for (size_t axis = 0; axis < 3; ++axis)
            strand.lanes<uint32_t>(program.threadIndex[axis], 0)[lane] = position[axis];
        strand.lanes<uint32_t>(program.laneIndex, 0)[lane] = lane % program.shape.lanesPerBlock % warpSize;
    }
}

void Gang::begin(Strand& strand) {
    const Program& program = job_.program;
    const GangShape& shape = program.shape;
    const uint64_t firstBlock = index_ * shape.blocksPerGang;
    const auto blocks = static_cast<uint32_t>(std::min<uint64_t>(shape.blocksPerGang, shape.blockCount - firstBlock));
    strand.members = {};
    for (uint32_t block = 0; block < blocks; ++block) {
        const uint32_t firstLane = block * shape.lanesPerBlock;
        addLanes(strand.members, firstLane, shape.threadsPerBlock);
        const ir::Dim3 position = positionIn(job_.launch.grid, firstBlock + block);
        for (size_t axis = 0; axis < 3; ++axis) {
            const Operand operand = program.blockIndex[axis];
            std::fill_n(strand.lanes<uint32_t>(operand, 0) + firstLane,
                        operand.isUniform() ? warpSize : shape.lanesPerBlock, position[axis]);
        }
    }
    strand.active = strand.members;
    strand.refresh();
    strand.frames[0].waiting = {};
    strand.state = Strand::State::Ready;
    strand.resume = &program.steps[program.start];
    strand.skippedBarrier = nullptr;
    strand.polls = 0;
    std::ranges::fill(shared_, Row{});
    if (sanitizer_)
        sanitizer_->beginGang(strand.members);
    probes.beginGang(firstThread());
}

void Gang::run(uint64_t index) {
    index_ = index;
    strands_.resize(1);
    begin(*strands_[0]);
    if (mustStop(*strands_[0]))
        return;
    for (;;) {
        bool isAnyReady = false;
        bool isAnyWaiting = false;
        for (size_t turn = 0; turn < strands_.size(); ++turn) {
            Strand& strand = *strands_[turn];
            for (const Step* step = strand.state == Strand::State::Ready ? strand.resume : nullptr; step;)
                step = step->run(*step, strand);
            if (job_.isStopped.load(std::memory_order_relaxed))
                return;
            isAnyReady |= strand.state == Strand::State::Ready;
            isAnyWaiting |= strand.state == Strand::State::AtBarrier;
        }
        if (!isAnyReady && !isAnyWaiting)
            return;
        if (!isAnyReady)
            releaseBarrier();
    }
}

void Gang::split(Strand& strand, Strand::State state, const Step* resume) {
    // The copy has its own registers, because the two will disagree about what is uniform.
    Strand& copy = *strands_.emplace_back(std::make_unique<Strand>(strand));
    copy.members = strand.active;
    copy.state = state;
    copy.resume = resume;
    for (Frame& frame : copy.frames)
        frame.waiting = {};
    for (uint32_t warp = 0; warp < maxWarps; ++warp)
        strand.members[warp] &= ~strand.active[warp];
    strand.active = {};
    strand.refresh();
}

void Gang::releaseBarrier() {
    const Strand* first = nullptr;
    for (const auto& strand : strands_) {
        if (strand->state != Strand::State::AtBarrier || !sanitizer_)
            continue;
        if (strand->skippedBarrier) {
            reportSkippedBarrier(*strand, barrierOf(*strand));
        } else if (!first) {
            first = strand.get();
        } else if (strand->resume != first->resume || strand->calls != first->calls) {
            reportDivergence(*first, barrierOf(*first), *strand, barrierOf(*strand));
        }
    }
    for (const auto& strand : strands_) {
        strand->skippedBarrier = nullptr;
        if (strand->state == Strand::State::AtBarrier)
            strand->state = Strand::State::Ready;
    }
    if (sanitizer_)
        sanitizer_->order.synchronizeBlock();
}

void Gang::reportSkippedBarrier(Strand& strand, const Step& reached) {
    for (const auto& waiting : strands_) {
        if (waiting.get() != &strand && waiting->state == Strand::State::AtBarrier &&
            &barrierOf(*waiting) == strand.skippedBarrier) {
            reportDivergence(*waiting, *strand.skippedBarrier, strand, reached);
            return;
        }
    }
}

void Gang::reportDivergence(const Strand& waiting, const Step& barrier, const Strand& other, const Step& reached) {
    const auto describe = [&] {
        const std::string absent = describeLane(other.firstActiveLane());
        Diagnostic finding(Code::BarrierDivergence, rangeOf(barrier.site),
                           concat(describeLane(waiting.firstActiveLane()), " waits at this barrier, but ", absent,
                                  " goes on without it; ", waiting.activeLaneCount(), " of the block's ",
                                  job_.program.shape.threadsPerBlock, " threads reach it"));
        const bool isBarrier = job_.program.sites[reached.site].instruction->op == ir::Op::Barrier;
        const char* instead = &reached == &barrier ? " reaches it only later" : " waits here instead";
        finding.notes.push_back({rangeOf(reached.site), absent + (isBarrier ? instead : " goes on to write here")});
        return finding;
    };
    // Once is enough: the count of what follows from a missed barrier tells nothing.
    report(Code::BarrierDivergence, barrier.site, 0, firstThread() + waiting.firstActiveLane(), describe);
}

bool Gang::checkClock(const Strand& strand) {
    untilClockCheck_ = clockInterval;
    if (job_.isStopped.load(std::memory_order_relaxed))
        return true;
    const GangShape& shape = job_.program.shape;
    const auto now = std::chrono::steady_clock::now();
    if (now >= nextProgress) {
        nextProgress = now + progressInterval;
        job_.options.onProgress(static_cast<double>(index_) / static_cast<double>(shape.gangCount()));
    }
    if (now < job_.options.deadline)
        return false;
    // Of the loops that are open, the one that has turned most is the likeliest to be endless.
    const Frame& loop = *std::ranges::max_element(strand.frames, {}, &Frame::trips);
    const ir::Function& entry = job_.module[job_.module.entries[job_.launch.entry].function];
    std::string message = "the run was stopped at its time limit";
    if (loop.trips != 0)
        append(message, ", with ", describeLane(strand.firstActiveLane()), " in turn ", loop.trips + 1,
               " of this loop");
    if (shape.blockCount > 1)
        append(message, "; ", index_ * shape.blocksPerGang, " of ", shape.blockCount, " blocks were done");
    if (loop.trips != 0)
        stop({Code::TimeLimit, rangeOf(loop.loopSite), message},
             placeOfThread(firstThread() + strand.firstActiveLane()));
    else
        stop({Code::TimeLimit, job_.module.userRange(entry.origin), message});
    return true;
}

void Gang::stop(Diagnostic reason, std::optional<ir::ThreadPlace> culprit) {
    if (!job_.isStopped.exchange(true))
        findings.add(std::move(reason), 1, culprit);
}

ir::ThreadPlace Gang::placeOfThread(uint64_t thread) const {
    const uint32_t lanes = job_.program.shape.lanesPerBlock;
    return {positionIn(job_.launch.grid, thread / lanes), positionIn(job_.launch.block, thread % lanes)};
}

SourceRange Gang::rangeOf(uint32_t site) const {
    return job_.module.userRange(job_.program.sites[site].instruction->origin);
}

bool Gang::canPrint() {
    unprinted += printed.size() == maxPrinted;
    return printed.size() < maxPrinted;
}

} // namespace slanglens::cpu
