#include "ide/highlighting.h"

#include "ide/occurrences.h"
#include "ide/source_text.h"

#include <algorithm>
#include <array>

namespace slanglens::ide {
namespace {

void addHighlights(const View& view, const SourceRange& part, std::vector<Highlight>& highlights) {
    for (const Occurrence& found : occurrencesIn(view, part.begin, part.end)) {
        const sema::Decl* decl = found.named();
        const auto& [file, begin, end] = found.range;
        if (!beginsIn(found.range, part) || begin == end || (!highlights.empty() && highlights.back().end > begin))
            continue;
        if (found.isFromMacro) {
            // The macro's use may hold arguments, which have meanings of their own.
            if (const SourceRange name = wordAt(file, begin); name.begin == begin && begin < name.end)
                highlights.push_back({begin, name.end, Kind::Macro});
        } else if (!decl) {
            highlights.push_back({begin, end, Kind::Field});
        } else if (decl->syntax && decl->name == found.range.text() && decl->kind != sema::DeclKind::Constructor &&
                   std::ranges::all_of(found.range.text(), isNameCharacter)) {
            const Kind kind = kindOf(*decl);
            const bool isReadOnly = kind == Kind::Constant || decl->isReadOnly();
            highlights.push_back(
                {begin, end, kind, found.reference.isDeclaration, isReadOnly, decl->module->isLibrary});
        }
    }
}

bool mayChangeMacros(std::string_view text) {
    return std::ranges::any_of(std::array{"define", "undef", "include"},
                               [&](const char* word) { return text.find(word) != std::string_view::npos; });
}

/// The body that holds the splice, if nothing outside it can have changed its meaning; otherwise the whole file.
SourceRange reachOf(const View& view, const SourcePointer& earlier, Splice splice) {
    const syntax::Body* body = view.bodyAt(splice.begin);
    const SourceRange now = body ? syntax::locate(syntax::statementsOf(*body).span) : SourceRange();
    const bool isContained = now.file == view.file && now.begin < splice.begin && splice.newEnd < now.end &&
                             !mayChangeMacros(now.text()) &&
                             !mayChangeMacros(SourceRange{earlier, now.begin, now.end - splice.distance()}.text());
    return isContained ? now : wholeOf(view.file);
}

} // namespace

std::vector<Highlight> highlight(Session& session, const SourceRange& range) {
    std::vector<Highlight> highlights;
    session.forEachPart(range,
                        [&](const View& view, const SourceRange& part) { addHighlights(view, part, highlights); });
    return highlights;
}

FileHighlights::Change FileHighlights::update(Session& session, const std::string& path) {
    const View view = session.view(path);
    const SourcePointer file = view.file;
    const uint64_t revision = view.root.declarationsRevision();
    std::vector<SourcePointer> companions = view.root.unit().includedFiles();
    companions.push_back(view.root.unit().file());
    std::erase(companions, file);
    const Splice splice = findSplice(file_ ? std::string_view(file_->text()) : "", file->text());
    const bool hasSameDeclarations = file_ && revision == declarationsRevision_ && companions == companions_;
    if (hasSameDeclarations && splice.begin == splice.oldEnd && splice.begin == splice.newEnd) {
        file_ = file;
        return {all_.size()};
    }
    const SourceRange reach = hasSameDeclarations ? reachOf(view, file_, splice) : wholeOf(file);
    const std::vector<Highlight> fresh = highlight(session, reach);

    auto old =
        std::ranges::subrange(std::ranges::lower_bound(all_, reach.begin, {}, &Highlight::begin),
                              std::ranges::lower_bound(all_, reach.end - splice.distance(), {}, &Highlight::begin));
    const auto move = [&](Highlight name) {
        name.begin += splice.distance();
        name.end += splice.distance();
        return name;
    };
    std::span added(fresh);
    for (; !old.empty() && !added.empty() && old.front().end <= splice.begin && old.front() == added.front();
         old.advance(1))
        added = added.subspan(1);
    for (; !old.empty() && !added.empty() && old.back().begin >= splice.oldEnd && move(old.back()) == added.back();
         old = {old.begin(), old.end() - 1})
        added = added.first(added.size() - 1);

    const Change change{static_cast<size_t>(old.begin() - all_.begin()), old.size(), added.size()};
    std::transform(old.end(), all_.end(), old.end(), move);
    all_.insert(all_.erase(old.begin(), old.end()), added.begin(), added.end());
    file_ = file;
    declarationsRevision_ = revision;
    companions_ = std::move(companions);
    return change;
}

} // namespace slanglens::ide
