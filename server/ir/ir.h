#pragma once

// The IR: typed, monomorphic and structured. Values are SSA, and what changes lives in a Variable.

#include "base/map.h"
#include "base/scalar.h"
#include "base/source.h"

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

namespace slanglens::ir {

/// An index into one of the tables of a Module or Function.
template <class Tag>
struct Id {
    uint32_t index = UINT32_MAX;
    explicit operator bool() const { return index != UINT32_MAX; }
    bool operator==(const Id&) const = default;
};
using TypeId = Id<struct Type>;
using ValueId = Id<struct Instruction>;
using FunctionId = Id<struct Function>;
using GlobalId = Id<struct Global>;
using OriginId = Id<struct Origin>;

enum class TypeKind : uint8_t {
    Void,
    Scalar,
    Vector,  ///< element, count from 1 to 4; aligned as CUDA's float2, float3 and float4 are
    Array,   ///< element, count. A matrix is an array of its rows.
    Struct,  ///< fields
    Pointer, ///< element
    Tensor,  ///< element; in memory, a TensorRecord
    Buffer,  ///< element; in memory, a BufferRecord
    String,  ///< a U32 index into Module::strings
};

constexpr uint32_t maxTensorRank = 5;

/// With a vector element, the rank counts the last dimension, whose elements are adjacent.
struct TensorRecord {
    uint64_t data;
    int64_t strides[maxTensorRank]; ///< in bytes; 0 past the rank
    uint32_t sizes[maxTensorRank];  ///< 0 past the rank
    uint32_t rank;
};

struct BufferRecord {
    uint64_t data;
    uint64_t count;
};

struct Field {
    std::string name;
    TypeId type;
    uint32_t offset = 0;
    /// The field of the struct's differential type that holds this one's derivative, or -1.
    int32_t differentialField = -1;
};

enum class StructRole : uint8_t {
    Plain,
    Pair,       ///< DifferentialPair: the primal, then the differential
    DiffTensor, ///< DiffTensorView: the primal tensor, then the gradient tensor, perhaps inside a wrapper struct
};

struct Type {
    TypeKind kind = TypeKind::Void;
    Scalar scalar = Scalar::Bool;
    StructRole role = StructRole::Plain;
    TypeId element;
    uint32_t count = 0;
    uint32_t size = 0;
    uint32_t alignment = 1;
    /// Of its parts that have no members, up to UINT32_MAX.
    uint64_t leafCount = 1;
    /// There is a floating-point number in it, not counting what it points to.
    bool holdsFloat = false;
    /// A struct's name in Slang.
    std::string name;
    std::vector<Field> fields;
    /// A struct's Differential; none if it is not differentiable.
    TypeId differential;
    /// It is an IDifferentiablePtrType: its differential says where derivatives are, and is an input in both modes.
    bool isDifferentiablePointer = false;
    /// Set for a struct whose derivatives cannot be zeroed and summed field by field: either function is hand-written,
    /// or its Differential has parts that stand for no field.
    FunctionId dzero;
    FunctionId dadd;
    /// It is such a struct, or has one among its parts.
    bool holdsOwnSums = false;
    /// Kept by autodiff's `derivativeType`.
    TypeId derivative;
};

enum class Op : uint8_t {
#define OP(identifier, name, group) identifier,
#include "ir/ops.def"
#undef OP
};

// clang-format off
enum class OpGroup : uint8_t {
    Value, Arithmetic, Comparison, Math, Address, Place, // these depend on their operands alone, but for Variable
    Read, Effect, Atomic, Cooperative, Control, Host,
};
// clang-format on

std::string_view opName(Op op);
OpGroup opGroup(Op op);

enum class FaultKind : uint8_t {
    TensorIndex, ///< (index, size, dimension)
    BufferIndex, ///< (index, count)
    ArrayIndex,  ///< (index, count)
    Rank,        ///< (indices given, rank)
    MaxIters,    ///< (bound)
};

/// The immediate of a Loop, by std::bit_cast.
struct LoopHints {
    /// From [MaxIters]; 0 if there is none.
    uint32_t maxIterations = 0;
    /// 1 for [ForceUnroll] or [unroll].
    uint32_t unroll = 0;
};

/// Where an instruction came from.
struct Origin {
    SourceRange range;
    /// The call that was inlined to bring it here.
    OriginId caller;
    bool isLibrary = false;
};

enum class Phase : uint8_t { Primal, Recomputed, Adjoint };

/// How a reverse sweep gets the value, from [PreferRecompute] or [PreferCheckpoint].
enum class Retention : uint8_t { Cheapest, Recompute, Checkpoint };

/// The immediate of a Variable that is always written before it is read, and so need not be zeroed.
constexpr uint64_t unzeroedVariable = 1;

using Region = std::vector<ValueId>;

struct Instruction {
    Op op = Op::Zero;
    Phase phase = Phase::Primal;
    Retention retention = Retention::Cheapest;
    TypeId type;
    OriginId origin;
    uint64_t immediate = 0;
    std::vector<ValueId> operands;
    std::vector<Region> regions;
};

/// All but In are passed as pointers. Out and InOut never alias anything else that the callee can reach.
enum class Direction : uint8_t { In, Out, InOut, Ref };

struct Parameter {
    std::string name;
    /// A pointer type unless the direction is In.
    TypeId type;
    Direction direction = Direction::In;
    /// Its type is differentiable and it is not `no_diff`, so a derivative function takes a pair for it.
    bool isDifferentiable = false;
};

enum class Mode : uint8_t { Forward, Backward };

enum class Differentiability : uint8_t {
    None,    ///< a call to it stops derivatives
    Derived, ///< from its body, or by its custom derivatives
    AsZero,  ///< [TreatAsDifferentiable]
};

struct Function {
    std::string name;
    OriginId origin;
    /// A method's `this` comes first.
    std::vector<Parameter> parameters;
    TypeId result;
    std::vector<Instruction> instructions;
    Region body;

