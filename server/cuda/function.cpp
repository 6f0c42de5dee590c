#include "cuda/function.h"

#include "base/text.h"
#include "cuda/accesses.h"
#include "ir/analysis.h"

#include <algorithm>
#include <bit>

namespace slanglens::cuda {
namespace {

using ir::Op;
using ir::ValueId;

constexpr size_t longestFoldedExpression = 72;
/// Up to this many threads, a block fits whatever registers the kernel takes.
constexpr uint32_t alwaysFittingBlock = 256;

/// It only names a thing, or a part of its operand, so it may be written out at each use.
bool isNaming(Op op) {
    switch (op) {
    case Op::Constant:
    case Op::Zero:
    case Op::Extract:
    case Op::Detach:
    case Op::GlobalAddress:
    case Op::MemberAddress:
    case Op::TensorSize:
    case Op::TensorRank: return true;
    default: return opGroup(op) == ir::OpGroup::Place;
    }
}

class FunctionEmitter {
public:
    FunctionEmitter(Program& program, ir::FunctionId id)
        : program_(program), id_(id), function_(program.module[id]), values_(program, function_),
          accesses_(program, function_, values_), names_(&program.names), facts_(function_.instructions.size()) {
        survey(function_.body);
        for (const ir::Parameter& parameter : function_.parameters)
            parameterNames_.push_back(names_.fresh(parameter.name));
    }

    std::string deviceFunction(Callee& callee) {
        callee.privates = findPrivates();
        std::string parameters = parameterList();
        for (const ir::GlobalId global : callee.privates)
            append(parameters, parameters.empty() ? "" : ", ", typeName(program_.module[global].type), "& ",
                   program_.global(global));
        open(concat("static __device__ ", function_.isNoInline ? "__noinline__ " : "", typeName(function_.result), ' ',
                    callee.name, '(', parameters, ')'));
        return body();
    }

    std::string kernel(const ir::Entry& entry) {
        const uint32_t threads = entry.blockSize[0] * entry.blockSize[1] * entry.blockSize[2];
        const std::string bounds = threads > alwaysFittingBlock ? concat("__launch_bounds__(", threads, ") ") : "";
        open(concat("extern \"C\" __global__ void ", bounds, kernelSymbol(entry.name), '(', parameterList(), ')'));
        for (const ir::GlobalId global : findPrivates())
            out_.statement(concat(typeName(program_.module[global].type), ' ', program_.global(global), "{};"));
        return body();
    }

private:
    struct Facts {
        uint32_t uses = 0;
        ValueId lastUser;
        const ir::Region* region = nullptr;
        SourceLine line;
        /// Its expression does work, which should not be repeated.
        bool isFolded = false;
        bool needsLabel = false;
        /// It is, or holds, something by which a thread may wait for another.
        bool mayWait = false;
    };

    const std::string& typeName(ir::TypeId type) { return program_.types(type); }

    /// Says whether the region may wait.
    bool survey(const ir::Region& region) {
        bool mayWait = false;
        for (const ValueId value : region) {
            const ir::Instruction& instruction = function_[value];
            facts_[value.index].region = &region;
            facts_[value.index].line = program_.lineOf(instruction.origin);
            if (instruction.op == Op::Call || instruction.op == Op::GlobalAddress)
                references_.push_back(value);
            for (const ValueId operand : instruction.operands) {
                ++facts_[operand.index].uses;
                facts_[operand.index].lastUser = value;
            }
            bool& waits = facts_[value.index].mayWait;
            waits = instruction.op == Op::Call || instruction.op == Op::InlineCuda ||
                    opGroup(instruction.op) == ir::OpGroup::Cooperative || instruction.op == Op::Fence ||
                    (opGroup(instruction.op) == ir::OpGroup::Atomic && instruction.phase == ir::Phase::Primal);
            for (const ir::Region& inner : instruction.regions)
                waits |= survey(inner);
            mayWait |= waits;
        }
        return mayWait;
    }

    std::vector<ir::GlobalId> findPrivates() {
        std::vector<ir::GlobalId> privates;
        const auto add = [&](ir::GlobalId global) {
            if (program_.module[global].storage == ir::Storage::Private && std::ranges::count(privates, global) == 0)
                privates.push_back(global);
        };
        for (const ValueId reference : references_) {
            const auto target = static_cast<uint32_t>(function_[reference].immediate);
            if (function_[reference].op == Op::Call)
                std::ranges::for_each(program_.callee({target}).privates, add);
            else
                add({target});
        }
        return privates;
    }

