// `__intrinsic_asm` and `__target_intrinsic`. The back end expands $0, $T0, $S0 and $TR; the other macros end here.

#include "lower/body.h"

#include <algorithm>
#include <cctype>

namespace slanglens::lower {
namespace {

bool isFunctionName(std::string_view text) {
    const auto isNamePart = [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_' || letter == ':';
    };
    return !text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, isNamePart);
}

/// Reads the number after a macro's letter, which must be less than `count`.
size_t takeIndex(std::string_view& text, size_t count) {
    size_t index = 0;
    const size_t length = text.size();
    for (; !text.empty() && isDigit(text[0]) && index <= count; text.remove_prefix(1))
        index = 10 * index + static_cast<size_t>(text[0] - '0');
    if (text.size() == length || index >= count)
        unsupported("a '$' in this inline CUDA names an argument that the function does not have");
    return index;
}

} // namespace

/// May add operands, which only stand for their types.
std::string BodyLowering::expandMacros(std::string_view text, Values& operands) {
    const size_t count = operands.size();
    std::string expanded;
    while (!text.empty()) {
        const size_t dollar = std::min(text.find('$'), text.size());
        expanded += text.substr(0, dollar);
        text.remove_prefix(std::min(dollar + 1, text.size()));
        if (text.empty())
            break;
        const char macro = text[0];
        text.remove_prefix(isDigit(macro) ? 0 : 1);
        if (isDigit(macro)) {
            append(expanded, '$', takeIndex(text, count));
        } else if (macro == 'T' && text.starts_with('R')) {
            expanded += "$T";
        } else if (macro == 'T' || macro == 'S') {
            append(expanded, '$', macro, takeIndex(text, count));
        } else if (macro == 'N') {
            append(expanded, std::max(shapeOf(operands[takeIndex(text, count)]).count, 1U));
        } else if (macro == '*') {
            const size_t first = takeIndex(text, count + 1);
            for (size_t index = first; index < count; ++index)
                append(expanded, index == first ? "$" : ", $", index);
        } else if (macro == '[') {
            append(expanded, "$T", takeIndex(text, count));
            text.remove_prefix(text.starts_with(']') ? 1 : 0);
        } else if (macro == 'G') {
            const SemaType argument = context_.arguments[takeIndex(text, context_.arguments.size())];
            if (argument->is(sema::TypeKind::Integer)) {
                append(expanded, argument->value);
            } else {
                append(expanded, "$T", operands.size());
                operands.push_back(zero(types_.stored(argument)));
            }
        } else {
            unsupported("'$", macro, "' is not supported in inline CUDA");
        }
    }
    return expanded;
}

void BodyLowering::inlineCuda(std::string_view text, std::span<Expr* const> arguments) {
    Values operands;
    for (const Expr* argument : arguments)
        if (!operands.emplace_back(value(*argument)))
            unsupported("inline CUDA cannot take an argument that has no value");
    for (uint32_t index = 0; arguments.empty() && index < callee_->signature.parameters.size(); ++index)
        operands.push_back(function().parameters[index].direction == ir::Direction::In ? read(parameters_[index])
                                                                                       : ValueId{index});
    const std::string code = expandMacros(isFunctionName(text) ? concat(text, "($*0)") : std::string(text), operands);
    const uint32_t string = module().addString(code);
    const auto isValue = [](const ir::Parameter& parameter) { return parameter.direction == ir::Direction::In; };
    if ((callee_->decl->attribute(NAME("__readNone")) || callee_->decl->attribute(NAME("__NoSideEffect"))) &&
        std::ranges::all_of(function().parameters, isValue))
        module().effectFreeCuda.insert(string);
    returnValue(emit(Op::InlineCuda, function().result, std::move(operands), string));
}

/// Returns whether the function has `__target_intrinsic` for CUDA.
bool BodyLowering::lowerTargetIntrinsic(const sema::Decl& function) {
    if (!function.syntax)
        return false;
    for (const syntax::Attribute* attribute : function.syntax->attributes) {
        const auto arguments = attribute->arguments;
        if (attribute->name != NAME("__target_intrinsic") || (!arguments.empty() && arguments[0]->name != NAME("cuda")))
            continue;
        moveTo(attribute->span);
        inlineCuda((arguments.size() > 1 ? arguments.back()->name : function.name).text(), {});
        return true;
    }
    return false;
}

} // namespace slanglens::lower
