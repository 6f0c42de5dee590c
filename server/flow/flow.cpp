// Keeps what each body gave, and joins it along the calls. The joins read no tree, so each check does them afresh.

#include "flow/flow.h"

#include "base/text.h"
#include "flow/checks.h"
#include "flow/uniformity.h"
#include "flow/uses.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace slanglens::flow {
namespace {

/// What a function and its callees do with one tensor that it can name.
struct TensorSummary {
    Path path;
    uint32_t rank = 0;
    /// Where it first gets that rank.
    syntax::Span ranked;
    /// The rank in a branch on dims(), for want of another.
    uint32_t checkedRank = 0;
    bool reads = false;
    bool writes = false;
    bool hasConflict = false;
};

/// Holds while the body keeps its revision.
struct BodyFacts {
    std::optional<uint64_t> revision;
    Findings findings;
    Uses uses;

    /// Worked out only on the way to a barrier, from these summaries of the callees.
    std::optional<Uniformity> uniformity;
    Map<Decl*, Uniformity> calleeUniformity;
    Findings barrierFindings;
};

/// Holds for one query.
struct Summary {
    BodyFacts* facts = nullptr;
    const sema::Body* body = nullptr;
    uint8_t effects = 0;
    std::vector<TensorSummary> tensors;
    Findings rankConflicts;
    bool isUniformityCurrent = false;
};

void merge(std::vector<TensorSummary>& tensors, const TensorSummary& use, const Decl* callee, Findings& conflicts) {
    auto known = std::ranges::find(tensors, use.path, &TensorSummary::path);
    TensorSummary& tensor = known != tensors.end() ? *known : tensors.emplace_back(use.path);
    tensor.reads |= use.reads;
    tensor.writes |= use.writes;
    tensor.checkedRank = tensor.checkedRank ? tensor.checkedRank : use.checkedRank;
    if (!tensor.rank) {
        tensor.rank = use.rank;
        tensor.ranked = use.ranked;
    } else if (use.rank && use.rank != tensor.rank && !std::exchange(tensor.hasConflict, true)) {
        const std::string earlier = counted(tensor.rank, "index", "indices");
        conflicts.push_back(
            {Code::RankConflict,
             use.ranked,
             concat('\'', show(use.path), "' gets ", counted(use.rank, "index", "indices"),
                    callee ? concat(" in '", displayName(*callee), '\'') : " here", ", but ", earlier, " earlier"),
             {{tensor.ranked, concat("it gets ", earlier, " here")}}});
    }
}

} // namespace

struct Analysis::State {
    Program& program;
    // Node-based, as references into both are held while callees are added.
    std::unordered_map<const Decl*, BodyFacts> facts;
    std::unordered_map<const Decl*, Summary> summaries;
    uint64_t analysedBodies = 0;

    void refresh(BodyFacts& known, Decl& decl, const sema::Body& body) {
        if (known.revision == body.revision)
            return;
        known = {body.revision};
        analysedBodies++;
        const Function function{program, decl, *body.root};
        known.uses = usesOf(function);
        if (body.hasErrors)
            return;
        checkInitialization(function, known.findings);
        checkDerivatives(function, known.findings);
        checkExpressions(function, known.findings);
        if (known.uses.asksSize)
            checkGuards(function, known.findings);
    }

    /// A recursive call sees what is known so far.
    Summary& summaryOf(Decl& decl) {
        const auto [entry, isNew] = summaries.try_emplace(&decl);
        Summary& summary = entry->second;
        if (!isNew || isLibrary(decl))
            return summary;
        summary.body = sema::bodyOf(program, &decl);
        if (!summary.body || !summary.body->root)
            return summary;
        summary.facts = &facts[&decl];
        refresh(*summary.facts, decl, *summary.body);
        // A body with errors may have lost any of its reads and writes.
        summary.effects = summary.body->hasErrors ? Effect::GradientIn | Effect::GradientOut : 0;
        for (const CallSite& call : summary.facts->uses.calls)
            summary.effects |= effectsOf(call);
        std::vector<TensorSummary> tensors;
        for (const TensorEvent& event : summary.facts->uses.tensorEvents)
            addTensorEvent(event, tensors, summary.rankConflicts);
        summary.tensors = std::move(tensors);
        return summary;
    }

    uint8_t effectsOf(const CallSite& call) {
        return call.effects | (call.callee ? summaryOf(*call.callee).effects : 0);
    }

