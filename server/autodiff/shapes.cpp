#include "autodiff/shapes.h"

#include "ir/analysis.h"

#include <bit>

namespace slanglens::autodiff {
namespace {

constexpr uint32_t maxUnrolledElements = 16;

bool isLongArray(const Module& module, TypeId type) {
    return module[type].kind == TypeKind::Array && module[type].count > maxUnrolledElements;
}

void forEachIndex(Builder& out, TypeId array, const std::function<void(ValueId index)>& body) {
    const uint32_t count = out.module()[array].count;
    emitCountdown(out, out.integer(Scalar::U32, count), count, body);
}

/// Every part of it is a float that holds its own derivative.
bool isOwnDifferential(const Module& module, TypeId id) {
    const Type& type = module[id];
    if (type.kind != TypeKind::Struct)
        return isAggregate(type) ? isOwnDifferential(module, type.element) : holdsFloat(module, id);
    int32_t position = 0;
    for (const Field& field : type.fields)
        if (field.differentialField != position++ || !isOwnDifferential(module, field.type))
            return false;
    return true;
}

/// The member of `differential` that holds the derivative of that member of `type`, or -1.
int32_t differentialMember(const Module& module, TypeId type, TypeId differential, uint32_t member) {
    const bool isByField = module[type].kind == TypeKind::Struct && module[type].role != StructRole::Pair;
    const int32_t index = isByField ? module[type].fields[member].differentialField : static_cast<int32_t>(member);
    return index < static_cast<int64_t>(module.memberCount(differential)) ? index : -1;
}

/// Moves a derivative between a value's own type and its Differential, in either direction.
struct Reshaper {
    ValueId reshape(ValueId value, ValueId primal, TypeId target) {
        const TypeId own = toOwnType ? target : out.typeOf(value);
        const TypeId differential = toOwnType ? out.typeOf(value) : target;
        if (own == differential && isOwnDifferential(module, own))
            return value;
        if (!isAggregate(module[own]) && !isAggregate(module[differential]))
            return reshapeLeaf(value, primal, target);
        if (isLongArray(module, own) && module[differential].count == module[own].count)
            return reshapeInLoop(value, primal, target);
        std::vector<ValueId> members(module.memberCount(target));
        for (uint32_t member = 0; member < module.memberCount(own); ++member) {
            const int32_t other = differentialMember(module, own, differential, member);
            if (other < 0)
                continue;
            const uint32_t from = toOwnType ? other : member;
            const uint32_t to = toOwnType ? member : other;
            members[to] = reshape(out.extract(value, from), primal ? out.extract(primal, member) : primal,
                                  module.memberType(target, to));
        }
        for (uint32_t member = 0; member < members.size(); ++member)
            members[member] = orZero(out, members[member], module.memberType(target, member));
        return members.empty() ? out.emit(Op::Zero, target) : out.emit(Op::Construct, target, std::move(members));
    }

    ValueId reshapeLeaf(ValueId value, ValueId primal, TypeId target) {
        if (holdsFloat(module, target) && holdsFloat(module, out.typeOf(value)))
            return out.convert(value, module[target].scalar);
        return orZero(out, primal && out.typeOf(primal) == target ? primal : ValueId{}, target);
    }

    ValueId reshapeInLoop(ValueId value, ValueId primal, TypeId target) {
        const ValueId values = spill(out, value);
        const ValueId primals = primal ? spill(out, primal) : primal;
        const ValueId result = out.variable(target);
        forEachIndex(out, target, [&](ValueId index) {
            const auto element = [&](ValueId array) { return out.load(out.elementAddress(array, index)); };
            const ValueId primalElement = primals ? element(primals) : primals;
            const ValueId reshaped = reshape(element(values), primalElement, module.memberType(target, 0));
            out.store(out.elementAddress(result, index), reshaped);
        });
        return out.load(result);
    }

    Builder& out;
    bool toOwnType;
    Module& module = out.module();
};

} // namespace

bool isPointerLike(const Module& module, TypeId type) {
    return module[type].kind == TypeKind::Array ? isPointerLike(module, module[type].element)
                                                : module[type].isDifferentiablePointer;
}

bool carriesDerivative(const Module& module, TypeId aggregate, uint32_t member) {
    const Type& type = module[aggregate];
    return type.kind != TypeKind::Struct || type.role == StructRole::Pair || type.fields[member].differentialField >= 0;
}

bool hasOpaqueDifferential(const Module& module, TypeId id) {
    const Type& type = module[id];
    if (type.kind != TypeKind::Struct)
        return type.kind == TypeKind::Array && hasOpaqueDifferential(module, type.element);
    bool hasMappedField = false;
    for (uint32_t member = 0; member < type.fields.size(); ++member) {
        if (!carriesDerivative(module, id, member))
            continue;
        hasMappedField = true;
        if (hasOpaqueDifferential(module, type.fields[member].type))
            return true;
    }
    return !hasMappedField && type.differential && type.differential != id && holdsFloat(module, type.differential) &&
           module[type.differential].name != "NullDifferential";
}

ValueId toDifferential(Builder& out, ValueId derivative, ValueId primal, TypeId differential) {
    return Reshaper{out, false}.reshape(derivative, primal, differential);
}

ValueId fromDifferential(Builder& out, ValueId differential, TypeId type) {
    return Reshaper{out, true}.reshape(differential, {}, type);
}

void forEachFloat(Builder& out, const std::vector<ValueId>& pointers,
                  const std::function<void(const std::vector<ValueId>&)>& visit) {
    const Module& module = out.module();
    const TypeId type = out.pointeeOf(pointers[0]);
    const auto descend = [&](const auto& narrow) {
        std::vector<ValueId> parts;
        for (const ValueId pointer : pointers)
            parts.push_back(narrow(pointer));
        forEachFloat(out, parts, visit);
    };
    if (!holdsFloat(module, type))
        return;
    if (!isAggregate(module[type]))
        return visit(pointers);
    if (isLongArray(module, type))
        return forEachIndex(out, type, [&](ValueId index) {
            descend([&](ValueId pointer) { return out.elementAddress(pointer, index); });
        });
    for (uint32_t member = 0; member < module.memberCount(type); ++member)
        descend([&](ValueId pointer) { return out.memberAddress(pointer, member); });
}

void emitCountdown(Builder& out, ValueId count, uint32_t bound, const std::function<void(ValueId index)>& body) {
    const ValueId counter = spill(out, count);
    const ValueId loop = out.open(Op::Loop, {}, std::bit_cast<uint64_t>(LoopHints{.maxIterations = bound}));
    const ValueId left = out.load(counter);
    out.open(Op::If, {out.apply(Op::Equal, {left, out.integer(Scalar::U32, 0)})});
    out.leave(loop);
    out.close();
    const ValueId index = out.apply(Op::Subtract, {left, out.integer(Scalar::U32, 1)});
    out.store(counter, index);
    body(index);
    out.close();
}

ValueId spill(Builder& out, ValueId value) {
    const ValueId variable = out.variable(out.typeOf(value));
    out.store(variable, value);
    return variable;
}

} // namespace slanglens::autodiff
