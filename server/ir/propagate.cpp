#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "ir/folder.h"
#include "ir/rewriter.h"
#include "ir/simplify.h"
#include "ir/trip_count.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace slanglens::ir {
namespace {

// A loop's trips count the last one, which often only tests its condition.
constexpr uint32_t maxVectorTrips = 5;
constexpr uint32_t maxSmallTrips = 17;
constexpr uint32_t maxCountedTrips = 1 << 16;
constexpr uint64_t maxSmallUnrolledSize = 600;
constexpr uint64_t maxForcedUnrolledSize = 100'000;

/// What is known of an instruction of the output, most of it of a Variable.
struct Facts {
    /// What the variable holds now.
    ValueId content;
    /// The last store, while nothing can have read it, and where it was made.
    ValueId unreadStore;
    uint32_t storeRegion = 0;
    uint32_t breaksBeforeStore = 0;
    /// To the block.
    uint32_t breaks = 0;
    /// The first variable that held the value, and may still.
    ValueId home;
    /// The latest construct for which `summarizeStores` kept the variable.
    ValueId summarizedFor;
};

class Propagator : public Rewriter {
public:
    Propagator(Builder& out, const Function& source, Stage stage, bool& mayFindMore)
        : Rewriter(out, source), folder_(out, stage), stage_(stage), locals_(localVariables(source)),
          mayFindMore_(mayFindMore) {}

private:
    struct Scope {
        size_t values, changes, stores;
    };

    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        switch (instruction.op) {
        case Op::Parameter: return copy(value);
        case Op::Variable: return declare(value, instruction);
        case Op::Load: return load(instruction.operands[0]);
        case Op::Store: return store(value, instruction);
        case Op::If: return branch(instruction);
        case Op::Block: return block(value, 1);
        case Op::Loop: return loop(value, instruction);
        case Op::Break:
            ++breaks_;
            ++facts(mapped(targetOf(instruction))).breaks;
            return copy(value);
        default: break;
        }
        if (!isPure(instruction.op))
            return copy(value);
        const ValueId result =
            instruction.op == Op::Extract
                ? extract(mapped(instruction.operands[0]), static_cast<uint32_t>(instruction.immediate))
                : folder_.emit(instruction.op, instruction.type, mappedOperands(instruction), instruction.immediate);
        const bool findsAddress = module[instruction.type].kind == TypeKind::Pointer && at(result).op != instruction.op;
        const bool findsBound = instruction.op == Op::Extract && integerValue(module, at(result));
        mayFindMore_ |= findsAddress || findsBound;
        return result;
    }

    Instruction& at(ValueId value) const { return out.function()[value]; }

    Facts& facts(ValueId value) {
        if (value.index >= facts_.size())
            facts_.resize(2 * out.function().instructions.size());
        return facts_[value.index];
    }

    void setContent(ValueId variable, ValueId content) {
        if (facts(variable).content == content)
            return;
        changes_.emplace_back(variable, facts(variable).content);
        facts(variable).content = content;
        if (content && !homeOf(content))
            facts(content).home = variable;
    }

    /// Memory that holds the value now. Reading parts of it there spares copying an array, as passing it by value does.
    ValueId homeOf(ValueId value) {
        if (at(value).op == Op::Load && isReadOnly(module, out.function(), at(value).operands[0]))
            return at(value).operands[0];
        const ValueId home = facts(value).home;
        return home && facts(home).content == value && at(value).op != Op::Zero ? home : ValueId{};
    }

    /// The part of `home` that `pointer` is of its own variable.
    ValueId rebase(ValueId pointer, ValueId home) {
        if (!narrowsAddress(at(pointer).op))
            return home;
        Instruction address = at(pointer);
        address.operands[0] = rebase(address.operands[0], home);
        return folder_.emit(address.op, address.type, std::move(address.operands), address.immediate);
    }

    ValueId emitLoad(ValueId pointer) {
        if (isReadOnly(module, out.function(), pointer))
            return folder_.loadReadOnly(pointer);
        facts(baseAddress(out.function(), pointer)).unreadStore = {};
        return out.load(pointer);
    }

    ValueId extract(ValueId aggregate, uint32_t member) {
        const ValueId home = at(aggregate).op == Op::Load ? homeOf(aggregate) : ValueId{};
        return home ? emitLoad(out.memberAddress(home, member)) : folder_.extract(aggregate, member);
    }

