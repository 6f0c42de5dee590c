// Finds the definition that a prototype or an `extern` stands for.

#include "sema/declarations.h"
#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool defines(const Decl* decl) {
    const syntax::Decl& syntax = *decl->syntax;
    return decl->isCallable()                 ? syntax.body != nullptr
           : decl->kind == DeclKind::Variable ? syntax.value != nullptr
                                              : !syntax.isForward || syntax.type;
}

} // namespace

bool haveSameParameters(Program& program, Decl* a, Decl* b) {
    if (a->parameters.size() != b->parameters.size() || a->generics.size() != b->generics.size())
        return false;
    const DeclRef renamed{resolve(program, b), identityRef(program, resolve(program, a)).arguments};
    const auto isSame = [&](const Type* mine, const Type* theirs) {
        return mine == substitute(program, theirs, renamed);
    };
    return std::ranges::equal(a->parameters, b->parameters,
                              [&](const Decl* mine, const Decl* theirs) {
                                  return isSame(mine->type, theirs->type) &&
                                         (mine->direction == Direction::In) == (theirs->direction == Direction::In);
                              }) &&
           std::ranges::equal(a->generics, b->generics, {}, &Decl::kind, &Decl::kind) &&
           std::ranges::equal(constraintsOf(program, a), constraintsOf(program, b),
                              [&](const Constraint& mine, const Constraint& theirs) {
                                  return isSame(mine.subject, theirs.subject) && isSame(mine.bound, theirs.bound);
                              });
}

Decl* definitionOf(Program& program, Decl* decl) {
    const bool mayBeOpen = decl->kind == DeclKind::Function || decl->kind == DeclKind::Struct ||
                           (decl->kind == DeclKind::Variable && decl->has(Modifier::Extern));
    if (!decl->syntax || decl->module->isLibrary || !mayBeOpen || decl->isRequirement() ||
        (defines(decl) && !decl->has(Modifier::Extern)))
        return decl;
    if (decl->state->definition)
        return decl->state->definition;
    std::vector<Decl*> containers{decl->parent};
    for (Module* module : program.modules)
        if (decl->parent->kind == DeclKind::Namespace && (decl->has(Modifier::Extern) || decl->isCallable()))
            containers.push_back(module->root);
    decl->state->definition = decl;
    for (Decl* container : containers)
        for (Decl* other : membersNamed(program, container, decl->name))
            if (other != decl && other->kind == decl->kind && defines(other) && !other->has(Modifier::Extern) &&
                (container == decl->parent || other->has(Modifier::Export) ||
                 std::ranges::count(decl->module->imports, other->module)) &&
                (!decl->isCallable() || haveSameParameters(program, decl, other)))
                return decl->state->definition = other;
    return decl;
}

} // namespace slanglens::sema
