#pragma once

// What each function does with all that it calls. A summary is kept until an edit of a body may have changed it.

#include "flow/uniformity.h"
#include "flow/uses.h"

#include <unordered_map>

namespace slanglens::flow {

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

struct Summary {
    /// Null for a function of the library, or with no body.
    BodyFacts* facts = nullptr;
    const sema::Body* body = nullptr;
    uint8_t effects = 0;
    /// It leads to a recursive call, which saw what was known so far. Such a summary holds for one query.
    bool isProvisional = true;
    bool isUniformityCurrent = false;
    /// The length of its longest chain of calls.
    uint32_t height = 0;
    std::vector<TensorSummary> tensors;
    Findings rankConflicts;
    /// Those whose summaries were made from this one.
    Set<Decl*> callers;
};

class Summaries {
public:
    explicit Summaries(Program& program) : program_(program) {}

    /// Starts a query. Gives the functions whose findings the edits since the last may have changed.
    std::vector<Decl*> takeOutdated();
    const Summary& of(Decl& function) { return summaryOf(function); }
    /// Of a call in a function that has its summary.
    uint8_t effectsOf(const CallSite& call) { return call.effects | (call.callee ? of(*call.callee).effects : 0); }
    /// Brings the function's BodyFacts::barrierFindings up to date.
    Uniformity uniformityOf(Decl& declared);
    uint64_t analysedBodyCount() const { return analysedBodies_; }

private:
    Summary& summaryOf(Decl& decl);
    void refresh(BodyFacts& known, Decl& decl, const sema::Body& body);
    void addTensorEvent(const TensorEvent& event, std::vector<TensorSummary>& tensors, Findings& conflicts);
    bool looksTheSame(Decl& decl, const Summary& old, const std::optional<Uniformity>& oldUniformity);

    Program& program_;
    // Node-based, as references into both are held while callees are added.
    std::unordered_map<const Decl*, BodyFacts> facts_;
    std::unordered_map<const Decl*, Summary> summaries_;
    std::vector<const Decl*> provisional_;
    uint64_t analysedBodies_ = 0;
};

} // namespace slanglens::flow
