#include "answers.h"

#include "base/text.h"
#include "ide/actions.h"
#include "ide/completion.h"
#include "ide/diagnostics.h"
#include "ide/directives.h"
#include "ide/formatting.h"
#include "ide/hierarchy.h"
#include "ide/hints.h"
#include "ide/references.h"
#include "ide/rename.h"
#include "ide/runnables.h"
#include "ide/signatures.h"
#include "ide/structure.h"

#include <algorithm>
#include <stdexcept>

namespace slanglens::replay {
namespace {

using Out = std::string&;
using At = const Cursor&;

template <class... Values>
void put(Out out, const Values&... values);

template <class Value>
void putOne(Out out, const Value& value) {
    if constexpr (std::is_enum_v<Value>)
        append(out, static_cast<int>(value), ' ');
    else
        append(out, value, ' ');
}

void putOne(Out out, const SourceRange& range) {
    if (!range.file)
        return put(out, "nowhere");
    if (range.begin > range.end || range.end > range.file->text().size())
        throw std::logic_error(concat("the range ", range.begin, '-', range.end, " is outside its file"));
    const std::string_view path = range.file->path();
    append(out, path.substr(path.rfind('/') + 1), ':', range.begin, '-', range.end, ' ');
}

void putOne(Out out, const TextEdit& edit) { put(out, edit.range, edit.replacement); }
void putOne(Out out, const Note& note) { put(out, note.range, note.message); }
void putOne(Out out, const Fix& fix) { put(out, fix.title, fix.edits); }
void putOne(Out out, const Diagnostic& found) {
    put(out, found.range, found.severity, codeInfo(found.code).name, found.message, found.notes, found.fixes);
}
void putOne(Out out, const ide::Description& description) { put(out, description.code, description.text); }
void putOne(Out out, const ide::Hover& hover) { put(out, hover.range, hover.description); }
void putOne(Out out, const ide::Candidate& item) { put(out, item.name, item.kind, item.rank, item.description); }
void putOne(Out out, const ide::Signature& signature) { put(out, signature.label, signature.documentation); }
void putOne(Out out, const ide::Symbol& symbol) {
    put(out, symbol.name, symbol.kind, symbol.detail, symbol.range, symbol.nameRange, symbol.children);
}
void putOne(Out out, const ide::Calls& calls) { put(out, calls.function, calls.sites); }
void putOne(Out out, const ide::Highlight& name) {
    put(out, name.begin, name.end, name.kind, name.isDeclaration, name.isReadOnly, name.isLibrary);
}
void putOne(Out out, const ide::Hint& hint) { put(out, hint.offset, hint.label); }
void putOne(Out out, const ide::Runnable& runnable) { put(out, runnable.range, runnable.fullTitle); }
void putOne(Out out, const ide::Fold& fold) { put(out, fold.firstLine, fold.lastLine); }
void putOne(Out out, const ide::FileLink& link) { put(out, link.range, link.target->path()); }
void putOne(Out out, const ide::QuickFix& fix) { put(out, fix.title, fix.edits); }

template <class Value>
void putOne(Out out, const std::optional<Value>& value) {
    if (value)
        put(out, *value);
}

template <class Value>
void putOne(Out out, const std::vector<Value>& values) {
    for (const Value& value : values)
        put(out, value, '\n');
}

template <class... Values>
void put(Out out, const Values&... values) {
    (putOne(out, values), ...);
}

template <auto ask>
void inView(At at, Out out) {
    put(out, ask(at.view(), at.offset));
}

template <auto ask>
void inSession(At at, Out out) {
    put(out, ask(at.session, at.path, at.offset));
}

void complete(At at, Out out) {
    put(out, ide::complete(at.session, at.path, at.offset, ide::Trigger::Request).candidates);
}

void signatureHelp(At at, Out out) {
    const ide::SignatureHelp help = ide::signatureHelp(at.session, at.path, at.offset);
    put(out, help.signatures, help.activeSignature, help.activeParameter);
}

void quickFixes(At at, Out out) {
    const Diagnostics diagnostics = ide::diagnostics(at.session, at.path);
    put(out, ide::quickFixes(at.session, at.editor.symbols, {at.whole().file, at.offset, at.offset}, diagnostics));
}

void semanticTokens(At at, Out out) {
    ide::FileHighlights& highlights = at.editor.highlights[at.path];
    highlights.update(at.session, at.path);
    put(out, highlights.all());
}

constexpr Feature all[] = {
    {"diagnostics", [](At at, Out out) { put(out, ide::diagnostics(at.session, at.path)); }},
    {"hover", inView<ide::hover>},
    {"completion", complete},
    {"signature help", signatureHelp},
    {"definition", inView<ide::definition>},
    {"type definition", inView<ide::typeDefinition>},
    {"highlights", inSession<ide::highlights>},
    {"prepare rename", inView<ide::prepareRename>},
    {"call hierarchy", inView<ide::functionAt>},
    {"type hierarchy", inView<ide::typeAt>},
    {"outgoing calls", inView<ide::outgoingCalls>},
    {"supertypes", inView<ide::supertypes>},
    {"selection ranges", inView<ide::enclosingRanges>},
    {"run actions", inView<ide::runnablesAt>},
    {"semantic tokens", semanticTokens},
    {"inlay hints", [](At at, Out out) { put(out, ide::inlayHints(at.view(), 0, at.whole().end, {})); }},
    {"outline", [](At at, Out out) { put(out, ide::documentSymbols(at.view(), at.whole())); }},
    {"code lenses", [](At at, Out out) { put(out, ide::runnables(at.view(), at.whole())); }},
    {"links", [](At at, Out out) { put(out, ide::fileLinks(at.view())); }},
    {"inactive lines", [](At at, Out out) { put(out, at.view().root.unit().inactiveRanges()); }},
    {"folding", [](At at, Out out) { put(out, ide::folds(at.session, at.path)); }},
    {"formatting", [](At at, Out out) { put(out, ide::formattingEdits(at.whole(), 4, false)); }, true},
    {"quick fixes", quickFixes, true},
    {"references", [](At at, Out out) { put(out, ide::references(at.session, at.path, at.offset, true)); }, true},
    {"implementations", inSession<ide::implementations>, true},
    {"incoming calls", inSession<ide::incomingCalls>, true},
    {"subtypes", inSession<ide::subtypes>, true},
    {"rename", [](At at, Out out) { put(out, ide::rename(at.session, at.path, at.offset, "renamed")); }, true},
};

} // namespace

std::string Feature::ask(const Cursor& cursor) const {
    std::string out;
    try {
        write(cursor, out);
    } catch (const ide::Refusal& refusal) {
        append(out, "refused: ", refusal.what());
    }
    return out;
}

std::span<const Feature> features() { return all; }

} // namespace slanglens::replay
