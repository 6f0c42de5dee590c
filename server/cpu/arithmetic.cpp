#include "cpu/arithmetic.h"

#include "cpu/strand.h"

#include <cmath>
#include <limits>
#include <utility>

namespace slanglens::cpu {
namespace {

using ir::Op;

/// One warp's lanes of an input.
template <class T>
struct Input {
    Input(Strand& strand, Operand operand) : first(strand.at(operand.offset)), stride(operand.stride) {}
    T operator()(uint32_t warp, uint32_t lane) const {
        if constexpr (std::is_same_v<T, bool>)
            return hasLane(reinterpret_cast<const LaneMask*>(first)[warp], lane);
        else
            return reinterpret_cast<const T*>(first + warp * stride)[lane];
    }

    const std::byte* first;
    size_t stride;
};

/// Turns a function of scalars into steps.
template <auto function, class Signature = decltype(function)>
struct Lifted;

template <auto function, class Result, class... Arguments>
struct Lifted<function, Result (*)(Arguments...)> {
    template <class Loop, size_t... position>
    static const Step* withInputs(const Step& step, Strand& strand, Loop loop, std::index_sequence<position...>) {
        loop(strand, step.out, Input<Arguments>(strand, step.in[position])...);
        return step.next();
    }

    static void everyLane(Strand& strand, Operand out, Input<Arguments>... inputs) {
        std::byte* first = strand.at(out.offset);
        for (const uint32_t warp : strand.warpsFor(out)) {
            if constexpr (std::is_same_v<Result, bool>) {
                auto* masks = reinterpret_cast<LaneMask*>(first);
                if (out.isUniform())
                    std::fill_n(masks, maxWarps, function(inputs(0, 0)...) ? allLanes : 0);
                else
                    masks[warp] = lanesWhere([&](uint32_t lane) { return function(inputs(warp, lane)...); });
            } else {
                Result* results = reinterpret_cast<Result*>(first) + size_t{warp} * warpSize;
                FOR_EACH_LANE(lane) results[lane] = function(inputs(warp, lane)...);
            }
        }
    }

    static void activeLanes(Strand& strand, Operand out, Input<Arguments>... inputs) {
        auto* results = strand.lanes<Result>(out, 0);
        if (out.isUniform()) {
            std::fill_n(results, warpSize, function(inputs(0, 0)...));
            return;
        }
        for (const uint32_t warp : Bits{strand.activeWarps})
            for (const uint32_t lane : Bits{strand.active[warp]})
                results[warp * warpSize + lane] = function(inputs(warp, lane)...);
    }

