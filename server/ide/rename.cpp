#include "ide/rename.h"

#include "base/text.h"
#include "ide/source_text.h"
#include "ide/spellings.h"

#include <algorithm>
#include <cctype>
#include <list>

namespace slanglens::ide {
namespace {

using EditsByFile = Map<std::string, std::vector<TextEdit>>;

bool isKeywordNamed(const sema::Decl& decl) {
    using enum sema::DeclKind;
    return decl.kind == Constructor || decl.kind == Subscript || decl.kind == Accessor;
}

/// What a rename must leave as it is: the errors of a file, and what each of its names means.
struct Meaning {
    Diagnostics errors;
    /// For each occurrence of either name, the file and line of its declaration and its rank among those there.
    std::vector<std::pair<std::string, size_t>> bindings;
};

Meaning meaningOf(const View& view, Name oldName, Name newName) {
    Meaning meaning{view.root.diagnostics()};
    std::erase_if(meaning.errors, [](const Diagnostic& found) { return found.severity != Severity::Error; });
    std::vector<Occurrence> all = occurrencesNamed(view, oldName);
    std::ranges::move(occurrencesNamed(view, newName), std::back_inserter(all));
    std::ranges::stable_sort(all, {}, [](const Occurrence& found) {
        return std::pair(std::string_view(found.range.file->path()), found.range.begin);
    });
    Map<const sema::Decl*, size_t> numbers;
    for (const Occurrence& found : all) {
        const SourceRange declaration = syntax::locate(found.named()->span);
        const size_t number = numbers.emplace(found.named(), numbers.size()).first->second;
        meaning.bindings.emplace_back(declaration.file ? describePlace(declaration) : "", number);
    }
    return meaning;
}

void verify(Session& session, const EditsByFile& edits, Name oldName, Name newName) {
    // A file that is not edited may have a use of the new name that the renamed declaration would capture.
    Map<std::string, Meaning> before;
    for (const auto& [path, unused] : edits)
        before[path] = meaningOf(session.view(path), oldName, newName);
    session.forEachFileWith(newName.text(), [&](const View& view) {
        const auto isEdited = [&](const SourcePointer& file) { return edits.contains(file->path()); };
        if (!before.contains(view.file->path()) && std::ranges::any_of(view.root.sources(), isEdited))
            before[view.file->path()] = meaningOf(view, oldName, newName);
    });

    std::list<workspace::FileStore::Trial> trials;
    for (const auto& [path, fileEdits] : edits)
        trials.emplace_back(session.workspace.files(), path, applyEdits(*session.text(path), fileEdits));
    for (const auto& [path, old] : before) {
        const Meaning now = meaningOf(session.view(path), oldName, newName);
        session.release(path);
        const auto lineOf = [](const Diagnostic& error) { return error.range.file ? describePlace(error.range) : ""; };
        for (const Diagnostic& error : now.errors)
            if (!std::ranges::count(old.errors, lineOf(error), lineOf))
                throw Refusal(concat("the new name would cause an error at ", lineOf(error), ": ", error.message));
        if (now.bindings != old.bindings && old.errors.size() == now.errors.size())
            throw Refusal(concat("'", newName, "' would change what a name means in ", path));
    }
}

} // namespace

SourceRange prepareRename(const View& view, uint32_t offset) {
    const std::optional<Occurrence> found = occurrenceAt(view, offset);
    if (!found || !found->named() || found->named()->name != found->range.text() || isKeywordNamed(*found->named()))
        throw Refusal("there is no name here that can be renamed");
    if (identityOf(view.program(), found->named()).isLibrary)
        throw Refusal(concat("the name '", found->range.text(), "' is the library's"));
    return found->range;
}

std::vector<TextEdit> rename(Session& session, const std::string& path, uint32_t offset, const std::string& newName) {
    const View start = session.view(path);
    prepareRename(start, offset);
    if (newName.empty() || std::isdigit(newName[0] & 0xFF) || !std::ranges::all_of(newName, isNameCharacter))
        throw Refusal(concat("'", newName, "' is not a name"));
    const Identity identity = identityOf(start.program(), occurrenceAt(start, offset)->named());
    if (identity.name == newName)
        return {};

    EditsByFile byFile;
    std::vector<TextEdit> all;
    for (const SourceRange& place : spellingsOf(session, path, identity, Name(newName)))
        all.push_back(byFile[place.file->path()].emplace_back(place, newName));
    verify(session, byFile, identity.name, Name(newName));
    return all;
}

} // namespace slanglens::ide
