#include "flow/finding.h"

#include "base/text.h"

namespace slanglens::flow {

Diagnostic toDiagnostic(const Finding& finding) {
    Diagnostic diagnostic(finding.code, syntax::locate(finding.span), finding.message);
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
    return diagnostic;
}

} // namespace slanglens::flow
