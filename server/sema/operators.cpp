// Operators. Those on built-in types go by rule, and the rest by overload resolution.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool isBitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::BitXor; }
bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }
bool isLogical(Operator op) { return op == Operator::And || op == Operator::Or; }

Name operatorName(Operator op, bool isAssignment = false) {
    static const auto names = [] {
        std::array<std::array<Name, 2>, static_cast<size_t>(Operator::AddressOf) + 1> all;
        for (size_t index = 1; index < all.size(); ++index) {
            const std::string_view text = syntax::spelling(static_cast<Operator>(index));
            all[index] = {Name(concat("operator", text)), Name(concat("operator", text, '='))};
        }
        return all;
    }();
    return names[static_cast<size_t>(op)][isAssignment];
}

/// Why the expression cannot be assigned to.
std::string whyFixed(const Expr* target) {
    const Decl* decl = target->target.decl;
    switch (target->kind) {
    case ExprKind::This: return "the method is not [mutating]";
    case ExprKind::Variable:
        return concat("'", decl->name, "' is ",
                      decl->storage == Storage::Uniform ? "a uniform; declare it 'static' to change it" : "constant");
    case ExprKind::Dereference: return "the pointer is read-only";
    case ExprKind::Storage:
        if (std::ranges::all_of(decl->members, [](const Decl* accessor) { return accessor->name == NAME("get"); }))
            return concat(decl->kind == DeclKind::Property ? concat("'", decl->name, "'") : "the subscript",
                          " has no setter");
        return whyFixed(target->operands[0]);
    case ExprKind::Field:
    case ExprKind::Swizzle:
    case ExprKind::Index:
        if (!target->operands[0]->isAssignable)
            return whyFixed(target->operands[0]);
        return decl ? concat("'", decl->name, "' is constant") : "it names one element twice";
    default: return "it is a value, not a variable";
    }
}

} // namespace

bool Checker::requireAssignable(const Expr* target, std::string_view use) {
    if (!target->isAssignable && !target->type->hasError)
        error(Code::NotAssignable, target->span, "'", syntax::spell(target->span), "' cannot be ", use, ": ",
              whyFixed(target));
    return target->isAssignable;
}

Expr* Checker::enumAsTag(Expr* value) {
    return isEnum(value->type) ? convert(value, tagType(program_, value->type), true) : value;
}

Expr* Checker::builtinBinary(Operator op, Expr* left, Expr* right, Span span) {
    const Type* boolean = scalarType(program_, Scalar::Bool);
    if (left->type->is(TypeKind::Pointer) || right->type->is(TypeKind::Pointer))
        return pointerBinary(op, left, right, span);
    if (left->type->is(TypeKind::None) != right->type->is(TypeKind::None) &&
        (op == Operator::Equal || op == Operator::NotEqual)) {
        Expr* optional = left->type->is(TypeKind::None) ? right : left;
        if (!isLibraryType(optional->type, NAME("Optional")))
            return nullptr;
        Expr* hasValue = makeField(optional, fieldsOf(program_, optional->type->decl)[0], span);
        hasValue->isAssignable = false;
        return op == Operator::NotEqual ? hasValue : builtinUnary(Operator::Not, hasValue, span);
    }
    const Type* type = left->type;
    const Type* rightType = type;
    if (!(isEnum(type) && type == right->type && (isComparison(op) || isBitwise(op)))) {
        if (isShift(op) && (isEnum(left->type) || isEnum(right->type)))
            return nullptr;
        left = enumAsTag(left);
        right = enumAsTag(right);
        type = commonNumericType(program_, left->type, right->type);
        if (!type)
            return nullptr;
        // A vector of a generic floating-point type takes any floating-point scalar.
        if (type->is(TypeKind::Vector) && type->isGeneric && numberKind(program_, type) == NumberKind::Float &&
            isAbstract(type->element()))
            for (Expr** side : {&left, &right})
                if ((*side)->type->isFloatScalar())
                    *side = convert(*side, type, true);
        if (isShift(op)) {
            rightType = withElement(program_, type, elementOrSelf(right->type));
            type = withElement(program_, type, elementOrSelf(left->type));
        }
        if (isLogical(op))
            type = withElement(program_, type, boolean);
        const auto promoted = [&](const Type* operand) {
            const bool staysBool = isBitwise(op) || isLogical(op) || op == Operator::Equal || op == Operator::NotEqual;
            return elementOrSelf(operand) == boolean && !staysBool
                       ? withElement(program_, operand, scalarType(program_, Scalar::I32))
                       : operand;
        };
        type = promoted(type);
        rightType = isShift(op) ? promoted(rightType) : type;
        if ((isBitwise(op) || isShift(op)) &&
            !(hasBits(numberKind(program_, type)) && hasBits(numberKind(program_, rightType))))
            return nullptr;
    }
    const auto convertTo = [&](Expr* operand, const Type* wanted) {
        // Any scalar combines with a matrix, though not any is assigned to one.
        if (wanted->is(TypeKind::Matrix) && operand->type->is(TypeKind::Scalar) && !wanted->element()->isGeneric)
            operand = convert(operand, wanted->element(), isLogical(op));
        return convert(operand, wanted, isLogical(op));
    };
    const ExprKind kind = isLogical(op) && type == boolean ? ExprKind::ShortCircuit : ExprKind::Binary;
    Expr* expr = make(kind, isComparison(op) ? withElement(program_, type, boolean) : type, span,
                      {convertTo(left, type), convertTo(right, rightType)});
    expr->op = op;
    return expr;
}

