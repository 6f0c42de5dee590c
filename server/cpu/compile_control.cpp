#include "cpu/control.h"
#include "cpu/costs.h"
#include "cpu/function_compiler.h"

namespace slanglens::cpu {
namespace {

using ir::Op;

std::vector<bool> varyingParameters(Linker& linker, const Routine& routine) {
    std::vector<bool> varying;
    for (const Registers& parameter : routine.parameters)
        varying.push_back(
            std::ranges::any_of(parameter, [&](Register leaf) { return linker[leaf].spread == Spread::Varying; }));
    return varying;
}

bool isBareExit(const ir::Function& function, const ir::Region& region) {
    if (region.size() != 1)
        return false;
    const ir::Instruction& only = function[region[0]];
    return only.op == Op::Break || (only.op == Op::Return && only.operands.empty());
}

} // namespace

FunctionCompiler::FunctionCompiler(ProgramCompiler& owner, const ir::Function& function, const Routine& routine)
    : owner_(owner), module_(owner.module), function_(function), routine_(routine), linker_(owner.linker),
      uniformity_(module_, function, varyingParameters(linker_, routine), owner.program.shape.blocksPerGang > 1),
      code_(linker_), scalars_(code_), values_(function.instructions.size()) {}

void FunctionCompiler::compile(bool isEntry) {
    code_.place(routine_.start);
    for (uint32_t index = 0; isEntry && index < module_.globals.size(); ++index)
        if (module_.globals[index].storage == ir::Storage::Private)
            clearPrivate(owner_.global(index));
    const Label end = linker_.newLabel();
    const uint32_t frame = openFrame(end);
    compileRegion(function_.body);
    code_.place(end);
    if (!isEntry)
        code_.emit({{.run = control::rejoin, .jump = 1, .frame = frame}});
    code_.emit({{.run = isEntry ? control::finish : control::returnToCaller}});
    code_.finish();
}

void FunctionCompiler::compileRegion(const ir::Region& region) {
    code_.beginScope();
    for (const ir::ValueId id : region)
        compileInstruction(id);
    code_.endScope();
}

void FunctionCompiler::compileInstruction(ir::ValueId id) {
    const ir::Instruction& instruction = function_[id];
    Value& value = values_[id.index];
    if (owner_.options.measureCosts &&
        (instruction.op == Op::Load || instruction.op == Op::Store || opGroup(instruction.op) == ir::OpGroup::Atomic))
        measureAccess(instruction);
    switch (instruction.op) {
    case Op::If: compileIf(instruction); return;
    case Op::Block:
    case Op::Loop: compileBlock(id); return;
    case Op::Break:
    case Op::Return: compileExit(instruction); return;
    case Op::Call: value.leaves = compileCall(instruction); return;
    case Op::Barrier: emitControl({.run = control::barrier, .site = newSite(instruction)}); return;
    case Op::Fence: code_.emit({{.run = control::fence}}); return;
    case Op::Load: value.leaves = compileLoad(id); return;
    case Op::Store: compileStore(instruction); return;
    case Op::Probe: compileProbe(instruction); return;
    case Op::UseOnce: compileUseOnce(instruction); return;
    default: break;
    }
    switch (opGroup(instruction.op)) {
    case ir::OpGroup::Arithmetic:
    case ir::OpGroup::Comparison:
    case ir::OpGroup::Math: value.leaves = compileArithmetic(instruction); break;
    case ir::OpGroup::Address: value = compileAddress(id); break;
    case ir::OpGroup::Atomic: value.leaves = {compileAtomic(instruction)}; break;
    case ir::OpGroup::Cooperative: value.leaves = compileWave(instruction); break;
    case ir::OpGroup::Effect:
    case ir::OpGroup::Host: value.leaves = compileEffect(instruction); break;
    default: value.leaves = compileValue(instruction);
    }
}

uint32_t FunctionCompiler::openFrame(Label whenIdle) {
    if (whenIdle_.size() == frames_.size())
        frames_.push_back(owner_.program.frameCount++);
    whenIdle_.push_back(whenIdle);
    return frames_[whenIdle_.size() - 1];
}

void FunctionCompiler::closeFrame(uint32_t frame) {
    code_.place(whenIdle_.back());
    whenIdle_.pop_back();
    emitControl({.run = control::rejoin, .frame = frame});
}

void FunctionCompiler::emitControl(Step step, Registers inputs) {
    code_.emit({.step = step, .in = std::move(inputs), .label = whenIdle_.back()});
}

bool FunctionCompiler::hasBarrier(const ir::Region& region) const {
    return std::ranges::any_of(region, [&](ir::ValueId id) {
        return function_[id].op == Op::Barrier ||
               std::ranges::any_of(function_[id].regions, [&](const ir::Region& inner) { return hasBarrier(inner); });
    });
}

void FunctionCompiler::compileIf(const ir::Instruction& instruction) {
    ir::ValueId tested = instruction.operands[0];
    bool isInverted = false;
    for (; function_[tested].op == Op::Not; isInverted = !isInverted)
        tested = function_[tested].operands[0];
    const Register condition = registerOf(tested);
    const ir::Region* first = &instruction.regions[0];
    const ir::Region* second = &instruction.regions[1];
    if (const auto known = code_.constantOf(condition))
        return compileRegion((*known != 0) != isInverted ? *first : *second);

    // Lanes that never meet the barrier go first, so that they may have finished when the others reach it.
    if (first->empty() || isBareExit(function_, *second) ||
        (!second->empty() && owner_.program.shape.blocksPerGang == 1 && hasBarrier(*first) && !hasBarrier(*second))) {
        std::swap(first, second);
        isInverted = !isInverted;
    }
    Draft test{.step = {.immediate = isInverted ? allLanes : 0}, .in = {condition}, .label = linker_.newLabel()};
    if (code_.spreadOf(condition) == Spread::Varying) {
        if (owner_.options.measureCosts && instruction.origin && !module_[instruction.origin].isLibrary)
            code_.emit({.step = {.run = measureBranch, .site = newSite(instruction)}, .in = {condition}});
        return compileDivergentIf(std::move(test), *first, *second);
    }
    const Label otherwise = test.label;
    const Label end = linker_.newLabel();
    test.step.run = control::jumpUnless;
    code_.emit(std::move(test));
    compileRegion(*first);
    if (!second->empty())
        code_.emit({.step = {.run = control::jump}, .label = end});
    code_.place(otherwise);
    compileRegion(*second);
    code_.place(end);
}

void FunctionCompiler::compileDivergentIf(Draft test, const ir::Region& first, const ir::Region& second) {
    if (isBareExit(function_, first)) {
        test.step.run = control::leaveIf;
        test.step.frame = frameLeftBy(function_[first[0]]);
        emitControl(test.step, test.in);
        return compileRegion(second);
    }
    const uint32_t frame = openFrame(test.label);
    test.step.run = control::beginIf;
    test.step.frame = frame;
    code_.emit(std::move(test));
    compileRegion(first);
    if (!second.empty()) {
        code_.place(whenIdle_.back());
        whenIdle_.back() = linker_.newLabel();
        emitControl({.run = control::beginElse, .frame = frame});
        compileRegion(second);
    }
    closeFrame(frame);
}

void FunctionCompiler::compileBlock(ir::ValueId id) {
    const ir::Instruction& block = function_[id];
    const uint32_t frame = frameOfBlock_[id.index] = openFrame(linker_.newLabel());
    if (block.op == Op::Loop) {
        const Label top = linker_.newLabel();
        code_.beginLoop();
        code_.place(top);
        compileRegion(block.regions[0]);
        code_.emit({.step = {.run = control::repeat, .frame = frame, .site = newSite(block)}, .label = top});
        code_.endLoop();
    } else {
        compileRegion(block.regions[0]);
    }
    closeFrame(frame);
}

uint32_t FunctionCompiler::frameLeftBy(const ir::Instruction& exit) const {
    return exit.op == Op::Return ? frames_[0] : frameOfBlock_.at(static_cast<uint32_t>(exit.immediate));
}

void FunctionCompiler::compileExit(const ir::Instruction& exit) {
    const Registers result = operandRegisters(exit);
    for (size_t leaf = 0; leaf < std::min(result.size(), routine_.result.size()); ++leaf)
        code_.assign(routine_.result[leaf], result[leaf]);
    emitControl({.run = control::leaveIf, .frame = frameLeftBy(exit)}, {scalars_.constant(Scalar::Bool, 1)});
}

Registers FunctionCompiler::compileCall(const ir::Instruction& call) {
    std::vector<Registers> arguments;
    for (const ir::ValueId operand : call.operands)
        arguments.push_back(registersOf(operand));
    const Routine& callee = owner_.routineFor({static_cast<uint32_t>(call.immediate)}, arguments);
    for (size_t index = 0; index < arguments.size(); ++index)
        for (size_t leaf = 0; leaf < arguments[index].size(); ++leaf)
            if (const Register parameter = callee.parameters[index][leaf]; !code_.constantOf(parameter))
                code_.assign(parameter, arguments[index][leaf]);
    code_.emit({.step = {.run = control::call}, .label = callee.start});
    emitControl({.run = control::skipIfIdle});
    Registers result;
    for (const Register leaf : callee.result)
        result.push_back(code_.read(leaf));
    return result;
}

} // namespace slanglens::cpu