    Scope openScope() const { return {folder_.scopeStart(), changes_.size(), stores_.size()}; }

    /// Goes back to what was known when the scope opened.
    void closeScope(const Scope& scope) {
        folder_.endScope(scope.values);
        for (; changes_.size() > scope.changes; changes_.pop_back())
            facts(changes_.back().first).content = changes_.back().second;
    }

    void forgetStores(size_t begin, size_t end) {
        for (size_t index = begin; index < end; ++index)
            setContent(stores_[index], {});
    }

    /// Keeps one entry for each variable from before the construct, so that deep nests do not go through a store again
    /// at every level.
    void summarizeStores(ValueId construct, size_t begin) {
        const auto isSpare = [&](ValueId variable) {
            return variable.index > construct.index ||
                   std::exchange(facts(variable).summarizedFor, construct) == construct;
        };
        stores_.erase(std::remove_if(stores_.begin() + static_cast<ptrdiff_t>(begin), stores_.end(), isSpare),
                      stores_.end());
    }

    ValueId declare(ValueId value, const Instruction& instruction) {
        const ValueId variable = copy(value);
        if (locals_[value.index] && instruction.immediate != unzeroedVariable)
            setContent(variable, folder_.zero(out.pointeeOf(variable)));
        return variable;
    }

    ValueId knownContent(ValueId pointer) {
        if (at(pointer).op != Op::MemberAddress)
            return at(pointer).op == Op::Variable ? facts(pointer).content : ValueId{};
        const ValueId whole = knownContent(at(pointer).operands[0]);
        return whole ? extract(whole, static_cast<uint32_t>(at(pointer).immediate)) : ValueId{};
    }

    ValueId load(ValueId address) {
        const ValueId pointer = mapped(address);
        if (!locals_[address.index])
            return emitLoad(pointer);
        if (const ValueId content = knownContent(pointer)) {
            mayFindMore_ |= module[at(content).type].kind == TypeKind::Pointer;
            return content;
        }
        const ValueId variable = mapped(locals_[address.index]);
        const ValueId whole = facts(variable).content;
        const ValueId home = whole ? homeOf(whole) : whole;
        const ValueId loaded = emitLoad(home && home != variable ? rebase(pointer, home) : pointer);
        if (pointer == variable)
            setContent(variable, loaded);
        return loaded;
    }

    ValueId store(ValueId value, const Instruction& instruction) {
        const ValueId local = locals_[instruction.operands[0].index];
        if (!local)
            return copy(value);
        const ValueId variable = mapped(local);
        const bool isWhole = mapped(instruction.operands[0]) == variable;
        const ValueId content = isWhole ? mapped(instruction.operands[1]) : ValueId{};
        if (isWhole && facts(variable).content == content)
            return {};
        const ValueId stored = copy(value);
        Facts& known = facts(variable);
        if (isWhole && known.unreadStore && known.storeRegion == region_ && known.breaksBeforeStore == breaks_)
            at(known.unreadStore) = {.type = Module::voidType()}; // dead, and so swept away
        known.unreadStore = stored;
        known.storeRegion = region_;
        known.breaksBeforeStore = breaks_;
        setContent(variable, content);
        stores_.push_back(variable);
        return stored;
    }

    /// Rewrites a region that may not run, or may run again. Says whether it reaches its end.
    bool rewriteNested(const Region& region) {
        const Scope scope = openScope();
        const uint32_t outer = std::exchange(region_, ++regionCount_);
        rewriteRegion(region);
        region_ = outer;
        closeScope(scope);
        return !out.isTerminated();
    }

    ValueId branch(const Instruction& instruction) {
        ValueId condition = mapped(instruction.operands[0]);
        const Region* first = &instruction.regions[0];
        const Region* second = &instruction.regions[1];
        if (at(condition).op == Op::Constant) {
            mayFindMore_ = true;
            rewriteRegion(at(condition).immediate ? *first : *second);
            return {};
        }
        if (first->empty() || (endsInExit(source, *second) && !endsInExit(source, *first))) {
            condition = folder_.emit(Op::Not, at(condition).type, {condition});
            std::swap(first, second);
        }
        const ValueId result = out.open(Op::If, {condition});
        const size_t start = stores_.size();
        if (!rewriteNested(*first)) {
            // What follows the If can then see the values of the other branch.
            out.close();
            rewriteRegion(*second);
            return result;
        }
        const size_t middle = stores_.size();
        out.otherwise();
        const bool secondEnds = rewriteNested(*second);
        out.close();
        forgetStores(start, secondEnds ? stores_.size() : middle);
        summarizeStores(result, start);
        return result;
    }

