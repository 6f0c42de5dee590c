#include "ir/builder.h"

#include "ir/analysis.h"
#include "ir/evaluate.h"

namespace slanglens::ir {

Builder::Builder(Module& module, FunctionId function)
    : origin(module[function].origin), module_(module), function_(module[function]) {
    module[function].instructions.clear();
    module[function].body.clear();
    for (size_t index = 0; index < module[function].parameters.size(); ++index)
        emit(Op::Parameter, module[function].parameters[index].type, {}, index);
}

Region& Builder::currentRegion() const {
    return open_.empty() ? function().body : function()[open_.back().owner].regions[open_.back().region];
}

bool Builder::isTerminated() const { return endsInExit(function(), currentRegion()); }

void Builder::imitate(const Instruction& instruction) {
    origin = instruction.origin;
    phase = instruction.phase;
    retention = instruction.retention;
}

ValueId Builder::emit(Op op, TypeId type, std::vector<ValueId> operands, uint64_t immediate) {
    const ValueId value{static_cast<uint32_t>(function().instructions.size())};
    function().instructions.push_back({op, phase, retention, type, origin, immediate, std::move(operands), {}});
    if (!isTerminated())
        currentRegion().push_back(value);
    return value;
}

ValueId Builder::apply(Op op, std::vector<ValueId> operands) {
    const TypeId type = opGroup(op) == OpGroup::Comparison ? Module::scalarType(Scalar::Bool) : typeOf(operands[0]);
    return emit(op, type, std::move(operands));
}

ValueId Builder::integer(Scalar scalar, int64_t value) {
    return emit(Op::Constant, Module::scalarType(scalar), {}, encodeInteger(scalar, value));
}

ValueId Builder::real(Scalar scalar, double value) {
    return emit(Op::Constant, Module::scalarType(scalar), {}, encodeFloat(scalar, value));
}

ValueId Builder::convert(ValueId value, Scalar scalar) {
    const TypeId type = Module::scalarType(scalar);
    return typeOf(value) == type ? value : emit(Op::Convert, type, {value});
}

ValueId Builder::extract(ValueId aggregate, uint32_t member) {
    if (function()[aggregate].op == Op::Construct)
        return function()[aggregate].operands[member];
    return emit(Op::Extract, module_.memberType(typeOf(aggregate), member), {aggregate}, member);
}

ValueId Builder::spill(ValueId value) {
    const ValueId pointer = variable(typeOf(value));
    store(pointer, value);
    return pointer;
}

ValueId Builder::globalAddress(GlobalId global) {
    return emit(Op::GlobalAddress, module_.pointerTo(module_[global].type), {}, global.index);
}

ValueId Builder::memberAddress(ValueId pointer, uint32_t member) {
    return emit(Op::MemberAddress, module_.pointerTo(module_.memberType(pointeeOf(pointer), member)), {pointer},
                member);
}

ValueId Builder::elementAddress(ValueId pointer, ValueId index) {
    return emit(Op::ElementAddress, module_.pointerTo(module_[pointeeOf(pointer)].element), {pointer, index});
}

ValueId Builder::call(FunctionId callee, std::vector<ValueId> arguments) {
    return emit(Op::Call, module_[callee].result, std::move(arguments), callee.index);
}

ValueId Builder::open(Op op, std::vector<ValueId> operands, uint64_t immediate) {
    const ValueId value = emit(op, Module::voidType(), std::move(operands), immediate);
    function()[value].regions.resize(op == Op::If ? 2 : 1);
    open_.push_back({value, 0});
    return value;
}

} // namespace slanglens::ir
