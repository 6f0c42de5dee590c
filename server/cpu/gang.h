#pragma once

#include "cpu/costs.h"
#include "cpu/probes.h"
#include "cpu/region.h"
#include "cpu/sanitizer.h"
#include "cpu/strand.h"
#include "ir/faults.h"

#include <atomic>
#include <memory>

namespace slanglens::cpu {

/// What the workers of one launch share.
struct Job {
    const ir::Module& module;
    const ir::Launch& launch;
    ir::Memory& memory;
    const ir::LaunchOptions& options;
    const Program& program;
    bool isParallel = false;
    std::atomic<bool> isStopped = false;
};

/// One worker's machine. It runs the launch's gangs one after another.
class Gang {
public:
    explicit Gang(Job& job);

    /// Runs a gang to its end, or until the job is stopped.
    void run(uint64_t index);

    Job& job() const { return job_; }
    /// Null in a run without checks.
    Sanitizer* sanitizer() const { return sanitizer_.get(); }

    /// An empty region if the address is in none.
    Region& regionAt(uint64_t address) {
        const RegionId id = regionOf(address);
        if (id < allocations_.size())
            return allocations_[id];
        return id - firstLocalRegion < locals_.size() ? locals_[id - firstLocalRegion] : allocations_[0];
    }
    /// Call when the job's Memory has changed.
    void mapAllocations();

    /// Moves the active lanes to a new strand, which goes on at `resume`.
    void split(Strand& strand, Strand::State state, const Step* resume);

    /// Whether the time is up. Cheap enough for every turn of a loop.
    bool mustStop(const Strand& strand) { return --untilClockCheck_ == 0 && checkClock(strand); }
    /// Ends the launch.
    void stop(Diagnostic reason, std::optional<ir::ThreadPlace> culprit = {});

    /// Threads are numbered across the launch, by lane.
    uint64_t firstThread() const { return index_ * job_.program.shape.lanes(); }
    ir::ThreadPlace placeOfThread(uint64_t thread) const;
    std::string describeLane(uint32_t lane) const { return ir::describeThread(placeOfThread(firstThread() + lane)); }
    SourceRange rangeOf(uint32_t site) const;

    /// Counts a finding. The first time, `thread` is its culprit and `describe` makes its Diagnostic.
    template <class Describe>
    void report(Code code, uint32_t site, uint64_t count, uint64_t thread, Describe describe) {
        const auto [known, isNew] = reported_.try_emplace(findingKey(code, site));
        if (isNew)
            known->second = findings.add(describe(), count, placeOfThread(thread), index_);
        else
            findings.repeat(known->second, count);
    }
    /// For lanes that act, or reach another barrier, while others wait at one that they went past.
    void reportSkippedBarrier(Strand& strand, const Step& reached);

    /// Whether there is room for more output. If not, counts what is lost.
    bool canPrint();
    void print(ir::Printed text) { printed.emplace_back(index_, std::move(text)); }

    static constexpr size_t maxPrinted = 100'000;

    /// After this many fruitless atomics in a row, a loop is taken to be waiting for another thread. A mistake would
    /// split a warp for good, so the number is large until the launch has been seen to wait once.
    uint32_t patience = 1U << 14;

    /// When to tell of the progress next. One worker does that for all.
    std::chrono::steady_clock::time_point nextProgress = std::chrono::steady_clock::time_point::max();
    static constexpr std::chrono::milliseconds progressInterval{250};

    ir::FindingLog findings;
    CostMeter costs;
    ProbeRecorder probes;
    /// With the index of the gang that printed each.
    std::vector<std::pair<uint64_t, ir::Printed>> printed;
    uint64_t unprinted = 0;

private:
    void mapLocals();
    void prepareRegisters(Strand& strand) const;
    void begin(Strand& strand);
    void releaseBarrier();
    void reportDivergence(const Strand& waiting, const Step& barrier, const Strand& other, const Step& reached);
    bool checkClock(const Strand& strand);

    Job& job_;
    uint64_t index_ = 0;
    std::vector<std::unique_ptr<Strand>> strands_;
    std::vector<Region> allocations_;
    std::vector<Region> locals_;
    std::vector<Row> shared_;
    std::unique_ptr<Sanitizer> sanitizer_;
    uint32_t untilClockCheck_ = 1;
    Map<uint64_t, size_t> reported_;
};

} // namespace slanglens::cpu
