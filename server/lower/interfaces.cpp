// Values of interface type, and calls that depend on which type one holds.

#include "lower/body.h"
#include "lower/reinterpret.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

/// The word of a packed value's header that holds its tag.
constexpr uint32_t packedTagWord = 2;

} // namespace

ValueId BodyLowering::tagOf(ValueId value, SemaType type) {
    const ValueId first = member(value, 0);
    return types_.unionOf(type).isPacked ? member(first, packedTagWord) : first;
}

ValueId BodyLowering::box(ValueId value, SemaType type, uint32_t tag) {
    const TypeId lowered = types_.lower(type);
    if (types_.unionOf(type).isPacked)
        return createDynamicObject(type, integer(Scalar::U32, tag), value);
    Values members(tag + 2);
    members.front() = integer(Scalar::U32, tag);
    members.back() = value;
    return construct(lowered, std::move(members));
}

ValueId BodyLowering::unbox(ValueId value, SemaType type, uint32_t tag) {
    const Union& alternatives = types_.unionOf(type);
    if (!alternatives.isPacked)
        return member(value, tag + 1);
    const TypeId held = types_.stored(alternatives.members[tag]);
    return reinterpret(*this, member(value, 1), held);
}

ValueId BodyLowering::createDynamicObject(SemaType type, ValueId tag, ValueId payload) {
    if (!isUnion(type))
        unsupported("'createDynamicObject' needs an interface type, and '", sema::show(type), "' is not one");
    types_.receive(type);
    const TypeId lowered = types_.lower(type);
    const Union& alternatives = types_.unionOf(type);
    if (alternatives.isPacked) {
        Values header(packedTagWord + 1);
        header.back() = tag;
        return construct(lowered, {construct(module().memberType(lowered, 0), std::move(header)),
                                   reinterpret(*this, payload, module().memberType(lowered, 1))});
    }
    Values members{tag};
    for (const SemaType held : alternatives.members)
        members.push_back(reinterpret(*this, payload, types_.stored(held)));
    return construct(lowered, std::move(members));
}

/// The last arm also takes any tag that is out of range.
ValueId BodyLowering::switchOnTag(ValueId tag, SemaType type, TypeId result, const std::function<ValueId(Arm)>& arm) {
    const Union& alternatives = types_.unionOf(type);
    const auto count = static_cast<uint32_t>(alternatives.members.size());
    if (count == 0)
        return zero(result);
    const std::function<ValueId(uint32_t)> from = [&](uint32_t first) {
        if (first + 1 == count)
            return arm({alternatives.root, first});
        return choose(binary(Op::Equal, tag, integer(Scalar::U32, first)), result,
                      [&](bool holds) { return holds ? arm({alternatives.root, first}) : from(first + 1); });
    };
    return from(0);
}

ValueId BodyLowering::convertUnion(ValueId value, SemaType from, SemaType to, Arm arm) {
    const auto heldInArm = [&](SemaType type) {
        return isUnion(type) && types_.unionOf(type).root == arm.root ? types_.unionOf(type).members[arm.tag] : nullptr;
    };
    if (heldInArm(from) == to)
        return unbox(value, from, arm.tag);
    if (heldInArm(to) == from)
        return box(value, to, arm.tag);
    const TypeId result = types_.lower(to);
    if (!isUnion(from)) {
        const auto tag = types_.admit(to, from);
        return tag ? box(value, to, *tag) : zero(result);
    }
    const std::vector<SemaType>& members = types_.unionOf(from).members;
    if (const auto only = std::ranges::find(members, to); std::ranges::count(members, to) == 1)
        return unbox(value, from, static_cast<uint32_t>(only - members.begin()));
    return switchOnTag(tagOf(value, from), from, result, [&](Arm inner) {
        const SemaType held = members[inner.tag];
        const bool fits = matches(held, to) || to->is(sema::TypeKind::Associated) || isUnion(held);
        return fits ? convertValue(unbox(value, from, inner.tag), held, to, inner) : zero(result);
    });
}

/// The tag of the first value of that interface, or of an associated type of it, inside the place.
ValueId BodyLowering::findTag(const Place* place, SemaType root) {
    const SemaType type = place->type;
    if (isUnion(type))
        return types_.unionOf(type).root == root ? tagOf(read(place), type) : ValueId{};
    if (type->is(sema::TypeKind::Array))
        return module()[types_.lower(type)].count == 0 ? ValueId{}
                                                       : findTag(project(place, type->element(), {0}), root);
    for (uint32_t field = 0; field < types_.membersOf(type).size(); ++field)
        if (const ValueId tag = findTag(fieldPlace(place, field), root))
            return tag;
    return {};
}

