#include "ide/completion.h"

#include "base/text.h"
#include "ide/attributes.h"
#include "ide/directives.h"
#include "ide/folders.h"
#include "ide/launch_lines.h"
#include "ide/occurrences.h"
#include "ide/source_text.h"
#include "library/library.h"
#include "syntax/lexer.h"
#include "workspace/lookup.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

constexpr size_t none = std::string_view::npos;

enum Rank : uint8_t { Near, OfUser, OfLanguage, OfLibrary };

// clang-format off
constexpr std::string_view sharedKeywords[] = {
    "const", "enum", "let", "no_diff", "static", "struct", "typealias", "typedef", "var"};
constexpr std::string_view bodyKeywords[] = {
    "break", "bwd_diff", "case", "continue", "default", "defer", "do", "else", "false", "for", "fwd_diff", "if", "none",
    "nullptr", "return", "sizeof", "switch", "this", "throw", "true", "try", "while"};
constexpr std::string_view declarationKeywords[] = {
    "__include", "__init", "__subscript", "associatedtype", "export", "extension", "extern", "groupshared",
    "implementing", "import", "in", "inout", "interface", "internal", "module", "namespace", "out", "private",
    "property", "public", "uniform", "using", "where"};
// clang-format on

/// What is typed so far of the name in a directive.
struct PathPrefix {
    std::string_view text;
    bool isQuoted = false;
};

std::optional<PathPrefix> pathPrefix(std::string_view before) {
    const size_t quote = before.find('"');
    const size_t start = quote != none ? quote : before.find_last_of(" \t");
    if (start == none || before.find('"', start + 1) != none || before.substr(0, start).find("//") != none)
        return std::nullopt;
    const std::string_view lead = trimmed(before.substr(0, start));
    const std::string_view keyword = lead.substr(lead.find_last_of(" \t#") + 1);
    const bool isDirective = keyword == "import" || keyword == "__include" || keyword == "implementing" ||
                             (keyword == "include" && lead.starts_with('#') && quote != none);
    return isDirective ? std::optional(PathPrefix{before.substr(start + 1), quote != none}) : std::nullopt;
}

std::vector<Candidate> completePath(const View& view, PathPrefix prefix) {
    std::string typed(prefix.text);
    if (!prefix.isQuoted)
        std::ranges::replace(typed, '.', '/');
    typed.erase(typed.rfind('/') + 1);
    Map<std::string, Kind> names;
    for (const std::string& folder :
         workspace::candidatePaths({typed}, view.file->path(), view.root.options().searchPaths))
        for (auto [name, isFolder] : entriesOf(folder)) {
            if (!isFolder && (folder + name == view.file->path() || (!prefix.isQuoted && !name.ends_with(".slang"))))
                continue;
            if (!prefix.isQuoted) {
                name = name.substr(0, name.rfind(".slang"));
                std::ranges::replace(name, '-', '_');
            }
            names.emplace(name, isFolder ? Kind::Folder : Kind::File);
        }
    std::vector<Candidate> candidates;
    for (const auto& [name, kind] : names)
        candidates.push_back({name, kind});
    return candidates;
}

std::vector<Candidate> completeAttribute() {
    std::vector<Candidate> candidates;
    for (const auto& [name, parameters, summary] : attributeHelp())
        candidates.push_back(
            {std::string(name), Kind::Keyword, Near, {concat('[', name, parameters, ']'), std::string(summary)}});
    for (const std::string_view name : sema::attributeNames())
        if (!name.starts_with('_') && !std::ranges::count(attributeHelp(), name, &AttributeHelp::name))
            candidates.push_back({std::string(name), Kind::Keyword, OfLibrary});
    return candidates;
}

Rank rankOf(const sema::Completion& completion) {
    const sema::Decl* decl = completion.target.decl;
    return !decl || decl->module->isLibrary ? OfLibrary : decl->parent->parent ? Near : OfUser;
}

Candidate describe(const View& view, const sema::Completion& completion, bool isMember) {
    Candidate candidate{std::string(completion.name.text()), Kind::Field, isMember ? Near : rankOf(completion)};
    const sema::Decl* decl = completion.target.decl;
    if (decl && (isMember || !decl->module->isLibrary)) {
        candidate.kind = kindOf(*decl);
        candidate.description = {sema::show(view.program(), completion.target), documentationOf(decl->syntax)};
    } else if (isMember) {
        candidate.description.code = completion.type ? sema::show(completion.type) : "";
    } else {
        const syntax::List<syntax::Decl> declarations = library::declarationsNamed(completion.name);
        candidate.kind = declarations.empty() ? Kind::TypeAlias : kindOf(*declarations.front(), false);
        candidate.isUndescribed = !declarations.empty();
    }
    return candidate;
}

bool isInCode(const View& view, uint32_t offset) {
    syntax::Lexer lexer(view.file->text(), view.lexingStart(offset));
    syntax::Token token = lexer.nextOrComment();
    while (!token.is(syntax::TokenKind::End) && token.end <= offset)
        token = lexer.nextOrComment();
    return token.is(syntax::TokenKind::Identifier);
}

