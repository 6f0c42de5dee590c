#include "ide/hierarchy.h"

#include "ide/inheritance.h"
#include "ide/references.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using sema::Decl;
using sema::DeclKind;

Decl* writtenFunction(const View& view, const std::optional<Occurrence>& found) {
    Decl* decl = found ? found->reference.target.decl : nullptr;
    return decl && decl->isCallable() && decl->syntax ? sema::definitionOf(view.program(), decl) : nullptr;
}

Decl* writtenType(const std::optional<Occurrence>& found) {
    Decl* decl = found ? found->named() : nullptr;
    const bool isType =
        decl && decl->syntax &&
        (decl->kind == DeclKind::Struct || decl->kind == DeclKind::Interface || decl->kind == DeclKind::Enum);
    return isType ? decl : nullptr;
}

std::optional<Symbol> describe(const Decl* decl) { return decl ? std::optional(symbolOf(*decl)) : std::nullopt; }

/// In the order in which each function is first met.
class CallList {
public:
    void add(const Decl& function, const SourceRange& site) {
        const SourceRange name = syntax::locate(function.syntax->nameSpan);
        const auto [index, isNew] = indexes_.try_emplace({name.file.get(), name.begin}, calls_.size());
        (isNew ? calls_.emplace_back(symbolOf(function)) : calls_[index->second]).sites.push_back(site);
    }
    std::vector<Calls> take() { return std::move(calls_); }

private:
    std::vector<Calls> calls_;
    Map<std::pair<const SourceFile*, uint32_t>, size_t> indexes_;
};

} // namespace

std::optional<Symbol> functionAt(const View& view, uint32_t offset) {
    return describe(writtenFunction(view, occurrenceAt(view, offset)));
}

std::optional<Symbol> typeAt(const View& view, uint32_t offset) {
    return describe(writtenType(occurrenceAt(view, offset)));
}

std::vector<Calls> incomingCalls(Session& session, const std::string& path, uint32_t offset) {
    const View view = session.view(path);
    Decl* callee = writtenFunction(view, occurrenceAt(view, offset));
    if (!callee)
        return {};
    // A constructor is called by the name of its type.
    const bool isConstructor = callee->kind == DeclKind::Constructor;
    const SourceRange place = syntax::locate(callee->span);
    const Identity identity = identityOf(view.program(), isConstructor ? extendedBy(callee->parent) : callee);
    CallList calls;
    forEachOccurrence(session, path, identity, [&](const View&, const Occurrence& found) {
        if (found.user && (!isConstructor || syntax::locate(found.reference.target.decl->span) == place))
            calls.add(*found.user, found.range);
    });
    return calls.take();
}

std::vector<Calls> outgoingCalls(const View& view, uint32_t offset) {
    const Decl* caller = writtenFunction(view, occurrenceAt(view, offset));
    if (!caller)
        return {};
    const SourceRange extent = syntax::locate(caller->syntax->span);
    CallList calls;
    for (const Occurrence& found : occurrencesIn(view, extent.begin, extent.end)) {
        const Decl* callee = writtenFunction(view, found);
        if (found.user == caller && callee && !callee->module->isLibrary && !found.reference.isDeclaration)
            calls.add(*callee, found.range);
    }
    return calls.take();
}

std::vector<Symbol> supertypes(const View& view, uint32_t offset) {
    std::vector<Symbol> symbols;
    if (Decl* type = writtenType(occurrenceAt(view, offset)))
        for (const Decl* base : Inheritance(view.program()).basesOf(type))
            if (base->syntax)
                symbols.push_back(symbolOf(*base));
    return symbols;
}

std::vector<Symbol> subtypes(Session& session, const std::string& path, uint32_t offset) {
    const View start = session.view(path);
    Decl* type = writtenType(occurrenceAt(start, offset));
    if (!type)
        return {};
    const Identity identity{syntax::locate(type->span), type->name};
    std::vector<Symbol> symbols;
    Set<std::pair<const SourceFile*, uint32_t>> seen;
    session.forEachFileWith(identity.name.text(), [&](const View& view) {
        const auto isWanted = [&](Decl* base) {
            return base->name == identity.name && syntax::locate(base->span) == identity.place;
        };
        for (Decl* part : declarationsOf(view.module())) {
            if (std::ranges::none_of(basesWrittenOn(view.program(), *part), isWanted))
                continue;
            const Decl* subtype = extendedBy(sema::resolve(view.program(), part));
            Symbol symbol = symbolOf(subtype->syntax && !subtype->module->isLibrary ? *subtype : *part);
            if (seen.emplace(symbol.nameRange.file.get(), symbol.nameRange.begin).second)
                symbols.push_back(std::move(symbol));
        }
    });
    return symbols;
}

} // namespace slanglens::ide
