#include "cuda/accesses.h"

#include "base/text.h"
#include "ir/evaluate.h"

#include <algorithm>

namespace slanglens::cuda {
namespace {

using ir::Op;

struct AtomicInfo {
    /// What it does to the old value, if that is one instruction.
    Op arithmetic;
    std::string_view function;
};

AtomicInfo atomicInfo(Op op) {
    switch (op) {
    case Op::AtomicAdd: return {Op::Add, "atomicAdd"};
    case Op::AtomicMin: return {Op::Min, "atomicMin"};
    case Op::AtomicMax: return {Op::Max, "atomicMax"};
    case Op::AtomicAnd: return {Op::And, "atomicAnd"};
    case Op::AtomicOr: return {Op::Or, "atomicOr"};
    case Op::AtomicXor: return {Op::Xor, "atomicXor"};
    case Op::AtomicExchange: return {op, "atomicExch"};
    case Op::AtomicIncrement: return {op, "atomicInc"};
    default: return {op, "atomicCAS"};
    }
}

} // namespace

Expression Accesses::read(const ir::Instruction& instruction) {
    const std::string valid = validity(instruction.operands[0]);
    const Expression value = access(instruction);
    return valid.empty() ? value : select({valid}, value, values_.zero(instruction.type));
}

std::string Accesses::write(const ir::Instruction& instruction) {
    const ir::ValueId pointer = instruction.operands[0];
    const ir::TypeId pointee = values_.typeOf(pointer).element;

    std::string statement;
    if (instruction.op == Op::Store) {
        statement = store(values_[pointer], pointee, values_[instruction.operands[1]], mayBeMisaligned(pointer));
    } else if (instruction.op == Op::AtomicAdd && instruction.phase == ir::Phase::Adjoint &&
               pointee == ir::Module::scalarType(Scalar::F32) && !isThreadPrivate(pointer) &&
               !lanes_.differsByLane(pointer)) {
        program_.support.add(Support::WarpSum);
        statement = call("sl_warp_add", values_.operands(instruction)).text;
    } else {
        statement = access(instruction).text;
    }
    const std::string valid = validity(pointer);
    return valid.empty() ? statement + ';' : concat("if (", valid, ") ", statement, ';');
}

std::string Accesses::validity(ir::ValueId pointer) {
    const ir::Op base = values_.baseOf(pointer, false).op;
    if (!program_.hasGuards || (opGroup(base) == ir::OpGroup::Address && base != Op::Guard))
        return {};
    program_.support.add(Support::Guard);
    return call("sl_valid", {values_[pointer]}).text;
}

/// A byte buffer promises only the alignment of each scalar, and CUDA's vector loads need more.
bool Accesses::mayBeMisaligned(ir::ValueId pointer) const {
    const ir::Instruction& base = values_.baseOf(pointer, true);
    return base.op == Op::BufferAddress &&
           values_.typeOf(base.operands[0]).element != program_.module[base.type].element;
}

bool Accesses::isThreadPrivate(ir::ValueId pointer) const {
    const ir::Instruction& base = values_.baseOf(pointer, true);
    return base.op == Op::Variable ||
           (base.op == Op::GlobalAddress && program_.module.globals[base.immediate].storage == ir::Storage::Private);
}

Expression Accesses::load(const Expression& pointer, ir::TypeId type, bool byMember) {
    const ir::Module& module = program_.module;
    if (module[type].size == 0)
        return values_.zero(type);
    if (!byMember || module.memberCount(type) == 0)
        return {.text = pointer.pointee(), .isCompound = !pointer.isPlace};
    std::vector<Expression> members;
    for (uint32_t member = 0; member < module.memberCount(type); ++member) {
        const ir::TypeId memberType = module.memberType(type, member);
        members.push_back(
            load(values_.byteOffset(pointer, concat(module.memberOffset(type, member)), memberType), memberType, true));
    }
    return values_.construct(type, members);
}

std::string Accesses::store(const Expression& pointer, ir::TypeId type, const Expression& value, bool byMember) {
    const ir::Module& module = program_.module;
    if (module[type].size == 0)
        return {};
    if (!byMember || module.memberCount(type) == 0)
        return concat(pointer.pointee(), " = ", value.whole());
    std::string out;
    for (uint32_t member = 0; member < module.memberCount(type); ++member) {
        const ir::TypeId memberType = module.memberType(type, member);
        const std::string piece =
            store(values_.byteOffset(pointer, concat(module.memberOffset(type, member)), memberType), memberType,
                  {concat(value.operand(), '.', program_.types.member(type, member))}, true);
        append(out, out.empty() || piece.empty() ? "" : ", ", piece);
    }
    return out;
}

Expression Accesses::access(const ir::Instruction& instruction) {
    const ir::ValueId pointer = instruction.operands[0];
    const ir::TypeId pointee = values_.typeOf(pointer).element;
    if (instruction.op == Op::Load)
        return load(values_[pointer], pointee, mayBeMisaligned(pointer));
    const Scalar scalar = program_.module[pointee].scalar;
    if (!isThreadPrivate(pointer))
        return atomic(instruction, scalar);
    // CUDA has no atomics on a thread's own memory, and none is needed there.
    const std::string place = values_[pointer].pointee();
    return {concat("[&] { const auto old = ", place, "; ", place, " = ", updated(instruction, scalar).whole(),
                   "; return old; }()")};
}

Expression Accesses::atomic(const ir::Instruction& instruction, Scalar scalar) {
    const Op op = instruction.op;
    const Expression& pointer = values_[instruction.operands[0]];
    const Scalar word = ir::unsignedOfSize(byteSize(scalar));
    if (op == Op::AtomicLoad)
        return program_.scalars.bitCast(compound(concat("*(volatile ", program_.types(word), "*)", pointer.operand())),
                                        word, scalar);
    const std::string_view function = atomicInfo(op).function;
    const bool isOrdering = op == Op::AtomicMin || op == Op::AtomicMax;
    if (op == Op::AtomicAdd && isFloat(scalar))
        return atomicAs(scalar, function, instruction, scalar);
    if (byteSize(scalar) >= 4 && !(isOrdering && isFloat(scalar)))
        return atomicAs(isOrdering || scalar == Scalar::I32 ? scalar : word, function, instruction, scalar);
    program_.support.add(Support::Update);
    const Expression change{
        concat("[&](", program_.types(scalar), " old) { return ", updated(instruction, scalar).whole(), "; }")};
    return call(concat("sl_update<", program_.types(byteSize(scalar) == 8 ? Scalar::U64 : Scalar::U32), '>'),
                {pointer, change});
}

/// CUDA's own atomic, on the same bits as a `word`.
Expression Accesses::atomicAs(Scalar word, std::string_view function, const ir::Instruction& instruction,
                              Scalar scalar) {
    std::vector<Expression> arguments = values_.operands(instruction);
    if (word != scalar)
        arguments[0] = cast(program_.types(word) + '*', arguments[0]);
    for (size_t index = 1; index < arguments.size(); ++index)
        arguments[index] = program_.scalars.bitCast(arguments[index], scalar, word);
    return program_.scalars.bitCast(call(function, arguments), word, scalar);
}

/// What an atomic leaves in memory, in terms of `old`.
Expression Accesses::updated(const ir::Instruction& instruction, Scalar scalar) {
    Expression old{"old"};
    const Expression& value = values_[instruction.operands.back()];
    const auto bits = [&](const Expression& of) {
        return program_.scalars.bitCast(of, scalar, ir::unsignedOfSize(byteSize(scalar)));
    };
    switch (instruction.op) {
    case Op::AtomicLoad: return old;
    case Op::AtomicExchange: return value;
    case Op::AtomicIncrement: return select(binary(old, ">=", value), {"0u"}, compound("old + 1u"));
    case Op::AtomicCompareExchange:
        return select(binary(bits(old), "==", bits(values_[instruction.operands[1]])), value, old);
    default: return program_.scalars.apply(atomicInfo(instruction.op).arithmetic, scalar, {old, value});
    }
}

} // namespace slanglens::cuda
