#include "sema/conformance.h"
#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

const Type* simplifyPack(Program& program, Types elements) {
    TypeList flat;
    for (const Type* element : elements) {
        if (element->is(TypeKind::Pack))
            flat.insert(flat.end(), element->arguments.begin(), element->arguments.end());
        else
            flat.push_back(element);
    }
    if (flat.size() == 1 && isPack(flat[0]))
        return flat[0];
    return intern(program, {.kind = TypeKind::Pack, .arguments = flat});
}

const Type* simplifyCount(Program& program, const Type& parts) {
    const Type* subject = parts.element();
    if (subject->is(TypeKind::Vector) || (subject->is(TypeKind::Array) && subject->arguments.size() == 2))
        return subject->arguments[1];
    if (subject->is(TypeKind::Tuple) || subject->is(TypeKind::Expand)) {
        const Type* pack = subject->is(TypeKind::Tuple) ? subject->element() : expandedPack(subject);
        return simplify(program, {.kind = parts.kind, .value = parts.value, .arguments = {&pack, 1}});
    }
    if (subject->is(TypeKind::Pack) && std::ranges::none_of(subject->arguments, isPack))
        return integerType(program, static_cast<int64_t>(subject->arguments.size()));
    return intern(program, parts);
}

const Type* simplifyQuery(Program& program, const Type& parts) {
    const auto query = static_cast<TypeQuery>(parts.value);
    const Type* subject = parts.element();
    if (subject->hasError)
        return program.error;
    if (query >= TypeQuery::ShapePermute)
        return foldShape(program, parts);
    if (query == TypeQuery::CountOf)
        return simplifyCount(program, parts);
    if (query == TypeQuery::SizeOf || query == TypeQuery::AlignOf) {
        const auto layout = std::ranges::any_of(parts.arguments, &Type::isGeneric)
                                ? std::nullopt
                                : layoutOf(program, subject, parts.arguments.back());
        return layout ? integerType(program, query == TypeQuery::SizeOf ? layout->size : layout->alignment)
                      : intern(program, parts);
    }
    const Types elements = elementsOf(program, subject);
    const bool isFront = query == TypeQuery::First || query == TypeQuery::TrimFirst;
    if (elements.empty())
        return query >= TypeQuery::TrimFirst ? subject : program.error;
    const Type* end = isFront ? elements.front() : elements.back();
    if (isPack(end))
        return intern(program, parts);
    return query < TypeQuery::TrimFirst ? end : packType(program, elements.subspan(isFront, elements.size() - 1));
}

/// Which argument of a `?:` or a Branch applies, once its first is known.
std::optional<size_t> chosenSide(TypeKind kind, const Type* first) {
    if (kind == TypeKind::Operation && knownInteger(first))
        return first->value ? 1 : 2;
    if (kind != TypeKind::Branch || !first->is(TypeKind::Pack))
        return std::nullopt;
    if (first->arguments.empty())
        return 1;
    return std::ranges::all_of(first->arguments, isPack) ? std::nullopt : std::optional<size_t>(2);
}

const Type* substituteExpand(Program& program, const Type* expand, DeclRef context) {
    const Type* pattern = expand->element();
    const Type* pack = substitute(program, expandedPack(expand), context);
    const auto repeat = [&](const Type* element, const Type* over) {
        if (walkedPack(element))
            return makeType(program, TypeKind::Expand, {element});
        const Type* parts[] = {element, intern(program, {.kind = TypeKind::Each, .arguments = {&over, 1}})};
        return intern(program, {.kind = TypeKind::Expand, .arguments = parts});
    };
    if (!pack->is(TypeKind::Pack))
        return repeat(substitute(program, pattern, context), pack);
    TypeList elements;
    for (const Type* source : pack->arguments) {
        const Type* element = substitute(program, pattern, context, static_cast<int>(elements.size()));
        elements.push_back(isPack(source) ? repeat(element, source) : element);
    }
    return packType(program, elements);
}

} // namespace

const Type* expandKnown(Program& program, const Type* type) {
    return type->is(TypeKind::Expand) ? substituteExpand(program, type, {}) : type;
}

const Type* simplify(Program& program, const Type& parts) {
    switch (parts.kind) {
    case TypeKind::Pack: return simplifyPack(program, parts.arguments);
    case TypeKind::Expand:
        if (parts.element()->is(TypeKind::Each))
            return parts.element()->element();
        return walkedPack(parts.element()) ? intern(program, parts) : program.error;
    case TypeKind::Each:
        return parts.element()->is(TypeKind::Expand) ? parts.element()->element() : intern(program, parts);
    case TypeKind::Branch: {
        const auto side = chosenSide(parts.kind, parts.element());
        return side ? parts.arguments[*side] : intern(program, parts);
    }
    case TypeKind::Operation: return foldOperation(program, parts);
    case TypeKind::Query: return simplifyQuery(program, parts);
    case TypeKind::Associated: return reduceAssociated(program, intern(program, parts));
    case TypeKind::Constant: {
        const Type* value = valueOf(program, refOf(&parts));
        return value ? value : program.error;
    }
    default: return intern(program, parts);
    }
}

const Type* substitute(Program& program, const Type* type, DeclRef context, int packIndex) {
    if (!type || !type->isGeneric || (!context.decl && packIndex < 0 && !type->is(TypeKind::Expand)))
        return type;
    if (type->is(TypeKind::Parameter)) {
        const uint32_t index = type->decl->index;
        const bool isBound = context.decl && index < context.arguments.size() &&
                             index < context.decl->generics.size() && context.decl->generics[index] == type->decl &&
                             context.arguments[index];
        return isBound ? context.arguments[index] : type;
    }
    if (type->is(TypeKind::Expand))
        return substituteExpand(program, type, context);
    TypeList arguments;
    for (const Type* argument : type->arguments) {
        arguments.push_back(substitute(program, argument, context, packIndex));
        // Only the chosen side is worked out, so that a recursive constant or type can end.
        if (const auto side = type->arguments.size() == 3 ? chosenSide(type->kind, arguments[0]) : std::nullopt)
            return substitute(program, type->arguments[*side], context, packIndex);
    }
    if (type->is(TypeKind::Each) && packIndex >= 0 && arguments[0]->is(TypeKind::Pack)) {
        if (static_cast<size_t>(packIndex) >= arguments[0]->arguments.size())
            return program.error;
        arguments[0] = arguments[0]->arguments[packIndex];
        if (!isPack(arguments[0]))
            return arguments[0];
    }
    Type parts = *type;
    parts.arguments = arguments;
    return simplify(program, parts);
}

DeclRef substitute(Program& program, DeclRef reference, DeclRef context, int packIndex) {
    TypeList arguments;
    for (const Type* argument : reference.arguments)
        arguments.push_back(substitute(program, argument, context, packIndex));
    return {reference.decl, keep(program, arguments)};
}

} // namespace slanglens::sema
