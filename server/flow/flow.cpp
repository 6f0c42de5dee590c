// The findings of each function, from its own body and from the summaries of what it calls.

#include "flow/flow.h"

#include "base/text.h"
#include "flow/checks.h"
#include "flow/summaries.h"

#include <algorithm>

namespace slanglens::flow {

struct Analysis::State {
    Program& program;
    Summaries summaries{program};
    /// By Decl::index: the function has no finding, and keeps having none until its summary is outdated.
    Map<const sema::Module*, std::vector<uint8_t>> settled;

    /// The calls that lead from this one to the library function that has the effect.
    std::vector<const CallSite*> chainFrom(const CallSite& first, Effect effect) {
        std::vector<const CallSite*> chain{&first};
        while (!(chain.back()->effects & effect)) {
            const std::vector<CallSite>& calls = summaries.of(*chain.back()->callee).facts->uses.calls;
            const auto next = std::ranges::find_if(calls, [&](const CallSite& call) {
                return (summaries.effectsOf(call) & effect) && std::ranges::find(chain, &call) == chain.end();
            });
            if (next == calls.end())
                break;
            chain.push_back(&*next);
        }
        return chain;
    }

    void checkSide(const Decl& entry, const Summary& summary, Effect forbidden, Findings& findings) {
        const auto nameOf = [](const CallSite* call) {
            return concat('\'', call->callee ? displayName(*call->callee) : "__dispatch_kernel", '\'');
        };
        const bool isInKernel = forbidden == Effect::HostOnly;
        Set<uint32_t> lines;
        for (const CallSite& call : summary.facts->uses.calls) {
            if (!(summaries.effectsOf(call) & forbidden) ||
                !lines.insert(syntax::locate(call.span).start().line).second)
                continue;
            const auto chain = chainFrom(call, forbidden);
            const std::string through = join(std::span(chain).first(chain.size() - 1), " and then ", nameOf);
            Finding finding{isInKernel ? Code::HostOnly : Code::DeviceOnly, call.span,
                            concat(nameOf(chain.back()),
                                   isInKernel ? " runs only on the host, but the kernel '"
                                              : " runs only in a kernel, but the host function '",
                                   entry.name, through.empty() ? "' calls it" : "' reaches it through ", through)};
            for (size_t i = 1; i < chain.size(); i++)
                finding.remarks.push_back({chain[i]->span, concat(nameOf(chain[i - 1]), " calls ", nameOf(chain[i]))});
            findings.push_back(std::move(finding));
        }
    }

    bool holdsHostTensor(const Type* type, Set<const Decl*>& seen) {
        if (sema::isLibraryType(type, NAME("TorchTensor")))
            return true;
        return sema::isStruct(type) && !isLibrary(*type->decl) && seen.insert(type->decl).second &&
               std::ranges::any_of(sema::fieldsOf(program, type->decl), [&](Decl* field) {
                   return holdsHostTensor(sema::fieldType(program, type, field), seen);
               });
    }

    void checkHostTensors(const Decl& function, const Uses& uses, Findings& findings) {
        if (isHostEntry(function) || function.attribute(NAME("CudaHost")) || function.attribute(NAME("CUDAHost")))
            return;
        Set<const Decl*> seen;
        const auto isTaken = [&](const Decl* parameter) { return holdsHostTensor(parameter->type, seen); };
        const auto isUsed = [](const CallSite& call) { return call.callee && (call.effects & Effect::HostOnly); };
        if (std::ranges::any_of(function.parameters, isTaken) || std::ranges::any_of(uses.calls, isUsed))
            findings.push_back({.code = Code::HostOnly,
                                .span = function.span,
                                .message = concat("a 'TorchTensor' lives only on the host, so '", displayName(function),
                                                  isKernel(function) ? "' must take a 'TensorView'"
                                                                     : "' must be [TorchEntryPoint] or [CudaHost]"),
                                .needsDerivatives = true});
    }

    void checkGradientPath(Decl& kernel, uint8_t effects, Findings& findings) {
        const sema::DerivativeInfo& info = sema::derivativeInfoOf(program, &kernel);
        const bool hasInput = (effects & Effect::GradientIn) != 0;
        const bool hasOutput = (effects & Effect::GradientOut) != 0;
        if ((hasInput && hasOutput) || info.forward || info.backward)
            return;
        findings.push_back({Code::NoGradientPath, kernel.span,
                            concat('\'', kernel.name, "' is differentiable, but no gradient can flow through it: it ",
                                   hasInput    ? "writes no"
                                   : hasOutput ? "reads no"
                                               : "neither reads nor writes a",
                                   " 'DiffTensorView'")});
    }

