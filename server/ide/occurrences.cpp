#include "ide/occurrences.h"

#include "ide/source_text.h"

#include <algorithm>
#include <utility>

namespace slanglens::ide {
namespace {

class Collector {
public:
    /// A range with no file, and an empty name, each let all through.
    Collector(const View& view, SourceRange range, Name name) : view_(view), range_(std::move(range)), name_(name) {}

    void addDeclarations() { add(sema::declarationReferences(view_.program(), view_.module()), nullptr); }

    void addRange() {
        const syntax::Body* body = view_.bodyAt(range_.begin);
        if (body && body == view_.bodyAt(range_.end))
            return addBody(sema::ownerOf(view_.program(), *body));
        const syntax::Fragment* last = nullptr;
        for (const syntax::Decl* decl : view_.declarationsIn(range_.begin, range_.end))
            if (std::exchange(last, decl->span.fragment) != decl->span.fragment)
                add(sema::declarationReferences(view_.program(), view_.module(), *decl), nullptr);
        for (sema::Decl* function : functionsIn(view_, range_.begin, range_.end))
            addBody(function);
    }

    void addBody(sema::Decl* function) {
        if (const sema::Body* body = function ? writtenBodyOf(view_.program(), function) : nullptr)
            add(body->references, function);
    }

    /// A macro's argument may be checked many times, and is listed once.
    std::vector<Occurrence> finish() {
        const auto key = [&](const Occurrence& found) {
            return std::tuple(range_.file ? "" : std::string_view(found.range.file->path()), found.range.begin,
                              found.isFromMacro ? found.reference.span.first : 0);
        };
        std::ranges::stable_sort(found_, {}, key);
        found_.erase(std::ranges::unique(found_, {}, key).begin(), found_.end());
        return std::move(found_);
    }

private:
    void add(std::span<const sema::Reference> references, sema::Decl* user) {
        for (const sema::Reference& reference : references) {
            Occurrence occurrence{{}, reference, user};
            if (name_ && (!occurrence.named() || occurrence.named()->name != name_))
                continue;
            occurrence.range = syntax::locate(reference.span);
            if (!occurrence.range.file || (range_.file && !touches(occurrence.range, range_)))
                continue;
            occurrence.isFromMacro = occurrence.range.text() != syntax::spell(reference.span);
            found_.push_back(std::move(occurrence));
        }
    }

    const View& view_;
    SourceRange range_;
    Name name_;
    std::vector<Occurrence> found_;
};

void addFunctions(const View& view, syntax::List<syntax::Decl> decls, const SourceRange& range,
                  std::vector<sema::Decl*>& functions) {
    for (const syntax::Decl* decl : decls) {
        const SourceRange extent = syntax::locate(decl->span);
        const bool isHere = touches(extent, range);
        if (sema::Decl* function = isHere && decl->body ? sema::ownerOf(view.program(), *decl->body) : nullptr)
            functions.push_back(function);
        if (isHere || extent.file != range.file)
            addFunctions(view, decl->members, range, functions);
    }
}

} // namespace

sema::Decl* Occurrence::named() const {
    sema::Decl* decl = reference.target.decl;
    const bool standsForType = decl && decl->kind == sema::DeclKind::Constructor && !reference.isDeclaration;
    return standsForType ? extendedBy(decl->parent) : decl;
}

sema::Decl* extendedBy(sema::Decl* decl) {
    const bool isKnown = decl->kind == sema::DeclKind::Extension && decl->type && decl->type->decl;
    return isKnown ? decl->type->decl : decl;
}

const sema::Body* writtenBodyOf(sema::Program& program, sema::Decl* function) {
    return function->hasWrittenBody() ? sema::bodyOf(program, function) : nullptr;
}

std::vector<sema::Decl*> functionsIn(const View& view, uint32_t begin, uint32_t end) {
    std::vector<sema::Decl*> functions;
    addFunctions(view, view.declarationsIn(begin, end), {view.file, begin, end}, functions);
    return functions;
}

std::vector<Occurrence> occurrencesIn(const View& view, uint32_t begin, uint32_t end) {
    return occurrencesIn(view, begin, end, Name());
}

std::vector<Occurrence> occurrencesIn(const View& view, uint32_t begin, uint32_t end, Name name) {
    Collector collector(view, {view.file, begin, end}, name);
    collector.addRange();
    return collector.finish();
}

std::vector<Occurrence> occurrencesNamed(const View& view, Name name) {
    Collector collector(view, {}, name);
    collector.addDeclarations();
    for (sema::Decl* function : std::vector(sema::functionsOf(view.module())))
        collector.addBody(function);
    return collector.finish();
}

std::optional<Occurrence> occurrenceAt(const View& view, uint32_t offset) {
    std::optional<Occurrence> best;
    for (Occurrence& found : occurrencesIn(view, offset, offset))
        if (!found.isFromMacro && (!best || !isNameCharacter(best->range.text()[0])))
            best = std::move(found);
    return best;
}

} // namespace slanglens::ide
