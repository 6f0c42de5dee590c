// A construct is "masked" if it has an ActiveMask inside. A lane cannot jump out of one, since the lanes that stay must
// learn that it left. So it notes its target in the variable `leaving` and goes out one region at a time, taking part
// in a ballot at the end of each.

#include "cuda/masks.h"

#include "ir/analysis.h"

#include <algorithm>
#include <optional>

namespace slanglens::cuda {
namespace {

using ir::Op;
using ir::Region;
using ir::ValueId;

constexpr ir::TypeId voidType = ir::Module::voidType();
constexpr ir::TypeId boolType = ir::Module::scalarType(Scalar::Bool);
constexpr ir::TypeId wordType = ir::Module::scalarType(Scalar::U32);
constexpr uint32_t allLanes = UINT32_MAX;
/// Values of `leaving`. Any other is the id of a Block or Loop, plus one.
constexpr uint32_t staying = 0;
constexpr uint32_t returning = UINT32_MAX;

/// Which instructions of the module, as it was given, have an ActiveMask in them or in what they call.
class MaskUse {
public:
    explicit MaskUse(const ir::Module& module) : module_(module), functions_(module.functions.size()) {
        for (uint32_t index = 0; index < functions_.size(); ++index)
            survey({index});
    }

    bool inFunction(ir::FunctionId function) const { return functions_[function.index]->anywhere; }
    bool in(ir::FunctionId function, ValueId value) const { return functions_[function.index]->inside[value.index]; }

private:
    struct Uses {
        std::vector<bool> inside;
        bool anywhere = false;
    };

    bool survey(ir::FunctionId id) {
        if (!functions_[id.index]) {
            Uses& uses = functions_[id.index].emplace();
            uses.inside.resize(module_[id].instructions.size());
            uses.anywhere = survey(module_[id], module_[id].body, uses);
        }
        return inFunction(id);
    }

    bool survey(const ir::Function& function, const Region& region, Uses& uses) {
        bool any = false;
        for (const ValueId value : region) {
            const ir::Instruction& instruction = function[value];
            bool found =
                instruction.op == Op::ActiveMask || (instruction.op == Op::Call && survey(calleeOf(instruction)));
            for (const Region& inner : instruction.regions)
                found |= survey(function, inner, uses);
            uses.inside[value.index] = found;
            any |= found;
        }
        return any;
    }

    const ir::Module& module_;
    std::vector<std::optional<Uses>> functions_;
};

class Resolver {
public:
    Resolver(ir::Module& module, ir::FunctionId id, const MaskUse& uses, bool isKernel)
        : module_(module), id_(id), function_(module[id]), uses_(uses), isKernel_(isKernel) {}

    void run() {
        Region rest = std::move(function_.body);
        const auto firstStatement = rest.begin() + static_cast<ptrdiff_t>(function_.parameters.size());
        Region body(rest.begin(), firstStatement);
        rest.erase(rest.begin(), firstStatement);
        origin_ = function_.origin;
        ValueId mask;
        if (isKernel_) {
            returnFromTail(rest);
            mask = ballot(body, word(body, allLanes), add(body, Op::Constant, boolType, {}, 1));
        } else {
            mask = add(body, Op::Parameter, wordType, {}, function_.parameters.size());
            function_.parameters.push_back({"mask", wordType});
        }
        leaving_ = add(body, Op::Variable, module_.pointerTo(wordType));
        if (function_.result != voidType)
            result_ = add(body, Op::Variable, module_.pointerTo(function_.result));
        rewrite(rest, mask, body);
        if (result_)
            add(body, Op::Return, voidType, {add(body, Op::Load, function_.result, {result_})});
        function_.body = std::move(body);
    }

private:
    /// The values of `leaving` with which lanes may come out of some code.
    using Exits = std::vector<uint32_t>;

    ValueId add(Region& region, Op op, ir::TypeId type, std::vector<ValueId> operands = {}, uint64_t immediate = 0) {
        const ValueId value{static_cast<uint32_t>(function_.instructions.size())};
        function_.instructions.push_back(
            {.op = op, .type = type, .origin = origin_, .immediate = immediate, .operands = std::move(operands)});
        region.push_back(value);
        return value;
    }
    ValueId word(Region& region, uint32_t value) { return add(region, Op::Constant, wordType, {}, value); }
    ValueId ballot(Region& region, ValueId mask, ValueId vote) {
        return add(region, Op::WaveBallot, wordType, {mask, vote});
    }
    void store(Region& region, ValueId pointer, ValueId value) { add(region, Op::Store, voidType, {pointer, value}); }
    ValueId leavingIs(Region& region, uint32_t target) {
        return add(region, Op::Equal, boolType, {add(region, Op::Load, wordType, {leaving_}), word(region, target)});
    }
    void leaveUnless(Region& region, ValueId condition, ValueId target) {
        Region otherwise;
        add(otherwise, Op::Break, voidType, {}, target.index);
        const ValueId branch = add(region, Op::If, voidType, {condition});
        function_[branch].regions = {Region{}, std::move(otherwise)};
    }

