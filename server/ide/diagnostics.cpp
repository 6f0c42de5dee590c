#include "ide/diagnostics.h"

#include "base/text.h"
#include "ide/directives.h"
#include "ide/launch_lines.h"
#include "ide/source_text.h"
#include "workspace/levels.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::ide {
namespace {

/// For each file that the view reaches, the first of its directives that leads there.
Map<const SourceFile*, SourceRange> routesFrom(const View& view) {
    Map<const SourceFile*, std::vector<FileLink>> linksFrom;
    for (FileLink& link : allFileLinks(view.root))
        linksFrom[link.range.file.get()].push_back(std::move(link));
    Map<const SourceFile*, SourceRange> routes;
    routes[view.file.get()] = {};
    for (size_t next = 0; next < routes.size(); ++next) {
        const auto [file, route] = routes.values()[next];
        for (const FileLink& link : linksFrom[file])
            routes.emplace(link.target.get(), route.file ? route : link.range);
    }
    return routes;
}

Diagnostic forward(const std::vector<const Diagnostic*>& errors, const SourceRange& directive) {
    const Diagnostic& first = *errors.front();
    const std::string name = std::filesystem::path(first.range.file->path()).filename().string();
    Diagnostic shown(first.code, directive,
                     concat("in ", name, ':', first.range.start().line + 1, ": ", first.message));
    shown.severity = Severity::Error;
    if (errors.size() > 1)
        append(shown.message, " (and ", counted(errors.size() - 1, "more error"), ')');
    constexpr size_t maxNotes = 10;
    for (size_t i = 0; i < std::min(errors.size(), maxNotes); ++i)
        shown.notes.push_back({errors[i]->range, errors[i]->message});
    return shown;
}

Diagnostics showIn(const View& view, Diagnostics all) {
    const SourceRange top{view.file, 0, lineEnd(*view.file, 0)};
    const auto isElsewhere = [&](const Diagnostic& diagnostic) { return diagnostic.range.file != view.file; };
    const auto routes =
        std::ranges::any_of(all, isElsewhere) ? routesFrom(view) : Map<const SourceFile*, SourceRange>();
    Map<std::pair<uint32_t, uint32_t>, std::vector<const Diagnostic*>> elsewhere;
    Diagnostics shown;
    for (Diagnostic& diagnostic : all) {
        if (!diagnostic.range.file)
            diagnostic.range = top;
        const auto route = routes.find(diagnostic.range.file.get());
        if (diagnostic.range.file == view.file)
            shown.push_back(std::move(diagnostic));
        else if (diagnostic.severity == Severity::Error && route != routes.end())
            elsewhere[{route->second.begin, route->second.end}].push_back(&diagnostic);
        else if (diagnostic.severity == Severity::Error && !view.isIncluded())
            elsewhere[{top.begin, top.end}].push_back(&diagnostic);
    }
    for (const auto& [place, errors] : elsewhere)
        shown.push_back(forward(errors, {view.file, place.first, place.second}));
    sortDiagnostics(shown);
    return shown;
}

/// A typo is an error either way. A syntax error may only have moved into the includer, so those are counted.
bool mendsAny(const Diagnostics& included, const Diagnostics& alone) {
    const auto syntaxErrors = [](const Diagnostics& all) {
        return std::ranges::count(all, Code::SyntaxError, &Diagnostic::code);
    };
    const auto keyOf = [](const Diagnostic& found) { return std::pair(found.range.file.get(), found.range.begin); };
    Set<std::pair<const SourceFile*, uint32_t>> remaining;
    for (const Diagnostic& found : included)
        remaining.insert(keyOf(found));
    return syntaxErrors(included) < syntaxErrors(alone) || std::ranges::any_of(
                                                               alone,
                                                               [&](const Diagnostic& found) {
                                                                   return found.severity == Severity::Error &&
                                                                          found.code != Code::SyntaxError &&
                                                                          !remaining.contains(keyOf(found));
                                                               });
}

/// Checks the file alone, or through its includer if that mends an error.
Diagnostics checkInContext(Session& session, const std::string& path) {
    session.useIncluder(path, false);
    Diagnostics alone = session.view(path).root.diagnostics();
    if (!hasErrors(alone) || session.includerOf(path).empty())
        return alone;
    session.useIncluder(path, true);
    Diagnostics included = session.view(path).root.diagnostics();
    const bool isBetter = mendsAny(included, alone);
    session.useIncluder(path, isBetter);
    return isBetter ? included : alone;
}

} // namespace

Diagnostics diagnostics(Session& session, const std::string& path, Diagnostics others) {
    Diagnostics all = checkInContext(session, path);
    const View view = session.view(path);
    Diagnostics comments = view.launches().mistakes;
    // While the code is broken, a name may be missing only for that reason.
    if (!hasErrors(all))
        std::ranges::copy(checkLaunchNames(view), std::back_inserter(comments));
    workspace::applyLevels(comments, view.root.project());
    all.insert(all.end(), comments.begin(), comments.end());
    all.insert(all.end(), others.begin(), others.end());
    sortDiagnostics(all);
    return showIn(view, std::move(all));
}

} // namespace slanglens::ide
