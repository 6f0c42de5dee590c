// Types and declarations as text.

#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

constexpr std::string_view directions[] = {"", "out ", "inout ", "__ref ", "__constref "};

std::string showList(Types types) {
    return join(types, ", ", [](const Type* type) { return show(type); });
}

std::string showArguments(const Decl* decl, Types arguments) {
    const auto own = ownGenerics(decl);
    if (own.empty() || arguments.size() <= own.back()->index)
        return {};
    return concat('<', showList(arguments.subspan(own.front()->index, own.size())), '>');
}

std::string showQualified(const Decl* decl, Types arguments) {
    const Decl* parent = decl->parent;
    std::string text;
    if (parent && parent->name && !parent->isCallable() && parent->kind != DeclKind::Interface)
        text = showQualified(parent, arguments) + '.';
    const std::string_view name = decl->name.text();
    return concat(text, name.starts_with('$') ? "(unnamed)" : name, showArguments(decl, arguments));
}

std::string showShaped(const Type* type) {
    const Types extents = type->arguments.subspan(1);
    const bool isShort = type->element()->is(TypeKind::Scalar) && std::ranges::all_of(extents, [](const Type* extent) {
                             return knownInteger(extent) && extent->value >= 1 && extent->value <= 4;
                         });
    if (isShort)
        return show(type->element()) + join(extents, "x", [](const Type* extent) { return extent->value; });
    return concat(type->is(TypeKind::Vector) ? "vector<" : "matrix<", showList(type->arguments), '>');
}

std::string showOperation(const Type* type) {
    const auto operand = [&](size_t index) {
        const Type* inner = type->arguments[index];
        return inner->is(TypeKind::Operation) ? concat('(', show(inner), ')') : show(inner);
    };
    if (type->arguments.size() == 3)
        return concat(operand(0), " ? ", operand(1), " : ", operand(2));
    if (type->arguments.size() == 2)
        return concat(operand(0), ' ', syntax::spelling(type->op), ' ', operand(1));
    if (type->op == Operator::None)
        return concat(scalarName(type->scalar), '(', show(type->element()), ')');
    return concat(syntax::spelling(type->op), operand(0));
}

std::string showGenerics(Program& program, DeclRef reference) {
    Decl* decl = reference.decl;
    if (ownGenerics(decl).empty())
        return {};
    if (reference.arguments.size() > ownGenerics(decl).back()->index &&
        !mentions(reference.arguments[ownGenerics(decl).back()->index], ownGenerics(decl).back()))
        return showArguments(decl, reference.arguments);
    return concat('<', join(ownGenerics(decl), ", ", [&](Decl* parameter) { return show(program, {parameter}); }), '>');
}

std::string showParameter(Program& program, Decl* parameter, DeclRef context) {
    std::string text =
        concat(parameter->has(Modifier::NoDiff) ? "no_diff " : "", directions[static_cast<int>(parameter->direction)],
               show(substitute(program, parameter->type, context)), ' ', parameter->name);
    if (parameter->hasWrittenValue())
        append(text, " = ", syntax::spell(parameter->syntax->value->span));
    return text;
}

std::string showVariable(Program& program, DeclRef reference, const std::string& type) {
    Decl* decl = reference.decl;
    std::string text =
        concat(decl->has(Modifier::Static) ? "static " : "", decl->has(Modifier::GroupShared) ? "groupshared " : "",
               decl->has(Modifier::Const) ? "const " : "", type, ' ', decl->name);
    if (decl->storage == Storage::Constant && decl->type->isIntegerScalar() && decl->generics.empty())
        if (const auto value = knownInteger(valueOf(program, reference)))
            append(text, " = ", *value);
    return text;
}

} // namespace