    Differentiability differentiability = Differentiability::None;
    bool isResultDifferentiable = false;
    bool prefersRecompute = false;
    bool prefersCheckpoint = false;
    bool isNoInline = false;
    /// Written by the user or the library, with the signatures that Slang gives fwd_diff and bwd_diff.
    FunctionId customForward;
    FunctionId customBackward;
    FunctionId primalSubstitute;
    /// If set, this is `fwd_diff` or `bwd_diff` of that function: it has a signature, and autodiff gives it a body.
    FunctionId derivativeOf;
    Mode mode = Mode::Forward;

    Instruction& operator[](ValueId value) { return instructions[value.index]; }
    const Instruction& operator[](ValueId value) const { return instructions[value.index]; }
};

enum class Storage : uint8_t {
    Private,  ///< one for each thread, zeroed; the entry runs its initializer
    Shared,   ///< one for each block
    Constant, ///< holds `bytes`
    Uniform,  ///< a buffer or uniform that the launch binds by name
};

struct Global {
    std::string name;
    TypeId type;
    Storage storage = Storage::Private;
    OriginId origin;
    std::vector<std::byte> bytes;
};

using Dim3 = std::array<uint32_t, 3>;

enum class EntryKind : uint8_t {
    Kernel,   ///< [CUDAKernel]
    Compute,  ///< [numthreads]
    Host,     ///< [TorchEntryPoint]; runs as one thread on the CPU
    Function, ///< any other function, run as one thread
};

/// What a launch runs. Its function returns void, and its parameters are exactly the launch's arguments. A result,
/// named "return", and each `out` or `inout` parameter is a pointer to memory that the launch provides.
struct Entry {
    /// The symbol in generated code: "square", "square_fwd_diff", "square_bwd_diff".
    std::string name;
    EntryKind kind = EntryKind::Kernel;
    FunctionId function;
    /// From [numthreads]; otherwise zeros.
    Dim3 blockSize = {};
};

struct Module {
    Module();

    /// Adding to these two moves nothing, so a reference lasts while a pass makes more.
    std::deque<Type> types;
    std::deque<Function> functions;
    std::vector<Global> globals;
    std::vector<Entry> entries;
    std::vector<Origin> origins;
    std::vector<std::string> strings;
    /// CUDA source from `__requirePrelude`.
    std::vector<std::string> preludes;
    /// The strings of inline CUDA that is declared to have no effect, and so goes if its value is unused.
    Set<uint64_t> effectFreeCuda;
    /// Until addChecks has seen it, a read that may be out of bounds stays, though its value is unused.
    bool awaitsChecks = true;

    Type& operator[](TypeId id) { return types[id.index]; }
    const Type& operator[](TypeId id) const { return types[id.index]; }
    Function& operator[](FunctionId id) { return functions[id.index]; }
    const Function& operator[](FunctionId id) const { return functions[id.index]; }
    const Global& operator[](GlobalId id) const { return globals[id.index]; }
    const Origin& operator[](OriginId id) const { return origins[id.index]; }

    static constexpr TypeId voidType() { return {0}; }
    static constexpr TypeId scalarType(Scalar scalar) { return {1 + static_cast<uint32_t>(scalar)}; }
    static constexpr TypeId stringType() { return {1 + scalarCount}; }
    /// The one Vector, Array, Pointer, Tensor or Buffer type with this element and count.
    TypeId derivedType(TypeKind kind, TypeId element, uint32_t count = 0);
    TypeId pointerTo(TypeId element) { return derivedType(TypeKind::Pointer, element); }
    /// A new struct type. Works out the fields' offsets.
    TypeId structType(std::string name, std::vector<Field> fields);
    /// Gives a struct its fields late, so that it can point to itself.
    void setFields(TypeId structType, std::vector<Field> fields);

    /// Of a vector, array or struct; 0 for other types.
    uint32_t memberCount(TypeId aggregate) const;
    TypeId memberType(TypeId aggregate, uint32_t member) const;
    uint32_t memberOffset(TypeId aggregate, uint32_t member) const;

    FunctionId addFunction(Function function);
    GlobalId addGlobal(Global global);
    OriginId addOrigin(Origin origin);
    uint32_t addString(std::string_view text);
    bool isLibrary(OriginId origin) const { return origin && (*this)[origin].isLibrary; }
    /// The innermost place in the user's own code along the chain of calls.
    SourceRange userRange(OriginId origin) const;

private:
    Map<std::tuple<TypeKind, uint32_t, uint32_t>, TypeId> derivedTypes_;
    Map<std::string, uint32_t> stringIndices_;
};

} // namespace slanglens::ir