    /// A lane with nothing left to do must exit, or it would wait at a ballot for lanes that wait for it at a barrier.
    void returnFromTail(const Region& region) {
        const auto last = std::find_if(region.rbegin(), region.rend(),
                                       [&](ValueId value) { return function_[value].op != Op::Return; });
        if (last == region.rend() || function_[*last].regions.empty())
            return;
        for (ir::Instruction& instruction : function_.instructions)
            if (instruction.op == Op::Break && instruction.immediate == last->index)
                instruction.op = Op::Return;
        if (function_[*last].op != Op::Loop)
            for (const Region& inner : function_[*last].regions)
                returnFromTail(inner);
    }

    /// Appends the region to `out`, inside a Block that its jumps leave instead.
    Exits rewrite(const Region& region, ValueId mask, Region& out) {
        const ValueId wrapper = add(out, Op::Block, voidType);
        const auto isMasked = [&](ValueId value) { return uses_.in(id_, value); };
        Region body;
        Exits exits;
        for (auto next = region.begin(); next != region.end();) {
            const ValueId value = *next++;
            origin_ = function_[value].origin;
            const Exits found = isMasked(value) ? rewriteMasked(value, mask, body) : rewritePlain(value, body);
            exits.insert(exits.end(), found.begin(), found.end());
            if (found.empty() || next == region.end())
                continue;
            const ValueId stays = leavingIs(body, staying);
            if (std::any_of(next, region.end(), isMasked))
                mask = ballot(body, mask, stays);
            leaveUnless(body, stays, wrapper);
        }
        function_[wrapper].regions = {std::move(body)};
        return exits;
    }

    Exits rewriteMasked(ValueId value, ValueId mask, Region& out) {
        const std::vector<Region> regions = std::move(function_[value].regions);
        std::vector<Region> rewritten(regions.size());
        Exits exits;
        switch (function_[value].op) {
        case Op::ActiveMask: function_[value].op = Op::Detach; [[fallthrough]];
        case Op::Call: function_[value].operands.push_back(mask); break;
        case Op::If: {
            const ValueId taken = ballot(out, mask, function_[value].operands[0]);
            exits = rewrite(regions[0], taken, rewritten[0]);
            const Exits more = rewrite(regions[1], add(rewritten[1], Op::Xor, wordType, {mask, taken}), rewritten[1]);
            exits.insert(exits.end(), more.begin(), more.end());
            break;
        }
        case Op::Block: exits = rewrite(regions[0], mask, rewritten[0]); break;
        default: exits = rewriteLoop(value, regions[0], mask, out, rewritten[0]);
        }
        function_[value].regions = std::move(rewritten);
        out.push_back(value);
        if (std::erase(exits, value.index + 1) > 0) {
            const ValueId arrived = leavingIs(out, value.index + 1);
            const ValueId target = add(out, Op::Load, wordType, {leaving_});
            store(out, leaving_, add(out, Op::Select, wordType, {arrived, word(out, staying), target}));
        }
        return exits;
    }

    Exits rewriteLoop(ValueId loop, const Region& region, ValueId mask, Region& before, Region& body) {
        const ValueId looping = add(before, Op::Variable, module_.pointerTo(wordType));
        store(before, looping, mask);
        const ValueId current = add(body, Op::Load, wordType, {looping});
        Exits exits = rewrite(region, current, body);
        const ValueId stays = leavingIs(body, staying);
        store(body, looping, ballot(body, current, stays));
        leaveUnless(body, stays, loop);
        return exits;
    }

    Exits rewritePlain(ValueId value, Region& out) {
        if (opGroup(function_[value].op) != ir::OpGroup::Control || function_[value].op == Op::Call) {
            out.push_back(value);
            return {};
        }
        const ValueId wrapper = add(out, Op::Block, voidType);
        Exits exits;
        Region body = redirect({value}, wrapper, exits);
        function_[wrapper].regions = {std::move(body)};
        return exits;
    }

    /// Makes each jump out of a masked construct note its target and leave `wrapper` instead.
    Region redirect(const Region& region, ValueId wrapper, Exits& exits) {
        Region out;
        for (const ValueId value : region) {
            std::vector<Region> regions = std::move(function_[value].regions);
            for (Region& inner : regions)
                inner = redirect(inner, wrapper, exits);
            function_[value].regions = std::move(regions);
            const ValueId target = targetOf(function_[value]);
            const bool isReturn = function_[value].op == Op::Return;
            const bool isExit = isReturn || (function_[value].op == Op::Break && uses_.in(id_, target));
            if (isExit)
                exits.push_back(isReturn ? returning : target.index + 1);
            // A kernel may simply return, since a ballot does not wait for a lane that has exited.
            if (!isExit || (isReturn && isKernel_)) {
                out.push_back(value);
                continue;
            }
            if (isReturn && result_)
                store(out, result_, function_[value].operands[0]);
            store(out, leaving_, word(out, exits.back()));
            add(out, Op::Break, voidType, {}, wrapper.index);
        }
        return out;
    }

    ir::Module& module_;
    const ir::FunctionId id_;
    ir::Function& function_;
    const MaskUse& uses_;
    const bool isKernel_;
    ir::OriginId origin_;
    ValueId leaving_;
    ValueId result_;
};

} // namespace

void resolveActiveMasks(ir::Module& module) {
    const MaskUse uses(module);
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
        const ir::FunctionId function{index};
        if (uses.inFunction(function))
            Resolver(module, function, uses, std::ranges::count(module.entries, function, &ir::Entry::function) > 0)
                .run();
    }
}

} // namespace slanglens::cuda
