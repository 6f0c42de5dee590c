#include "ide/hover.h"

#include "base/text.h"
#include "ide/attributes.h"
#include "ide/directives.h"
#include "ide/hints.h"
#include "ide/occurrences.h"
#include "ide/source_text.h"
#include "workspace/equivalents.h"

namespace slanglens::ide {
namespace {

using sema::Derivative;

std::string showParameter(const sema::SignatureParameter& parameter) {
    return concat(sema::show(parameter), ' ', parameter.name);
}

std::string showDerivative(sema::Program& program, sema::DeclRef function, Derivative derivative) {
    const sema::Signature signature = sema::signatureOf(program, function, {&derivative, 1});
    return concat('\n', sema::show(signature.result), derivative == Derivative::Forward ? " fwd_diff(" : " bwd_diff(",
                  function.decl->name, ")(",
                  join(std::span(signature.parameters).subspan(signature.hasThis), ", ", showParameter), ')');
}

std::string showDerivatives(sema::Program& program, sema::DeclRef function) {
    const sema::DerivativeInfo info = sema::derivativeInfoOf(program, function.decl);
    return concat(info.isForward ? showDerivative(program, function, Derivative::Forward) : "",
                  info.isBackward ? showDerivative(program, function, Derivative::Backward) : "");
}

void addParagraph(Description& description, const std::string& paragraph) {
    append(description.text, description.text.empty() || paragraph.empty() ? "" : "\n\n", paragraph);
}

std::string showEquivalents(std::string_view word) {
    const workspace::Equivalent* row = workspace::equivalentOf(word);
    std::string text;
    for (size_t i = 0; row && i < row->others.size(); ++i)
        if (!row->others[i].empty())
            append(text, workspace::otherLanguages[i], ": `", row->others[i], "`. ");
    return row ? concat(text, "On the CPU executor: ", row->onExecutor, '.') : text;
}

Description describe(const View& view, const Occurrence& found) {
    const sema::DeclRef target = found.reference.target;
    if (!target)
        return {concat(sema::show(found.reference.type), ' ', found.range.text())};
    Description description{sema::show(view.program(), target), documentationOf(target.decl->syntax)};
    if (description.text.empty())
        description.text = documentationOf(found.named()->syntax);
    if (target.decl->kind == sema::DeclKind::Function && !target.decl->module->isLibrary)
        description.code += showDerivatives(view.program(), target);
    addParagraph(description, describeTensorUse(view, *target.decl));
    if (target.decl->module->isLibrary && target.decl->isCallable())
        addParagraph(description, showEquivalents(found.range.text()));
    return description;
}

} // namespace

std::optional<Hover> hover(const View& view, uint32_t offset) {
    const std::optional<Occurrence> found = occurrenceAt(view, offset);
    if (found && (found->reference.target || found->reference.type))
        return Hover{found->range, describe(view, *found)};
    const SourceRange word = wordAt(view.file, offset);
    if (const std::optional<syntax::MacroInfo> macro = macroAt(view, offset))
        return Hover{word, {macro->definition}};
    for (const auto& [name, parameters, summary] : attributeHelp())
        if (name == word.text() && startsAttribute(textBefore(word))) {
            Hover help{word, {concat('[', name, parameters, ']'), std::string(summary)}};
            addParagraph(help.description, showEquivalents(name));
            return help;
        }
    if (word.text() == "groupshared")
        return Hover{word, {"groupshared", showEquivalents(word.text())}};
    for (const FileLink& link : fileLinks(view))
        if (touches(link.range, view.file, offset))
            return Hover{link.range, {"", link.target->path()}};
    return std::nullopt;
}

} // namespace slanglens::ide
