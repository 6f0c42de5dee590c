#include "run/program.h"

#include "autodiff/autodiff.h"
#include "ir/passes.h"
#include "run/failure.h"
#include "run/kept_workspace.h"
#include "run/layout.h"
#include "syntax/unit.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace slanglens::run {
namespace {

bool isDefinedFunction(sema::Program& program, sema::Decl* decl) {
    return decl->kind == sema::DeclKind::Function && decl->hasWrittenBody() &&
           sema::definitionOf(program, decl) == decl && !decl->isRequirement();
}

bool hasParameter(const sema::Decl& function, std::string_view name) {
    return std::ranges::any_of(function.parameters, [&](const sema::Decl* each) { return each->name == name; });
}

bool takesAll(const sema::Decl& function, const Value& arguments) {
    return std::ranges::all_of(arguments.items, [&](const Value& each) { return hasParameter(function, each.label); });
}

/// Among overloads: those with all the launch's names, and of these the first below its `@run` line.
sema::Decl* chooseOverload(std::vector<sema::Decl*> overloads, const LaunchSyntax& launch) {
    if (std::ranges::any_of(overloads, [&](const sema::Decl* each) { return takesAll(*each, launch.arguments); }))
        std::erase_if(overloads, [&](const sema::Decl* each) { return !takesAll(*each, launch.arguments); });
    const auto below = std::ranges::find_if(overloads, [&](const sema::Decl* each) {
        const SourceRange name = syntax::locate(each->span);
        return name.file == launch.range.file && name.begin >= launch.range.begin;
    });
    if (below != overloads.end() || overloads.size() == 1)
        return below != overloads.end() ? *below : overloads[0];
    std::erase_if(overloads,
                  [&](const sema::Decl* each) { return each->parameters.size() != launch.arguments.items.size(); });
    if (overloads.size() != 1)
        failLaunch(launch.functionRange, "several functions are called '", launch.function,
                   "'; put an '@run' line just above the one to run");
    return overloads[0];
}

std::vector<sema::Decl*> functionsNamed(sema::Program& program, const LaunchSyntax& launch) {
    std::vector<sema::Module*> modules = {&sema::mainModule(program)};
    modules.insert(modules.end(), modules[0]->imports.begin(), modules[0]->imports.end());
    std::erase_if(modules, [](const sema::Module* module) { return module->isLibrary; });
    const Name last(std::string_view(launch.function).substr(launch.function.rfind('.') + 1));
    for (sema::Module* module : modules) {
        std::vector<sema::Decl*> exact;
        std::vector<sema::Decl*> nested;
        for (sema::Decl* decl : sema::functionsNamed(*module, last)) {
            const std::string name = qualifiedName(*decl);
            if (('.' + name).ends_with('.' + launch.function) &&
                isDefinedFunction(program, sema::resolve(program, decl)))
                (name == launch.function ? exact : nested).push_back(decl);
        }
        if (!exact.empty() || !nested.empty())
            return exact.empty() ? nested : exact;
    }
    NearestWord nearest(launch.function);
    for (sema::Module* module : modules)
        for (const sema::Decl* decl : sema::functionsOf(*module))
            nearest.consider(qualifiedName(*decl));
    failLaunch(launch.functionRange, "there is no function '", launch.function, "' to run", nearest.hint());
}

/// `bwd_diff` adds a last parameter for the result's gradient, which a launch calls "return.grad".
void nameResultGradient(ir::Function& backward, const sema::Decl& primal) {
    if (backward.parameters.empty())
        return;
    std::string& last = backward.parameters.back().name;
    if (last != "this" && !hasParameter(primal, last))
        last = concat(resultName, gradientSuffix);
}

} // namespace

CheckedFile::CheckedFile(const Job& job) {
    KeptWorkspace fresh;
    open(job, fresh);
}

void CheckedFile::open(const Job& job, KeptWorkspace& kept) {
    workspace_ = kept.prepare(job);
    accept(kept.diagnostics());
    root_ = workspace_->open(job.path);
}

