#include "ide/inheritance.h"

#include "ide/occurrences.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using sema::Decl;
using sema::DeclKind;

void addNamedTypes(const syntax::Expr& base, std::span<const sema::Reference> references, Set<Decl*>& types) {
    if (base.kind == syntax::ExprKind::Generic || base.kind == syntax::ExprKind::Binary) {
        addNamedTypes(*base.left, references, types);
        if (base.right)
            addNamedTypes(*base.right, references, types);
        return;
    }
    const auto found = std::ranges::find(references, base.anchorSpan(), &sema::Reference::span);
    if (found != references.end() && found->target)
        types.insert(found->type && found->type->decl ? found->type->decl : found->target.decl);
}

/// Overloads are told apart by their parameters' types where those are spelled alike, and else by their number.
int likeness(sema::Program& program, Decl* requirement, Decl* member) {
    if (requirement->name != member->name ||
        sema::resolve(program, requirement)->parameters.size() != sema::resolve(program, member)->parameters.size())
        return 0;
    return 1 + std::ranges::equal(requirement->parameters, member->parameters, {}, &Decl::type, &Decl::type);
}

} // namespace

std::vector<Decl*> declarationsOf(sema::Module& module) {
    std::vector<Decl*> all = module.root->members;
    for (size_t i = 0; i < all.size(); ++i)
        if (const Decl* holder = all[i]; !holder->isCallable())
            all.insert(all.end(), holder->members.begin(), holder->members.end());
    return all;
}

std::vector<Decl*> basesWrittenOn(sema::Program& program, const Decl& part) {
    if (!part.syntax || part.syntax->bases.empty() || part.module->isLibrary)
        return {};
    const auto references = sema::declarationReferences(program, *part.module, *part.syntax);
    Set<Decl*> bases;
    for (const syntax::Expr* base : part.syntax->bases)
        addNamedTypes(*base, references, bases);
    return std::move(bases).extract();
}

std::vector<Decl*> Inheritance::basesOf(Decl* type) {
    if (!extensions_) {
        extensions_.emplace();
        for (sema::Module* module : sema::modulesOf(program_))
            for (Decl* decl : declarationsOf(*module))
                if (decl->kind == DeclKind::Extension && extendedBy(sema::resolve(program_, decl)) != decl)
                    (*extensions_)[extendedBy(decl)].push_back(decl);
    }
    std::vector<Decl*> bases = basesWrittenOn(program_, *type);
    for (const Decl* extension : (*extensions_)[type])
        for (Decl* base : basesWrittenOn(program_, *extension))
            if (!std::ranges::count(bases, base))
                bases.push_back(base);
    return bases;
}

Decl* Inheritance::requirementOf(Decl* member) {
    const DeclKind holder = member->parent ? member->parent->kind : DeclKind::Namespace;
    if (holder == DeclKind::Namespace || member->parent->isCallable() || member->module->isLibrary)
        return nullptr;
    Set<Decl*> ancestors{extendedBy(sema::resolve(program_, member->parent))};
    Decl* best = nullptr;
    int bestLikeness = 1;
    for (size_t i = 0; i < ancestors.size(); ++i) {
        Decl* ancestor = ancestors.values()[i];
        for (Decl* base : basesOf(ancestor))
            ancestors.insert(base);
        if (i == 0 || ancestor->kind != DeclKind::Interface)
            continue;
        for (Decl* requirement : ancestor->members)
            if (const int score = likeness(program_, requirement, member); score >= bestLikeness) {
                best = requirement;
                bestLikeness = score;
            }
    }
    return best;
}

} // namespace slanglens::ide
