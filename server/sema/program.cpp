// Checks a whole module, and turns its reports into diagnostics.

#include "sema/declarations.h"
#include "syntax/unit.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

constexpr auto never = [] { return false; };

void validateOnce(Program& program, Decl* topLevel) {
    if (!std::exchange(topLevel->state->isValidated, true))
        validate(program, topLevel);
}

bool validateModule(Program& program, ModuleState& module, const std::function<bool()>& shouldStop) {
    if (module.isValidated)
        return true;
    for (size_t index = 0; index < module.root->members.size(); ++index) {
        if (!module.root->members[index]->state->isValidated && shouldStop())
            return false;
        validateOnce(program, module.root->members[index]);
    }
    module.isValidated = true;
    validateDeferredUses(program, module);
    return true;
}

void addToParts(ModuleState& module, const Decl& decl, Decl* topLevel) {
    std::vector<Decl*>& declarations = module.parts[decl.span.fragment].declarations;
    if (declarations.empty() || declarations.back() != topLevel)
        declarations.push_back(topLevel);
    if (decl.kind == DeclKind::Namespace)
        for (const Decl* member : decl.members)
            addToParts(module, *member, topLevel);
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

bool checkBodies(Program& program, Module& module, const std::function<bool()>& shouldStop) {
    ModuleState& state = stateOf(&module);
    if (!validateModule(program, state, shouldStop))
        return false;
    // By index, since the library's list grows as its bodies name more of it.
    for (size_t index = 0; index < state.functions.size(); ++index) {
        if (state.isSettled[index])
            continue;
        if (shouldStop())
            return false;
        Decl* function = state.functions[index];
        const bool isSettled = !bodyOf(program, function) || function->state->body->sink.reports.empty();
        state.isSettled[index] = isSettled;
    }
    return true;
}

Diagnostics check(Program& program, Module& module) {
    ModuleState& state = stateOf(&module);
    checkBodies(program, module, never);
    std::vector<const Sink*> sinks{&state.sink};
    for (size_t index = 0; index < state.functions.size(); ++index)
        if (!state.isSettled[index])
            sinks.push_back(&state.functions[index]->state->body->sink);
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
            const size_t first = report.isReportedOnce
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
    validateModule(program, stateOf(&module), never);
    return stateOf(&module).sink.references;
}

std::span<const Reference> declarationReferences(Program& program, Module& module, const syntax::Decl& topLevel) {
    ModuleState& state = stateOf(&module);
    if (state.parts.empty())
        for (Decl* member : state.root->members)
            addToParts(state, *member, member);
    for (Decl* decl : state.parts[topLevel.span.fragment].declarations)
        validateOnce(program, decl);
    const std::span<const Reference> all = state.sink.references;
    for (const Reference& reference : all.subspan(std::exchange(state.sortedReferences, all.size())))
        state.parts[reference.span.fragment].references.push_back(reference);
    return state.parts[topLevel.span.fragment].references;
}

} // namespace slanglens::sema
