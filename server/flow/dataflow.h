#pragma once

#include "flow/fact_table.h"
#include "flow/queries.h"

#include <utility>

namespace slanglens::flow {

/// Follows facts forward through one body. A fact is a bit that may hold of a variable, so paths join by `|`, and a
/// loop is repeated until nothing changes. A hook may therefore see one node several times.
class Dataflow {
public:
    using Bits = FactTable::Bits;

    explicit Dataflow(const Function& function) : function(function) {}
    virtual ~Dataflow() = default;

protected:
    /// Walks the body, and says whether its end can be reached.
    bool run();

    /// Applies an expression's effects, and gives the facts of its value.
    virtual Bits evaluate(const Expr& expr) = 0;
    virtual void declare(Decl& variable, const Expr* value) = 0;
    /// At a `return`, or with null at the end of the body.
    virtual void leave(const Stmt* stmt) = 0;
    virtual void enterLoop(const Stmt& /*loop*/) {}
    /// The value of an `if`'s condition, if only one of its branches is to be followed.
    virtual std::optional<int64_t> decide(const Expr& condition) { return knownValue(function.program, condition); }
    /// Evaluates what a branch or loop tests, and gives the facts that control() is to pass on.
    virtual Bits test(const Expr& condition) {
        evaluate(condition);
        return 0;
    }

    /// The facts of a variable, or of one part of it, at the current point.
    Bits get(const void* variable, const void* part = nullptr) const;
    void set(const void* variable, Bits bits, const void* part = nullptr);
    /// The facts of the tests that decide whether the current point is reached.
    Bits control() const;
    /// After run(), whether the loop can go round a second time.
    bool repeats(const Stmt& loop) const { return repeating_.contains(&loop); }

    const Function function;

private:
    struct State {
        bool isReachable = false;
        FactTable slots;
        /// Whether anything changed.
        bool join(const State& other, const FactTable& absorbed = {});
    };
    /// Where jumps go: the end of a statement, the next round of a loop, or out of the function.
    struct Target {
        const Stmt* stmt = nullptr;
        bool isContinue = false;
        State arriving;
        FactTable lastArrived;
        /// How many jumps have come here.
        uint32_t jumps = 0;
    };
    struct LoopHead {
        FactTable entered;
        FactTable settled;
        uint32_t repeats = 0;
    };

    void walk(const Stmt* stmt);
    void walkBlock(const Stmt& block);
    void walkIf(const Stmt& branch);
    void walkLoop(const Stmt& loop);
    Bits walkRound(const Stmt& loop);
    void testLoop(const Stmt& loop);
    void walkSwitch(const Stmt& choice);
    void walkCatch(const Stmt& guarded);
    void jump(const Stmt* to, bool isContinue);
    void openTarget(const Stmt* stmt, bool isContinue = false);
    void closeTarget();
    std::vector<uint32_t> jumpCounts() const;
    void noteEscapes(const std::vector<uint32_t>& countsBefore, Bits tested);
    Bits escapeBits(const Target& target) const;
    void setEscapeBits(const Target& target, Bits bits);

    State state_;
    Map<std::pair<const void*, const void*>, uint32_t> slots_;
    std::vector<Target> targets_;
    /// Of the branches around the current point.
    Bits tested_ = 0;
    /// Kept between visits, so that nested loops do not multiply the work.
    Map<const Stmt*, LoopHead> loopHeads_;
    Set<const Stmt*> repeating_;
};

} // namespace slanglens::flow
