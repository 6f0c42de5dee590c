#include "flow/summaries.h"

#include "base/text.h"
#include "flow/checks.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace slanglens::flow {
namespace {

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

bool isSameToCallers(const TensorSummary& a, const TensorSummary& b) {
    return std::tie(a.path, a.rank, a.checkedRank, a.reads, a.writes) ==
           std::tie(b.path, b.rank, b.checkedRank, b.reads, b.writes);
}

} // namespace

void Summaries::refresh(BodyFacts& known, Decl& decl, const sema::Body& body) {
    if (known.revision == body.revision)
        return;
    known = {body.revision};
    analysedBodies_++;
    const Function function{program_, decl, *body.root};
    known.uses = usesOf(function);
    if (body.hasErrors)
        return;
    checkInitialization(function, known.findings);
    checkDerivatives(function, known.findings);
    checkExpressions(function, known.findings);
    if (known.uses.asksSize)
        checkGuards(function, known.findings);
}

Summary& Summaries::summaryOf(Decl& decl) {
    const auto [entry, isNew] = summaries_.try_emplace(&decl);
    Summary& summary = entry->second;
    if (!isNew)
        return summary;
    summary.body = isLibrary(decl) ? nullptr : sema::bodyOf(program_, &decl);
    if (!summary.body || !summary.body->root) {
        summary.isProvisional = false;
        return summary;
    }
    summary.facts = &facts_[&decl];
    refresh(*summary.facts, decl, *summary.body);
    // A body with errors may have lost any of its reads and writes.
    summary.effects = summary.body->hasErrors ? Effect::GradientIn | Effect::GradientOut : 0;
    bool reachesRecursion = false;
    const auto dependOn = [&](Decl* callee) {
        if (Summary* called = callee ? &summaryOf(*callee) : nullptr; called && called->facts) {
            called->callers.insert(&decl);
            summary.height = std::max(summary.height, called->height + 1);
            reachesRecursion |= called->isProvisional;
        }
    };
    for (const CallSite& call : summary.facts->uses.calls) {
        dependOn(call.callee);
        summary.effects |= effectsOf(call);
    }
    std::vector<TensorSummary> tensors;
    for (const TensorEvent& event : summary.facts->uses.tensorEvents) {
        dependOn(event.callee);
        addTensorEvent(event, tensors, summary.rankConflicts);
    }
    summary.tensors = std::move(tensors);
    summary.isProvisional = reachesRecursion;
    if (reachesRecursion)
        provisional_.push_back(&decl);
    return summary;
}

void Summaries::addTensorEvent(const TensorEvent& event, std::vector<TensorSummary>& tensors, Findings& conflicts) {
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

Uniformity Summaries::uniformityOf(Decl& declared) {
    Decl& decl = *sema::definitionOf(program_, &declared);
    Summary& summary = summaryOf(decl);
    if (!summary.facts)
        return {};
    BodyFacts& known = *summary.facts;
    if (summary.body->hasErrors)
        known.uniformity.emplace();
    if (std::exchange(summary.isUniformityCurrent, true) || summary.body->hasErrors)
        return known.uniformity.value_or(Uniformity{});
    std::optional<Uniformity> earlier = std::exchange(known.uniformity, std::nullopt);
    const bool holds = earlier && std::ranges::all_of(known.calleeUniformity, [&](const auto& callee) {
                           return uniformityOf(*callee.first) == callee.second;
                       });
    if (!holds) {
        analysedBodies_ += earlier ? 1 : 0;
        known.calleeUniformity.clear();
        known.barrierFindings.clear();
        const auto ofCallee = [&](Decl& callee) { return known.calleeUniformity[&callee] = uniformityOf(callee); };
        earlier = analyseUniformity({program_, decl, *summary.body->root}, ofCallee, known.barrierFindings);
    }
    known.uniformity = earlier;
    return *earlier;
}

bool Summaries::looksTheSame(Decl& decl, const Summary& old, const std::optional<Uniformity>& oldUniformity) {
    const Summary& fresh = summaryOf(decl);
    // Only a call of something higher can close a cycle, which the callers' kept summaries would hide.
    return !fresh.isProvisional && fresh.height <= old.height && fresh.effects == old.effects &&
           std::ranges::equal(fresh.tensors, old.tensors, isSameToCallers) &&
           (!oldUniformity || uniformityOf(decl) == *oldUniformity);
}

std::vector<Decl*> Summaries::takeOutdated() {
    std::vector<Decl*> outdated = sema::takeForgotten(program_);
    // All go first, since they point into freed trees.
    std::vector<std::tuple<Decl*, Summary, std::optional<Uniformity>>> called;
    for (Decl* edited : outdated)
        if (auto node = summaries_.extract(edited); node && !node.mapped().callers.empty()) {
            auto uniformity = node.mapped().isUniformityCurrent ? facts_[edited].uniformity : std::nullopt;
            called.emplace_back(edited, std::move(node.mapped()), std::move(uniformity));
        }
    std::vector<Decl*> stale;
    for (const auto& [edited, old, uniformity] : called) {
        if (looksTheSame(*edited, old, uniformity)) {
            summaries_[edited].callers.insert(old.callers.begin(), old.callers.end());
        } else {
            stale.push_back(edited);
            stale.insert(stale.end(), old.callers.begin(), old.callers.end());
        }
    }
    for (size_t next = 0; next < stale.size(); ++next)
        if (const auto node = summaries_.extract(stale[next])) {
            outdated.push_back(stale[next]);
            stale.insert(stale.end(), node.mapped().callers.begin(), node.mapped().callers.end());
        }
    for (const Decl* decl : std::exchange(provisional_, {})) {
        summaries_.erase(decl);
        facts_[decl].uniformity.reset();
    }
    return outdated;
}

} // namespace slanglens::flow