    std::string parameterList() {
        std::string list;
        for (size_t index = 0; index < parameterNames_.size(); ++index)
            append(list, index > 0 ? ", " : "", typeName(function_.parameters[index].type), ' ',
                   parameterNames_[index]);
        return list;
    }

    void open(std::string_view head) {
        out_.moveTo(program_.lineOf(function_.origin));
        out_.open(head);
    }

    std::string body() {
        emit(function_.body);
        out_.close();
        return out_.take();
    }

    void emit(const ir::Region& region) {
        for (const ValueId value : region) {
            const ir::Instruction& instruction = function_[value];
            out_.moveTo(facts_[value.index].line);
            if (instruction.op == Op::Parameter)
                values_[value] = {parameterNames_[instruction.immediate]};
            else if (isPure(instruction.op))
                emitPure(value, instruction);
            else if (opGroup(instruction.op) == ir::OpGroup::Control)
                emitControl(value, instruction);
            else
                emitEffect(value, instruction);
        }
    }

    /// Leaves a value inside the expression that uses it, where that reads as the Slang did.
    void emitPure(ValueId value, const ir::Instruction& instruction) {
        Facts& facts = facts_[value.index];
        if (facts.uses == 0)
            return;
        values_[value] = values_.compute(instruction);
        const auto isFolded = [&](ValueId operand) { return facts_[operand.index].isFolded; };
        if (isNaming(instruction.op) && std::ranges::none_of(instruction.operands, isFolded))
            return;
        const Facts& user = facts_[facts.lastUser.index];
        facts.isFolded = facts.uses == 1 && user.region == facts.region && user.line == facts.line &&
                         instruction.op != Op::Guard && values_[value].text.size() <= longestFoldedExpression;
        if (!facts.isFolded)
            name(value, values_[value]);
    }

    void name(ValueId value, const Expression& expression) {
        std::string variable = concat('v', ++variableCount_);
        out_.statement(concat(typeName(function_[value].type), ' ', variable, " = ", expression.whole(), ';'));
        values_[value] = {std::move(variable)};
    }

    /// Evaluates an expression here, for its effect or because memory may change.
    void evaluate(ValueId value, const Expression& expression) {
        if (facts_[value.index].uses > 0 && function_[value].type != ir::Module::voidType())
            name(value, expression);
        else
            out_.statement(expression.text + ';');
    }

    void emitEffect(ValueId value, const ir::Instruction& instruction) {
        const std::vector<Expression> operands = values_.operands(instruction);
        switch (instruction.op) {
        case Op::Variable:
            values_[value] = {.text = concat('v', ++variableCount_), .isPlace = true};
            return out_.statement(concat(typeName(values_.typeOf(value).element), ' ', values_[value].text,
                                         instruction.immediate == ir::unzeroedVariable ? ";" : "{};"));
        case Op::Barrier: return out_.statement("__syncthreads();");
        case Op::Fence: return out_.statement("__threadfence();");
        case Op::WaveSync: return evaluate(value, call("__syncwarp", operands));
        case Op::WaveBallot: return evaluate(value, call("__ballot_sync", operands));
        case Op::WaveShuffle: return evaluate(value, call("__shfl_sync", operands));
        case Op::WaveMatch:
            return evaluate(value, call("__match_any_sync", {operands[0], values_.bits(instruction.operands[1])}));
        case Op::Print: return evaluate(value, print(value, instruction));
        case Op::Fault: return evaluate(value, fault(value, operands));
        case Op::UseOnce: return; // only the executor follows elements
        case Op::InlineCuda: return evaluate(value, {values_.inlineCuda(instruction)});
        case Op::AllocateTensor:
        case Op::Dispatch: return evaluate(value, {"only_host_code_can_allocate_or_dispatch()"});
        default: break;
        }
        if (facts_[value.index].uses > 0)
            name(value, accesses_.read(instruction));
        else if (instruction.op != Op::Load)
            out_.statement(accesses_.write(instruction));
    }

    Expression fault(ValueId value, std::vector<Expression> arguments) {
        std::vector<Site>& sites = program_.source.faults;
        sites.push_back({id_, value});
        if (program_.onFault == OnFault::Stop) {
            program_.support.add(Support::Stop);
            return call("sl_stop", {{concat(sites.size())}});
        }
        program_.support.add(Support::Fault);
        arguments.insert(arguments.begin(), {concat(faultSymbol, '[', sites.size() - 1, ']')});
        return call("sl_fault", arguments);
    }