void CheckedFile::accept(const Diagnostics& diagnostics) {
    Diagnostics all = warnings_;
    all.insert(all.end(), diagnostics.begin(), diagnostics.end());
    if (hasErrors(diagnostics))
        throw Failure{std::move(all)};
    warnings_ = std::move(all);
}

std::vector<sema::Decl*> CheckedFile::entryPoints(bool withImported) const {
    const auto isEntry = [&](sema::Decl* decl) {
        return isDefinedFunction(program(), sema::resolve(program(), decl)) && decl->generics.empty() &&
               lower::entryKindOf(*decl) != ir::EntryKind::Function;
    };
    std::vector<sema::Decl*> found = sema::functionsOf(sema::mainModule(program()));
    std::erase_if(found, std::not_fn(isEntry));
    if (withImported)
        for (sema::Module* module : sema::modulesOf(program()))
            for (sema::Decl* decl : sema::functionsOf(*module))
                if (sema::isCudaKernel(*decl) && isEntry(decl) &&
                    std::ranges::find(found, decl->name, &sema::Decl::name) == found.end())
                    found.push_back(decl);
    return found;
}

bool CheckedFile::isDifferentiable(sema::Decl* function) const {
    const sema::DerivativeInfo& info = sema::derivativeInfoOf(program(), function);
    return info.isForward || info.isBackward;
}

lower::EntryRequest resolveLaunch(sema::Program& program, const LaunchSyntax& launch) {
    sema::Decl* function = chooseOverload(functionsNamed(program, launch), launch);
    if (!function->generics.empty())
        failLaunch(launch.functionRange, "'", launch.function, "' is generic; run a function that calls it with types");
    if (launch.derivative) {
        const sema::DerivativeInfo& info = sema::derivativeInfoOf(program, function);
        if (!(launch.derivative == ir::Mode::Forward ? info.isForward : info.isBackward))
            failLaunch(launch.functionRange, "'", launch.function,
                       "' has no such derivative; mark it [Differentiable]");
    }
    const ir::EntryKind kind = lower::entryKindOf(*function);
    if (launch.grid && (kind == ir::EntryKind::Host || kind == ir::EntryKind::Function))
        failLaunch(launch.functionRange, "'", launch.function,
                   "' is not a kernel, so it runs once and takes no '<<<...>>>'");
    return {function, launch.derivative};
}

SourceRange CheckedFile::declarationOf(const sema::Decl& function, std::string_view argument) const {
    for (const auto* scope : {&function.parameters, &std::as_const(function.module->root->members)})
        for (const sema::Decl* decl : *scope)
            if (decl->name == argument && !decl->isCallable())
                return syntax::locate(decl->span);
    return syntax::locate(function.span);
}

ir::Module CheckedFile::lower(std::span<const lower::EntryRequest> entries, lower::Target target,
                              ir::ProbeSites* probes) {
    Diagnostics diagnostics;
    ir::Module module = lower::lower(program(), entries, diagnostics, target, probes);
    accept(diagnostics);
    for (size_t i = 0; i < entries.size(); ++i)
        if (entries[i].derivative == ir::Mode::Backward)
            nameResultGradient(module[module.entries[i].function], *entries[i].function);
    return module;
}

ir::Module CheckedFile::compile(std::span<const lower::EntryRequest> entries, lower::Target target,
                                ir::ProbeSites* probes) {
    ir::Module module = lower(entries, target, probes);
    accept(autodiff::differentiate(module));
    ir::simplify(module);
    return module;
}

std::string qualifiedName(const sema::Decl& function) {
    std::string name(function.name.text());
    for (const sema::Decl* outer = function.parent; outer && outer->parent; outer = outer->parent)
        if (outer->name)
            name = concat(outer->name, '.', name);
    return name;
}

ir::Module withChecks(ir::Module module) {
    ir::addChecks(module);
    ir::simplify(module);
    return module;
}

} // namespace slanglens::run