Expr* Checker::builtinUnary(Operator op, Expr* operand, Span span) {
    if (op != Operator::BitNot)
        operand = enumAsTag(operand);
    const NumberKind kind = isEnum(operand->type) ? NumberKind::Integer : numberKind(program_, operand->type);
    if (op == Operator::Not && operand->type->is(TypeKind::Pointer))
        operand = convert(operand, scalarType(program_, Scalar::Bool));
    else if (kind == NumberKind::NotNumber || (op == Operator::BitNot && !hasBits(kind)))
        return nullptr;
    if (op == Operator::Not || (kind == NumberKind::Bool && op != Operator::BitNot))
        operand = convert(operand,
                          withElement(program_, operand->type,
                                      scalarType(program_, op == Operator::Not ? Scalar::Bool : Scalar::I32)),
                          true);
    if (op == Operator::Plus)
        return make(ExprKind::Sequence, operand->type, span, {operand});
    // A negative literal is a literal, which matters to what it converts to.
    if (op == Operator::Negate && operand->kind == ExprKind::Float) {
        Expr* negated = make(ExprKind::Float, operand->type, span);
        negated->real = -operand->real;
        return negated;
    }
    if (op == Operator::Negate && operand->kind == ExprKind::Integer && operand->type->is(TypeKind::Scalar))
        return makeInteger(
            operand->type,
            wrapInteger(operand->type->scalar, static_cast<int64_t>(0 - static_cast<uint64_t>(operand->integer))),
            span);
    Expr* expr = make(ExprKind::Unary, operand->type, span, {operand});
    expr->op = op;
    return expr;
}

Expr* Checker::overloadedOperator(Name name, Exprs operands, Span span, bool exactOnly,
                                  std::optional<Modifier> fixity) {
    const auto attempt = [&](std::vector<Candidate> candidates, Exprs arguments) -> Expr* {
        std::erase_if(candidates, [&](const Candidate& candidate) {
            const Decl* decl = candidate.reference.decl;
            const bool isOtherFixity =
                fixity && decl->has(*fixity == Modifier::Prefix ? Modifier::Postfix : Modifier::Prefix);
            return (exactOnly && (decl->module->isLibrary || !ownGenerics(decl).empty())) || isOtherFixity ||
                   (isInstanceMember(decl) && !candidate.receiver);
        });
        if (candidates.empty())
            return nullptr;
        const Operand callee{.kind = Operand::Kind::Functions, .candidates = std::move(candidates), .span = span};
        const Fit fit = chooseOverload(callee, arguments);
        return fit.progress == Fit::Progress::Applicable && (!exactOnly || fit.cost == 0)
                   ? finishCall(fit, callee, span)
                   : nullptr;
    };
    // A user's arithmetic operators are functions outside the type.
    std::vector<Candidate> members = memberCandidates(operands[0]->type, operands[0], name);
    if (name != NAME("operator=") && name != NAME("operator[]"))
        std::erase_if(members, [](const Candidate& member) { return !member.reference.decl->module->isLibrary; });
    Expr* call = attempt(std::move(members), operands.subspan(1));
    return call ? call : attempt(lookup(name), operands);
}