    using Positions = std::index_sequence_for<Arguments...>;
};

template <auto function>
SIMD_CLONES const Step* runEveryLane(const Step& step, Strand& strand) {
    using Loops = Lifted<function>;
    return Loops::withInputs(
        step, strand, [](Strand& on, auto... rest) { Loops::everyLane(on, rest...); }, typename Loops::Positions());
}

template <auto function>
const Step* runActiveLanes(const Step& step, Strand& strand) {
    using Loops = Lifted<function>;
    return Loops::withInputs(step, strand, Loops::activeLanes, typename Loops::Positions());
}

/// The function of the bits of whole masks.
template <auto function>
SIMD_CLONES const Step* runOnMasks(const Step& step, Strand& strand) {
    LaneMask* out = strand.masks(step.out);
    const LaneMask* a = strand.masks(step.in[0]);
    const LaneMask* b = strand.masks(step.in[1]);
    const LaneMask* c = strand.masks(step.in[2]);
    FOR_EACH_LANE(warp) out[warp] = function(a[warp], b[warp], c[warp]);
    return step.next();
}

template <auto function>
constexpr Operation vectorized = {runEveryLane<+function>, false};
template <auto function>
constexpr Operation laneByLane = {runActiveLanes<+function>, true};
template <auto function>
constexpr Operation onMasks = {runOnMasks<+function>, false};

template <class T>
T quotient(T a, T b) {
    if constexpr (sizeof(T) == 4) {
        // Exact in double, which has a vector division. The lowest int over -1 wraps.
        const double exact = static_cast<double>(a) / static_cast<double>(b + (b == 0));
        const double wrapped = exact > std::numeric_limits<T>::max() ? -exact : exact;
        return static_cast<T>(wrapped) & -static_cast<T>(b != 0);
    } else {
        if (std::is_signed_v<T> && b == T(-1))
            return static_cast<T>(-static_cast<uint64_t>(a));
        return b == 0 ? 0 : a / b;
    }
}

template <class T>
T remainderOf(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    const Unsigned rest = static_cast<Unsigned>(a) - static_cast<Unsigned>(quotient(a, b)) * static_cast<Unsigned>(b);
    return static_cast<T>(rest & -static_cast<Unsigned>(b != 0));
}

template <class T>
T shiftedRight(T value, T count) {
    return value >> (count & T{8 * sizeof(T) - 1});
}

template <class T>
T reversed(T value) {
    T keep = ~T{0};
    for (uint32_t half = 4 * sizeof(T); half > 0; half /= 2) {
        keep ^= keep << half;
        value = (value >> half & keep) | (value & keep) << half;
    }
    return value;
}

/// What is written alike for every number.
template <class T>
Operation orderOperation(Op op) {
    if (op == Op::Less)
        return vectorized<[](T a, T b) { return a < b; }>;
    return vectorized<[](T a, T b) { return a <= b; }>;
}

/// What does not depend on an integer's sign.
template <class T>
Operation ringOperation(Op op) {
    switch (op) {
    case Op::Add: return vectorized<[](T a, T b) { return a + b; }>;
    case Op::Subtract: return vectorized<[](T a, T b) { return a - b; }>;
    case Op::Multiply: return vectorized<[](T a, T b) { return a * b; }>;
    case Op::Equal: return vectorized<[](T a, T b) { return a == b; }>;
    default: return vectorized<[](T a, T b) { return a != b; }>;
    }
}

template <class T>
Operation bitOperation(Op op) {
    switch (op) {
    case Op::And: return vectorized<[](T a, T b) { return a & b; }>;
    case Op::Or: return vectorized<[](T a, T b) { return a | b; }>;
    case Op::Xor: return vectorized<[](T a, T b) { return a ^ b; }>;
    case Op::ShiftLeft: return vectorized<[](T a, T b) { return a << b % (8 * sizeof(T)); }>;
    case Op::CountBits: return laneByLane<[](T a) { return static_cast<T>(std::popcount(a)); }>;
    case Op::LeadingZeros: return laneByLane<[](T a) { return static_cast<T>(std::countl_zero(a)); }>;
    case Op::ReverseBits: return laneByLane<reversed<T>>;
    default: return ringOperation<T>(op);
    }
}

template <class T>
Operation integerOperation(Op op) {
    using Unsigned = std::make_unsigned_t<T>;
    switch (op) {
    case Op::Divide:
    case Op::Remainder:
        if constexpr (sizeof(T) == 4)
            return op == Op::Divide ? vectorized<quotient<T>> : vectorized<remainderOf<T>>;
        else
            return op == Op::Divide ? laneByLane<quotient<T>> : laneByLane<remainderOf<T>>;
    case Op::Min: return vectorized<[](T a, T b) { return a < b ? a : b; }>;
    case Op::Max: return vectorized<[](T a, T b) { return a < b ? b : a; }>;
    case Op::ShiftRight: return vectorized<shiftedRight<T>>;
    case Op::Less:
    case Op::LessEqual: return orderOperation<T>(op);
    default: return bitOperation<Unsigned>(op);
    }
}

/// For `min` and `max`, -0 lies below 0.
template <class T>
bool isBelow(T a, T b) {
    return (a < b) | ((a == b) & (std::copysign(T{1}, a) < 0));
}

#define LIBRARY_CALL(op, name)                                                                                         \
    case Op::op: return laneByLane<[](T a) { return std::name(a); }>;

template <class T>
Operation floatOperation(Op op) {
    switch (op) {
    case Op::Divide: return vectorized<[](T a, T b) { return a / b; }>;
    case Op::Negate: return vectorized<[](T a) { return -a; }>;
    case Op::Abs: return vectorized<[](T a) { return std::abs(a); }>;
    case Op::Min: return vectorized<[](T a, T b) { return (isBelow(a, b) | std::isnan(b)) ? a : b; }>;
    case Op::Max: return vectorized<[](T a, T b) { return (isBelow(b, a) | std::isnan(b)) ? a : b; }>;
    case Op::Floor: return vectorized<[](T a) { return std::floor(a); }>;
    case Op::Ceil: return vectorized<[](T a) { return std::ceil(a); }>;
    case Op::Trunc: return vectorized<[](T a) { return std::trunc(a); }>;
    case Op::Round: return vectorized<[](T a) { return std::round(a); }>;
    case Op::Rint: return vectorized<[](T a) { return std::rint(a); }>;
    case Op::Sqrt: return vectorized<[](T a) { return std::sqrt(a); }>;
    case Op::Rsqrt: return vectorized<[](T a) { return 1 / std::sqrt(a); }>;
    case Op::CopySign: return vectorized<[](T a, T b) { return std::copysign(a, b); }>;
    case Op::Fma: return vectorized<[](T a, T b, T c) { return std::fma(a, b, c); }>;
    case Op::Remainder: return laneByLane<[](T a, T b) { return std::fmod(a, b); }>;
    case Op::Atan2: return laneByLane<[](T a, T b) { return std::atan2(a, b); }>;
    case Op::Pow:
        return laneByLane<[](T a, T b) { return std::pow(a, b); }>;
        // clang-format off
    LIBRARY_CALL(Exp, exp) LIBRARY_CALL(Exp2, exp2)
    LIBRARY_CALL(Log, log) LIBRARY_CALL(Log2, log2) LIBRARY_CALL(Log10, log10)
    LIBRARY_CALL(Sin, sin) LIBRARY_CALL(Cos, cos) LIBRARY_CALL(Tan, tan)
    LIBRARY_CALL(Asin, asin) LIBRARY_CALL(Acos, acos) LIBRARY_CALL(Atan, atan)
    LIBRARY_CALL(Sinh, sinh) LIBRARY_CALL(Cosh, cosh) LIBRARY_CALL(Tanh, tanh)
    LIBRARY_CALL(Asinh, asinh) LIBRARY_CALL(Acosh, acosh) LIBRARY_CALL(Atanh, atanh)
    case Op::Less:
    case Op::LessEqual: return orderOperation<T>(op);
        // clang-format on
        default : return ringOperation<T>(op);
    }
}

Operation maskOperation(Op op) {
    switch (op) {
    case Op::And: return onMasks<[](LaneMask a, LaneMask b, LaneMask) { return a & b; }>;
    case Op::Or: return onMasks<[](LaneMask a, LaneMask b, LaneMask) { return a | b; }>;
    default: return onMasks<[](LaneMask a, LaneMask b, LaneMask) { return a ^ b; }>;
    }
}

/// Calls `visit` with a value of the C++ type.
template <class Visit>
Operation withType(Scalar scalar, Visit visit) {
    switch (scalar) {
    case Scalar::I32: return visit(int32_t{});
    case Scalar::U32: return visit(uint32_t{});
    case Scalar::I64: return visit(int64_t{});
    case Scalar::U64: return visit(uint64_t{});
    case Scalar::F32: return visit(float{});
    default: return visit(double{});
    }
}

template <class From, class To>
To converted(From value) {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        constexpr To highest = std::numeric_limits<To>::max();
        constexpr auto lowest = static_cast<From>(std::numeric_limits<To>::min());
        const bool isTooLarge = value >= static_cast<From>(highest);
        const From safe = (isTooLarge | std::isnan(value)) ? 0 : std::max(value, lowest);
        return isTooLarge ? highest : static_cast<To>(safe);
    } else {
        return static_cast<To>(value);
    }
}

// These four keep the high bits of a NaN's payload, which say where it was made.

float fromHalf(uint32_t bits) {
    const uint32_t magnitude = (bits & 0x7FFF) << 13;
    const float finite = std::bit_cast<float>(magnitude) * 0x1p112F;
    const uint32_t widened = (bits & 0x7C00) == 0x7C00 ? magnitude | 0x7F800000 : std::bit_cast<uint32_t>(finite);
    return std::bit_cast<float>(widened | (bits & 0x8000) << 16);
}

uint32_t toHalf(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & 0x7FFFFFFF;
    // Adding one half leaves a subnormal's units in the low bits, rounded.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7FF;
    const uint32_t normal = std::min((magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13, 0x7C00U);
    const uint32_t number = magnitude < 113U << 23 ? subnormal : normal;
    return (magnitude > 0x7F800000 ? 0x7E00 | (magnitude >> 13 & 0x3FF) : number) | (bits >> 16 & 0x8000);
}

float fromBFloat(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

uint32_t toBFloat(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    return (std::isnan(value) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <Scalar to>
uint32_t narrowedDouble(double value) {
    if (std::isnan(value))
        return (to == Scalar::F16 ? toHalf : toBFloat)(static_cast<float>(value));
    return static_cast<uint32_t>(encodeFloat(to, value));
}

template <class T>
T selected(bool condition, T a, T b) {
    return condition ? a : b;
}

template <class Index>
uint64_t scaled(uint64_t base, Index index, uint64_t stride) {
    return base + static_cast<uint64_t>(index) * stride;
}

template <class T>
SIMD_CLONES const Step* assignLanes(const Step& step, Strand& strand) {
    const Input<T> values(strand, step.in[0]);
    T* const first = strand.lanes<T>(step.out, 0);
    const bool isUniform = step.out.isUniform();
    for (const uint32_t warp : strand.warpsFor(step.out)) {
        T* const lanes = first + size_t{warp} * warpSize;
        const LaneMask active = isUniform ? allLanes : strand.active[warp];
        FOR_EACH_LANE(lane) lanes[lane] = selected(hasLane(active, lane), values(warp, lane), lanes[lane]);
    }
    return step.next();
}

SIMD_CLONES const Step* assignMasks(const Step& step, Strand& strand) {
    LaneMask* out = strand.masks(step.out);
    const LaneMask* values = strand.masks(step.in[0]);
    const LaneMask forced = step.out.isUniform() ? allLanes : 0;
    FOR_EACH_LANE(warp) out[warp] ^= (out[warp] ^ values[warp]) & (strand.active[warp] | forced);
    return step.next();
}

} // namespace

Operation arithmeticOperation(Op op, Scalar scalar) {
    if (scalar == Scalar::Bool)
        return maskOperation(op);
    return withType(scalar, [op]<class T>(T) {
        if constexpr (std::is_integral_v<T>)
            return integerOperation<T>(op);
        else
            return floatOperation<T>(op);
    });
}

Operation conversion(Scalar from, Scalar to) {
    if (byteSize(from) == 2)
        return from == Scalar::F16 ? vectorized<fromHalf> : vectorized<fromBFloat>;
    if (to == Scalar::F16)
        return from == Scalar::F32 ? vectorized<toHalf> : laneByLane<narrowedDouble<Scalar::F16>>;
    if (to == Scalar::BF16)
        return from == Scalar::F32 ? vectorized<toBFloat> : laneByLane<narrowedDouble<Scalar::BF16>>;
    return withType(from, [to]<class From>(From) {
        return withType(to, []<class To>(To) {
            if constexpr (std::is_integral_v<From> && std::is_integral_v<To>)
                return vectorized<converted<From, std::make_unsigned_t<To>>>;
            else
                return vectorized<converted<From, To>>;
        });
    });
}

Operation selection(Width width) {
    if (width == Width::Mask)
        return onMasks<[](LaneMask condition, LaneMask a, LaneMask b) { return (condition & a) | (~condition & b); }>;
    return width == Width::Word ? vectorized<selected<uint32_t>> : vectorized<selected<uint64_t>>;
}

Operation scaledSum(Scalar index) {
    if (byteSize(index) == 8)
        return vectorized<scaled<uint64_t>>;
    return index == Scalar::I32 ? vectorized<scaled<int32_t>> : vectorized<scaled<uint32_t>>;
}

Handler copyHandler(Width width) {
    if (width == Width::Mask)
        return onMasks<[](LaneMask a, LaneMask, LaneMask) { return a; }>.run;
    return (width == Width::Word ? conversion(Scalar::U32, Scalar::U32) : conversion(Scalar::U64, Scalar::U64)).run;
}

Handler assignHandler(Width width) {
    if (width == Width::Mask)
        return assignMasks;
    return width == Width::Word ? assignLanes<uint32_t> : assignLanes<uint64_t>;
}

} // namespace slanglens::cpu
