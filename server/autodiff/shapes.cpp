#include "autodiff/shapes.h"

#include "ir/analysis.h"

#include <bit>
#include <utility>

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

/// Visits each member of `type`, with its address in each of `pointers`. A long array gets a loop.
void forEachMember(Builder& out, TypeId type, const std::vector<ValueId>& pointers,
                   const std::function<void(TypeId member, const std::vector<ValueId>&)>& visit) {
    const Module& module = out.module();
    const auto descend = [&](uint32_t member, const auto& narrow) {
        std::vector<ValueId> parts;
        for (const ValueId pointer : pointers)
            parts.push_back(narrow(pointer));
        visit(module.memberType(type, member), parts);
    };
    if (isLongArray(module, type))
        return forEachIndex(out, type, [&](ValueId index) {
            descend(0, [&](ValueId pointer) { return out.elementAddress(pointer, index); });
        });
    for (uint32_t member = 0; member < module.memberCount(type); ++member)
        descend(member, [&](ValueId pointer) { return out.memberAddress(pointer, member); });
}

void storeZeroDerivative(Builder& out, TypeId type, ValueId pointer) {
    const Type& info = out.module()[type];
    if (info.dzero)
        out.store(pointer, fromDifferential(out, out.call(info.dzero, {}), type));
    else if (info.holdsOwnSums)
        forEachMember(out, type, {pointer},
                      [&](TypeId member, const auto& parts) { storeZeroDerivative(out, member, parts[0]); });
}

