#include "ir/analysis.h"
#include "ir/passes.h"

#include <algorithm>

namespace slanglens::ir {
namespace {

constexpr TypeId boolType = Module::scalarType(Scalar::Bool);

size_t arityOf(Op op) {
    switch (op) {
    case Op::Negate:
    case Op::Abs:
    case Op::Not:
    case Op::CountBits:
    case Op::LeadingZeros:
    case Op::ReverseBits: return 1;
    case Op::Atan2:
    case Op::Pow:
    case Op::CopySign: return 2;
    case Op::Fma: return 3;
    default: return opGroup(op) == OpGroup::Math ? 1 : 2;
    }
}

/// Whether an instruction's types fit together.
class Typing {
public:
    Typing(const Module& module, const Function& function, const Instruction& instruction)
        : module_(module), function_(function), instruction_(instruction), type_(instruction.type) {
        for (const ValueId operand : instruction.operands)
            operands_.push_back(function[operand].type);
    }

    bool holds() const {
        switch (opGroup(instruction_.op)) {
        case OpGroup::Value: return valueHolds();
        case OpGroup::Arithmetic: return is(type_, TypeKind::Scalar) && allAre(type_);
        case OpGroup::Math: return is(type_, TypeKind::Scalar) && isFloat(module_[type_].scalar) && allAre(type_);
        case OpGroup::Comparison:
            return type_ == boolType && has(2) && allAre(operands_[0]) && !isAggregate(module_[operands_[0]]);
        case OpGroup::Address: return is(type_, TypeKind::Pointer) && addressHolds();
        case OpGroup::Read: return has(1) && pointee(0) == type_;
        case OpGroup::Atomic: return pointee(0) == type_ && (has(1) || operands_.back() == type_);
        case OpGroup::Control: return controlHolds();
        default: return instruction_.op != Op::Store || (has(2) && pointee(0) == operands_[1]);
        }
    }

private:
    bool is(TypeId type, TypeKind kind) const { return type && module_[type].kind == kind; }
    bool has(size_t count) const { return operands_.size() == count; }
    bool are(std::initializer_list<TypeId> types) const { return std::ranges::equal(operands_, types); }
    bool allAre(TypeId type) const { return operands_ == std::vector<TypeId>(arityOf(instruction_.op), type); }
    bool isIndex(TypeId type) const { return is(type, TypeKind::Scalar) && isInteger(module_[type].scalar); }

    TypeId pointee(size_t position) const {
        const bool isPointer = position < operands_.size() && is(operands_[position], TypeKind::Pointer);
        return isPointer ? module_[operands_[position]].element : TypeId{};
    }

    bool hasMember(TypeId aggregate, uint64_t member, TypeId type) const {
        return aggregate && member < module_.memberCount(aggregate) &&
               module_.memberType(aggregate, static_cast<uint32_t>(member)) == type;
    }

    bool valueHolds() const {
        const uint64_t immediate = instruction_.immediate;
        switch (instruction_.op) {
        case Op::Constant:
            return is(type_, TypeKind::Scalar) || (is(type_, TypeKind::String) && immediate < module_.strings.size());
        case Op::Parameter:
            return immediate < function_.parameters.size() && function_.parameters[immediate].type == type_;
        case Op::Construct:
            for (size_t member = 0; member < operands_.size(); ++member)
                if (!hasMember(type_, member, operands_[member]))
                    return false;
            return isAggregate(module_[type_]) && has(module_.memberCount(type_));
        case Op::Extract: return has(1) && hasMember(operands_[0], immediate, type_);
        case Op::Select: return are({boolType, type_, type_});
        case Op::Detach: return are({type_}) || are({type_, type_});
        case Op::Convert: return has(1) && !isAggregate(module_[type_]) && !isAggregate(module_[operands_[0]]);
        case Op::BitCast:
            return has(1) && !isAggregate(module_[type_]) && module_[operands_[0]].kind == module_[type_].kind &&
                   module_[operands_[0]].size == module_[type_].size;
        default: return true;
        }
    }