Expr* Checker::makeOperator(Operator op, Exprs operands, Span span, Span operatorSpan) {
    if (anyError(operands))
        return failed(span);
    const Name name = operatorName(op);
    const bool mayBeUsers = !scope_->module->isLibrary && program_.userOperators.contains(name);
    Expr* result = mayBeUsers ? overloadedOperator(name, operands, span, true) : nullptr;
    if (!result)
        result = operands.size() == 1 ? builtinUnary(op, operands[0], span)
                                      : builtinBinary(op, operands[0], operands[1], span);
    // A list beside a vector could be a vector or a scalar.
    if (const auto list = std::ranges::find_if(operands, isList);
        !result && list != operands.end() &&
        std::ranges::any_of(operands,
                            [](const Expr* operand) { return isShaped(operand->type) && !operand->type->isGeneric; }) &&
        operands[0]->kind != ExprKind::Current)
        return untypedList(*list);
    if (!result)
        result = overloadedOperator(name, operands, span, false);
    if (result)
        return result;
    for (size_t index = 0; index < operands.size(); ++index)
        if (Expr* inner = unwrap(operands[index])) {
            ExprList unwrapped(operands.begin(), operands.end());
            unwrapped[index] = inner;
            return makeOperator(op, unwrapped, span, operatorSpan);
        }
    const auto isMatrix = [](const Expr* operand) { return operand->type->is(TypeKind::Matrix); };
    const bool meansProduct = op == Operator::Multiply && std::ranges::any_of(operands, isMatrix);
    return error(Code::InvalidOperands, operatorSpan, "'", syntax::spelling(op), "' does not apply to ",
                 join(operands, " and ", [](const Expr* operand) { return quoted(operand->type); }),
                 meansProduct ? "; for a matrix product, use mul(a, b)" : "");
}

Operand Checker::checkBinary(const syntax::Expr& syntax) {
    const Operand left = checkOperand(*syntax.left);
    if (syntax.op == Operator::BitAnd && left.kind == Operand::Kind::Type) {
        TypeList parts;
        for (const Type* side : {left.type, checkType(*syntax.right)}) {
            if (!isInterface(side))
                return asOperand(side->hasError ? failed(syntax.span)
                                                : error(Code::InvalidOperands, syntax.span,
                                                        "'&' joins interfaces, and ", quoted(side), " is not one"));
            const Types inner = side->is(TypeKind::Conjunction) ? side->arguments : Types(&side, 1);
            parts.insert(parts.end(), inner.begin(), inner.end());
        }
        return asOperand(intern(program_, {.kind = TypeKind::Conjunction, .arguments = parts}), syntax.span);
    }
    Expr* const operands[] = {valueOf(left), checkExpr(*syntax.right)};
    if (syntax.op == Operator::Comma)
        return asOperand(make(ExprKind::Sequence, operands[1]->type, syntax.span, operands));
    return asOperand(makeOperator(syntax.op, operands, syntax.span, syntax.anchorSpan()));
}

Expr* Checker::checkUnary(const syntax::Expr& syntax) {
    Expr* operand = checkExpr(*syntax.left);
    if (operand->type->hasError)
        return failed(syntax.span);
    if (syntax.op == Operator::AddressOf && isInterface(operand->type))
        return error(Code::InvalidOperands, syntax.span, "a value of the interface ", quoted(operand->type),
                     " has no address");
    if (syntax.op == Operator::AddressOf)
        return makeAddress(operand, syntax.span);
    const bool isStep = syntax.op == Operator::Increment || syntax.op == Operator::Decrement;
    if (!isStep && syntax.op != Operator::Dereference)
        return makeOperator(syntax.op, {&operand, 1}, syntax.span, syntax.anchorSpan());
    const bool isPostfix = syntax.kind == syntax::ExprKind::Postfix;
    const NumberKind kind = numberKind(program_, operand->type);
    if (!operand->type->is(TypeKind::Pointer) && (kind == NumberKind::NotNumber || kind == NumberKind::Bool)) {
        if (Expr* call = overloadedOperator(operatorName(syntax.op), {&operand, 1}, syntax.span, false,
                                            isPostfix ? Modifier::Postfix : Modifier::Prefix))
            return call;
        if (isStep)
            return error(Code::InvalidOperands, syntax.anchorSpan(), "'", syntax::spelling(syntax.op),
                         "' does not apply to ", quoted(operand->type));
    }
    if (!isStep)
        return makeDereference(operand, syntax.span);
    Expr* one = makeInteger(scalarType(program_, Scalar::I32), 1, syntax.anchorSpan());
    if (kind != NumberKind::NotNumber)
        one = convert(one, elementOrSelf(operand->type), true);
    Expr* update = makeUpdate(syntax.op == Operator::Increment ? Operator::Add : Operator::Subtract, operand, one,
                              syntax.span, syntax.anchorSpan());
    update->givesOldValue = isPostfix;
    return update;
}

