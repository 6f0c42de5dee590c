#pragma once

// Counts what would make each line slow on a GPU, warp by warp.

#include "cpu/program.h"

namespace slanglens::cpu {

class Gang;

/// Comes before an access, and takes the same address. The size of the whole access is in[value].
const Step* measureAccess(const Step& step, Strand& strand);
/// Comes before a branch on in[0].
const Step* measureBranch(const Step& step, Strand& strand);

class CostMeter {
public:
    /// One warp at one site needed `spent` sectors, turns or paths, where `least` could have done.
    void count(Code kind, uint32_t site, RegionId region, uint32_t spent, uint32_t least);
    /// At the end of the launch: a warning for each line that wastes enough.
    void report(Gang& gang) const;

private:
    struct Tally {
        Code kind;
        uint32_t site;
        RegionId region;
        uint64_t warps = 0;
        uint64_t spent = 0;
        uint64_t least = 0;
    };

    static std::string describe(Gang& gang, const Tally& tally);

    Map<uint64_t, Tally> tallies_;
};

} // namespace slanglens::cpu