/// Keeps the items whose names hold the typed letters, and of those at most a screenful of each rank: first the ones
/// that start so. With nothing typed the library stays whole, since its size is fixed.
template <class Item>
void keepLikeliest(std::vector<Item>& items, std::string_view typed, Rank (*rank)(const Item&)) {
    constexpr size_t mostOfRank = 100;
    std::vector<Item> kept;
    size_t counts[OfLibrary + 1] = {};
    for (const bool wantsStart : {true, false})
        for (Item& item : items) {
            const std::string_view name = item.name.text();
            if (name.starts_with(typed) != wantsStart || !holdsInOrder(name, typed))
                continue;
            const Rank own = rank(item);
            if (++counts[own] <= mostOfRank || own == Near || name == typed || (own == OfLibrary && typed.empty()))
                kept.push_back(std::move(item));
        }
    items = std::move(kept);
}

/// Returns whether any was left out.
bool addWords(const View& view, uint32_t offset, std::string_view typed, std::vector<Candidate>& candidates) {
    const auto addKeywords = [&](std::span<const std::string_view> keywords) {
        for (const std::string_view keyword : keywords)
            if (holdsInOrder(keyword, typed))
                candidates.push_back({std::string(keyword), Kind::Keyword, OfLanguage});
    };
    addKeywords(sharedKeywords);
    if (view.bodyAt(offset) || view.isIncluded())
        addKeywords(bodyKeywords);
    if (!view.bodyAt(offset))
        addKeywords(declarationKeywords);
    std::vector<syntax::MacroInfo> macros = macrosAt(view, offset);
    std::erase_if(macros, [](const syntax::MacroInfo& macro) { return macro.name.text().starts_with("__"); });
    const size_t count = macros.size();
    keepLikeliest<syntax::MacroInfo>(macros, typed, [](const syntax::MacroInfo&) { return OfUser; });
    for (const syntax::MacroInfo& macro : macros)
        candidates.push_back({std::string(macro.name.text()), Kind::Macro, OfUser, {macro.definition}});
    return !typed.empty() || macros.size() < count;
}

Completions completeCode(Session& session, const SourceRange& word, std::string_view typed, bool isMember) {
    Completions found;
    const auto use = [&](const View& view, std::vector<sema::Completion> names) {
        const size_t count = names.size();
        if (!isMember)
            keepLikeliest(names, typed, rankOf);
        found.isPartial = names.size() < count;
        Set<Name> seen{Name(syntax::completionMarker)};
        for (const sema::Completion& completion : names) {
            const std::string_view name = completion.name.text();
            const bool isInternal = name.starts_with("__") && !word.text().starts_with('_');
            if (completion.name && !isInternal && std::ranges::all_of(name, isNameCharacter) &&
                seen.insert(completion.name).second)
                found.candidates.push_back(describe(view, completion, isMember));
        }
        if (!isMember && (count > 0 || isInCode(view, word.begin)))
            found.isPartial |= addWords(view, word.begin, typed, found.candidates);
    };
    // A name alone on its line is no declaration, until another follows it.
    const bool startsDeclaration = trimmed(word.file->lineText(word.start().line)) == word.text() &&
                                   !session.view(word.file->path()).bodyAt(word.begin);
    askChecker(session, word, startsDeclaration ? " __declared;" : "", use);
    return found;
}

} // namespace

void askChecker(Session& session, const SourceRange& range, std::string_view suffix,
                const std::function<void(const View&, std::vector<sema::Completion>)>& use) {
    const std::string& path = range.file->path();
    const workspace::FileStore::Trial trial(
        session.workspace.files(), path, applyEdits(*range.file, {{range, concat(syntax::completionMarker, suffix)}}));
    // The last question may have left the same text checked, and the checker answers only when it meets the marker.
    if (const View view = session.view(path); const syntax::Body* body = view.bodyAt(range.begin))
        sema::forgetBody(view.program(), *body);
    else
        session.workspace.close(session.rootPathOf(path));
    const View view = session.view(path);
    occurrencesIn(view, range.begin, range.begin);
    use(view, sema::takeCompletions(view.program()));
}

Completions complete(Session& session, const std::string& path, uint32_t offset, Trigger trigger) {
    const SourceRange word = wordAt(session.text(path), offset);
    const std::string_view before = textBefore(word);
    if (std::optional<std::vector<Candidate>> found = completeLaunch(session, word)) {
        const bool isWanted = trigger == Trigger::Request || before.ends_with('.') || before.ends_with('@');
        return {isWanted ? std::move(*found) : std::vector<Candidate>()};
    }
    if (const std::optional<PathPrefix> prefix = pathPrefix(before))
        return {completePath(session.view(path), *prefix)};
    if (startsAttribute(before))
        return {completeAttribute()};
    const std::string_view lead = trimmed(before);
    const bool isMember = lead.ends_with('.') || lead.ends_with("::") || lead.ends_with("->");
    if (trigger == Trigger::Character && !isMember)
        return {};
    return completeCode(session, word, word.text().substr(0, offset - word.begin), isMember);
}

Description describeLibraryName(Name name) {
    const syntax::List<syntax::Decl> declarations = library::declarationsNamed(name);
    return {"", declarations.empty() ? "" : documentationOf(declarations.front())};
}

} // namespace slanglens::ide