/// For a static member: the tag of the value that it was reached through, or else of the only variable that has one.
ValueId BodyLowering::tagInScope(SemaType type, const sema::Decl& member) {
    const Union& alternatives = types_.unionOf(type);
    if (alternatives.members.size() <= 1)
        return integer(Scalar::U32, 0);
    if (const ValueId tag = witnesses_.empty() ? ValueId{} : findTag(witnesses_.back(), alternatives.root))
        return tag;
    Values tags;
    for (const Place* variable : visible_)
        if (const ValueId tag = findTag(variable, alternatives.root))
            tags.push_back(tag);
    if (tags.size() == 1)
        return tags[0];
    // Every conformer's zero differential gives the same union.
    if (member.name == NAME("dzero"))
        return integer(Scalar::U32, 0);
    unsupported("no one value here says which type's '", member.name, "' is meant; pass the '",
                sema::show(alternatives.root), "' to a generic function, and use it there");
}

ValueId BodyLowering::callDynamically(const Callee& callee, const Places& arguments) {
    const SemaType type = callee.arguments[*callee.opened];
    const Union& alternatives = types_.unionOf(type);
    const TypeId result = types_.lower(callee.signature.result);
    if (alternatives.members.empty())
        return zero(result);
    const auto calleeFor = [&](uint32_t tag) -> const Callee& {
        std::vector<SemaType> generics = withArgument(callee.arguments, *callee.opened, alternatives.members[tag]);
        for (SemaType& other : generics)
            if (other->is(sema::TypeKind::Associated) && types_.unionOf(other).root == alternatives.root)
                other = types_.unionOf(other).members[tag];
        return lowering_.calleeOf({callee.decl, generics}, callee.derivatives);
    };
    ValueId tag;
    for (size_t index = 0; !tag && index < arguments.size(); ++index) {
        const sema::SignatureParameter& parameter = callee.signature.parameters[index];
        if (parameter.direction != sema::Direction::Out &&
            parameter.type != calleeFor(0).signature.parameters[index].type)
            tag = findTag(arguments[index], alternatives.root);
    }
    return switchOnTag(tag ? tag : tagInScope(type, *callee.decl), type, result, [&](Arm arm) {
        const Callee& chosen = calleeFor(arm.tag);
        Places opened;
        for (const Place* argument : arguments) {
            const sema::SignatureParameter& parameter = chosen.signature.parameters[opened.size()];
            const bool isInPlace = argument->type == type && parameter.type == alternatives.members[arm.tag] &&
                                   !alternatives.isPacked && parameter.direction != sema::Direction::Out;
            opened.push_back(isInPlace ? project(argument, parameter.type, {arm.tag + 1})
                                       : converted(argument, parameter.type, arm));
        }
        return convertValue(callWith(chosen, opened), chosen.signature.result, callee.signature.result, arm);
    });
}

/// The value of an interface's `static const` requirement.
ValueId BodyLowering::requiredConstant(DeclRef requirement, SemaType type) {
    const size_t position = conformerPosition(*requirement.decl);
    const SemaType conformer = requirement.arguments[position];
    if (!isUnion(conformer)) {
        const DeclRef met = sema::resolveRequirement(program_, requirement);
        if (!met)
            unsupported("'", sema::show(conformer), "' gives '", requirement.decl->name, "' no value");
        return read(globalPlace(met, type));
    }
    return switchOnTag(tagInScope(conformer, *requirement.decl), conformer, types_.lower(type), [&](Arm arm) {
        const auto arguments =
            withArgument(requirement.arguments, position, types_.unionOf(conformer).members[arm.tag]);
        return requiredConstant({requirement.decl, arguments}, type);
    });
}

bool BodyLowering::matches(SemaType type, SemaType wanted) {
    return type == wanted || (sema::isInterface(wanted) && sema::conformsTo(program_, type, wanted));
}

/// `is` and `as`.
ValueId BodyLowering::testType(const Expr& expr) {
    const SemaType wanted = concrete(expr.subject);
    if (expr.operands.empty())
        return boolean(matches(concrete(expr.target.arguments[0]), wanted));
    const TypeId result = loweredType(expr);
    const auto test = [&](ValueId value, SemaType type) {
        if (!matches(type, wanted))
            return zero(result);
        return expr.kind == sema::ExprKind::Is ? boolean(true)
                                               : construct(result, {boolean(true), convertValue(value, type, wanted)});
    };
    const SemaType type = concrete(expr.operands[0]->type);
    const ValueId operand = value(*expr.operands[0]);
    if (!isUnion(type) || type == wanted)
        return test(operand, type);
    return switchOnTag(tagOf(operand, type), type, result, [&](Arm arm) {
        return test(unbox(operand, type, arm.tag), types_.unionOf(type).members[arm.tag]);
    });
}

} // namespace slanglens::lower
