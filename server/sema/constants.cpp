// Compile-time integers: folding them, and reading them off checked expressions.

#include "sema/declarations.h"
#include "sema/types.h"

#include <algorithm>
#include <cmath>

namespace slanglens::sema {
namespace {

template <class Number>
std::optional<int64_t> compare(Operator op, Number a, Number b) {
    switch (op) {
    case Operator::Less: return a < b;
    case Operator::LessEqual: return a <= b;
    case Operator::Greater: return a > b;
    case Operator::GreaterEqual: return a >= b;
    case Operator::Equal: return a == b;
    case Operator::NotEqual: return a != b;
    default: return std::nullopt;
    }
}

/// `scalar` is the type of the operands.
std::optional<int64_t> evaluate(Operator op, Scalar scalar, int64_t left, int64_t right) {
    left = wrapInteger(scalar, left);
    const uint64_t shift = static_cast<uint64_t>(right) % (uint64_t{8} * byteSize(scalar));
    right = wrapInteger(scalar, right);
    const auto a = static_cast<uint64_t>(left);
    const auto b = static_cast<uint64_t>(right);
    const bool isSigned = isSignedInteger(scalar);
    const auto wrap = [&](uint64_t bits) { return wrapInteger(scalar, static_cast<int64_t>(bits)); };
    switch (op) {
    case Operator::None: return left;
    case Operator::Add: return wrap(a + b);
    case Operator::Subtract: return wrap(a - b);
    case Operator::Multiply: return wrap(a * b);
    case Operator::Divide:
    case Operator::Remainder:
        if (right == 0)
            return std::nullopt;
        if (isSigned && right == -1)
            return op == Operator::Divide ? wrap(0 - a) : 0;
        if (op == Operator::Divide)
            return isSigned ? left / right : wrap(a / b);
        return isSigned ? left % right : wrap(a % b);
    case Operator::ShiftLeft: return wrap(a << shift);
    case Operator::ShiftRight: return isSigned ? left >> shift : wrap(a >> shift);
    case Operator::BitAnd:
    case Operator::And: return wrap(a & b);
    case Operator::BitOr:
    case Operator::Or: return wrap(a | b);
    case Operator::BitXor: return wrap(a ^ b);
    case Operator::Negate: return wrap(0 - a);
    case Operator::Not: return !a;
    case Operator::BitNot: return scalar == Scalar::Bool ? !a : wrap(~a);
    default: return isSigned ? compare(op, left, right) : compare(op, a, b);
    }
}

const Type* operation(Program& program, Operator op, Scalar scalar, Types operands) {
    if (std::ranges::count(operands, nullptr))
        return nullptr;
    const Type* folded =
        foldOperation(program, {.kind = TypeKind::Operation, .scalar = scalar, .op = op, .arguments = operands});
    const bool isNewError = folded->hasError && std::ranges::none_of(operands, &Type::hasError);
    return isNewError ? nullptr : folded;
}

/// Gathers the terms of a sum or the factors of a product.
void flatten(const Type* type, Operator op, TypeList& terms) {
    if (!type->is(TypeKind::Operation) || type->op != op) {
        terms.push_back(type);
        return;
    }
    for (const Type* argument : type->arguments)
        flatten(argument, op, terms);
}

/// Gives `1 + N + 1` and `N + 2` one form, so that types made from them are equal.
const Type* normalize(Program& program, const Type& parts) {
    TypeList terms;
    flatten(&parts, parts.op, terms);
    const int64_t identity = parts.op == Operator::Multiply;
    int64_t constant = identity;
    std::erase_if(terms, [&](const Type* term) {
        if (knownInteger(term))
            constant = evaluate(parts.op, parts.scalar, constant, term->value).value_or(0);
        return term->is(TypeKind::Integer);
    });
    std::ranges::stable_sort(terms, {}, [](const Type* term) { return show(term); });
    if (constant != identity)
        terms.push_back(integerType(program, constant));
    const Type* result = terms[0];
    for (const Type* term : Types(terms).subspan(1)) {
        const Type* pair[] = {result, term};
        result = intern(program, {.kind = parts.kind, .scalar = parts.scalar, .op = parts.op, .arguments = pair});
    }
    return result;
}

std::optional<Scalar> integerScalar(Program& program, const Type* type) {
    if (isEnum(type))
        type = tagType(program, type);
    return type->isIntegerOrBool() ? std::optional(type->scalar) : std::nullopt;
}

bool isConstantVariable(const Expr& expr) {
    const Decl* decl = expr.target.decl;
    return expr.kind == ExprKind::Variable && decl->kind == DeclKind::Variable &&
           (decl->storage == Storage::Constant || decl->has(Modifier::Const) || decl->has(Modifier::Constexpr));
}

bool mentionsConstant(const Type* type) {
    return type->is(TypeKind::Constant) || std::ranges::any_of(type->arguments, mentionsConstant);
}

std::optional<double> realOf(Program& program, const Expr& expr) {
    if (integerScalar(program, expr.type)) {
        const auto integer = knownInteger(constantOf(program, expr));
        return integer ? std::optional(static_cast<double>(*integer)) : std::nullopt;
    }
    if (!expr.type->is(TypeKind::Scalar))
        return std::nullopt;
    const auto rounded = [&](double value) {
        return decodeFloat(expr.type->scalar, encodeFloat(expr.type->scalar, value));
    };
    if (expr.kind == ExprKind::Float)
        return rounded(expr.real);
    if (expr.kind != ExprKind::Convert && expr.kind != ExprKind::Unary && expr.kind != ExprKind::Binary)
        return std::nullopt;
    const auto a = realOf(program, *expr.operands.front());
    const auto b = expr.kind == ExprKind::Binary ? realOf(program, *expr.operands.back()) : a;
    if (!a || !b)
        return std::nullopt;
    switch (expr.op) {
    case Operator::None: return rounded(*a);
    case Operator::Negate: return -*a;
    case Operator::Add: return rounded(*a + *b);
    case Operator::Subtract: return rounded(*a - *b);
    case Operator::Multiply: return rounded(*a * *b);
    case Operator::Divide: return rounded(*a / *b);
    default: return std::nullopt;
    }
}

const Type* convertedConstant(Program& program, const Expr& operand, Scalar scalar) {
    if (!integerScalar(program, operand.type)) {
        const auto real = realOf(program, operand);
        if (!real || !(std::abs(*real) < 9e18))
            return nullptr;
        return integerType(program,
                           scalar == Scalar::Bool ? *real != 0 : wrapInteger(scalar, static_cast<int64_t>(*real)));
    }
    const Type* value = constantOf(program, operand);
    // `N` stays `N` as an int or a uint, so that it can be inferred through either.
    if (value && !knownInteger(value) && byteSize(scalar) >= 4)
        return value;
    return operation(program, Operator::None, scalar, {&value, 1});
}

const Type* operatorConstant(Program& program, const Expr& expr) {
    const auto scalar = integerScalar(program, expr.operands.back()->type);
    if (!scalar && expr.kind == ExprKind::Binary) {
        const auto a = realOf(program, *expr.operands[0]);
        const auto b = realOf(program, *expr.operands[1]);
        const auto result = a && b ? compare(expr.op, *a, *b) : std::nullopt;
        return result ? integerType(program, *result) : nullptr;
    }
    TypeList operands;
    for (const Expr* operand : expr.operands)
        if (!operands.emplace_back(constantOf(program, *operand)))
            return nullptr;
    const auto first = integerScalar(program, expr.operands.front()->type);
    return first ? operation(program, expr.op, *first, operands) : nullptr;
}

} // namespace

const Type* foldOperation(Program& program, const Type& parts) {
    const Types operands = parts.arguments;
    if (operands.size() == 3 && knownInteger(operands[0]))
        return operands[operands[0]->value ? 1 : 2];
    if (std::ranges::any_of(operands, &Type::hasError))
        return program.error;
    if (std::ranges::all_of(operands, [](const Type* operand) { return operand->is(TypeKind::Integer); })) {
        const auto value = evaluate(parts.op, parts.scalar, operands.front()->value, operands.back()->value);
        return value ? integerType(program, *value) : program.error;
    }
    if (parts.op == Operator::Subtract && knownInteger(operands[1]) && isSignedInteger(parts.scalar)) {
        const Type* sum[] = {operands[0], operation(program, Operator::Negate, parts.scalar, operands.last(1))};
        return operation(program, Operator::Add, parts.scalar, sum);
    }
    if (parts.op == Operator::Add || parts.op == Operator::Multiply)
        return normalize(program, parts);
    return intern(program, parts);
}

const Type* valueOf(Program& program, DeclRef constant) {
    const DepthGuard guard(program);
    if (guard.isExceeded() || program.passedLimit != Limit::None)
        return program.error;
    if (constant.decl->isRequirement()) {
        const Type* conformer = conformerOf(constant);
        if (isAbstract(conformer) || isInterface(conformer))
            return makeType(program, TypeKind::Constant, constant);
        constant = resolveRequirement(program, constant);
        if (!constant)
            return program.error;
    }
    Decl* decl = definitionOf(program, constant.decl);
    if (decl->kind == DeclKind::EnumCase)
        return substitute(program, caseValueOf(program, decl), constant);
    if (decl->kind == DeclKind::ValueParameter)
        return substitute(program, parameterType(program, decl), {decl->parent, constant.arguments});
    const bool isRecursiveUse = decl->state->valueStage == Stage::Working && !constant.arguments.empty();
    if (isRecursiveUse || (decl->has(Modifier::Extern) && !decl->syntax->value))
        return makeType(program, TypeKind::Constant, constant);
    if (decl->state->valueStage == Stage::Working) {
        sinkFor(decl).add(Code::RecursiveDefinition, decl->span,
                          concat("the value of '", decl->name, "' depends on itself"));
        return program.error;
    }
    if (!decl->state->value && !decl->state->hasNoValue) {
        const Expr* initializer = initializerOf(program, decl);
        if (!initializer)
            return nullptr;
        // Its own uses inside the initializer stay symbolic.
        const Stage stage = std::exchange(decl->state->valueStage, Stage::Working);
        decl->state->value = constantOf(program, *initializer);
        decl->state->hasNoValue = !decl->state->value;
        decl->state->valueStage = stage;
    }
    const bool isOpen =
        std::ranges::any_of(constant.arguments, [](const Type* argument) { return argument->is(TypeKind::Operation); });
    if (isOpen && decl->state->value && mentionsConstant(decl->state->value))
        return makeType(program, TypeKind::Constant, constant);
    if (!decl->state->value || !decl->state->value->isGeneric || !isTypeContainer(decl->parent))
        return substitute(program, decl->state->value, constant);
    const Type* key = makeType(program, TypeKind::Constant, constant);
    if (const auto known = program.reduced.find(key); known != program.reduced.end())
        return known->second;
    const Type* value = guard.isSpent() ? program.error : substitute(program, decl->state->value, constant);
    if (knownInteger(value) && !key->isGeneric && !key->hasError)
        program.reduced[key] = value;
    return value;
}

const Type* constantOf(Program& program, const Expr& expr) {
    if (expr.type->hasError)
        return program.error;
    if (expr.kind == ExprKind::CompileTime)
        return expr.subject;
    if (expr.kind == ExprKind::Pack && isPack(expr.type)) {
        TypeList elements;
        for (const Expr* operand : expr.operands)
            elements.push_back(constantOf(program, *operand));
        return std::ranges::count(elements, nullptr) ? nullptr : packType(program, elements);
    }
    if (expr.kind == ExprKind::Expand) {
        const Type* pattern = constantOf(program, *expr.operands[0]);
        return pattern ? expandKnown(program, makeType(program, TypeKind::Expand, {pattern})) : nullptr;
    }
    const auto scalar = integerScalar(program, expr.type);
    if (!scalar)
        return nullptr;
    switch (expr.kind) {
    case ExprKind::Integer: return integerType(program, wrapInteger(*scalar, expr.integer));
    case ExprKind::Zero: return integerType(program, 0);
    case ExprKind::Variable: return isConstantVariable(expr) ? valueOf(program, expr.target) : nullptr;
    case ExprKind::Convert: return convertedConstant(program, *expr.operands[0], *scalar);
    case ExprKind::Unary:
    case ExprKind::Binary:
    case ExprKind::ShortCircuit:
    case ExprKind::Conditional: return operatorConstant(program, expr);
    case ExprKind::Index: {
        const DepthGuard guard(program);
        if (guard.isSpent())
            return program.error;
        const Expr& array = *expr.operands[0];
        const Expr* list = isConstantVariable(array) && array.target.arguments.empty()
                               ? initializerOf(program, array.target.decl)
                               : nullptr;
        const auto index = static_cast<size_t>(knownInteger(constantOf(program, *expr.operands[1])).value_or(-1));
        return list && list->kind == ExprKind::Aggregate && index < list->operands.size()
                   ? constantOf(program, *list->operands[index])
                   : nullptr;
    }
    case ExprKind::PackQuery: {
        const Expr& whole = *expr.operands[0];
        const bool isFirst = expr.integer == static_cast<int64_t>(TypeQuery::First);
        return whole.kind == ExprKind::Aggregate
                   ? constantOf(program, *(isFirst ? whole.operands.front() : whole.operands.back()))
                   : nullptr;
    }
    default: return nullptr;
    }
}

} // namespace slanglens::sema