    Findings findingsOf(Decl& decl) {
        Findings findings;
        checkSignature(program, *sema::resolve(program, &decl), findings);
        const bool hasSoundSignature = findings.empty();
        const Summary& summary = summaries.of(decl);
        if (!summary.facts)
            return findings;
        const auto add = [&](const Findings& more) { findings.insert(findings.end(), more.begin(), more.end()); };
        add(summary.facts->findings);
        add(summary.rankConflicts);
        if (summary.effects & Effect::Barrier) {
            summaries.uniformityOf(decl);
            add(summary.facts->barrierFindings);
        }
        if (isHostEntry(decl) || isKernel(decl))
            checkSide(decl, summary, isHostEntry(decl) ? Effect::DeviceOnly : Effect::HostOnly, findings);
        if (std::ranges::count(findings, Code::HostOnly, &Finding::code) == 0)
            checkHostTensors(decl, summary.facts->uses, findings);
        if (hasSoundSignature && sema::isCudaKernel(decl) && hasDifferentiableAttribute(decl))
            checkGradientPath(decl, summary.effects, findings);
        return findings;
    }

    void listTensors(const Type* type, Path& path, const Summary& summary, std::vector<TensorUse>& uses) {
        if (isTensor(type)) {
            const auto known = std::ranges::find(summary.tensors, path, &TensorSummary::path);
            const TensorSummary use = known != summary.tensors.end() ? *known : TensorSummary{};
            uses.push_back({path.root, path.fields, use.rank ? use.rank : use.checkedRank, use.reads, use.writes});
        } else if (sema::isStruct(type)) {
            for (Decl* field : sema::fieldsOf(program, type->decl)) {
                if (std::ranges::find(path.fields, field) != path.fields.end())
                    continue;
                path.fields.push_back(field);
                listTensors(sema::fieldType(program, type, field), path, summary, uses);
                path.fields.pop_back();
            }
        }
    }

    void followEdits() {
        for (const Decl* function : summaries.takeOutdated())
            if (std::vector<uint8_t>& isSettled = settled[function->module]; function->index < isSettled.size())
                isSettled[function->index] = false;
    }

    /// Gives `visit` the findings of each function that may have some, until it returns false.
    bool forEachUnsettled(sema::Module& module, const std::function<bool(const Findings&)>& visit) {
        followEdits();
        const std::vector<Decl*>& functions = sema::functionsOf(module);
        std::vector<uint8_t>& isSettled = settled[&module];
        isSettled.resize(functions.size());
        for (size_t index = 0; index < isSettled.size(); ++index) {
            if (isSettled[index])
                continue;
            const Findings findings = findingsOf(*functions[index]);
            isSettled[index] = findings.empty() && !summaries.of(*functions[index]).isProvisional;
            if (!visit(findings))
                return false;
        }
        return true;
    }
};

Analysis::Analysis(Program& program) : state_(new State{program}) {}

Analysis::~Analysis() = default;

bool Analysis::analyseBodies(sema::Module& module, const std::function<bool()>& shouldStop) {
    return state_->forEachUnsettled(module, [&](const Findings&) { return !shouldStop(); });
}

Diagnostics Analysis::check(sema::Module& module) {
    Findings all;
    state_->forEachUnsettled(module, [&](const Findings& findings) {
        all.insert(all.end(), findings.begin(), findings.end());
        return true;
    });
    if (std::ranges::any_of(all, &Finding::needsDerivatives) && !involvesDerivatives(state_->program, module))
        std::erase_if(all, [](const Finding& finding) { return finding.needsDerivatives; });
    Diagnostics diagnostics;
    for (const Finding& finding : all)
        publish(finding, diagnostics);
    return diagnostics;
}

std::vector<TensorUse> Analysis::tensorUses(Decl* function) {
    state_->followEdits();
    const Summary& summary = state_->summaries.of(*sema::resolve(state_->program, function));
    std::vector<TensorUse> uses;
    for (Decl* parameter : function->parameters) {
        Path path{parameter};
        state_->listTensors(parameter->type, path, summary, uses);
    }
    return uses;
}

uint64_t Analysis::analysedBodyCount() const { return state_->summaries.analysedBodyCount(); }

} // namespace slanglens::flow
