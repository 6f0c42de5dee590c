#pragma once

// Steps that log the values of lines. Their immediate is the ProbeSite.

#include "cpu/strand.h"
#include "ir/probes.h"

namespace slanglens::cpu {

struct Job;

/// Counts a visit. It comes before the steps that record the site's scalars.
const Step* reachProbe(const Step& step, Strand& strand);
/// Records in[0], of 32 or 64 bits, as the scalar whose position is in `frame`.
Handler recordHandler(Scalar scalar);

/// One worker's part of the launch's log.
class ProbeRecorder {
public:
    explicit ProbeRecorder(const Job& job);

    void beginGang(uint64_t firstThread);
    /// Adds the counts and ranges to the launch's log.
    void finish() const;

    /// The launch's own entry if the chosen thread is active, and otherwise null. Only one worker has that thread.
    ir::SiteLog* chosenLog(const Strand& strand, uint64_t site) const {
        const bool isActive = chosenLane < uint64_t{maxWarps} * warpSize &&
                              hasLane(strand.active[chosenLane / warpSize], chosenLane % warpSize);
        return isActive ? &shared_->sites[site] : nullptr;
    }

    /// Far past the gang's lanes if it is in another.
    uint64_t chosenLane = 0;
    /// By site: the counts and ranges over this worker's threads, and the lanes of this gang that have been there.
    std::vector<ir::SiteLog> sites;
    std::vector<GangMask> reached;

private:
    ir::ProbeLog* shared_;
    uint64_t chosenThread_ = 0;
};

} // namespace slanglens::cpu
