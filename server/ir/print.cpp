#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "ir/passes.h"

#include <bit>
#include <charconv>

namespace slanglens::ir {
namespace {

std::string typeName(const Module& module, TypeId id) {
    if (!id)
        return "?";
    const Type& type = module[id];
    switch (type.kind) {
    case TypeKind::Void: return "void";
    case TypeKind::Scalar: return std::string(scalarName(type.scalar));
    case TypeKind::Vector: return typeName(module, type.element) + std::to_string(type.count);
    case TypeKind::Array: return typeName(module, type.element) + "[" + std::to_string(type.count) + "]";
    case TypeKind::Struct: return type.name;
    case TypeKind::Pointer: return typeName(module, type.element) + "*";
    case TypeKind::Tensor: return "tensor<" + typeName(module, type.element) + ">";
    case TypeKind::Buffer: return "buffer<" + typeName(module, type.element) + ">";
    case TypeKind::String: return "string";
    }
    return {};
}

std::string valueName(ValueId value) { return value ? "%" + std::to_string(value.index) : "%?"; }

std::string functionName(const Module& module, FunctionId id) {
    return module[id].name + "#" + std::to_string(id.index);
}

std::string constantText(const Module& module, const Instruction& constant) {
    if (constant.type == Module::stringType())
        return '"' + module.strings[constant.immediate] + '"';
    if (const auto integer = integerValue(module, constant))
        return std::to_string(*integer);
    char text[32];
    const double value = decodeFloat(module[constant.type].scalar, constant.immediate);
    return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

std::string immediateText(const Module& module, const Instruction& instruction) {
    switch (instruction.op) {
    case Op::Constant: return " " + constantText(module, instruction);
    case Op::Break: return " " + valueName(targetOf(instruction));
    case Op::Call: return " " + functionName(module, calleeOf(instruction));
    case Op::GlobalAddress: return " " + module.globals[instruction.immediate].name;
    case Op::InlineCuda: return " \"" + module.strings[instruction.immediate] + '"';
    case Op::Variable: return instruction.immediate == unzeroedVariable ? " unzeroed" : "";
    case Op::Loop: {
        const auto hints = std::bit_cast<LoopHints>(instruction.immediate);
        return (hints.maxIterations ? " max " + std::to_string(hints.maxIterations) : "") +
               (hints.unroll ? " unroll" : "");
    }
    case Op::Fault: return " " + std::to_string(static_cast<uint8_t>(instruction.immediate));
    case Op::Parameter:
    case Op::Extract:
    case Op::MemberAddress:
    case Op::Dispatch: return " " + std::to_string(instruction.immediate);
    default: return {};
    }
}

void printRegion(const Module& module, const Function& function, const Region& region, size_t depth,
                 std::string& text) {
    const std::string indent(2 * depth, ' ');
    for (const ValueId value : region) {
        const Instruction& instruction = function[value];
        const bool hasValue = instruction.type != Module::voidType();
        text += indent;
        if (hasValue || instruction.op == Op::Block || instruction.op == Op::Loop)
            text += valueName(value) + " = ";
        text += opName(instruction.op);
        for (const ValueId operand : instruction.operands)
            text += " " + valueName(operand);
        text += immediateText(module, instruction);
        if (hasValue)
            text += " : " + typeName(module, instruction.type);
        if (instruction.phase != Phase::Primal)
            text += instruction.phase == Phase::Adjoint ? " [adjoint]" : " [recomputed]";
        text += '\n';
        for (const Region& nested : instruction.regions) {
            if (&nested != instruction.regions.data() && !nested.empty())
                text += indent + "else\n";
            printRegion(module, function, nested, depth + 1, text);
        }
    }
}

} // namespace

std::string print(const Module& module) {
    std::string text;
    for (const Type& type : module.types) {
        if (type.kind != TypeKind::Struct)
            continue;
        text += "struct " + type.name + " {";
        for (const Field& field : type.fields)
            text += " " + field.name + ": " + typeName(module, field.type) + ";";
        text += type.differential ? " } differential " + typeName(module, type.differential) + "\n" : " }\n";
    }
    constexpr const char* storages[] = {"private ", "shared ", "constant ", "uniform "};
    for (const Global& global : module.globals)
        text += storages[static_cast<int>(global.storage)] + global.name + " : " + typeName(module, global.type) + "\n";
    for (const Entry& entry : module.entries)
        text += "entry " + entry.name + " = " + functionName(module, entry.function) + "\n";
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
        const Function& function = module.functions[index];
        text += "function " + functionName(module, {index}) + " : " + typeName(module, function.result);
        if (function.derivativeOf)
            text += (function.mode == Mode::Forward ? " = fwd_diff " : " = bwd_diff ") +
                    functionName(module, function.derivativeOf);
        text += '\n';
        printRegion(module, function, function.body, 1, text);
    }
    return text;
}

} // namespace slanglens::ir
