// Checks a whole module, and turns its reports into diagnostics.

#include "sema/declarations.h"
#include "syntax/unit.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

void validateModule(Program& program, ModuleState& module) {
    if (std::exchange(module.isValidated, true))
        return;
    validate(program, module.root);
    validateDeferredUses(program, module);
}

Diagnostic publish(const Report& report) {
    Diagnostic diagnostic(report.code, syntax::locate(report.span), report.message);
    diagnostic.severity = report.severity;
    for (const auto& [span, message] : report.notes)
        if (span)
            diagnostic.notes.push_back({syntax::locate(span), message});
    if (!report.replacement.empty())
        diagnostic.fixes.push_back(
            {concat("Change to '", report.replacement, "'"), {{diagnostic.range, report.replacement}}});
    return diagnostic;
}

} // namespace

Diagnostics check(Program& program, Module& module) {
    ModuleState& state = stateOf(&module);
    validateModule(program, state);
    std::vector<const Sink*> sinks{&state.sink};
    // By index, since the library's list grows as its bodies name more of it.
    for (size_t index = 0; index < state.functions.size(); ++index)
        if (Decl* function = state.functions[index]; bodyOf(program, function))
            sinks.push_back(&function->state->body->sink);
    Diagnostics diagnostics;
    Map<Name, size_t> firstUses;
    for (const Sink* sink : sinks)
        for (const Report& report : sink->reports) {
            const auto level = report.slangNumber ? syntax::warningLevel(report.span, report.slangNumber)
                                                  : syntax::WarningLevel::Default;
            if (level == syntax::WarningLevel::Disabled || syntax::isGuessed(report.span))
                continue;
            Diagnostic diagnostic = publish(report);
            if (level == syntax::WarningLevel::Error)
                diagnostic.severity = Severity::Error;
            const size_t first = report.mayBeMacro
                                     ? firstUses.try_emplace(report.undefined, diagnostics.size()).first->second
                                     : diagnostics.size();
            if (first == diagnostics.size())
                diagnostics.push_back(std::move(diagnostic));
            else if (diagnostic.range.begin < diagnostics[first].range.begin)
                diagnostics[first] = std::move(diagnostic);
        }
    sortDiagnostics(diagnostics);
    return diagnostics;
}

std::span<const Reference> declarationReferences(Program& program, Module& module) {
    validateModule(program, stateOf(&module));
    return stateOf(&module).sink.references;
}

std::span<Decl* const> libraryDecls(Program& program, Name name) {
    return membersNamed(program, program.library->root, name);
}

std::vector<Completion> takeCompletions(Program& program) { return std::exchange(program.completions, {}); }

} // namespace slanglens::sema