/// Every part of it is a float that holds its own derivative.
bool isOwnDifferential(const Module& module, TypeId id) {
    const Type& type = module[id];
    if (type.kind != TypeKind::Struct)
        return isAggregate(type) ? isOwnDifferential(module, type.element) : type.holdsFloat;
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

/// Moves the derivative of an `own` between its derivativeType and its `differential`, in either direction.
struct Reshaper {
    ValueId reshape(ValueId value, ValueId primal, TypeId own, TypeId differential) {
        const TypeId target = toOwnType ? derivativeType(module, own) : differential;
        if (own == differential && !module[own].holdsOwnSums && isOwnDifferential(module, own))
            return value;
        if (!isAggregate(module[own]) && !isAggregate(module[differential]))
            return reshapeLeaf(value, primal, target);
        if (isLongArray(module, own) && module[differential].count == module[own].count)
            return reshapeInLoop(value, primal, own, differential);
        const uint32_t count = module.memberCount(own);
        const ValueId rest = !module[own].dadd ? ValueId{} : toOwnType ? value : out.extract(value, count);
        std::vector<ValueId> members(module.memberCount(target));
        for (uint32_t member = 0; member < count; ++member) {
            const TypeId type = module.memberType(own, member);
            if (const int32_t other = differentialMember(module, own, differential, member); other >= 0)
                members[toOwnType ? member : other] = reshape(out.extract(value, toOwnType ? other : member),
                                                              primal ? out.extract(primal, member) : primal, type,
                                                              module.memberType(differential, other));
            else if (toOwnType)
                members[member] = orZeroDerivative(out, {}, type);
        }
        if (members.empty())
            return orZero(out, rest, target);
        for (uint32_t member = 0; member < members.size(); ++member)
            if (!members[member])
                members[member] = !rest       ? out.emit(Op::Zero, module.memberType(target, member))
                                  : toOwnType ? rest
                                              : out.extract(rest, member);
        return out.emit(Op::Construct, target, std::move(members));
    }

    ValueId reshapeLeaf(ValueId value, ValueId primal, TypeId target) {
        if (module[target].holdsFloat && module[out.typeOf(value)].holdsFloat)
            return out.convert(value, module[target].scalar);
        return orZero(out, primal && out.typeOf(primal) == target ? primal : ValueId{}, target);
    }

    ValueId reshapeInLoop(ValueId value, ValueId primal, TypeId own, TypeId differential) {
        const TypeId target = toOwnType ? derivativeType(module, own) : differential;
        const Phase phase = std::exchange(out.phase, Phase::Adjoint);
        const ValueId values = out.spill(value);
        const ValueId primals = primal ? out.spill(primal) : primal;
        const ValueId result = out.variable(target);
        forEachIndex(out, target, [&](ValueId index) {
            const auto element = [&](ValueId array) { return out.load(out.elementAddress(array, index)); };
            const ValueId primalElement = primals ? element(primals) : primals;
            const ValueId reshaped =
                reshape(element(values), primalElement, module[own].element, module[differential].element);
            out.store(out.elementAddress(result, index), reshaped);
        });
        out.phase = phase;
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

TypeId derivativeType(Module& module, TypeId id) {
    Type& type = module[id];
    if (!type.holdsOwnSums || type.derivative)
        return type.holdsOwnSums ? type.derivative : id;
    if (type.kind == TypeKind::Array)
        return type.derivative = module.derivedType(TypeKind::Array, derivativeType(module, type.element), type.count);
    std::vector<Field> fields;
    const auto add = [&](std::string name, TypeId member, bool carries) {
        fields.push_back({.name = std::move(name),
                          .type = member,
                          .differentialField = carries ? static_cast<int32_t>(fields.size()) : -1});
    };
    for (uint32_t member = 0; member < type.fields.size(); ++member)
        add(type.fields[member].name, derivativeType(module, type.fields[member].type),
            carriesDerivative(module, id, member));
    if (type.dadd)
        add("rest", type.differential, true);
    return type.derivative = module.structType(type.name + ".derivative", std::move(fields));
}

ValueId toDifferential(Builder& out, ValueId derivative, TypeId type, ValueId primal, TypeId differential) {
    return Reshaper{out, false}.reshape(derivative, primal, type, differential);
}

ValueId fromDifferential(Builder& out, ValueId differential, TypeId type) {
    return Reshaper{out, true}.reshape(differential, {}, type, out.typeOf(differential));
}

ValueId orZeroDerivative(Builder& out, ValueId derivative, TypeId type) {
    return !derivative && out.module()[type].holdsOwnSums ? out.load(derivativeVariable(out, type))
                                                          : orZero(out, derivative, type);
}

ValueId derivativeVariable(Builder& out, TypeId type) {
    const ValueId variable = out.variable(derivativeType(out.module(), type));
    storeZeroDerivative(out, type, variable);
    return variable;
}

void addDerivative(Builder& out, TypeId type, ValueId sum, ValueId term) {
    const Type& info = out.module()[type];
    if (info.dadd) {
        const auto operand = [&](ValueId pointer) {
            return toDifferential(out, out.load(pointer), type, {}, info.differential);
        };
        out.store(sum, fromDifferential(out, out.call(info.dadd, {operand(sum), operand(term)}), type));
    } else if (isAggregate(info) && holdsDerivative(info)) {
        forEachMember(out, type, {sum, term},
                      [&](TypeId member, const auto& parts) { addDerivative(out, member, parts[0], parts[1]); });
    } else if (info.holdsFloat) {
        out.store(sum, out.apply(Op::Add, {out.load(sum), out.load(term)}));
    }
}

void forEachFloat(Builder& out, const std::vector<ValueId>& pointers,
                  const std::function<void(const std::vector<ValueId>&)>& visit) {
    const TypeId type = out.pointeeOf(pointers[0]);
    if (!out.module()[type].holdsFloat)
        return;
    if (!isAggregate(out.module()[type]))
        return visit(pointers);
    forEachMember(out, type, pointers, [&](TypeId, const auto& parts) { forEachFloat(out, parts, visit); });
}

void emitCountdown(Builder& out, ValueId count, uint32_t bound, const std::function<void(ValueId index)>& body) {
    const ValueId counter = out.spill(count);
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

} // namespace slanglens::autodiff
