#include "ide/references.h"

#include "ide/directives.h"
#include "ide/hierarchy.h"
#include "ide/inheritance.h"
#include "ide/source_text.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

std::optional<Identity> identityAt(const View& view, uint32_t offset) {
    const std::optional<Occurrence> found = occurrenceAt(view, offset);
    return found && found->named() ? std::optional(identityOf(view.program(), found->named())) : std::nullopt;
}

/// Keeps those with the identity.
std::vector<Occurrence> only(const Identity& identity, sema::Program& program, std::vector<Occurrence> occurrences) {
    Map<sema::Decl*, bool> verdicts;
    std::erase_if(occurrences, [&](const Occurrence& found) {
        sema::Decl* decl = found.named();
        if (!decl || decl->name != identity.name)
            return true;
        if (!verdicts.contains(decl))
            verdicts[decl] = identityOf(program, decl) == identity;
        // Through an alias, a constructor is called by a name that is not its type's.
        const bool isAlias = decl != found.reference.target.decl && decl->name != syntax::spell(found.reference.span);
        return isAlias || !verdicts[decl];
    });
    return occurrences;
}

std::vector<Occurrence> inFile(const View& view, const Identity& identity) {
    SourceRange extent{view.file, 0, static_cast<uint32_t>(view.file->text().size())};
    if (identity.isLocal)
        for (const sema::Decl* function : functionsIn(view, identity.place.begin, identity.place.begin))
            extent = syntax::locate(function->syntax->span);
    return only(identity, view.program(), occurrencesIn(view, extent.begin, extent.end));
}

} // namespace

Identity identityOf(sema::Program& program, sema::Decl* decl) {
    const bool isLocal = decl->parent && decl->parent->isCallable();
    decl = sema::definitionOf(program, decl);
    if (sema::Decl* requirement = requirementOf(program, decl))
        decl = requirement;
    const bool isLibrary = !decl->module || decl->module->isLibrary;
    // A namespace is opened in many places, and is none of them.
    return {decl->kind == sema::DeclKind::Namespace ? SourceRange() : syntax::locate(decl->span), decl->name, isLibrary,
            isLocal};
}

void forEachOccurrence(Session& session, const std::string& path, const Identity& identity,
                       const std::function<void(const View&, const Occurrence&)>& visit) {
    Set<std::pair<const SourceFile*, uint32_t>> seen;
    const auto search = [&](const View& view) {
        for (const Occurrence& found : only(identity, view.program(), occurrencesNamed(view, identity.name)))
            if (seen.emplace(found.range.file.get(), found.range.begin).second)
                visit(view, found);
    };
    search(session.view(path));
    if (identity.isLocal)
        return;
    session.forEachFileWith(identity.name.text(), search);
    if (!identity.isLibrary && identity.place.file && !seen.contains({identity.place.file.get(), identity.place.begin}))
        search(session.view(identity.place.file->path()));
}

SourceRange definition(const View& view, uint32_t offset) {
    for (const FileLink& link : fileLinks(view))
        if (touches(link.range, view.file, offset))
            return {link.target};
    const std::optional<Occurrence> found = occurrenceAt(view, offset);
    if (!found || !found->named())
        return macroAt(view, offset).value_or(syntax::MacroInfo()).range;
    sema::Decl* target = found->reference.target.decl;
    return syntax::locate(sema::definitionOf(view.program(), target->syntax ? target : found->named())->span);
}

SourceRange typeDefinition(const View& view, uint32_t offset) {
    const std::optional<Occurrence> found = occurrenceAt(view, offset);
    const sema::Type* type = found ? found->reference.type : nullptr;
    while (type && (type->is(sema::TypeKind::Array) || type->is(sema::TypeKind::Pointer)))
        type = type->element();
    return type && type->decl ? syntax::locate(type->decl->span) : SourceRange();
}

std::vector<SourceRange> highlights(const View& view, uint32_t offset) {
    std::vector<SourceRange> ranges;
    if (const std::optional<Identity> identity = identityAt(view, offset))
        for (const Occurrence& found : inFile(view, *identity))
            if (!found.isFromMacro)
                ranges.push_back(found.range);
    return ranges;
}

std::vector<SourceRange> references(Session& session, const std::string& path, uint32_t offset, bool withDeclarations) {
    std::vector<SourceRange> ranges;
    if (const std::optional<Identity> identity = identityAt(session.view(path), offset))
        forEachOccurrence(session, path, *identity, [&](const View&, const Occurrence& found) {
            if (withDeclarations || !found.reference.isDeclaration)
                ranges.push_back(found.range);
        });
    return ranges;
}

std::vector<SourceRange> implementations(Session& session, const std::string& path, uint32_t offset) {
    std::vector<SourceRange> ranges;
    for (const Symbol& subtype : subtypes(session, path, offset))
        ranges.push_back(subtype.nameRange);
    const std::optional<Identity> identity = identityAt(session.view(path), offset);
    if (identity && ranges.empty())
        forEachOccurrence(session, path, *identity, [&](const View&, const Occurrence& found) {
            if (found.reference.isDeclaration && found.range != identity->place)
                ranges.push_back(found.range);
        });
    return ranges;
}

} // namespace slanglens::ide
