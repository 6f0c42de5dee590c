// public, internal and private.

#include "sema/checker.h"

namespace slanglens::sema {
namespace {

constexpr std::string_view visibilityNames[] = {"private", "internal", "public"};

std::optional<Visibility> writtenVisibility(const Decl* decl) {
    if (decl->has(Modifier::Public))
        return Visibility::Public;
    if (decl->has(Modifier::Private))
        return Visibility::Private;
    return decl->has(Modifier::Internal) ? std::optional(Visibility::Internal) : std::nullopt;
}

/// A declaration that the type names and that is less visible than `needed`, or null.
const Decl* lessVisiblePart(const Type* type, Visibility needed, Set<const Type*>& seen) {
    if (!type || !seen.insert(type).second)
        return nullptr;
    if (type->is(TypeKind::Nominal) && visibilityOf(type->decl) < needed)
        return type->decl;
    for (const Type* argument : type->arguments)
        if (const Decl* hidden = lessVisiblePart(argument, needed, seen))
            return hidden;
    return nullptr;
}

} // namespace

Visibility visibilityOf(const Decl* decl) {
    if (const auto written = writtenVisibility(decl))
        return *written;
    const Decl* parent = decl->parent;
    if (!decl->syntax || stateOf(decl->module).isLegacy || decl->module->isLibrary || decl->kind == DeclKind::Namespace)
        return Visibility::Public;
    const bool followsParent = parent->kind == DeclKind::Interface || decl->kind == DeclKind::EnumCase ||
                               decl->kind == DeclKind::Accessor ||
                               (parent->kind == DeclKind::Struct && decl->module->languageVersion >= 2026);
    if (followsParent)
        return std::max(visibilityOf(parent), Visibility::Internal);
    const bool isLocal =
        decl->kind == DeclKind::TypeParameter || decl->kind == DeclKind::ValueParameter || parent->isCallable();
    return isLocal ? Visibility::Public : Visibility::Internal;
}

bool isVisibleFrom(Program& program, Decl* decl, Decl* scope) {
    const Visibility visibility = visibilityOf(decl);
    // A witness may be any member of its type.
    if (visibility == Visibility::Public || scope->state->requirement)
        return true;
    if (visibility == Visibility::Internal || !isTypeContainer(decl->parent))
        return decl->module == scope->module;
    const Type* owner = selfType(program, decl->parent);
    for (Decl* outer = enclosingType(scope); outer; outer = enclosingType(outer->parent)) {
        const Type* self = selfType(program, outer);
        if (outer == decl->parent || self == owner || (self->decl && self->decl == owner->decl))
            return true;
    }
    return false;
}

void validateVisibility(Program& program, Decl* decl) {
    if (stateOf(decl->module).isLegacy)
        return;
    Sink& sink = sinkFor(decl);
    const auto written = writtenVisibility(decl);
    if (decl->has(Modifier::Public) + decl->has(Modifier::Internal) + decl->has(Modifier::Private) > 1) {
        sink.add(Code::InvalidDeclaration, decl->span, concat("'", decl->name, "' has more than one visibility"));
        return;
    }
    if (written == Visibility::Private && (!enclosingType(decl->parent) || decl->isRequirement())) {
        sink.add(Code::InvalidDeclaration, decl->span, "only a member of a struct can be 'private'");
        return;
    }
    if (written == Visibility::Public && decl->parent->kind == DeclKind::Struct &&
        visibilityOf(decl->parent) != Visibility::Public)
        sink.add(Code::InvalidDeclaration, decl->span,
                 concat("'", decl->name, "' cannot be public, since '", decl->parent->name, "' is not"));
    if (decl->kind == DeclKind::Extension || decl->parent->isCallable())
        return;
    Set<const Type*> seen;
    const Decl* hidden = lessVisiblePart(resolve(program, decl)->type, visibilityOf(decl), seen);
    for (const Decl* parameter : decl->parameters)
        hidden = hidden ? hidden : lessVisiblePart(parameter->type, visibilityOf(decl), seen);
    if (hidden && decl->kind != DeclKind::EnumCase && decl->kind != DeclKind::Accessor &&
        visibilityOf(decl) == Visibility::Public)
        sink.add(Code::NotVisible, decl->span,
                 concat("'", decl->name, "' is public, but its type names '", hidden->name, "', which is ",
                        visibilityNames[static_cast<int>(visibilityOf(hidden))]));
}

} // namespace slanglens::sema
