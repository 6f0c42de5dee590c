#include "lower/body.h"

#include <algorithm>

namespace slanglens::lower {

using sema::ExprKind;
using sema::TypeKind;

const Place* BodyLowering::converted(const Place* base, SemaType type, Arm arm) {
    if (base->type == type)
        return base;
    if ((type->isUnsizedArray() || isTransparent(base->type)) && base->kind == PlaceKind::Memory)
        return memoryPlace(type, base->value);
    return keep({.kind = PlaceKind::Converted, .type = type, .base = base, .arm = arm});
}

const Place* BodyLowering::place(const Expr& expr, Access access) {
    // Only these emit anything that a finding or a failure could be about.
    const bool isLocated = expr.kind == ExprKind::Index || expr.kind == ExprKind::Storage;
    const Location outer = moveTo(isLocated ? expr.span : syntax::Span{});
    const Place* result = locatePlace(expr, access);
    restore(outer);
    return result;
}

const Place* BodyLowering::locatePlace(const Expr& expr, Access access) {
    const SemaType type = concrete(expr.type);
    switch (expr.kind) {
    case ExprKind::Variable: return variablePlace(expr);
    case ExprKind::This:
        if (!self_)
            unsupported("'this' has no value here when the program runs");
        return self_;
    case ExprKind::Field: return fieldPlace(place(*expr.operands[0], access), expr.target.decl->index);
    case ExprKind::Swizzle: return project(place(*expr.operands[0], access), type, {.swizzle = expr.elements});
    case ExprKind::Index: {
        const Place* base = place(*expr.operands[0], access);
        return project(base, type, {.index = value(*expr.operands[1])});
    }
    case ExprKind::Storage: return storagePlace(expr, access);
    case ExprKind::Dereference: return memoryPlace(type, value(*expr.operands[0]));
    case ExprKind::Sequence: {
        const size_t witnesses = witnesses_.size();
        for (const Expr* operand : expr.operands.first(expr.operands.size() - 1))
            witnesses_.push_back(valuePlace(concrete(operand->type), value(*operand)));
        const Place* last = place(*expr.operands.back(), access);
        witnesses_.resize(witnesses);
        return last;
    }
    case ExprKind::Pack:
    case ExprKind::Expand: return packPlace(expr, access);
    case ExprKind::Each: return fieldPlace(place(*expr.operands[0], access), static_cast<uint32_t>(packIndex_));
    case ExprKind::PackQuery: return queryPack(expr, access);
    case ExprKind::Convert:
    case ExprKind::Box:
        if (access != Access::Read)
            return converted(place(*expr.operands[0], access), type);
        [[fallthrough]];
    default: return valuePlace(type, value(expr));
    }
}

const Place* BodyLowering::variablePlace(const Expr& expr) {
    sema::Decl* decl = expr.target.decl;
    if (const auto local = locals_.find(decl); local != locals_.end())
        return local->second;
    const SemaType type = concrete(expr.type);
    const DeclRef variable = concrete(expr.target);
    if (decl->isRequirement())
        return valuePlace(type, requiredConstant(variable, type));
    if (decl->storage != sema::Storage::Local || decl->kind == sema::DeclKind::EnumCase)
        return globalPlace(variable, type);
    // The initializer of a `static const` local is lowered apart from its function.
    const bool isConstant = decl->kind == sema::DeclKind::Variable && !expr.isAssignable;
    if (const Expr* constant = isConstant ? sema::initializerOf(program_, decl) : nullptr)
        return valuePlace(type, value(*constant));
    unsupported("'", decl->name, "' is not a constant, so it has no value here");
}

const Place* BodyLowering::globalPlace(DeclRef variable, SemaType type) {
    const GlobalVariable& global = lowering_.globalOf(variable);
    if (!global.id)
        return valuePlace(type,
                          global.initializer ? call(global.initializer, {}) : decode(global.type, global.bytes.data()));
    if (variable.decl->storage == sema::Storage::Uniform)
        types_.receive(type);
    return memoryPlace(type, globalAddress(global.id));
}

const Callee& BodyLowering::accessor(DeclRef storage, Name which) {
    sema::Decl* decl = sema::accessorOf(program_, storage.decl, which);
    if (!decl)
        unsupported("'", displayName(*storage.decl), "' needs a '", which, "' accessor to be used like this");
    return lowering_.calleeOf({decl, storage.arguments});
}

const Place* BodyLowering::storagePlace(const Expr& expr, Access access) {
    const DeclRef storage = concrete(expr.target);
    const auto find = [&](Name which) { return sema::accessorOf(program_, storage.decl, which); };
    const sema::Decl* getter = find(NAME("get"));
    const sema::Decl* setter = find(NAME("set"));
    const sema::Decl* reference = find(NAME("ref"));
    // An element of a buffer or tensor goes by its address, so that using one field does not touch the others.
    const bool isElement = reference && reference->module->isLibrary && reference->direction == sema::Direction::In &&
                           !(getter && accessor(storage, NAME("get")).isDifferentiable);
    const SemaType type = concrete(expr.type);
    const bool accessorsServe = getter && (access == Access::Read || setter);
    if (reference && (isElement || access == Access::Address || !accessorsServe)) {
        const Callee& callee = accessor(storage, NAME("ref"));
        return memoryPlace(type, callWith(callee, argumentsOf(callee, expr.operands)));
    }
    if (getter && (access == Access::Read || !setter)) {
        const Callee& callee = accessor(storage, NAME("get"));
        return valuePlace(type, callWith(callee, argumentsOf(callee, expr.operands)));
    }
    const bool getterMutates = getter && accessFor(getter->direction) != Access::Read;
    Places arguments = argumentsOf(accessor(storage, getterMutates ? NAME("get") : NAME("set")), expr.operands);
    return keep({.kind = PlaceKind::Accessors, .type = type, .parts = std::move(arguments), .storage = storage});
}

void BodyLowering::splice(const Place* pack, Places& parts) {
    for (uint32_t index = 0; index < types_.membersOf(pack->type).size(); ++index)
        parts.push_back(fieldPlace(pack, index));
}

const Place* BodyLowering::packPlace(const Expr& expr, Access access) {
    Places parts;
    const auto add = [&](const Expr& operand) {
        const Place* part =
            access == Access::Read ? valuePlace(concrete(operand.type), value(operand)) : place(operand, access);
        if (part->type->is(TypeKind::Pack))
            splice(part, parts);
        else
            parts.push_back(part);
    };
    const SemaType type = concrete(expr.type);
    if (expr.kind == ExprKind::Pack) {
        for (const Expr* operand : expr.operands)
            add(*operand);
    } else {
        const SemaType pack = concrete(expr.subject);
        const int rounds = static_cast<int>((pack->is(TypeKind::Tuple) ? pack->arguments[0] : pack)->arguments.size());
        const int outer = packIndex_;
        for (packIndex_ = 0; packIndex_ < rounds; ++packIndex_)
            add(*expr.operands[0]);
        packIndex_ = outer;
    }
    return keep({.kind = PlaceKind::Parts, .type = type, .parts = std::move(parts)});
}

const Place* BodyLowering::queryPack(const Expr& expr, Access access) {
    using sema::TypeQuery;
    const auto query = static_cast<TypeQuery>(expr.integer);
    Places parts;
    splice(place(*expr.operands[0], access), parts);
    if (query == TypeQuery::First || query == TypeQuery::Last) {
        if (parts.empty())
            unsupported("an empty pack has no first or last element");
        return query == TypeQuery::First ? parts.front() : parts.back();
    }
    if (!parts.empty())
        parts.erase(query == TypeQuery::TrimFirst ? parts.begin() : parts.end() - 1);
    return keep({.kind = PlaceKind::Parts, .type = concrete(expr.type), .parts = std::move(parts)});
}

/// A field of a struct, or an element of a tuple or pack.
const Place* BodyLowering::fieldPlace(const Place* base, uint32_t field) {
    if (isTransparent(base->type))
        return converted(base, base->type->arguments[0]);
    const FieldSlot slot = types_.slotOf(base->type, field);
    const SemaType type = types_.membersOf(base->type)[field];
    if (!slot.isBitField)
        return project(base, type, {slot.member});
    if (slot.width == 0)
        return valuePlace(type, zero(types_.lower(type)));
    const Scalar unit = module()[module().memberType(types_.lower(base->type), slot.member)].scalar;
    return keep({.kind = PlaceKind::BitField,
                 .type = type,
                 .base = project(base, sema::scalarType(program_, unit), {slot.member}),
                 .slot = slot});
}

const Place* BodyLowering::project(const Place* base, SemaType type, Projection projection) {
    const bool isMember = !projection.index && projection.swizzle.empty();
    if (base->kind == PlaceKind::Parts && isMember)
        return base->parts[projection.member];
    if (base->kind != PlaceKind::Value && base->kind != PlaceKind::Memory)
        return keep({.kind = PlaceKind::Projection, .type = type, .base = base, .projection = projection});
    if (!projection.swizzle.empty())
        return swizzle(base, type, projection.swizzle);
    if (projection.index)
        return element(base, type, projection.index);
    return base->kind == PlaceKind::Value ? valuePlace(type, member(base->value, projection.member))
                                          : memoryPlace(type, memberAddress(base->value, projection.member));
}

const Place* BodyLowering::swizzle(const Place* base, SemaType type, std::span<const uint16_t> elements) {
    Places parts;
    for (const uint32_t index : elements) {
        if (base->type->is(TypeKind::Tuple) || base->type->is(TypeKind::Pack))
            parts.push_back(fieldPlace(base, index));
        else if (base->type->is(TypeKind::Vector) && index < base->type->arguments[1]->value)
            parts.push_back(project(base, base->type->element(), {index}));
        else if (base->type->is(TypeKind::Matrix) && index / 4 < base->type->arguments[1]->value &&
                 index % 4 < base->type->arguments[2]->value)
            parts.push_back(project(project(base, nullptr, {index / 4}), base->type->element(), {index % 4}));
        else if (base->type->is(TypeKind::Scalar))
            parts.push_back(base);
        else
            unsupported("'", sema::show(base->type), "' does not have every element that this swizzle names");
    }
    if (parts.size() == 1 && parts[0]->type == type)
        return parts[0];
    return keep({.kind = PlaceKind::Parts, .type = type, .parts = std::move(parts)});
}

const Place* BodyLowering::element(const Place* base, SemaType type, ValueId index) {
    if (base->type->is(TypeKind::Pointer)) {
        const ValueId pointer = read(base);
        return memoryPlace(type, emit(Op::Offset, typeOf(pointer), {pointer, index}));
    }
    const TypeId sequence = base->kind == PlaceKind::Value ? typeOf(base->value) : pointeeOf(base->value);
    const uint32_t count = module().memberCount(sequence);
    if (typeOf(index) == boolType)
        index = cast(index, uintType);
    if (const auto known = integerOf(index); known && *known >= 0 && *known < count)
        return project(base, type, {static_cast<uint32_t>(*known)});
    const ValueId pointer = base->kind == PlaceKind::Value ? spill(base->value) : base->value;
    if (count != 0 || !base->type->isUnsizedArray())
        return memoryPlace(type, elementAddress(pointer, index));
    // An unsized array ends its struct, and its elements follow that in memory.
    const ValueId first = cast(pointer, module().pointerTo(module()[sequence].element));
    return memoryPlace(type, emit(Op::Offset, typeOf(first), {first, index}));
}

ValueId BodyLowering::read(const Place* place) {
    switch (place->kind) {
    case PlaceKind::Value: return place->value;
    case PlaceKind::Memory: return load(place->value);
    case PlaceKind::Projection:
        return read(project(valuePlace(place->base->type, read(place->base)), place->type, place->projection));
    case PlaceKind::BitField: return readBits(*place);
    case PlaceKind::Accessors: return callWith(accessor(place->storage, NAME("get")), place->parts);
    case PlaceKind::Converted: return convertValue(read(place->base), place->base->type, place->type, place->arm);
    case PlaceKind::Parts: break;
    }
    Values members;
    for (const Place* part : place->parts)
        members.push_back(read(part));
    return construct(types_.lower(place->type), std::move(members));
}

ValueId BodyLowering::readStored(const Place* place) {
    const ValueId result = read(place);
    return result && typeOf(result) != voidType ? result : zero(types_.stored(place->type));
}

void BodyLowering::write(const Place* place, ValueId value) {
    switch (place->kind) {
    case PlaceKind::Value: break;
    case PlaceKind::Memory: store(place->value, expect(value, pointeeOf(place->value))); break;
    case PlaceKind::Projection: {
        const Place* copy = memoryPlace(place->base->type, spill(read(place->base)));
        write(project(copy, place->type, place->projection), value);
        write(place->base, read(copy));
        break;
    }
    case PlaceKind::Parts:
        for (uint32_t index = 0; index < place->parts.size(); ++index)
            write(place->parts[index], member(value, index));
        break;
    case PlaceKind::BitField: write(place->base, insertBits(read(place->base), place->slot, value)); break;
    case PlaceKind::Accessors: {
        const Callee& setter = accessor(place->storage, NAME("set"));
        Places arguments = place->parts;
        arguments.push_back(valuePlace(place->type, value));
        callWith(setter, arguments);
        break;
    }
    case PlaceKind::Converted:
        write(place->base, convertValue(value, place->type, place->base->type, place->arm));
        break;
    }
}

/// Moves the field to the top of its own type and back, which extends the sign of a signed one.
ValueId BodyLowering::readBits(const Place& place) {
    const TypeId type = types_.lower(place.type);
    const ValueId unit = read(place.base);
    const ValueId lowest = binary(Op::ShiftRight, unit, integer(Scalar::U32, place.slot.shift));
    if (type == boolType)
        return cast(binary(Op::And, lowest, integer(shapeOf(unit).scalar, 1)), type);
    const ValueId spare = integer(Scalar::U32, 8 * module()[type].size - place.slot.width);
    return binary(Op::ShiftRight, binary(Op::ShiftLeft, cast(lowest, type), spare), spare);
}

ValueId BodyLowering::insertBits(ValueId unit, FieldSlot slot, ValueId value) {
    const Scalar scalar = shapeOf(unit).scalar;
    const auto mask = static_cast<int64_t>(~uint64_t{0} >> (64 - slot.width) << slot.shift);
    const ValueId moved = binary(Op::ShiftLeft, cast(value, typeOf(unit)), integer(scalar, slot.shift));
    const ValueId others = binary(Op::And, unit, integer(scalar, ~mask));
    return binary(Op::Or, others, binary(Op::And, moved, integer(scalar, mask)));
}

} // namespace slanglens::lower
