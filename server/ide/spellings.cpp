#include "ide/spellings.h"

#include "base/text.h"
#include "ide/runnables.h"
#include "ide/source_text.h"
#include "library/library.h"
#include "syntax/lexer.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using syntax::Token;
using syntax::TokenKind;

/// A name in the body of a macro, or between an `#if` and its `#endif`.
struct Guarded {
    SourceRange range;
    bool isInMacro = false;
    bool followsDot = false;
};

std::vector<Guarded> guardedSpellings(const SourcePointer& file, Name name) {
    std::vector<Guarded> found;
    syntax::Lexer lexer(file->text());
    int conditions = 0;
    // Of the directive on this line; with it, the number of tokens since its '#'.
    std::string_view directive;
    size_t count = 0;
    bool isInParameters = false;
    bool isParameter = false;
    for (Token previous, token; !(token = lexer.next()).is(TokenKind::End); previous = token, ++count) {
        if (token.startsLine) {
            directive = token.is(TokenKind::Hash) ? "#" : "";
            count = 0;
            isInParameters = isParameter = false;
        } else if (!directive.empty() && count == 1) {
            directive = syntax::spelling(token);
            conditions += directive.starts_with("if") - (directive == "endif");
        } else if (directive == "define" && count == 3 && token.is(TokenKind::OpenParen) && !token.followsSpace) {
            isInParameters = true;
        }
        isInParameters &= !token.is(TokenKind::CloseParen);
        if (!token.is(TokenKind::Identifier) || token.text != name)
            continue;
        isParameter |= isInParameters;
        if (directive.empty() ? conditions > 0 : directive == "define" && count > 2 && !isParameter)
            found.push_back({{file, token.begin, token.end}, !directive.empty(), previous.is(TokenKind::Dot)});
    }
    return found;
}

class Search {
public:
    Search(const Identity& identity, Name newName) : identity_(identity), newName_(newName) {}

    void add(const View& view) {
        const std::vector<SourcePointer> sources = view.root.sources();
        if (identity_.place.file && std::ranges::count(sources, identity_.place.file) == 0)
            return;
        if (files_.empty())
            scope_ = identity_.isLocal ? scopeOf(view, identity_) : SourceRange();
        files_.insert(view.file);
        for (const SourcePointer& header : view.root.unit().includedFiles()) {
            files_.insert(header);
            headers_.insert(header);
        }
        const std::vector<Occurrence> all = occurrencesNamed(view, identity_.name);
        for (const Occurrence& found : all) {
            const SourceRange place = placeOf(found);
            if (place.file && identity_.name == place.text())
                ++usesAt(place).all;
        }
        for (const Occurrence& found : only(identity_, view.program(), all))
            addOwn(view, found);
        for (const Occurrence& found : all) {
            const sema::Decl* holder = found.named()->parent;
            const bool isInSight = !scope_.file || touches(found.range, scope_) || !holder || !holder->isCallable();
            const auto uses = uses_.find(keyOf(placeOf(found)));
            hasNamesake_ |= isInSight && uses != uses_.end() && uses->second.own < uses->second.all;
        }
    }

    std::vector<SourceRange> finish(Session& session) {
        for (const SourcePointer& file : files_)
            for (const Guarded& guarded : guardedSpellings(file, identity_.name))
                addGuarded(session, guarded);
        std::vector<SourceRange> places;
        for (const auto& [key, uses] : uses_)
            if (uses.own > 0)
                places.push_back(uses.place);
        return places;
    }

private:
    /// How often the checker met the text at one place, and how often it meant the declaration.
    struct Uses {
        SourceRange place;
        size_t all = 0;
        size_t own = 0;
    };
    using Key = std::pair<const SourceFile*, uint32_t>;

    static Key keyOf(const SourceRange& place) { return {place.file.get(), place.begin}; }
    static SourceRange placeOf(const Occurrence& found) {
        return found.isFromMacro ? syntax::locateInMacro(found.reference.span) : found.range;
    }
    Uses& usesAt(const SourceRange& place) { return uses_.try_emplace(keyOf(place), place).first->second; }

    [[noreturn]] static void refuse(std::string_view what, const SourceRange& place, std::string_view why) {
        throw Refusal(concat(what, " at ", describePlace(place), ' ', why, ", so it cannot be renamed safely"));
    }

    void addOwn(const View& view, const Occurrence& found) {
        const SourceRange place = placeOf(found);
        if (place.file && identity_.name == place.text())
            ++usesAt(place).own;
        else if (identity_.name == syntax::spell(found.reference.span))
            refuse("a macro used", found.range, "puts this name together");
        if (!found.reference.isDeclaration)
            return;
        const sema::Decl* holder = found.named()->parent;
        isMember_ |= holder && !holder->isCallable() && holder->kind != sema::DeclKind::Namespace;
        if (found.range.file == view.file)
            for (const SourceRange& mention : mentionsInLaunches(view, *found.named()))
                ++usesAt(mention).own;
    }

    void addGuarded(Session& session, const Guarded& guarded) {
        const auto known = uses_.find(keyOf(guarded.range));
        const bool isRead = known != uses_.end();
        if (isRead ? known->second.own == 0
                   : (scope_.file && !touches(guarded.range, scope_)) || (guarded.followsDot && !isMember_))
            return;
        const std::string_view what = guarded.isInMacro ? "the macro" : "the code that '#if' leaves out";
        // The files that use a header's macro need not hold the name, and have not been searched.
        if (guarded.isInMacro &&
            (headers_.contains(guarded.range.file) || !session.includerOf(guarded.range.file->path()).empty()))
            refuse(what, guarded.range, "spells this name for other files too");
        if (isRead ? known->second.own < known->second.all : !isUnmistakable(guarded.range.file))
            refuse(what, guarded.range, "may mean something else by this name");
        ++usesAt(guarded.range).own;
    }

    /// Whether text that the checker has not read keeps its meaning when the name changes throughout it.
    bool isUnmistakable(const SourcePointer& file) {
        if (!lacksNewName_.contains(file))
            lacksNewName_[file] = std::ranges::none_of(guardedSpellings(file, newName_), [&](const Guarded& guarded) {
                return !scope_.file || touches(guarded.range, scope_);
            });
        return lacksNewName_[file] && !isMember_ && !hasNamesake_ && library::declarationsNamed(identity_.name).empty();
    }

    const Identity& identity_;
    Name newName_;
    /// For a local, its function.
    SourceRange scope_;
    Set<SourcePointer> files_;
    Set<SourcePointer> headers_;
    Map<Key, Uses> uses_;
    Map<SourcePointer, bool> lacksNewName_;
    bool hasNamesake_ = false;
    bool isMember_ = false;
};

} // namespace

std::vector<SourceRange> spellingsOf(Session& session, const std::string& path, const Identity& identity,
                                     Name newName) {
    Search search(identity, newName);
    forEachFileNaming(session, path, identity, [&](const View& view) { search.add(view); });
    return search.finish(session);
}

} // namespace slanglens::ide
