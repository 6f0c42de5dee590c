#include "lower/reinterpret.h"

#include "ir/evaluate.h"
#include "lower/failure.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

constexpr uint32_t maxBytes = 1 << 16;

/// A scalar or a pointer inside a value.
struct Piece {
    TypeId type;
    uint32_t offset;
    uint32_t size;

    uint32_t end() const { return offset + size; }
};

/// For a piece, this is also its size.
uint32_t alignmentOf(const ir::Module& module, TypeId type) {
    const ir::Type& shape = module[type];
    if (isSequence(shape))
        return alignmentOf(module, shape.element);
    if (shape.kind != ir::TypeKind::Struct)
        return type == boolType ? 4 : shape.size;
    uint32_t alignment = 1;
    for (const ir::Field& field : shape.fields)
        alignment = std::max(alignment, alignmentOf(module, field.type));
    return alignment;
}

/// `end` is where the value before this one ends, and then where this one does.
void addPieces(const ir::Module& module, TypeId type, uint32_t& end, std::vector<Piece>& pieces) {
    const ir::Type& shape = module[type];
    if (shape.size > maxBytes)
        pastLimit("a value of more than ", maxBytes, " bytes cannot be reinterpreted");
    if (shape.size == 0)
        return;
    const uint32_t alignment = alignmentOf(module, type);
    end = (end + alignment - 1) / alignment * alignment;
    if (isAggregate(shape)) {
        for (uint32_t index = 0; index < module.memberCount(type); ++index)
            addPieces(module, module.memberType(type, index), end, pieces);
        return;
    }
    if (shape.kind != ir::TypeKind::Scalar && shape.kind != ir::TypeKind::Pointer)
        unsupported("a value that holds a tensor, a buffer or a string cannot be treated as bytes");
    pieces.push_back({type, end, alignment});
    end += alignment;
}

std::vector<Piece> piecesOf(const ir::Module& module, TypeId type) {
    std::vector<Piece> pieces;
    uint32_t end = 0;
    addPieces(module, type, end, pieces);
    return pieces;
}

/// Between a piece's own type and the unsigned integer of its size, in either direction.
ValueId keepBits(Emitter& out, ValueId value, TypeId type) {
    const auto isNumber = [&](TypeId side) {
        return side != boolType && out.module()[side].kind == ir::TypeKind::Scalar;
    };
    return isNumber(type) && isNumber(out.typeOf(value)) ? out.elementwise(Op::BitCast, type, {value})
                                                         : out.cast(value, type);
}

/// The bits that `source` gives to `target`, in their place.
ValueId overlap(Emitter& out, ValueId value, const Piece& source, const Piece& target) {
    const Scalar sourceBits = ir::unsignedOfSize(source.size);
    const Scalar targetBits = ir::unsignedOfSize(target.size);
    value = keepBits(out, value, ir::Module::scalarType(sourceBits));
    if (target.offset > source.offset)
        value = out.binary(Op::ShiftRight, value, out.integer(sourceBits, 8 * (target.offset - source.offset)));
    value = out.cast(value, ir::Module::scalarType(targetBits));
    if (source.offset > target.offset)
        value = out.binary(Op::ShiftLeft, value, out.integer(targetBits, 8 * (source.offset - target.offset)));
    return value;
}

} // namespace

uint32_t naturalSize(const ir::Module& module, TypeId type) {
    const std::vector<Piece> pieces = piecesOf(module, type);
    return pieces.empty() ? 0 : pieces.back().end();
}

ValueId reinterpret(Emitter& out, ValueId value, TypeId type) {
    if (out.typeOf(value) == type)
        return value;
    const std::vector<Piece> sources = piecesOf(out.module(), out.typeOf(value));
    Values leaves;
    out.flatten(value, leaves);
    Values results;
    size_t first = 0;
    for (const Piece& target : piecesOf(out.module(), type)) {
        while (first < sources.size() && sources[first].end() <= target.offset)
            ++first;
        ValueId bits;
        for (size_t index = first; index < sources.size() && sources[index].offset < target.end(); ++index) {
            const ValueId part = overlap(out, leaves[index], sources[index], target);
            bits = bits ? out.binary(Op::Or, bits, part) : part;
        }
        results.push_back(bits ? keepBits(out, bits, target.type) : out.zero(target.type));
    }
    return out.assemble(type, results);
}

} // namespace slanglens::lower
