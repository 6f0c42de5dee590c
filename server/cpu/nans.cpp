#include "cpu/nans.h"

#include "base/text.h"
#include "cpu/describe.h"
#include "cpu/gang.h"
#include "cpu/layout.h"

#include <cmath>

namespace slanglens::cpu {
namespace {

using ir::Op;

constexpr uint32_t familyBits = 6;
constexpr uint32_t memberBits = 16;
constexpr uint32_t tagBits = familyBits + memberBits;
/// Families count from 1 and stop short of all ones, since the NaNs that programs bring have those two payloads.
constexpr size_t maxFamilies = (1U << familyBits) - 2;
constexpr size_t maxArrivals = 1U << 20;

/// The bits of a NaN below its quiet bit.
uint32_t payloadBits(Scalar scalar) {
    switch (scalar) {
    case Scalar::BF16: return 6;
    case Scalar::F16: return 9;
    case Scalar::F32: return 22;
    default: return 51;
    }
}

uint64_t payloadMask(Scalar scalar) { return (uint64_t{1} << payloadBits(scalar)) - 1; }

bool isNan(Scalar scalar, uint64_t bits) {
    const uint64_t magnitude = ~uint64_t{0} >> (65 - 8 * byteSize(scalar));
    return (bits & magnitude) > (magnitude & ~(2 * payloadMask(scalar) + 1));
}

[[gnu::noinline]] void tagLanes(const Step& step, Strand& strand, uint32_t warp, LaneMask lanes) {
    Gang& gang = *strand.gang;
    const Width width = widthOf(step.scalar);
    const size_t arity = gang.job().program.sites[step.site].instruction->operands.size();
    for (const uint32_t lane : Bits{lanes}) {
        const uint32_t gangLane = warp * warpSize + lane;
        NanTracker::Birth birth{step.site, gang.firstThread() + gangLane, step.scalar};
        for (size_t index = 0; index < arity; ++index)
            birth.operands[index] = strand.read(step.in[index], width, gangLane);
        if (std::ranges::any_of(birth.operands, [&](uint64_t bits) { return isNan(step.scalar, bits); }))
            continue;
        const uint64_t bits = gang.sanitizer()->nans.tag(strand.read(step.out, width, gangLane), birth);
        if (step.out.isUniform())
            strand.setUniform(step.out, width, bits);
        else
            std::memcpy(strand.lanes<std::byte>(step.out, warp) + lane * byteSize(step.scalar), &bits,
                        byteSize(step.scalar));
    }
}

template <class T>
SIMD_CLONES const Step* runAndTag(const Step& step, Strand& strand) {
    std::bit_cast<Handler>(step.immediate)(step, strand);
    if (step.out.isUniform()) {
        if (std::isnan(strand.lanes<T>(step.out, 0)[0])) {
            const uint32_t lane = strand.firstActiveLane();
            tagLanes(step, strand, lane / warpSize, laneBits[lane % warpSize]);
        }
        return step.next();
    }
    std::array<LaneMask, warpSize> seen{};
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const LaneMask active = strand.active[warp];
        const T* results = strand.lanes<T>(step.out, warp);
        FOR_EACH_LANE(lane) seen[lane] |= active & -static_cast<LaneMask>(std::isnan(results[lane]));
    }
    if (lanesWhere([&](uint32_t lane) { return hasLane(seen[lane], lane); }) == 0)
        return step.next();
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const T* results = strand.lanes<T>(step.out, warp);
        const LaneMask nans = lanesWhere([&](uint32_t lane) { return std::isnan(results[lane]); });
        tagLanes(step, strand, warp, nans & strand.active[warp]);
    }
    return step.next();
}

std::string_view symbolOf(Op op) {
    switch (op) {
    case Op::Add: return " + ";
    case Op::Subtract: return " - ";
    case Op::Multiply: return " * ";
    case Op::Divide: return " / ";
    case Op::Remainder: return " % ";
    default: return {};
    }
}

std::string describeBirth(const ir::Instruction& instruction, const NanTracker::Birth& birth) {
    const std::span operands(birth.operands.data(), instruction.operands.size());
    const auto show = [&](uint64_t bits) { return describeValue(birth.scalar, bits); };
    const std::string_view symbol = symbolOf(instruction.op);
    return symbol.empty() ? concat(ir::opName(instruction.op), '(', join(operands, ", ", show), ')')
                          : join(operands, symbol, show);
}

} // namespace