    void addTensorEvent(const TensorEvent& event, std::vector<TensorSummary>& tensors, Findings& conflicts) {
        const auto add = [&](TensorSummary use) {
            use.ranked = event.span;
            if (event.isRankChecked && use.rank)
                use.checkedRank = std::exchange(use.rank, 0);
            merge(tensors, use, event.callee, conflicts);
        };
        if (!event.callee) {
            add({.path = event.path, .rank = event.rank, .reads = event.reads, .writes = event.writes});
            return;
        }
        for (TensorSummary use : summaryOf(*event.callee).tensors) {
            if (use.path.root != event.parameter)
                continue;
            use.path.root = event.path.root;
            use.path.fields.insert(use.path.fields.begin(), event.path.fields.begin(), event.path.fields.end());
            add(std::move(use));
        }
    }

    Uniformity uniformityOf(Decl& declared) {
        Decl& decl = *sema::definitionOf(program, &declared);
        Summary& summary = summaryOf(decl);
        if (!summary.facts || summary.body->hasErrors)
            return {};
        BodyFacts& known = *summary.facts;
        if (std::exchange(summary.isUniformityCurrent, true))
            return known.uniformity.value_or(Uniformity{});
        std::optional<Uniformity> earlier = std::exchange(known.uniformity, std::nullopt);
        const bool holds = earlier && std::ranges::all_of(known.calleeUniformity, [&](const auto& callee) {
                               return uniformityOf(*callee.first) == callee.second;
                           });
        if (!holds) {
            analysedBodies += earlier ? 1 : 0;
            known.calleeUniformity.clear();
            known.barrierFindings.clear();
            const auto ofCallee = [&](Decl& callee) { return known.calleeUniformity[&callee] = uniformityOf(callee); };
            earlier = analyseUniformity({program, decl, *summary.body->root}, ofCallee, known.barrierFindings);
        }
        known.uniformity = earlier;
        return *earlier;
    }

    /// The calls that lead from this one to the library function that has the effect.
    std::vector<const CallSite*> chainFrom(const CallSite& first, Effect effect) {
        std::vector<const CallSite*> chain{&first};
        while (!(chain.back()->effects & effect)) {
            const std::vector<CallSite>& calls = summaryOf(*chain.back()->callee).facts->uses.calls;
            const auto next = std::ranges::find_if(calls, [&](const CallSite& call) {
                return (effectsOf(call) & effect) && std::ranges::find(chain, &call) == chain.end();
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
            if (!(effectsOf(call) & forbidden) || !lines.insert(syntax::locate(call.span).start().line).second)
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
        const Summary& summary = summaryOf(decl);
        if (!summary.facts)
            return findings;
        const auto add = [&](const Findings& more) { findings.insert(findings.end(), more.begin(), more.end()); };
        add(summary.facts->findings);
        add(summary.rankConflicts);
        if (summary.effects & Effect::Barrier) {
            uniformityOf(decl);
            add(summary.facts->barrierFindings);
        }
        if (isHostEntry(decl) || isKernel(decl))
            checkSide(decl, summary, isHostEntry(decl) ? Effect::DeviceOnly : Effect::HostOnly, findings);
        if (hasSoundSignature && sema::isCudaKernel(decl) && hasDifferentiableAttribute(decl))
            checkGradientPath(decl, summary.effects, findings);
        return findings;
    }

    void listTensors(const Type* type, Path& path, const Summary& summary, std::vector<TensorUse>& uses) {
        if (isTensor(type)) {
            const auto known = std::ranges::find(summary.tensors, path, &TensorSummary::path);
            const TensorSummary use = known != summary.tensors.end() ? *known : TensorSummary{};
            uses.push_back({path.root, path.fields, use.rank ? use.rank : use.checkedRank, use.reads, use.writes});
        } else if (type->is(TypeKind::Nominal) && type->decl->kind == DeclKind::Struct) {
            for (Decl* field : sema::fieldsOf(program, type->decl)) {
                if (std::ranges::find(path.fields, field) != path.fields.end())
                    continue;
                path.fields.push_back(field);
                const Type* declared = sema::resolve(program, field)->type;
                listTensors(sema::substitute(program, declared, {type->decl, type->arguments}), path, summary, uses);
                path.fields.pop_back();
            }
        }
    }
};

Analysis::Analysis(Program& program) : state_(new State{program}) {}

Analysis::~Analysis() = default;

Diagnostics Analysis::check(sema::Module& module) {
    state_->summaries.clear();
    Diagnostics diagnostics;
    for (Decl* function : sema::functionsOf(state_->program, module))
        for (const Finding& finding : state_->findingsOf(*function))
            publish(finding, diagnostics);
    return diagnostics;
}

std::vector<TensorUse> Analysis::tensorUses(Decl* function) {
    state_->summaries.clear();
    const Summary& summary = state_->summaryOf(*sema::resolve(state_->program, function));
    std::vector<TensorUse> uses;
    for (Decl* parameter : function->parameters) {
        Path path{parameter};
        state_->listTensors(parameter->type, path, summary, uses);
    }
    return uses;
}

uint64_t Analysis::analysedBodyCount() const { return state_->analysedBodies; }

} // namespace slanglens::flow
