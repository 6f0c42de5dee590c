#include "ide/directives.h"

#include "ide/source_text.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

/// An included file sees the macros that its includer ends with.
uint32_t offsetInRoot(const View& view, uint32_t offset) {
    return view.isIncluded() ? wholeOf(view.root.unit().file()).end : offset;
}

} // namespace

std::vector<FileLink> allFileLinks(const workspace::Root& root) {
    std::vector<FileLink> links;
    for (const workspace::Link& link : root.links())
        links.push_back({syntax::locate(link.directive->nameSpan), link.to->file()});
    for (const syntax::Unit* unit : root.units())
        for (const syntax::Include& include : unit->includes())
            links.push_back({include.range, include.file});
    std::ranges::stable_sort(links, {}, [](const FileLink& link) { return link.range.begin; });
    return links;
}

std::vector<FileLink> fileLinks(const View& view) {
    std::vector<FileLink> links = allFileLinks(view.root);
    std::erase_if(links, [&](const FileLink& link) { return link.range.file != view.file; });
    links.erase(std::ranges::unique(links, {}, &FileLink::range).begin(), links.end());
    return links;
}

std::vector<syntax::MacroInfo> macrosAt(const View& view, uint32_t offset) {
    return view.root.unit().macrosAt(offsetInRoot(view, offset));
}

std::optional<syntax::MacroInfo> macroAt(const View& view, uint32_t offset) {
    return view.root.unit().findMacro(Name(wordAt(view.file, offset).text()), offsetInRoot(view, offset));
}

} // namespace slanglens::ide
