#pragma once

// A launch, compiled. A gang of threads runs its steps in lockstep, and each step works on every lane at once.

#include "base/map.h"
#include "ir/launch.h"

namespace slanglens::cpu {

constexpr uint32_t warpSize = 32;
constexpr uint32_t maxWarps = 32;
/// Half a warp, which is a row of the commonest two-dimensional block. Accesses are quickest where the lanes of such a
/// run reach evenly spaced elements.
constexpr uint32_t runLength = warpSize / 2;

/// One bit for each lane of a warp.
using LaneMask = uint32_t;
constexpr LaneMask allLanes = ~LaneMask{0};

/// How a register holds a scalar. Types narrower than a word keep their bits, zero-extended.
enum class Width : uint8_t {
    Mask, ///< a Bool: a LaneMask for each warp
    Word,
    Wide,
};

constexpr Width widthOf(Scalar scalar) {
    if (scalar == Scalar::Bool)
        return Width::Mask;
    return byteSize(scalar) == 8 ? Width::Wide : Width::Word;
}

/// A place in the register file. A uniform value has stride 0: it is held for one warp, which all the others read.
struct Operand {
    uint32_t offset = 0;
    /// Bytes from one warp's lanes to the next's.
    uint32_t stride = 0;

    bool isUniform() const { return stride == 0; }
};

struct Step;
struct Strand;

/// Runs a step and gives the next, or null to give control back to the gang.
using Handler = const Step* (*)(const Step&, Strand&);

struct Step {
    Handler run = nullptr;
    Operand out;
    std::array<Operand, 5> in;
    /// Where a branch goes, or where to go on when no lane is left; in steps from this one.
    int32_t jump = 0;
    /// Which of the strand's frames a control step uses.
    uint32_t frame = 0;
    uint32_t site = 0;
    Scalar scalar = Scalar::U32;
    uint64_t immediate = 0;

    const Step* next() const { return this + 1; }
    const Step* target() const { return this + jump; }
};

/// The instruction behind steps that can give a finding or call out of the executor.
struct Site {
    const ir::Function* function = nullptr;
    const ir::Instruction* instruction = nullptr;
    /// The scalars of the instruction's operands, for a step that may have any number of them.
    std::vector<std::pair<Operand, Width>> operands;
};

inline uint64_t findingKey(Code code, uint32_t site) { return uint64_t{site} << 16 | static_cast<uint16_t>(code); }

/// Each pointer names the region it was made from, in its high bits. Allocations come first, from 1.
using RegionId = uint32_t;
constexpr RegionId firstLocalRegion = 1U << 22;
/// Where a failed Guard points. Accesses there do nothing and are not reported again.
constexpr RegionId guardedRegion = firstLocalRegion;

constexpr uint64_t addressOf(RegionId region) { return uint64_t{region} << ir::allocationShift; }
/// Rounds to the nearest, so that a pointer before a region's start still belongs to it.
constexpr RegionId regionOf(uint64_t address) {
    return static_cast<RegionId>((address + addressOf(1) / 2) >> ir::allocationShift);
}

/// Memory that the program declares: a global, or a variable that cannot live in registers.
struct Local {
    ir::Storage storage = ir::Storage::Constant;
    std::string_view name;
    ir::TypeId type;
    /// Into the block's shared memory, or for private memory into the register file.
    uint32_t offset = 0;
    /// Of a constant or a uniform.
    std::span<const std::byte> bytes;
};

/// What the program may do to a region. It decides how closely the sanitizer must watch it.
struct Usage {
    bool isWritten = false;
    uint32_t smallestAccess = 8;
};

/// How the launch's threads are laid over gangs. A gang is one block, or several that never synchronize.
struct GangShape {
    uint32_t threadsPerBlock = 1;
    /// Rounded up to whole warps if the program can tell.
    uint32_t lanesPerBlock = 1;
    uint32_t blocksPerGang = 1;
    uint64_t blockCount = 1;

    uint32_t lanes() const { return lanesPerBlock * blocksPerGang; }
    uint32_t warps() const { return (lanes() + warpSize - 1) / warpSize; }
    uint64_t gangCount() const { return (blockCount + blocksPerGang - 1) / blocksPerGang; }
};

struct ConstantRegister {
    Operand operand;
    Width width = Width::Word;
    uint64_t bits = 0;
};

/// What the threads may do together.
struct Cooperation {
    bool usesBlock = false;
    bool usesWaves = false;
    bool usesFences = false;
    bool usesBarriers = false;
};

struct Program {
    Cooperation cooperation;
    GangShape shape;
    std::vector<Step> steps;
    uint32_t start = 0;
    std::vector<Site> sites;
    uint32_t frameCount = 0;

    uint32_t registerBytes = 0;
    std::vector<ConstantRegister> constants;
    std::array<Operand, 3> threadIndex;
    std::array<Operand, 3> blockIndex;
    Operand laneIndex;

    /// By RegionId, from firstLocalRegion.
    std::vector<Local> locals;
    uint32_t sharedBytes = 0;
    /// By RegionId. Region 0 stands for accesses that may reach any.
    Map<RegionId, Usage> usage;

    const Local* localAt(RegionId region) const {
        return region - firstLocalRegion < locals.size() ? &locals[region - firstLocalRegion] : nullptr;
    }
};

/// Thrown when a launch cannot be run at all.
struct Refusal {
    Diagnostic reason;
};

} // namespace slanglens::cpu