    Expression print(ValueId value, const ir::Instruction& instruction) {
        if (program_.printing == Printing::Direct)
            return directPrint(instruction);
        program_.support.add(Support::Print);
        program_.source.prints.push_back({id_, value});
        std::string record = concat('{', program_.source.prints.size());
        for (const ValueId operand : std::span(instruction.operands).subspan(1))
            append(record, ", ", values_.bits(operand).text);
        return call("sl_print", {{printSymbol}, {record + '}'}});
    }

    Expression directPrint(const ir::Instruction& instruction) {
        std::vector<Expression> arguments;
        for (const ValueId operand : instruction.operands) {
            const ir::Type& type = values_.typeOf(operand);
            if (type.kind == ir::TypeKind::String)
                arguments.push_back(program_.text(values_[operand]));
            else if (isFloat(type.scalar))
                arguments.push_back(program_.scalars.convert(values_[operand], type.scalar, Scalar::F64));
            else
                arguments.push_back(values_[operand]);
        }
        return call("printf", arguments);
    }

    void emitControl(ValueId value, const ir::Instruction& instruction) {
        switch (instruction.op) {
        case Op::If: return emitIf(instruction);
        case Op::Block:
        case Op::Loop: return emitScope(value, instruction);
        case Op::Break: return out_.statement(leave(targetOf(instruction)));
        case Op::Call: return emitCall(value, instruction);
        default:
            if (!instruction.operands.empty())
                out_.statement(concat("return ", values_[instruction.operands[0]].whole(), ';'));
            else if (facts_[value.index].region != &function_.body)
                out_.statement("return;");
        }
    }

    void emitIf(const ir::Instruction& instruction) {
        const Expression& condition = values_[instruction.operands[0]];
        const bool isInverted = instruction.regions[0].empty();
        out_.open(concat("if (", isInverted ? '!' + condition.operand() : condition.whole(), ')'));
        emit(instruction.regions[0]);
        if (!isInverted && !instruction.regions[1].empty())
            out_.otherwise();
        emit(instruction.regions[1]);
        out_.close();
    }

    void emitScope(ValueId value, const ir::Instruction& instruction) {
        if (isLastBlock(value))
            return emit(instruction.regions[0]);
        const ValueId outerLoop = innermostLoop_;
        if (instruction.op == Op::Loop) {
            innermostLoop_ = value;
            if (std::bit_cast<ir::LoopHints>(instruction.immediate).unroll != 0)
                out_.pragma("unroll");
        }
        out_.open(instruction.op == Op::Loop ? "for (;;)" : "");
        // The thread that it waits for may have stopped.
        if (instruction.op == Op::Loop && program_.onFault == OnFault::Stop && facts_[value.index].mayWait) {
            program_.support.add(Support::Stop);
            out_.statement(concat("if (const unsigned site = ", stopSymbol, ") sl_stop(site);"));
        }
        emit(instruction.regions[0]);
        out_.close(facts_[value.index].needsLabel ? concat(" end", value.index, ":;") : "");
        innermostLoop_ = outerLoop;
    }

    /// Leaving it is returning, so it needs no braces and no label.
    bool isLastBlock(ValueId value) const {
        const auto isBareReturn = [&](ValueId each) {
            return function_[each].op == Op::Return && function_[each].operands.empty();
        };
        const auto last = std::find_if_not(function_.body.rbegin(), function_.body.rend(), isBareReturn);
        return *last == value && function_[value].op == Op::Block && function_.result == ir::Module::voidType();
    }

    std::string leave(ValueId target) {
        if (isLastBlock(target))
            return "return;";
        if (target == innermostLoop_)
            return "break;";
        facts_[target.index].needsLabel = true;
        return concat("goto end", target.index, ';');
    }

    void emitCall(ValueId value, const ir::Instruction& instruction) {
        const Callee& callee = program_.callee(calleeOf(instruction));
        std::vector<Expression> arguments = values_.operands(instruction);
        for (const ir::GlobalId global : callee.privates)
            arguments.push_back({program_.global(global)});
        evaluate(value, call(callee.name, arguments));
    }

    Program& program_;
    const ir::FunctionId id_;
    const ir::Function& function_;
    Values values_;
    Accesses accesses_;
    Names names_;
    Writer out_;
    std::vector<Facts> facts_;
    /// Its calls and its uses of globals.
    std::vector<ValueId> references_;
    std::vector<std::string> parameterNames_;
    ValueId innermostLoop_;
    uint32_t variableCount_ = 0;
};

} // namespace

std::string emitFunction(Program& program, ir::FunctionId function, Callee& callee) {
    return FunctionEmitter(program, function).deviceFunction(callee);
}

std::string emitKernel(Program& program, const ir::Entry& entry) {
    return FunctionEmitter(program, entry.function).kernel(entry);
}

} // namespace slanglens::cuda
