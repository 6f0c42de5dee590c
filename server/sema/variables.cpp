// The rules on variables: globals, fields and locals.

#include "sema/checker.h"
#include "sema/conformance.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// The part of a constant's initializer that is only known when the program runs, or null.
const Expr* runTimePart(const Expr* value) {
    const Decl* decl = value->target.decl;
    if (value->kind == ExprKind::Variable && decl->storage != Storage::Constant && decl->storage != Storage::Local)
        return value;
    if (value->kind == ExprKind::Call && decl->kind == DeclKind::Function && decl->syntax && !decl->module->isLibrary &&
        !decl->has(Modifier::Constexpr) && !decl->name.text().starts_with("operator"))
        return value;
    for (const Expr* operand : value->operands)
        if (const Expr* part = runTimePart(operand))
            return part;
    return nullptr;
}

bool isStructuredBuffer(const Type* type) {
    return isLibraryType(type, NAME("StructuredBuffer")) || isLibraryType(type, NAME("RWStructuredBuffer"));
}

/// Whether a value of `type` holds, or keeps in a structured buffer, a type that `isWanted` accepts.
template <class Predicate>
bool holds(Program& program, const Type* type, Predicate isWanted, Set<const Type*>& seen) {
    const DepthGuard guard(program);
    if (isWanted(type))
        return true;
    if (type->is(TypeKind::Array) || isStructuredBuffer(type))
        return holds(program, type->element(), isWanted, seen);
    if (!isStruct(type) || isLibraryStruct(type) || !seen.insert(type).second ||
        nestingOf(program, type).kind == Nesting::Kind::Refused || guard.isSpent())
        return false;
    return std::ranges::any_of(fieldsOf(program, type->decl), [&](Decl* field) {
        return holds(program, fieldType(program, type, field), isWanted, seen);
    });
}

/// The field by which a struct holds itself only for these generic arguments, as with `__packBranch`; or null.
const Decl* endlessField(Program& program, const Type* type) {
    if (isLibraryType(type, NAME("ParameterBlock")) || isLibraryType(type, NAME("ConstantBuffer")))
        type = type->element();
    for (Set<const Type*> seen; isStruct(type) && seen.insert(type).second;) {
        const auto fields = fieldsOf(program, type->decl);
        const auto next = std::ranges::find_if(fields, [&](Decl* field) {
            return nestingOf(program, fieldType(program, type, field)).kind == Nesting::Kind::Cyclic;
        });
        if (next == fields.end())
            break;
        const Type* part = fieldType(program, type, *next);
        if (seen.contains(part) && (*next)->type->is(TypeKind::Branch))
            return *next;
        type = part;
    }
    return nullptr;
}

std::string_view modifierProblem(const Decl& variable) {
    const bool isGlobal = variable.parent->kind == DeclKind::Namespace;
    if (variable.storage == Storage::Shared && !isGlobal && !variable.has(Modifier::Static))
        return "a 'groupshared' variable goes outside functions and structs, or is 'static'";
    // The syntax tree does not tell the graphics keywords apart.
    if (variable.has(Modifier::Graphics) && variable.type->is(TypeKind::Pointer) &&
        syntax::spell(variable.syntax->span).find("coherent ") != std::string::npos)
        return "a pointer cannot be 'coherent'; use loadCoherent and storeCoherent";
    if (variable.has(Modifier::Constexpr) && variable.type->is(TypeKind::Pointer))
        return "a pointer cannot be 'constexpr'";
    return {};
}

std::string_view initializerProblem(const Decl& variable) {
    const bool isWritten = variable.syntax->value != nullptr;
    if (variable.isRequirement()) {
        if (variable.storage != Storage::Constant)
            return "a value that an interface requires must be 'static const'";
        if (variable.type->isFloatScalar())
            return "an interface can require only an integer or a bool constant";
        return isWritten ? "a constant that an interface requires cannot have a value" : "";
    }
    if (variable.storage == Storage::Shared && isWritten)
        return "a 'groupshared' variable cannot have an initializer";
    if (variable.has(Modifier::Extern) || variable.has(Modifier::Export))
        return {};
    const bool isSetByHost = !variable.syntax->attributes.empty() || variable.has(Modifier::Graphics);
    if (isWritten && variable.parent->kind == DeclKind::Namespace && !variable.has(Modifier::Static) &&
        (variable.has(Modifier::Const) || variable.has(Modifier::Uniform)) && !isSetByHost)
        return "a global with a value must be 'static'; without that it is a parameter of the kernel";
    return variable.storage == Storage::Constant && !isWritten ? "a 'static const' needs a value" : "";
}

std::string_view typeProblem(Program& program, Decl& variable) {
    const Type* type = variable.type;
    if (type->is(TypeKind::Void) && variable.syntax->type)
        return "a variable cannot be 'void'";
    Set<const Type*> seen;
    if (type->is(TypeKind::Array) &&
        holds(
            program, type->element(), [](const Type* part) { return isLibraryType(part, NAME("ParameterBlock")); },
            seen))
        return "an array cannot hold a 'ParameterBlock'";
    if (type->isUnsizedArray() && variable.parent->kind == DeclKind::Namespace &&
        (variable.storage == Storage::Shared || variable.storage == Storage::Static))
        return "a 'groupshared' or 'static' array needs a size";
    if (variable.storage != Storage::Field)
        return {};
    const Type* owner = selfType(program, variable.parent);
    if (variable.parent->kind == DeclKind::Extension && variable.syntax->attributes.empty())
        return "an 'extern' field of an extension is only for giving that field attributes";
    if (variable.parent->kind == DeclKind::Extension)
        return lookupMember(program, owner, variable.name).empty() && !owner->hasError
                   ? "the extended type has no such field"
                   : "";
    if (type->isUnsizedArray() && fieldsOf(program, variable.parent).back() != &variable && !isStruct(type->element()))
        return "an array without a size must be the last field";
    if (isStructuredBuffer(type) && holds(program, type, [&](const Type* part) { return part == owner; }, seen))
        return "a structured buffer cannot hold the struct that holds it";
    return {};
}

} // namespace

void validateVariable(Program& program, Checker& checker, Decl* variable, const Expr* value) {
    validateAttributes(program, checker, variable);
    if (!validateModifiers(checker, variable))
        return;
    for (const std::string_view problem :
         {modifierProblem(*variable), initializerProblem(*variable), typeProblem(program, *variable)})
        if (!problem.empty()) {
            checker.error(Code::InvalidDeclaration, variable->span, problem);
            return;
        }
    if (const Decl* field = variable->storage == Storage::Uniform ? endlessField(program, variable->type) : nullptr)
        checker.error(Code::RecursiveDefinition, field->module == variable->module ? field->span : variable->span, "'",
                      field->name, "' holds its own struct, so '", variable->name, "' has no end");
    if (!value || variable->storage != Storage::Constant || variable->parent->isCallable())
        return;
    if (const Expr* part = variable->parent->kind == DeclKind::Namespace ? runTimePart(value) : nullptr)
        checker.error(Code::NotConstant, variable->span, "a global 'static const' needs a constant value, and '",
                      syntax::spell(part->span), "' is not one");
    else if (variable->type->is(TypeKind::Scalar))
        valueOf(program, identityRef(program, variable));
}

} // namespace slanglens::sema
