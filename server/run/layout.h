#pragma once

// How an entry's arguments are named, and where their numbers lie in memory.

#include "ir/ir.h"
#include "run/array.h"

namespace slanglens::run {

inline constexpr std::string_view gradientSuffix = ".grad";
inline constexpr std::string_view resultName = "return";

/// A parameter or a uniform global.
struct Argument {
    std::string name;
    /// Without the pointer, for a parameter that is not In.
    ir::TypeId type;
    ir::Direction direction = ir::Direction::In;
    /// None for a parameter.
    ir::GlobalId global;
};

/// The parameters in order, then the globals. A global that a parameter hides is called "global.NAME".
std::vector<Argument> argumentsOf(const ir::Module& module, uint32_t entry);

/// What a launch supplies for a type: the T of the library's `Atomic<T>` or `ConstantBuffer<T>`, or else the type
/// itself.
ir::TypeId unwrapped(const ir::Module& module, ir::TypeId type);
/// A tensor, buffer or pointer.
bool isContainer(const ir::Type& type);
/// Made of numbers alone.
bool isPlainData(const ir::Module& module, ir::TypeId type);
/// A scalar, or vectors and arrays of scalars.
bool isNumeric(const ir::Module& module, ir::TypeId type);

/// The numbers of one type within a value: a scalar, vector, matrix or array, or one field of many structs.
struct Leaf {
    /// "" or ".field.inner"
    std::string path;
    bool isGradient = false;
    Scalar scalar = Scalar::F32;
    Shape shape;
    std::vector<int64_t> strides;
    uint32_t offset = 0;

    /// This leaf of each element of `outer`, whose own scalar type is ignored.
    View within(const View& outer) const;
};

std::vector<Leaf> leavesOf(const ir::Module& module, ir::TypeId type);

/// The tensor in a DiffTensorView's primal (0) or gradient (1) field, as an offset into the struct and a type.
std::pair<uint32_t, ir::TypeId> diffTensorPart(const ir::Module& module, ir::TypeId diffTensor, uint32_t part);

} // namespace slanglens::run
