#include "flow/finding.h"

#include "base/text.h"

namespace slanglens::flow {
namespace {

/// The number by which `#pragma warning` names the warning; 0 if slangc has no such warning.
uint32_t slangNumberOf(Code code) {
    switch (code) {
    case Code::MissingReturn: return 41010;
    case Code::UninitializedUse: return 41016;
    case Code::MaybeUninitialized: return 41035;
    case Code::UnassignedOutput: return 41018;
    case Code::CommaExpression: return 41024;
    default: return 0;
    }
}

} // namespace

void publish(const Finding& finding, Diagnostics& diagnostics) {
    const uint32_t number = slangNumberOf(finding.code);
    const auto level = number ? syntax::warningLevel(finding.span, number) : syntax::WarningLevel::Default;
    if (level == syntax::WarningLevel::Disabled)
        return;
    Diagnostic& diagnostic = diagnostics.emplace_back(finding.code, syntax::locate(finding.span), finding.message);
    if (level == syntax::WarningLevel::Error)
        diagnostic.severity = Severity::Error;
    if (finding.isMild)
        diagnostic.severity = Severity::Warning;
    for (const Finding::Remark& remark : finding.remarks)
        diagnostic.notes.push_back({syntax::locate(remark.span), remark.message});
    if (finding.fix) {
        const Finding::Edit& edit = *finding.fix;
        const SourceRange range = syntax::locate(edit.span);
        // Text that a macro made cannot be edited where the macro is used.
        if (!edit.replaces || range.text() == syntax::spell(edit.span))
            diagnostic.fixes.push_back(
                {edit.title, {{range, concat(edit.before, edit.replaces ? "" : range.text(), edit.after)}}});
    }
}

} // namespace slanglens::flow
