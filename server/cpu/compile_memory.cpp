#include "cpu/access.h"
#include "cpu/costs.h"
#include "cpu/function_compiler.h"

namespace slanglens::cpu {
namespace {

using ir::Op;

/// A Bool is a byte in memory.
Scalar inMemory(Scalar scalar) { return scalar == Scalar::Bool ? Scalar::U8 : scalar; }

} // namespace

FunctionCompiler::Address FunctionCompiler::addressIn(Register pointer) {
    const Register zero = scalars_.constant(Scalar::U64, 0);
    const bool isVarying = code_.spreadOf(pointer) == Spread::Varying;
    return {.base = isVarying ? zero : pointer,
            .lanePart = isVarying ? pointer : zero,
            .guard = scalars_.constant(Scalar::Bool, 1),
            .region = linker_[pointer].region};
}

FunctionCompiler::Address FunctionCompiler::addressOf(ir::ValueId pointer) {
    const Value& value = values_[pointer.index];
    return value.address ? *value.address : addressIn(value.leaves[0]);
}

Register FunctionCompiler::sumOf(const Address& address) {
    const Register base =
        scalars_.apply(Op::Add, Scalar::U64, {address.base, scalars_.constant(Scalar::U64, address.offset)});
    const Register sum = scalars_.apply(Op::Add, Scalar::U64, {address.lanePart, base});
    if (!code_.constantOf(sum))
        linker_[sum].region = address.region;
    return scalars_.select(address.guard, sum, scalars_.constant(Scalar::U64, cpu::addressOf(guardedRegion)));
}

void FunctionCompiler::addIndex(Address& address, ir::ValueId index, Register stride) {
    const Register position = registerOf(index);
    const Spread spread = code_.spreadOf({{position, stride}});
    if (spread == Spread::Constant) {
        const auto steps = wrapInteger(scalarOf(index), static_cast<int64_t>(*code_.constantOf(position)));
        address.offset += static_cast<uint64_t>(steps) * *code_.constantOf(stride);
        return;
    }
    Register& part = spread == Spread::Varying ? address.lanePart : address.base;
    part = scalars_.addScaled(part, position, scalarOf(index), stride);
}

FunctionCompiler::Address FunctionCompiler::compileIndexing(const ir::Instruction& instruction) {
    const std::vector<ir::ValueId>& operands = instruction.operands;
    const auto sizeOf = [&](ir::TypeId type) { return scalars_.constant(Scalar::U64, module_[type].size); };
    const bool isOfView = module_[function_[operands[0]].type].kind != ir::TypeKind::Pointer;
    const Registers& view = values_[operands[0].index].leaves;
    Address address = isOfView ? addressIn(view[0]) : addressOf(operands[0]);
    switch (instruction.op) {
    case Op::MemberAddress:
        address.offset += module_.memberOffset(pointeeOf(operands[0]), static_cast<uint32_t>(instruction.immediate));
        break;
    case Op::ElementAddress:
    case Op::Offset: addIndex(address, operands[1], sizeOf(module_[instruction.type].element)); break;
    case Op::BufferAddress: addIndex(address, operands[1], sizeOf(pointeeOf(operands[0]))); break;
    case Op::Guard:
        address.guard = scalars_.apply(Op::And, Scalar::Bool, {address.guard, registerOf(operands[1])});
        break;
    default:
        for (size_t axis = 0; axis + 1 < operands.size(); ++axis)
            addIndex(address, operands[axis + 1], view[firstStrideLeaf + axis]);
    }
    return address;
}

FunctionCompiler::Value FunctionCompiler::compileAddress(ir::ValueId id) {
    const ir::Instruction& instruction = function_[id];
    const bool isInRegisters = uniformity_.isInRegisters(id);
    if (instruction.op == Op::GlobalAddress)
        return {{owner_.global(static_cast<uint32_t>(instruction.immediate))}};
    if (instruction.op == Op::Variable && !isInRegisters) {
        const Register address = owner_.newPrivate(pointeeOf(id));
        if (instruction.immediate != ir::unzeroedVariable)
            clearPrivate(address);
        return {{address}};
    }
    if (instruction.op == Op::Variable) {
        const Spread spread = uniformity_.isVarying(id) ? Spread::Varying : Spread::Uniform;
        Value variable;
        for (const Leaf leaf : owner_.leaves(pointeeOf(id)))
            variable.leaves.push_back(code_.variable(widthOf(leaf.scalar), spread));
        return variable;
    }
    if (!isInRegisters)
        return {.address = compileIndexing(instruction)};
    const ir::ValueId whole = instruction.operands[0];
    const ir::Instruction& selector =
        instruction.op == Op::MemberAddress ? instruction : function_[instruction.operands[1]];
    return {memberOf(values_[whole.index].leaves, pointeeOf(whole), selector.immediate)};
}

void FunctionCompiler::clearPrivate(Register address) {
    code_.emit({.step = {.run = access::clearPrivate}, .in = {address}});
}

Draft FunctionCompiler::accessDraft(Handler handler, const Address& address, Leaf leaf, uint32_t site, bool writes) {
    Usage& usage = owner_.program.usage[address.region];
    usage.isWritten |= writes;
    usage.smallestAccess = std::min(usage.smallestAccess, byteSize(leaf.scalar));
    return {.step = {.run = handler, .site = site, .scalar = leaf.scalar, .immediate = address.offset + leaf.offset},
            .in = {address.lanePart, address.base, address.guard}};
}

void FunctionCompiler::measureAccess(const ir::Instruction& access) {
    const ir::ValueId pointer = access.operands[0];
    const uint32_t size = module_[pointeeOf(pointer)].size;
    if (uniformity_.isInRegisters(pointer) || size == 0)
        return;
    const Address address = addressOf(pointer);
    code_.emit({.step = {.run = cpu::measureAccess, .site = newSite(access), .immediate = address.offset},
                .in = {address.lanePart, address.base, address.guard, scalars_.constant(Scalar::U32, size)}});
}

Registers FunctionCompiler::compileLoad(ir::ValueId id) {
    const ir::Instruction& load = function_[id];
    Registers result;
    if (uniformity_.isInRegisters(load.operands[0])) {
        for (const Register variable : values_[load.operands[0].index].leaves)
            result.push_back(code_.read(variable));
        return result;
    }
    const Address address = addressOf(load.operands[0]);
    if (code_.spreadOf({{address.base, address.lanePart, address.guard}}) == Spread::Constant) {
        const uint64_t place = *code_.constantOf(sumOf(address));
        const Local* local = owner_.program.localAt(regionOf(place));
        const uint64_t offset = place - cpu::addressOf(regionOf(place));
        if (local && offset < local->bytes.size() && module_[load.type].size <= local->bytes.size() - offset)
            return owner_.constantsFrom(local->bytes.subspan(offset), load.type);
    }
    const uint32_t site = newSite(load);
    const Spread spread = uniformity_.isVarying(id) ? Spread::Varying : Spread::Uniform;
    for (const Leaf leaf : owner_.leaves(load.type)) {
        Draft draft = accessDraft(access::loadHandler(leaf.scalar), address, leaf, site, false);
        draft.role = Draft::Role::Value;
        const Register bits = code_.produce(std::move(draft), widthOf(inMemory(leaf.scalar)), spread);
        result.push_back(scalars_.convert(bits, inMemory(leaf.scalar), leaf.scalar));
    }
    return result;
}

void FunctionCompiler::compileStore(const ir::Instruction& store) {
    const Registers value = registersOf(store.operands[1]);
    if (uniformity_.isInRegisters(store.operands[0])) {
        for (size_t index = 0; index < value.size(); ++index)
            code_.assign(values_[store.operands[0].index].leaves[index], value[index]);
        return;
    }
    const Address address = addressOf(store.operands[0]);
    const uint32_t site = newSite(store);
    auto next = value.begin();
    for (const Leaf leaf : owner_.leaves(function_[store.operands[1]].type)) {
        Draft draft = accessDraft(access::storeHandler(leaf.scalar), address, leaf, site, true);
        draft.in.push_back(scalars_.convert(*next++, leaf.scalar, inMemory(leaf.scalar)));
        code_.emit(std::move(draft));
    }
}

Register FunctionCompiler::compileAtomic(const ir::Instruction& atomic) {
    const Scalar scalar = cpu::scalarOf(module_, pointeeOf(atomic.operands[0]));
    Draft draft = accessDraft(access::atomicHandler(scalar), addressOf(atomic.operands[0]), {0, scalar},
                              newSite(atomic), atomic.op != Op::AtomicLoad);
    // The new value is the last operand, and comes first.
    for (size_t position = atomic.operands.size(); position-- > 1;)
        draft.in.push_back(scalars_.convert(registerOf(atomic.operands[position]), scalar, inMemory(scalar)));
    draft.in.resize(access::expected + 1, scalars_.constant(inMemory(scalar), 0));
    const Register old = code_.produce(std::move(draft), widthOf(inMemory(scalar)), Spread::Varying);
    return scalars_.convert(old, inMemory(scalar), scalar);
}

void FunctionCompiler::compileUseOnce(const ir::Instruction& use) {
    if (!owner_.options.sanitize)
        return;
    const uint32_t site = newSite(use);
    for (const Leaf leaf : owner_.leaves(pointeeOf(use.operands[0])))
        code_.emit(accessDraft(access::useOnce, addressOf(use.operands[0]), leaf, site, false));
}

} // namespace slanglens::cpu
