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

Identity identityOf(Inheritance& inheritance, sema::Decl* decl) {
    const bool isLocal = decl->parent && decl->parent->isCallable();
    decl = sema::definitionOf(inheritance.program(), decl);
    if (sema::Decl* requirement = inheritance.requirementOf(decl))
        decl = requirement;
    const bool isLibrary = !decl->module || decl->module->isLibrary;
    // A namespace is opened in many places, and is none of them.
    return {decl->kind == sema::DeclKind::Namespace ? SourceRange() : syntax::locate(decl->span), decl->name, isLibrary,
            isLocal};
}

} // namespace

std::vector<Occurrence> only(const Identity& identity, sema::Program& program, std::vector<Occurrence> occurrences) {
    Inheritance inheritance(program);
    Map<sema::Decl*, bool> verdicts;
    std::erase_if(occurrences, [&](const Occurrence& found) {
        sema::Decl* decl = found.named();
        if (!verdicts.contains(decl))
            verdicts[decl] = identityOf(inheritance, decl) == identity;
        // Through an alias, a constructor is called by a name that is not its type's.
        const bool isAlias = decl != found.reference.target.decl && decl->name != syntax::spell(found.reference.span);
        return isAlias || !verdicts[decl];
    });
    return occurrences;
}

Identity identityOf(sema::Program& program, sema::Decl* decl) {
    Inheritance inheritance(program);
    return identityOf(inheritance, decl);
}

SourceRange scopeOf(const View& view, const Identity& identity) {
    SourceRange scope = wholeOf(view.file);
    if (identity.isLocal && identity.place.file == view.file)
        for (const sema::Decl* function : functionsIn(view, identity.place.begin, identity.place.begin))
            scope = syntax::locate(function->syntax->span);
    return scope;
}

void forEachFileNaming(Session& session, const std::string& path, const Identity& identity,
                       const std::function<void(const View&)>& visit) {
    session.checkBodies(path);
    visit(session.view(path));
    if (identity.isLocal)
        return;
    // The declaration may lie outside the workspace.
    const SourcePointer home = identity.isLibrary ? nullptr : identity.place.file;
    bool wasHome = !home || home->path() == path;
    session.forEachFileWith(identity.name.text(), [&](const View& view) {
        wasHome = wasHome || view.file == home;
        if (view.file->path() != path)
            visit(view);
    });
    if (!wasHome)
        visit(session.view(home->path()));
}

void forEachOccurrence(Session& session, const std::string& path, const Identity& identity,
                       const std::function<void(const View&, const Occurrence&)>& visit) {
    Set<std::pair<const SourceFile*, uint32_t>> seen;
    const auto visitAll = [&](const View& view, std::vector<Occurrence> all) {
        for (const Occurrence& found : only(identity, view.program(), std::move(all)))
            if (seen.emplace(found.range.file.get(), found.range.begin).second)
                visit(view, found);
    };
    if (const View view = session.view(path); identity.isLocal && identity.place.file == view.file) {
        const SourceRange scope = scopeOf(view, identity);
        return visitAll(view, occurrencesIn(view, scope.begin, scope.end, identity.name));
    }
    forEachFileNaming(session, path, identity,
                      [&](const View& view) { visitAll(view, occurrencesNamed(view, identity.name)); });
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

std::vector<SourceRange> highlights(Session& session, const std::string& path, uint32_t offset) {
    const std::optional<Identity> identity = identityAt(session.view(path), offset);
    if (!identity)
        return {};
    std::vector<SourceRange> ranges;
    session.forEachPart(scopeOf(session.view(path), *identity), [&](const View& view, const SourceRange& part) {
        const bool isWord = std::ranges::all_of(identity->name.text(), isNameCharacter);
        if (isWord && findWord(part.text(), identity->name.text()) == std::string_view::npos)
            return;
        for (const Occurrence& found :
             only(*identity, view.program(), occurrencesIn(view, part.begin, part.end, identity->name)))
            if (!found.isFromMacro && beginsIn(found.range, part))
                ranges.push_back(found.range);
    });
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
