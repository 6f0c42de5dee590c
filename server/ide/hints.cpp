#include "ide/hints.h"

#include "base/text.h"
#include "ide/occurrences.h"
#include "ide/runnables.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using sema::ExprKind;

void addTypeHints(const View& view, uint32_t begin, uint32_t end, std::vector<Hint>& hints) {
    for (const Occurrence& found : occurrencesIn(view, begin, end)) {
        const sema::Decl* decl = found.reference.target.decl;
        if (found.reference.isDeclaration && !found.isFromMacro && decl->kind == sema::DeclKind::Variable &&
            decl->syntax && !decl->syntax->type && decl->type && !decl->type->hasError)
            hints.push_back({Hint::Kind::Type, found.range.end, concat(": ", sema::show(decl->type))});
    }
}

/// A number or a truth value, written out.
bool isLiteral(const SourceRange& argument) {
    const std::string_view text = argument.text().substr(argument.text().starts_with('-'));
    const bool isNumber = text.find_first_of(".0123456789") == 0 && text.find_first_of(" */(") == std::string::npos;
    return isNumber || text == "true" || text == "false";
}

void addParameterHints(const View& view, const sema::Expr& call, std::vector<Hint>& hints) {
    if (call.kind != ExprKind::Call || call.isImplicit || !call.derivatives.empty())
        return;
    const sema::Decl& callee = *call.target.decl;
    const auto arguments = call.operands.subspan(call.hasReceiver);
    if (callee.module->isLibrary || callee.name.text().starts_with("operator"))
        return;
    for (size_t i = 0; i < std::min(arguments.size(), callee.parameters.size()); ++i) {
        const SourceRange range = syntax::locate(arguments[i]->span);
        if (range.file == view.file && arguments[i]->kind != ExprKind::Initializer && isLiteral(range))
            hints.push_back({Hint::Kind::Parameter, range.begin, concat(callee.parameters[i]->name, ':')});
    }
}

} // namespace

std::string describeTensorUse(const View& view, const sema::Decl& parameter) {
    if (parameter.kind != sema::DeclKind::Parameter || !parameter.parent ||
        !writtenBodyOf(view.program(), parameter.parent))
        return {};
    for (const flow::TensorUse& use : view.root.flow().tensorUses(parameter.parent))
        if (use.parameter == &parameter && use.fields.empty() && (use.isRead || use.isWritten))
            return concat(use.rank ? concat(use.rank, "D, ") : "", use.isRead ? "read" : "",
                          use.isRead && use.isWritten ? " and " : "", use.isWritten ? "written" : "");
    return {};
}

std::vector<Hint> inlayHints(const View& view, uint32_t begin, uint32_t end, HintOptions options) {
    std::vector<Hint> hints;
    if (options.types)
        addTypeHints(view, begin, end, hints);
    for (sema::Decl* function : functionsIn(view, begin, end)) {
        const sema::Body* body = writtenBodyOf(view.program(), function);
        if (body && options.parameters)
            for (const sema::Expr* call : body->calls)
                addParameterHints(view, *call, hints);
        if (body && options.tensors && isEntryPoint(*function))
            for (const sema::Decl* parameter : function->parameters)
                if (std::string use = describeTensorUse(view, *parameter); !use.empty())
                    hints.push_back({Hint::Kind::Tensor, syntax::locate(parameter->span).end, std::move(use)});
    }
    std::erase_if(hints, [&](const Hint& hint) { return hint.offset < begin || hint.offset > end; });
    std::ranges::stable_sort(hints, {}, &Hint::offset);
    hints.erase(std::ranges::unique(hints, {}, &Hint::offset).begin(), hints.end());
    return hints;
}

} // namespace slanglens::ide
