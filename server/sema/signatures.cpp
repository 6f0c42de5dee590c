// Works out the types in a declaration's header, on demand.

#include "sema/checker.h"
#include "sema/conformance.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool isNoDiffType(const syntax::Expr* type) { return type && type->kind == syntax::ExprKind::NoDiff; }

void resolveVariable(Program& program, Decl* decl) {
    const syntax::Decl& syntax = *decl->syntax;
    Checker checker(program, decl);
    decl->type = syntax.type ? checker.checkType(*syntax.type) : nullptr;
    const bool isUnsized = decl->type && decl->type->isUnsizedArray() && syntax.value;
    if (!decl->type || isUnsized) {
        Expr* value = syntax.value ? checker.checkExpr(*syntax.value) : nullptr;
        decl->type = checker.checkInitializer(syntax, decl->type, value);
        decl->state->initializer = value;
        decl->state->valueStage = Stage::Done;
    }
    if (!syntax.bitWidth || decl->type->hasError)
        return;
    const int64_t width = knownInteger(checker.checkConstant(*syntax.bitWidth)).value_or(1);
    if (syntax.bitWidth->kind == syntax::ExprKind::Float)
        checker.error(Code::InvalidDeclaration, syntax.bitWidth->span, "the width of a bit field must be an integer");
    else if (!decl->type->isIntegerScalar())
        checker.error(Code::InvalidDeclaration, decl->span, "a bit field must have an integer type");
    else if (width < 0 || width > int64_t{8} * byteSize(decl->type->scalar))
        checker.error(Code::InvalidDeclaration, decl->span, quoted(decl->type), " cannot hold ", width, " bits");
    else
        decl->bitWidth = static_cast<uint8_t>(width);
}

Direction directionOfThis(const Decl* function) {

    if (function->isMarked(NAME("__ref")) || function->has(Modifier::Ref))
        return Direction::Ref;
    const bool mutatesByDefault = function->kind == DeclKind::Accessor && function->name != NAME("get");
    return function->isMarked(NAME("mutating")) || (mutatesByDefault && !function->isMarked(NAME("nonmutating")))
               ? Direction::InOut
               : Direction::In;
}

void resolveFunction(Program& program, Decl* decl) {
    Checker checker(program, decl);
    Decl* container = decl->kind == DeclKind::Accessor ? decl->parent->parent : decl->parent;
    const Type* self = isTypeContainer(container) ? selfType(program, container) : program.error;
    if (isInstanceMember(decl) || decl->kind == DeclKind::Constructor) {
        decl->thisType = self;
        decl->direction = decl->isCallable() ? directionOfThis(decl) : Direction::In;
    }
    if (decl->kind == DeclKind::Accessor) {
        const Type* stored = resolve(program, decl->parent)->type;
        const bool isSetter = decl->name == NAME("set");
        decl->type = isSetter ? program.voidType : stored;
        if (decl->parent->has(Modifier::NoDiff))
            decl->modifiers.add(Modifier::NoDiff);
        for (Decl* parameter : decl->parameters) {
            const bool isIndex = parameter->index < decl->parent->parameters.size();
            if (!isIndex && parameter->syntax && parameter->syntax->type)
                continue;
            const Decl* model = isIndex ? decl->parent->parameters[parameter->index] : decl->parent;
            parameter->type = model->type;
            parameter->direction = isIndex ? model->direction : Direction::In;
            if (model->has(Modifier::NoDiff))
                parameter->modifiers.add(Modifier::NoDiff);
            parameter->state->signature = Stage::Done;
        }
    } else if (decl->kind == DeclKind::Constructor) {
        decl->type = self;
    } else {
        decl->type = decl->syntax->type ? checker.checkType(*decl->syntax->type) : program.voidType;
    }
    for (Decl* parameter : decl->parameters)
        resolve(program, parameter);
    if (decl->syntax && decl->syntax->errorType)
        decl->errorType = checker.checkType(*decl->syntax->errorType);
}

void resolveEnum(Program& program, Decl* decl) {
    decl->type = scalarType(program, Scalar::I32);
    for (const Base& base : basesOf(program, decl))
        if (base.type->isIntegerOrBool())
            decl->type = base.type;
}

void resolveHeader(Program& program, Decl* decl) {
    const syntax::Expr* written = decl->syntax ? decl->syntax->type : nullptr;
    if (isNoDiffType(written))
        decl->modifiers.add(Modifier::NoDiff);
    switch (decl->kind) {
    case DeclKind::Function:
    case DeclKind::Constructor:
    case DeclKind::Subscript:
    case DeclKind::Property:
    case DeclKind::Accessor: return resolveFunction(program, decl);
    case DeclKind::Variable: return resolveVariable(program, decl);
    case DeclKind::Enum: return resolveEnum(program, decl);
    case DeclKind::Error: decl->type = program.error; return;
    case DeclKind::EnumCase:
        decl->type = decl->parent->kind == DeclKind::Enum ? selfType(program, decl->parent) : program.error;
        return;
    case DeclKind::ValueParameter:
        decl->type = written ? Checker(program, decl->parent).checkType(*written) : scalarType(program, Scalar::I32);
        return;
    case DeclKind::Parameter: decl->direction = directionOf(decl->modifiers); [[fallthrough]];
    case DeclKind::TypeAlias:
    case DeclKind::Extension: decl->type = written ? Checker(program, decl).checkType(*written) : program.error; return;
    case DeclKind::Struct:
    case DeclKind::AssociatedType: decl->type = written ? Checker(program, decl).checkType(*written) : nullptr; return;
    default: return;
    }
}

} // namespace