std::string show(const Type* type) {
    constexpr int largestShown = 200;
    if (type->size > largestShown)
        return type->is(TypeKind::Nominal) ? concat(type->decl->name, "<...>") : "...";
    switch (type->kind) {
    case TypeKind::Error: return "?";
    case TypeKind::Void: return "void";
    case TypeKind::Scalar:
        return std::string(!type->value ? scalarName(type->scalar) : type->is(Scalar::I64) ? "intptr_t" : "uintptr_t");
    case TypeKind::Vector:
    case TypeKind::Matrix: return showShaped(type);
    case TypeKind::Array: return concat(show(type->element()), '[', showList(type->arguments.subspan(1)), ']');
    case TypeKind::Pointer: return show(type->element()) + '*';
    case TypeKind::Tuple: return concat("Tuple<", show(type->element()), '>');
    case TypeKind::Nominal:
    case TypeKind::Constant: return showQualified(type->decl, type->arguments);
    case TypeKind::Conjunction: return join(type->arguments, " & ", [](const Type* part) { return show(part); });
    case TypeKind::Function:
        return concat("functype(", showList(type->arguments.subspan(1)), ") -> ", show(type->element()));
    case TypeKind::Parameter: return concat(type->decl->name);
    case TypeKind::Associated: return concat(show(conformerOf(refOf(type))), '.', type->decl->name);
    case TypeKind::Pack: return showList(type->arguments);
    case TypeKind::Expand: return "expand " + show(type->element());
    case TypeKind::Each: return "each " + show(type->element());
    case TypeKind::Integer: return std::to_string(type->value);
    case TypeKind::Operation: return showOperation(type);
    case TypeKind::Query: return concat(typeQueryNames[type->value], '(', showList(type->arguments), ')');
    case TypeKind::Branch: return concat("__packBranch(", showList(type->arguments), ')');
    case TypeKind::NullPointer: return "nullptr";
    case TypeKind::None: return "none";
    case TypeKind::InitializerList: return "{...}";
    }
    return {};
}

std::string show(const SignatureParameter& parameter) {
    return concat(directions[static_cast<int>(parameter.direction)], show(parameter.type));
}

std::string show(const Signature& signature) {
    const auto showOne = [](const SignatureParameter& parameter) { return show(parameter); };
    return concat(show(signature.result), " (", join(signature.parameters, ", ", showOne), ')');
}

std::string show(Program& program, DeclRef reference) {
    Decl* decl = resolve(program, reference.decl);
    if (decl->kind == DeclKind::Error)
        return concat(decl->name);
    const std::string type = decl->type ? show(substitute(program, decl->type, reference)) : std::string();
    const std::string generics = showGenerics(program, reference);
    const std::string parameters =
        join(decl->parameters, ", ", [&](Decl* parameter) { return showParameter(program, parameter, reference); });
    switch (decl->kind) {
    case DeclKind::Function:
    case DeclKind::Accessor: return concat(type, ' ', decl->name, generics, '(', parameters, ')');
    case DeclKind::Constructor: return concat(type, generics, '(', parameters, ')');
    case DeclKind::Subscript: return concat("__subscript", generics, '(', parameters, ") -> ", type);
    case DeclKind::Property: return concat("property ", type, ' ', decl->name);
    case DeclKind::Variable: return showVariable(program, reference, type);
    case DeclKind::Parameter: return showParameter(program, decl, reference);
    case DeclKind::EnumCase: return concat(type, '.', decl->name, " = ", show(valueOf(program, reference)));
    case DeclKind::Struct: return concat("struct ", decl->name, generics);
    case DeclKind::Interface: return concat("interface ", decl->name, generics);
    case DeclKind::Enum: return concat("enum ", decl->name, " : ", type);
    case DeclKind::Extension: return concat("extension", generics, ' ', type);
    case DeclKind::Namespace: return concat("namespace ", decl->name);
    case DeclKind::AssociatedType: return concat("associatedtype ", decl->name);
    case DeclKind::TypeAlias: return decl->syntax ? concat("typealias ", decl->name, generics, " = ", type) : type;
    case DeclKind::ValueParameter:
        return concat(decl->has(Modifier::Pack) ? "let each " : "let ", decl->name, " : ", type);
    default: {
        std::string text = concat(decl->has(Modifier::Pack) ? "each " : "", decl->name);
        if (decl->syntax && !decl->syntax->bases.empty())
            append(text, " : ", join(decl->syntax->bases, " & ", [](const syntax::Expr* base) {
                       return syntax::spell(base->span);
                   }));
        return text;
    }
    }
}

} // namespace slanglens::sema
