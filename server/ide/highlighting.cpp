#include "ide/highlighting.h"

#include "ide/occurrences.h"
#include "ide/source_text.h"

#include <algorithm>

namespace slanglens::ide {

std::vector<Highlight> highlight(const View& view, uint32_t begin, uint32_t end) {
    std::vector<Highlight> highlights;
    for (const Occurrence& found : occurrencesIn(view, begin, end)) {
        const sema::Decl* decl = found.named();
        if (!highlights.empty() && highlights.back().range.end > found.range.begin)
            continue;
        if (found.isFromMacro) {
            // The macro's use may hold arguments, which have meanings of their own.
            if (const SourceRange name = wordAt(view.file, found.range.begin); name.begin < name.end)
                highlights.push_back({name, Kind::Macro});
        } else if (!decl) {
            highlights.push_back({found.range, Kind::Field});
        } else if (decl->syntax && decl->name == found.range.text() && decl->kind != sema::DeclKind::Constructor &&
                   std::ranges::all_of(found.range.text(), isNameCharacter)) {
            const Kind kind = kindOf(*decl);
            const bool isReadOnly =
                kind == Kind::Constant || decl->has(sema::Modifier::Const) || decl->has(sema::Modifier::Let);
            highlights.push_back(
                {found.range, kind, found.reference.isDeclaration, isReadOnly, decl->module->isLibrary});
        }
    }
    return highlights;
}

} // namespace slanglens::ide