Direction directionOf(syntax::Modifiers modifiers) {
    if (modifiers.has(Modifier::Ref))
        return Direction::Ref;
    if (modifiers.has(Modifier::ConstRef))
        return Direction::ConstRef;
    return !modifiers.has(Modifier::Out) ? Direction::In
           : modifiers.has(Modifier::In) ? Direction::InOut
                                         : Direction::Out;
}

Decl* resolve(Program& program, Decl* decl) {
    DeclState& state = *decl->state;
    if (state.signature == Stage::Done)
        return decl;
    // A type's header may name its members, and looking up any name inside the type needs that header.
    if (Decl* container = state.signature == Stage::Pending ? enclosingType(decl->parent) : nullptr) {
        if (container->state->constraintStage == Stage::Pending)
            constraintsOf(program, container);
        if (container->state->baseStage == Stage::Pending && container->state->constraintStage != Stage::Working)
            basesOf(program, container);
    }
    if (state.signature == Stage::Working && !decl->type && (decl->kind != DeclKind::Struct || decl->syntax->type)) {
        sinkFor(decl).add(Code::RecursiveDefinition, decl->span,
                          concat("the type of '", decl->name, "' depends on itself"));
        decl->type = program.error;
    }
    for (Decl* parameter : decl->parameters)
        if (state.signature == Stage::Working && !parameter->type)
            parameter->type = program.error;
    once(program, state.signature, [&] {
        const DepthGuard guard(program);
        if (guard.isExceeded())
            decl->type = program.error;
        else
            resolveHeader(program, decl);
    });
    return decl;
}

const Type* defaultOf(Program& program, Decl* parameter) {
    const syntax::Decl* syntax = parameter->syntax;
    const syntax::Expr* written = !syntax                                      ? nullptr
                                  : parameter->kind == DeclKind::TypeParameter ? syntax->type
                                                                               : syntax->value;
    if (written)
        once(program, parameter->state->valueStage,
             [&] { parameter->state->value = Checker(program, parameter->parent).checkGenericArgument(*written); });
    return parameter->state->value;
}

const Type* caseValueOf(Program& program, Decl* enumCase) {
    if (enumCase->state->valueStage == Stage::Working)
        sinkFor(enumCase).add(Code::RecursiveDefinition, enumCase->span,
                              concat("the value of '", enumCase->name, "' depends on itself"));
    once(program, enumCase->state->valueStage, [&] {
        Decl* owner = resolve(program, enumCase->parent);
        if (owner->kind != DeclKind::Enum)
            return;
        Checker checker(program, enumCase);
        if (const syntax::Expr* written = enumCase->syntax->value) {
            enumCase->state->value = checker.requireConstant(checker.convert(checker.checkExpr(*written), owner->type));
            return;
        }
        // Counts from the nearest case above whose value is written or known.
        const bool isFlags = owner->attribute(NAME("Flags"));
        const Type* value = integerType(program, isFlags);
        int64_t steps = 0;
        if (enumCase->index == UINT32_MAX)
            for (size_t position = 0; position < owner->members.size(); ++position)
                if (owner->members[position]->kind == DeclKind::EnumCase)
                    owner->members[position]->index = static_cast<uint32_t>(position);
        for (size_t above = enumCase->index; above-- > 0;) {
            Decl* previous = owner->members[above];
            steps += previous->kind == DeclKind::EnumCase;
            if (previous->kind == DeclKind::EnumCase && (previous->state->value || previous->syntax->value)) {
                value = caseValueOf(program, previous);
                break;
            }
        }
        const bool startsFlags = isFlags && knownInteger(value) == 0;
        const Type* operands[] = {startsFlags ? integerType(program, 1) : value,
                                  integerType(program, steps - startsFlags)};
        enumCase->state->value = foldOperation(program, {.kind = TypeKind::Operation,
                                                         .scalar = owner->type->scalar,
                                                         .op = isFlags ? Operator::ShiftLeft : Operator::Add,
                                                         .arguments = operands});
    });
    return enumCase->state->value ? enumCase->state->value : program.error;
}

std::span<Decl* const> fieldsOf(Program& program, Decl* structDecl) {
    std::vector<Decl*>& fields = structDecl->state->fields;
    if (structDecl->state->isSynthesized)
        return fields;
    once(program, structDecl->state->fieldStage, [&] {
        std::vector<Decl*> found;
        if (const Type* base =
                baseStruct(program, makeType(program, TypeKind::Nominal, identityRef(program, structDecl)))) {
            found.push_back(synthesize(program.arena, DeclKind::Variable, NAME("$base"), structDecl, structDecl->span));
            found.back()->storage = Storage::Field;
            found.back()->type = base;
        }
        for (Decl* member : structDecl->members)
            if (member->kind == DeclKind::Variable && member->storage == Storage::Field)
                found.push_back(member);
        for (Decl* field : found) {
            field->index = static_cast<uint32_t>(fields.size());
            fields.push_back(field);
        }
        for (Decl* field : found)
            if (field->state->signature == Stage::Pending)
                resolve(program, field);
    });
    return fields;
}

} // namespace slanglens::sema