    /// A Block around copies of the region of `value`, or the copies alone if none of them leaves it early.
    ValueId block(ValueId value, uint32_t copies) {
        const Scope scope = openScope();
        const ValueId result = mapped(value) = out.open(Op::Block);
        for (uint32_t index = 0; index < copies; ++index)
            rewriteRegion(source[value].regions[0]);
        Region& region = out.currentRegion();
        if (!region.empty() && at(region.back()).op == Op::Break && targetOf(at(region.back())) == result) {
            region.pop_back();
            --facts(result).breaks;
        }
        out.close();
        if (facts(result).breaks > 0) {
            closeScope(scope);
            forgetStores(scope.stores, stores_.size());
            summarizeStores(result, scope.stores);
            return result;
        }
        mayFindMore_ |= region_ != 0; // the block may have hidden a loop's counter
        const Region contents = std::move(at(result).regions[0]);
        out.currentRegion().pop_back();
        out.currentRegion().insert(out.currentRegion().end(), contents.begin(), contents.end());
        return {};
    }

    std::optional<uint32_t> tripsOf(ValueId loop, uint32_t limit) {
        const ConstantBeforeLoop before = [&](ValueId value) -> std::optional<uint64_t> {
            ValueId known = mapped(value);
            if (known && locals_[value.index] == value)
                known = facts(known).content;
            return known && at(known).op == Op::Constant ? std::optional(at(known).immediate) : std::nullopt;
        };
        return countTrips(module, source, loop, locals_, before, limit);
    }

    bool shouldUnroll(const Instruction& loop, uint32_t trips) const {
        const auto hints = std::bit_cast<LoopHints>(loop.immediate);
        uint64_t size = 0;
        forEachInstruction(source, loop.regions[0], [&](ValueId, const Instruction&) { size += trips; });
        if (trips == 1 || (hints.unroll && size <= maxForcedUnrolledSize))
            return true;
        if (hints.maxIterations != 0 && trips - 1 > hints.maxIterations)
            return false; // its derivative reports that
        const bool isLibrary = module.isLibrary(loop.origin);
        return (isLibrary && trips <= maxVectorTrips) || (trips <= maxSmallTrips && size <= maxSmallUnrolledSize);
    }

    ValueId loop(ValueId value, const Instruction& instruction) {
        auto hints = std::bit_cast<LoopHints>(instruction.immediate);
        const bool needsBound = stage_ == Stage::BeforeDerivatives && hints.maxIterations == 0;
        const auto trips = tripsOf(value, hints.unroll || needsBound ? maxCountedTrips : maxSmallTrips);
        if (trips && shouldUnroll(instruction, *trips)) {
            mayFindMore_ = true;
            return block(value, *trips);
        }
        if (trips && needsBound)
            hints.maxIterations = *trips - 1;
        forgetLoopStores(instruction);
        const size_t start = stores_.size();
        mapped(value) = out.open(Op::Loop, {}, std::bit_cast<uint64_t>(hints));
        rewriteNested(instruction.regions[0]);
        out.close();
        forgetStores(start, stores_.size());
        summarizeStores(mapped(value), start);
        return mapped(value);
    }

    void forgetLoopStores(const Instruction& loop) {
        forEachInstruction(source, loop.regions[0], [&](ValueId value, const Instruction& instruction) {
            if (instruction.op == Op::Variable)
                mapped(value) = {};
            const ValueId local = instruction.op == Op::Store ? locals_[instruction.operands[0].index] : ValueId{};
            if (local && mapped(local))
                setContent(mapped(local), {});
        });
    }

    Folder folder_;
    Stage stage_;
    std::vector<ValueId> locals_;
    bool& mayFindMore_;
    std::vector<Facts> facts_;
    /// Each variable whose content changed, with what it was.
    std::vector<std::pair<ValueId, ValueId>> changes_;
    /// The variable of each store so far.
    std::vector<ValueId> stores_;
    uint32_t region_ = 0;
    uint32_t regionCount_ = 0;
    uint32_t breaks_ = 0;
};

} // namespace

bool propagateValues(Module& module, FunctionId function, Stage stage) {
    bool mayFindMore = false;
    rewriteFunction<Propagator>(module, function, stage, mayFindMore);
    return mayFindMore;
}

} // namespace slanglens::ir