    bool addressHolds() const {
        const TypeId element = module_[type_].element;
        switch (instruction_.op) {
        case Op::GlobalAddress:
            return instruction_.immediate < module_.globals.size() &&
                   module_.globals[instruction_.immediate].type == element;
        case Op::MemberAddress: return has(1) && hasMember(pointee(0), instruction_.immediate, element);
        case Op::ElementAddress:
            return has(2) && pointee(0) && module_[pointee(0)].element == element && isIndex(operands_[1]);
        case Op::Offset: return has(2) && operands_[0] == type_ && isIndex(operands_[1]);
        case Op::TensorAddress:
            return operands_.size() >= 2 && is(operands_[0], TypeKind::Tensor) &&
                   std::all_of(operands_.begin() + 1, operands_.end(), [&](TypeId type) { return isIndex(type); });
        case Op::BufferAddress: return has(2) && is(operands_[0], TypeKind::Buffer) && isIndex(operands_[1]);
        case Op::Guard: return are({type_, boolType});
        default: return true;
        }
    }

    bool controlHolds() const {
        switch (instruction_.op) {
        case Op::If: return are({boolType}) && instruction_.regions.size() == 2;
        case Op::Block:
        case Op::Loop: return instruction_.regions.size() == 1;
        case Op::Return: return function_.result == Module::voidType() ? has(0) : are({function_.result});
        case Op::Call: {
            if (instruction_.immediate >= module_.functions.size())
                return false;
            const Function& callee = module_[calleeOf(instruction_)];
            return type_ == callee.result && std::ranges::equal(operands_, callee.parameters, {}, {}, &Parameter::type);
        }
        default: return true;
        }
    }

    const Module& module_;
    const Function& function_;
    const Instruction& instruction_;
    TypeId type_;
    std::vector<TypeId> operands_;
};

struct Verifier {
    void checkRegion(const Region& region) {
        for (const ValueId value : region) {
            const Instruction& instruction = function[value];
            if (const char* problem = problemOf(instruction, value == region.back()))
                problems += function.name + ": %" + std::to_string(value.index) + " (" +
                            std::string(opName(instruction.op)) + ") " + problem + "\n";
            enclosing.push_back(value);
            for (const Region& nested : instruction.regions)
                checkRegion(nested);
            enclosing.pop_back();
            isVisible[value.index] = instruction.type && instruction.type != Module::voidType();
        }
        for (const ValueId value : region)
            isVisible[value.index] = false;
    }

    const char* problemOf(const Instruction& instruction, bool isLast) const {
        if (!instruction.type)
            return "has no type";
        for (const ValueId operand : instruction.operands)
            if (operand.index >= isVisible.size() || !isVisible[operand.index])
                return "uses a value that is not visible";
        if ((instruction.op == Op::Break || instruction.op == Op::Return) && !isLast)
            return "does not end its region";
        if (instruction.op == Op::Break && (std::ranges::find(enclosing, targetOf(instruction)) == enclosing.end() ||
                                            function[targetOf(instruction)].op == Op::If))
            return "leaves something that is not an enclosing block or loop";
        return Typing(module, function, instruction).holds() ? nullptr : "has types that do not fit";
    }

    const Module& module;
    const Function& function;
    std::string& problems;
    std::vector<bool> isVisible = std::vector<bool>(function.instructions.size());
    std::vector<ValueId> enclosing;
};

} // namespace

std::string verify(const Module& module) {
    std::string problems;
    for (const Function& function : module.functions)
        Verifier{module, function, problems}.checkRegion(function.body);
    for (const Entry& entry : module.entries)
        if (entry.function.index >= module.functions.size() || module[entry.function].result != Module::voidType())
            problems += "entry " + entry.name + " has no function that returns void\n";
    return problems;
}

} // namespace slanglens::ir
