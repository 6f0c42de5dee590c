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

void addCall(std::vector<Calls>& calls, const Decl& function, const SourceRange& site) {
    const auto known = std::ranges::find(calls, syntax::locate(function.syntax->nameSpan),
                                         [](const Calls& entry) { return entry.function.nameRange; });
    (known == calls.end() ? calls.emplace_back(symbolOf(function)) : *known).sites.push_back(site);
}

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
    std::vector<Calls> calls;
    forEachOccurrence(session, path, identity, [&](const View&, const Occurrence& found) {
        if (found.user && (!isConstructor || syntax::locate(found.reference.target.decl->span) == place))
            addCall(calls, *found.user, found.range);
    });
    return calls;
}

std::vector<Calls> outgoingCalls(const View& view, uint32_t offset) {
    const Decl* caller = writtenFunction(view, occurrenceAt(view, offset));
    if (!caller)
        return {};
    const SourceRange extent = syntax::locate(caller->syntax->span);
    std::vector<Calls> calls;
    for (const Occurrence& found : occurrencesIn(view, extent.begin, extent.end)) {
        const Decl* callee = writtenFunction(view, found);
        if (found.user == caller && callee && !callee->module->isLibrary && !found.reference.isDeclaration)
            addCall(calls, *callee, found.range);
    }
    return calls;
}

std::vector<Symbol> supertypes(const View& view, uint32_t offset) {
    std::vector<Symbol> symbols;
    if (Decl* type = writtenType(occurrenceAt(view, offset)))
        for (const Decl* base : basesOf(view.program(), type))
            if (base->syntax)
                symbols.push_back(symbolOf(*base));
    return symbols;
}

std::vector<Symbol> subtypes(Session& session, const std::string& path, uint32_t offset) {
    const View start = session.view(path);
    Decl* type = writtenType(occurrenceAt(start, offset));
    if (!type)
        return {};
    const Identity identity = identityOf(start.program(), type);
    std::vector<Symbol> symbols;
    session.forEachFileWith(identity.name.text(), [&](const View& view) {
        const auto isWanted = [&](Decl* base) { return identityOf(view.program(), base) == identity; };
        for (Decl* part : declarationsOf(view.module())) {
            if (!part->syntax || part->syntax->bases.empty())
                continue;
            Decl* subtype = extendedBy(sema::resolve(view.program(), part));
            const Symbol symbol = symbolOf(subtype->syntax && !subtype->module->isLibrary ? *subtype : *part);
            if (!std::ranges::count(symbols, symbol.nameRange, &Symbol::nameRange) &&
                std::ranges::any_of(basesOf(view.program(), subtype), isWanted))
                symbols.push_back(symbol);
        }
    });
    return symbols;
}

} // namespace slanglens::ide
