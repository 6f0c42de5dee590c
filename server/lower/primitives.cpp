// The library's `[__primitive]` functions: the instructions of ops.def, and a few that lowering itself carries out.

#include "lower/body.h"
#include "lower/reinterpret.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

std::optional<Op> instructionNamed(Name name) {
    static const Map<Name, Op> instructions = {
#define OP(identifier, text, group) {Name(text), Op::identifier},
#include "ir/ops.def"
#undef OP
    };
    const auto found = instructions.find(name);
    return found == instructions.end() ? std::nullopt : std::optional(found->second);
}

/// The sdbm hash, which is what `getStringHash` gives.
uint32_t stringHash(std::string_view text) {
    uint32_t hash = 0;
    for (const char letter : text)
        hash = hash * 65599 + static_cast<uint32_t>(static_cast<signed char>(letter));
    return hash;
}

} // namespace

ValueId BodyLowering::primitive(const Callee& callee, const Places& arguments) {
    const Passing passing = pass(callee, arguments);
    const std::optional<Op> op = instructionNamed(callee.primitive);
    const ValueId result = op ? instruction(*op, types_.lower(callee.signature.result), passing.operands)
                              : specialPrimitive(callee, passing.operands);
    copyBack(passing);
    return result;
}

ValueId BodyLowering::instruction(Op op, TypeId result, const Values& operands) {
    const ir::OpGroup group = ir::opGroup(op);
    if (op == Op::Zero)
        return zero(result);
    if (op == Op::Convert)
        return cast(operands[0], result);
    if (op == Op::BitCast) {
        const bool isPointer =
            module()[result].kind == ir::TypeKind::Pointer && shapeOf(operands[0]).kind == ir::TypeKind::Pointer;
        return isPointer ? cast(operands[0], result) : reinterpret(*this, operands[0], result);
    }
    if (group == ir::OpGroup::Arithmetic || group == ir::OpGroup::Comparison || group == ir::OpGroup::Math ||
        op == Op::Select || op == Op::WaveShuffle)
        return elementwise(op, result, operands);
    if (group == ir::OpGroup::Atomic && isSequence(module()[result]))
        return atomicOnEach(op, result, operands);
    if (op != Op::Print)
        return emit(op, result, operands);
    Values leaves;
    for (const ValueId operand : operands)
        flatten(operand, leaves);
    constantString(leaves[0], "the format of 'printf'");
    return emit(op, result, std::move(leaves));
}

ValueId BodyLowering::atomicOnEach(Op op, TypeId result, const Values& operands) {
    Values elements(module()[result].count);
    for (uint32_t index = 0; index < elements.size(); ++index) {
        Values parts{memberAddress(operands[0], index)};
        for (const ValueId operand : std::span(operands).subspan(1))
            parts.push_back(member(operand, index));
        elements[index] = instruction(op, module()[result].element, parts);
    }
    return construct(result, std::move(elements));
}

std::string_view BodyLowering::constantString(ValueId value, std::string_view what) {
    const auto index = bitsOf(value);
    if (!index)
        unsupported(what, " must be a string literal");
    return module().strings[*index];
}

ValueId BodyLowering::specialPrimitive(const Callee& callee, const Values& operands) {
    const Name name = callee.primitive;
    const TypeId result = types_.lower(callee.signature.result);
    if (name == NAME("reinterpret"))
        return instruction(Op::BitCast, result, operands);
    if (name == NAME("array_count"))
        return cast(integer(Scalar::U32, shapeOf(operands[0]).count), result);
    if (name == NAME("string_hash"))
        return cast(integer(Scalar::U32, stringHash(constantString(operands[0], "the text to hash"))), result);
    if (name == NAME("create_dynamic_object"))
        return createDynamicObject(callee.signature.result, operands[0], operands[1]);
    if (name == NAME("require_prelude")) {
        const std::string_view text = constantString(operands[0], "a prelude");
        if (std::ranges::find(module().preludes, text) == module().preludes.end())
            module().preludes.emplace_back(text);
        return {};
    }
    if (name != NAME("static_assert"))
        unsupported("'", displayName(*callee.decl), "' is not supported in a run");
    if (bitsOf(operands[0]) == 0) {
        const std::string_view message = operands.size() > 1 ? constantString(operands[1], "the message") : "";
        throw Failure{Code::StaticAssertion, concat("static assertion failed", message.empty() ? "" : ": ", message)};
    }
    return {};
}

} // namespace slanglens::lower
