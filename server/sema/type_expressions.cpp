// Expressions that name types, and generic arguments.

#include "sema/checker.h"
#include "sema/inference.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {

const Type* Checker::checkType(const syntax::Expr& syntax) { return typeOf(checkOperand(syntax)); }

const Type* Checker::typeOf(const Operand& operand) {
    if (operand.type)
        return operand.type;
    if (operand.kind == Operand::Kind::GenericType) {
        Decl* decl = operand.candidates[0].reference.decl;
        if (!ownGenerics(decl)[0]->has(Modifier::Pack))
            return specialize(operand, {}, operand.span);
        return error(Code::GenericArguments, operand.span, "'", decl->name, "' needs generic arguments; write '",
                     decl->name, "<>' for none")
            ->type;
    }
    if (operand.isError())
        return program_.error;
    const std::string_view what = operand.kind == Operand::Kind::Value       ? "a value"
                                  : operand.kind == Operand::Kind::Functions ? "a function"
                                                                             : "a namespace";
    return error(Code::NotAType, operand.span, "'", syntax::spell(operand.span), "' is ", what, ", not a type")->type;
}

const Type* Checker::requireConstant(Expr* value) {
    if (value->type->isFloatScalar())
        value = convert(value, scalarType(program_, Scalar::I32));
    if (const Type* constant = constantOf(program_, *value))
        return constant;
    return error(Code::NotConstant, value->span, "'", syntax::spell(value->span),
                 "' is not an integer that is known at compile time")
        ->type;
}

const Type* Checker::checkConstant(const syntax::Expr& syntax) { return requireConstant(checkExpr(syntax)); }

const Type* Checker::checkGenericArgument(const syntax::Expr& syntax) {
    const Operand operand = checkOperand(syntax);
    return operand.kind == Operand::Kind::Value ? requireConstant(operand.value) : typeOf(operand);
}

const Type* Checker::specialize(const Operand& generic, Types arguments, Span span) {
    const DeclRef partial = generic.candidates[0].reference;
    Inference inference(program_, partial);
    const DeclRef use = inference.give(arguments) ? inference.solve(false) : DeclRef();
    if (!use) {
        record(generic.nameSpan, {partial.decl}, nullptr);
        return error(Code::GenericArguments, span, inference.explanation()())->type;
    }
    if (!isBody_ && sink_ == &stateOf(scope_->module).sink && !scope_->module->isLibrary)
        stateOf(scope_->module).deferredUses.push_back({use, span, scope_, program_.assumptions});
    else if (const auto broken = isBody_ ? brokenConstraint(program_, use) : std::nullopt)
        return error(Code::GenericArguments, span, describeBroken(*broken))->type;
    const Type* type = namedType(program_, use);
    // A parameter that stands for a matrix's layout or a pointer's address space cannot be inferred, as neither is
    // kept.
    if (!partial.decl->syntax)
        for (size_t index = type->arguments.size(); index < use.arguments.size(); ++index)
            if (Decl* dropped = use.arguments[index]->decl;
                use.arguments[index]->is(TypeKind::Parameter) && !dropped->state->value)
                dropped->state->value = partial.decl->generics[index]->state->value;
    if (!partial.decl->syntax && type->is(TypeKind::Pointer)) {
        const int64_t flavour = knownInteger(use.arguments[1]).value_or(0) +
                                accessCount * knownInteger(use.arguments[2]).value_or(anySpace);
        type = intern(program_, {.kind = TypeKind::Pointer, .value = flavour, .arguments = type->arguments});
    }
    if (isShaped(type))
        for (const Type* extent : type->arguments.subspan(1))
            if (knownInteger(extent).value_or(1) < 0)
                return error(Code::GenericArguments, span, "a vector or matrix cannot have ", extent->value,
                             " elements")
                    ->type;
    record(generic.nameSpan, use, type);
    return type;
}

Operand Checker::checkGeneric(const syntax::Expr& syntax) {
    Operand base = checkOperand(*syntax.left);
    TypeList arguments;
    for (const syntax::Expr* argument : syntax.arguments)
        arguments.push_back(checkGenericArgument(*argument));
    if (base.isError() ||
        std::ranges::any_of(arguments, [](const Type* argument) { return argument->is(TypeKind::Error); }))
        return asOperand(failed(syntax.span));
    if (base.kind == Operand::Kind::GenericType)
        return asOperand(specialize(base, arguments, syntax.span), syntax.span);
    if (base.kind != Operand::Kind::Functions)
        return asOperand(error(Code::GenericArguments, syntax.span, "'", syntax::spell(base.span), "' is not generic"));
    base.genericArguments = std::move(arguments);
    base.span = syntax.span;
    return base;
}

const Type* Checker::inferTypeFromArguments(const Operand& generic, Exprs arguments) {
    const DeclRef partial = generic.candidates[0].reference;
    Decl* decl = partial.decl;
    std::vector<std::vector<Decl*>> parameterLists;
    for (Decl* constructor : membersNamed(program_, decl, NAME("__init")))
        parameterLists.push_back(resolve(program_, constructor)->parameters);
    if (parameterLists.empty() && decl->kind == DeclKind::Struct && decl->module->isLibrary)
        parameterLists.emplace_back(fieldsOf(program_, decl).begin(), fieldsOf(program_, decl).end());
    for (const std::vector<Decl*>& parameters : parameterLists) {
        if (parameters.size() != arguments.size() || arguments.empty())
            continue;
        Inference inference(program_, partial);
        for (size_t index = 0; index < arguments.size(); ++index)
            inference.match(parameters[index]->type, arguments[index]->type);
        if (const DeclRef solved = inference.solve())
            return specialize(generic, solved.arguments.subspan(partial.arguments.size()), generic.span);
    }
    return typeOf(generic);
}

const Type* Checker::arrayOf(const Type* element, const syntax::Expr& syntax) {
    if (element->is(TypeKind::Void))
        return error(Code::InvalidDeclaration, syntax.span, "there are no arrays of 'void'")->type;
    if (syntax.arguments.empty())
        return makeType(program_, TypeKind::Array, {element});
    if (syntax.arguments.size() > 1)
        return error(Code::InvalidDeclaration, syntax.span, "each dimension of an array takes its own brackets")->type;
    Expr* size = checkExpr(*syntax.arguments[0]);
    const Type* count = requireConstant(indexValue(size));
    if (knownInteger(count).value_or(0) < 0 || knownInteger(count).value_or(0) > INT32_MAX)
        return error(Code::InvalidDeclaration, size->span, "an array cannot have ", count->value, " elements")->type;
    return count->hasError ? program_.error : makeType(program_, TypeKind::Array, {element, count});
}

Operand Checker::checkTypeForm(const syntax::Expr& syntax) {
    TypeList parts{checkType(*syntax.left)};
    if (syntax.kind == syntax::ExprKind::ModifiedType)
        return asOperand(parts[0], syntax.span);
    for (const syntax::Expr* parameter : syntax.arguments)
        parts.push_back(checkType(*parameter));
    const TypeKind kind = syntax.kind == syntax::ExprKind::PointerType ? TypeKind::Pointer : TypeKind::Function;
    return asOperand(intern(program_, {.kind = kind, .arguments = parts}), syntax.span);
}

} // namespace slanglens::sema