Expr* Checker::makeAssign(Expr* target, Expr* value, Span span) {
    if (!requireAssignable(target, "assigned to"))
        return failed(span);
    requireSameObject(target, value);
    return make(ExprKind::Assign, target->type, span, {target, convert(value, target->type)});
}

Expr* Checker::makeUpdate(Operator op, Expr* target, Expr* value, Span span, Span operatorSpan) {
    // The right side takes the target's type first, so `count += 0.5` adds nothing, as in slangc.
    const Type* element = elementOrSelf(target->type);
    if (element->is(Scalar::Bool) && !isBitwise(op))
        return error(Code::InvalidOperands, operatorSpan, "'", syntax::spelling(op), "=' does not apply to ",
                     quoted(target->type));
    if (!isShift(op) && numberKind(program_, element) != NumberKind::NotNumber &&
        numberKind(program_, value->type) != NumberKind::NotNumber &&
        classify(value, withElement(program_, value->type, element)))
        value = convert(value, withElement(program_, value->type, element));
    Expr* const operands[] = {make(ExprKind::Current, target->type, target->span), value};
    Expr* assign = makeAssign(target, makeOperator(op, operands, span, operatorSpan), span);
    assign->readsTarget = true;
    return assign;
}

Expr* Checker::checkAssign(const syntax::Expr& syntax) {
    const Name word = syntax.left->kind == syntax::ExprKind::Name ? syntax.left->name : Name();
    const bool isKeyword = (word == NAME("let") || word == NAME("var")) && lookup(word).empty();
    const Operand left = isKeyword ? asOperand(program_.voidType, syntax.left->span) : checkOperand(*syntax.left);
    if (left.kind == Operand::Kind::Type && !left.isError() && syntax.op == Operator::None) {
        hasNamelessLocal_ = true;
        return error(Code::SyntaxError, syntax.anchorSpan(), "expected a name after '",
                     syntax::spell(syntax.left->span), "'");
    }
    Expr* const operands[] = {valueOf(left), checkExpr(*syntax.right)};
    if (anyError(operands))
        return failed(syntax.span);
    if (syntax.op == Operator::None && isStruct(operands[0]->type) &&
        !lookupMember(program_, operands[0]->type, NAME("operator=")).empty())
        if (Expr* call = overloadedOperator(NAME("operator="), operands, syntax.span, false))
            return call;
    if (syntax.op == Operator::None)
        return makeAssign(operands[0], operands[1], syntax.span);
    const Name name = operatorName(syntax.op, true);
    const bool isBuiltin = numberKind(program_, operands[0]->type) != NumberKind::NotNumber &&
                           numberKind(program_, operands[1]->type) != NumberKind::NotNumber;
    if (!isBuiltin || program_.userOperators.contains(name))
        if (Expr* call = overloadedOperator(name, operands, syntax.span, isBuiltin))
            return call;
    const Type* type = operands[0]->type;
    if (type->is(TypeKind::Scalar) && isList(operands[1]))
        return untypedList(operands[1]);
    const bool needsOverload = (isStruct(type) || isAbstract(type) || type->is(TypeKind::Pointer))
                                   ? numberKind(program_, type) == NumberKind::NotNumber
                                   : type->is(TypeKind::Scalar) && isEnum(operands[1]->type);
    if (needsOverload && !scope_->module->isLibrary)
        return error(Code::InvalidOperands, syntax.anchorSpan(), "there is no '", name, "' for ", quoted(type), " and ",
                     quoted(operands[1]->type), "; write 'a = a ", syntax::spelling(syntax.op), " b'");
    return makeUpdate(syntax.op, operands[0], operands[1], syntax.span, syntax.anchorSpan());
}

} // namespace slanglens::sema
