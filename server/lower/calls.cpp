#include "lower/body.h"

#include <algorithm>

namespace slanglens::lower {

using sema::Direction;
using sema::TypeKind;

Access accessFor(Direction direction) {
    if (direction == Direction::In || direction == Direction::ConstRef)
        return Access::Read;
    return direction == Direction::Ref ? Access::Address : Access::Write;
}

/// Evaluates the operands for the callee's first parameters. A pack fills several.
Places BodyLowering::argumentsOf(const Callee& callee, std::span<Expr* const> operands) {
    const std::vector<sema::SignatureParameter>& parameters = callee.signature.parameters;
    Places arguments;
    for (const Expr* operand : operands) {
        const SemaType type = concrete(operand->type);
        const bool hasParameter = arguments.size() < parameters.size();
        const Direction direction = hasParameter ? parameters[arguments.size()].direction : Direction::In;
        const Place* argument = direction == Direction::In && !type->is(TypeKind::Pack)
                                    ? valuePlace(type, value(*operand))
                                    : place(*operand, accessFor(direction));
        if (type->is(TypeKind::Pack))
            splice(argument, arguments);
        else
            arguments.push_back(argument);
    }
    return arguments;
}

ValueId BodyLowering::callExpression(const Expr& expr) {
    const Callee& callee = lowering_.calleeOf(concrete(expr.target), expr.derivatives);
    return callWith(callee, argumentsOf(callee, expr.operands));
}

ValueId BodyLowering::callValue(const Expr& expr) {
    const Callee* callee = lowering_.functionOfType(typeOf(value(*expr.operands[0])));
    if (!callee)
        unsupported("which function this is must be known where it is called");
    if (!callee->signature.hasThis)
        return callWith(*callee, argumentsOf(*callee, expr.operands.subspan(1)));
    // A lambda that captures nothing: the function value stands in for its empty object.
    Places arguments{valuePlace(callee->signature.parameters[0].type, {})};
    for (const Expr* operand : expr.operands.subspan(1))
        arguments.push_back(valuePlace(concrete(operand->type), value(*operand)));
    return callWith(*callee, arguments);
}

ValueId BodyLowering::callWith(const Callee& declared, const Places& arguments) {
    if (arguments.size() != declared.signature.parameters.size())
        unsupported("this call gives '", displayName(*declared.decl), "' ", counted(arguments.size(), "argument"),
                    ", and it takes ", declared.signature.parameters.size());
    if (declared.opened)
        return callDynamically(declared, arguments);
    const Callee& callee = declared.derivatives.empty() ? lowering_.implementationOf(declared) : declared;
    if (callee.opened)
        return callDynamically(callee, arguments);
    return callee.isInPlace ? primitive(callee, arguments) : invoke(callee, arguments);
}

ValueId BodyLowering::invoke(const Callee& callee, const Places& arguments) {
    Passing passing = pass(callee, arguments);
    const FunctionId target = lowering_.instanceOf(callee, passing.refinements);
    const ValueId failed = callee.errorType ? variable(boolType) : ValueId{};
    const ValueId error = callee.errorType ? variable(types_.stored(callee.errorType)) : ValueId{};
    if (callee.errorType)
        passing.operands.insert(passing.operands.end(), {failed, error});
    for (size_t index = 0; index < passing.operands.size(); ++index)
        expect(passing.operands[index], module()[target].parameters[index].type);
    const ValueId result = call(target, std::move(passing.operands));
    copyBack(passing);
    if (callee.errorType) {
        open(Op::If, {load(failed)});
        raise(load(error), callee.errorType);
        close();
    }
    return result;
}

/// The variable or `out` or `inout` parameter that a pointer leads into; none if others might reach that memory.
ValueId BodyLowering::localRootOf(ValueId pointer) const {
    pointer = ir::baseAddress(function(), pointer);
    if (function()[pointer].op != Op::Parameter)
        return function()[pointer].op == Op::Variable ? pointer : ValueId{};
    const ir::Direction direction = function().parameters[pointer.index].direction;
    return direction == ir::Direction::Out || direction == ir::Direction::InOut ? pointer : ValueId{};
}

BodyLowering::Passing BodyLowering::pass(const Callee& callee, const Places& arguments) {
    Passing passing;
    Values roots;
    for (const Place* argument : arguments) {
        const sema::SignatureParameter& parameter = callee.signature.parameters[passing.operands.size()];
        const Direction direction = parameter.direction;
        const bool isMemory = argument->kind == PlaceKind::Memory;
        const ValueId root = isMemory ? localRootOf(argument->value) : ValueId{};
        const bool canShare = isMemory && !root && !callee.isDifferentiable;
        Refinement refinement;
        ValueId operand = argument->value;
        if (direction == Direction::In || (direction == Direction::ConstRef && (!canShare || callee.primitive))) {
            operand = readStored(argument);
            refinement = refine(parameter.type, operand);
        } else if (isMemory && (direction == Direction::Ref || callee.primitive)) {
            roots.push_back(root);
        } else if (canShare) {
            refinement.isReference = true;
        } else if (root && std::ranges::find(roots, root) == roots.end()) {
            roots.push_back(root);
        } else {
            const bool startsEmpty = direction == Direction::Out && !parameter.type->isUnsizedArray();
            operand = startsEmpty ? variable(types_.stored(parameter.type)) : spill(readStored(argument));
            passing.copies.emplace_back(argument, operand);
        }
        if (parameter.type->isUnsizedArray() && !refinement.type)
            refinement.type = pointeeOf(operand);
        passing.operands.push_back(operand);
        passing.refinements.push_back(refinement);
    }
    if (!callee.derivatives.empty())
        passing.refinements.clear();
    return passing;
}

Refinement BodyLowering::refine(SemaType declared, ValueId value) {
    if (declared->isUnsizedArray() || declared->is(TypeKind::Function))
        return {typeOf(value)};
    if (typeOf(value) == ir::Module::stringType() && bitsOf(value))
        return {.known = static_cast<uint32_t>(*bitsOf(value))};
    if (isUnion(declared) && function()[value].op == Op::Construct)
        if (const auto tag = bitsOf(tagOf(value, declared)); tag && *tag < types_.unionOf(declared).members.size())
            return {.known = static_cast<uint32_t>(*tag)};
    return {};
}

void BodyLowering::copyBack(const Passing& passing) {
    for (const auto& [argument, copy] : passing.copies)
        write(argument, load(copy));
}

void BodyLowering::lowerAdapter(const Callee& wanted, const Callee& actual) {
    const std::vector<sema::SignatureParameter>& given = wanted.signature.parameters;
    const std::vector<sema::SignatureParameter>& taken = actual.signature.parameters;
    Places arguments;
    for (const sema::SignatureParameter& parameter : taken) {
        const size_t fromEnd = taken.size() - arguments.size();
        if (fromEnd > given.size()) {
            arguments.push_back(valuePlace(parameter.type, {}));
            continue;
        }
        const auto index = static_cast<uint32_t>(given.size() - fromEnd);
        const bool isPointer = accessFor(given[index].direction) != Access::Read;
        const Place* argument =
            converted(isPointer ? memoryPlace(given[index].type, {index}) : valuePlace(given[index].type, {index}),
                      parameter.type);
        // A pair whose primal alone is taken gets no gradient.
        if (isPointer && argument->kind == PlaceKind::Converted && accessFor(parameter.direction) == Access::Read)
            write(argument, read(argument));
        arguments.push_back(argument);
    }
    returnValue(convertValue(callWith(actual, arguments), actual.signature.result, wanted.signature.result));
}

ValueId BodyLowering::dispatchKernel(const Expr& expr) {
    if (!sema::isCudaKernel(*expr.target.decl))
        unsupported("'", expr.target.decl->name, "' cannot be dispatched, since it is not a [CUDAKernel]");
    const Callee& kernel = lowering_.calleeOf(concrete(expr.target), expr.derivatives);
    Values operands;
    for (const Expr* size : expr.operands.first(2))
        flatten(cast(value(*size), module().derivedType(ir::TypeKind::Vector, uintType, 3)), operands);
    for (const Expr* argument : expr.operands.subspan(2))
        operands.push_back(value(*argument));
    const uint32_t entry = lowering_.dispatchedEntry(kernel);
    const std::vector<ir::Parameter>& parameters = module()[module().entries[entry].function].parameters;
    const auto fits = [&](ValueId argument, const ir::Parameter& parameter) {
        return typeOf(argument) == parameter.type;
    };
    if (!std::ranges::equal(std::span(operands).subspan(6), parameters, fits))
        unsupported("these arguments cannot be passed to the kernel '", kernel.decl->name, "'");
    return emit(Op::Dispatch, voidType, std::move(operands), entry);
}

} // namespace slanglens::lower
