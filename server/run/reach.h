#pragma once

// Measures how far into each tensor a launch indexes, by running it on the CPU.

#include "run/bind.h"

namespace slanglens::run {

struct Reach {
    /// One more than the greatest index along each dimension.
    std::array<uint64_t, ir::maxTensorRank> lengths{};
    /// The end of the last byte reached through a raw pointer or in a byte buffer.
    uint64_t bytes = 0;
};

struct Trial {
    Diagnostics findings;
    /// By the name of the tensor or buffer. A gradient counts for its primal.
    Map<std::string, Reach> reaches;
};

class ReachMeter {
public:
    /// Takes a simplified module without checks.
    explicit ReachMeter(ir::Module module);

    Trial measure(uint32_t entry, LaunchSyntax launch, const ValueContext& context, double seconds) const;

private:
    ir::Module module_;
};

} // namespace slanglens::run