bool canMakeNan(Op op) {
    constexpr Op functions[] = {Op::Sqrt, Op::Rsqrt, Op::Log,  Op::Log2,  Op::Log10, Op::Sin, Op::Cos,
                                Op::Tan,  Op::Asin,  Op::Acos, Op::Acosh, Op::Atanh, Op::Pow, Op::Fma};
    return !symbolOf(op).empty() || std::ranges::count(functions, op) != 0;
}

Handler taggingHandler(Scalar scalar) { return scalar == Scalar::F32 ? runAndTag<float> : runAndTag<double>; }

const Step* removeNanTags(const Step& step, Strand& strand) {
    const NanTracker& nans = strand.gang->sanitizer()->nans;
    const size_t size = widthOf(step.scalar) == Width::Wide ? 8 : 4;
    for (const uint32_t warp : strand.warpsFor(step.out)) {
        std::byte* out = strand.lanes<std::byte>(step.out, warp);
        std::memcpy(out, strand.lanes<std::byte>(step.in[0], warp), warpSize * size);
        for (const uint32_t lane : Bits{nans.isAnyMade() ? allLanes : 0}) {
            const uint64_t bits = nans.untagged(step.scalar, loadBits(out + lane * size, step.scalar));
            std::memcpy(out + lane * size, &bits, size);
        }
    }
    return step.next();
}

uint64_t NanTracker::tag(uint64_t nan, const Birth& birth) {
    const auto newFamily = static_cast<uint32_t>(std::min(births_.size(), maxFamilies - 1));
    const uint32_t family = familyOfSite_.try_emplace(birth.site, newFamily).first->second;
    births_.resize(std::max<size_t>(births_.size(), family + 1));
    // When a family is full, later NaNs pass for its last.
    if (births_[family].size() < 1U << memberBits)
        births_[family].push_back(birth);
    const uint64_t tag = uint64_t{family + 1} << memberBits | (births_[family].size() - 1);
    return (nan & ~payloadMask(birth.scalar)) | tag << (payloadBits(birth.scalar) - tagBits);
}

const NanTracker::Birth* NanTracker::birthOf(Scalar scalar, uint64_t bits) const {
    if (!isNan(scalar, bits))
        return nullptr;
    const uint64_t tag = bits << (64 - payloadBits(scalar)) >> (64 - tagBits);
    const uint64_t family = (tag >> memberBits) - 1;
    const uint64_t member = tag & ((1U << memberBits) - 1);
    return family < births_.size() && member < births_[family].size() ? &births_[family][member] : nullptr;
}

uint64_t NanTracker::untagged(Scalar scalar, uint64_t bits) const {
    return birthOf(scalar, bits) ? bits & ~payloadMask(scalar) : bits;
}

void NanTracker::afterWrite(const Access& access) {
    std::byte* at = access.region.bytes + access.offset;
    const uint64_t bits = loadBits(at, access.scalar);
    const Birth* birth = birthOf(access.scalar, bits);
    if (!birth)
        return;
    if (arrivals_.size() < maxArrivals)
        arrivals_.try_emplace(access.address(), Arrival{*birth, access.site, access.scalar});
    const uint64_t plain = untagged(access.scalar, bits);
    std::memcpy(at, &plain, byteSize(access.scalar));
}

void NanTracker::reportThoseInOutputs() {
    for (const auto& [address, arrival] : arrivals_) {
        const Region& region = gang_.regionAt(address);
        const uint64_t offset = address - addressOf(region.id);
        if (!isNan(arrival.scalar, loadBits(region.bytes + offset, arrival.scalar)))
            continue;
        const Birth& birth = arrival.birth;
        gang_.report(Code::NanProduced, birth.site, 1, birth.thread, [&] {
            const ir::Instruction& instruction = *gang_.job().program.sites[birth.site].instruction;
            const std::string element = describeElement(gang_.job(), region, offset);
            Diagnostic finding(
                Code::NanProduced, gang_.rangeOf(birth.site),
                concat(describeBirth(instruction, birth), " makes a NaN",
                       instruction.phase == ir::Phase::Adjoint ? " in this line's derivative, in " : " in ",
                       ir::describeThread(gang_.placeOfThread(birth.thread)), ", and it reaches ", element));
            if (const SourceRange store = gang_.rangeOf(arrival.site); !ir::shareLine(store, finding.range))
                finding.notes.push_back({store, concat("it is written to ", element, " here")});
            return finding;
        });
    }
}

} // namespace slanglens::cpu
