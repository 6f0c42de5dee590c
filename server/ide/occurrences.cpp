#include "ide/occurrences.h"

#include "ide/source_text.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

bool overlaps(const SourceRange& range, const View& view, uint32_t begin, uint32_t end) {
    return range.file == view.file && range.begin <= end && begin <= range.end;
}

class Collector {
public:
    using Filter = std::function<bool(const Occurrence&)>;

    Collector(const View& view, Filter isWanted) : view_(view), isWanted_(std::move(isWanted)) {}

    void addDeclarations() { add(sema::declarationReferences(view_.program(), view_.module()), nullptr); }

    void addBody(sema::Decl* function) {
        if (const sema::Body* body = function ? writtenBodyOf(view_.program(), function) : nullptr)
            add(body->references, function);
    }

    /// A macro's argument may be checked many times, and is listed once.
    std::vector<Occurrence> finish() {
        const auto key = [](const Occurrence& found) {
            return std::tuple(std::string_view(found.range.file->path()), found.range.begin,
                              found.isFromMacro ? found.reference.span.first : 0);
        };
        std::ranges::stable_sort(found_, {}, key);
        found_.erase(std::ranges::unique(found_, {}, key).begin(), found_.end());
        return std::move(found_);
    }

private:
    void add(std::span<const sema::Reference> references, sema::Decl* user) {
        for (const sema::Reference& reference : references) {
            Occurrence occurrence{syntax::locate(reference.span), reference, user};
            if (!occurrence.range.file || !isWanted_(occurrence))
                continue;
            occurrence.isFromMacro = occurrence.range.text() != syntax::spell(reference.span);
            found_.push_back(std::move(occurrence));
        }
    }

    const View& view_;
    Filter isWanted_;
    std::vector<Occurrence> found_;
};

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
    return function->syntax && function->syntax->body ? sema::bodyOf(program, function) : nullptr;
}

std::vector<sema::Decl*> functionsIn(const View& view, uint32_t begin, uint32_t end) {
    std::vector<sema::Decl*> functions = sema::functionsOf(view.program(), view.module());
    std::erase_if(functions, [&](const sema::Decl* function) {
        return !function->syntax || !overlaps(syntax::locate(function->syntax->span), view, begin, end);
    });
    return functions;
}

std::vector<Occurrence> occurrencesIn(const View& view, uint32_t begin, uint32_t end) {
    Collector collector(view, [&](const Occurrence& found) { return overlaps(found.range, view, begin, end); });
    const syntax::Body* body = view.bodyAt(begin);
    if (body && body == view.bodyAt(end)) {
        collector.addBody(sema::ownerOf(view.program(), *body));
    } else {
        collector.addDeclarations();
        for (sema::Decl* function : functionsIn(view, begin, end))
            collector.addBody(function);
    }
    return collector.finish();
}

std::vector<Occurrence> occurrencesNamed(const View& view, Name name) {
    Collector collector(view, [&](const Occurrence& found) { return found.named() && found.named()->name == name; });
    collector.addDeclarations();
    for (sema::Decl* function : sema::functionsOf(view.program(), view.module()))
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
