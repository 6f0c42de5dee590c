#include "base/text.h"
#include "flow/checks.h"

namespace slanglens::flow {
namespace {

/// What Python can pass to a function, or take from it.
class Binding {
public:
    Binding(Program& program, Name tensor) : program_(program), tensor_(tensor) {}

    /// The part of the type that has no counterpart in Python, or null.
    const Type* obstacleIn(const Type* type) {
        if (type->is(TypeKind::Pointer))
            return type;
        if (type->is(TypeKind::Array))
            return obstacleIn(type->element());
        if (!sema::isStruct(type) || sema::isLibraryType(type, tensor_))
            return nullptr;
        if (type->decl->attribute(NAME("__builtin_type")) || sema::isLibraryType(type, NAME("String")) ||
            sema::isLibraryType(type, NAME("NativeString")))
            return type;
        // A struct that holds itself is the checker's to report.
        if (!seen_.insert(type->decl).second)
            return nullptr;
        for (Decl* field : sema::fieldsOf(program_, type->decl))
            if (const Type* obstacle = obstacleIn(sema::fieldType(program_, type, field)))
                return obstacle;
        return nullptr;
    }

private:
    Program& program_;
    Name tensor_;
    Set<const Decl*> seen_;
};

void checkBinding(Program& program, const Decl& function, Name tensor, Findings& findings) {
    const auto check = [&](const Decl& decl, std::string_view verb, const std::string& subject) {
        if (const Type* obstacle = Binding(program, tensor).obstacleIn(decl.type))
            findings.push_back(
                {Code::KernelSignature, decl.span,
                 concat("Python cannot ", verb, ' ', subject, ": '", sema::show(obstacle),
                        "' has no counterpart there; use numbers, '", tensor, "', or structs and arrays of them")});
    };
    for (const Decl* parameter : function.parameters) {
        if (mayWrite(parameter->direction))
            findings.push_back({Code::KernelSignature, parameter->span,
                                concat("Python cannot pass '", parameter->name,
                                       "' by reference; write the result to a tensor instead")});
        else
            check(*parameter, "pass", concat('\'', parameter->name, '\''));
    }
    check(function, "take", concat("the result of '", function.name, '\''));
}

void checkDifferentiableKernel(Program& program, const Decl& kernel, Findings& findings) {
    for (const Decl* parameter : kernel.parameters)
        if (!parameter->has(Modifier::NoDiff) && sema::differentialOf(program, parameter->type))
            findings.push_back({Code::KernelSignature,
                                parameter->span,
                                concat("a differentiable kernel has no way to pass the derivative of '",
                                       parameter->name, "'; mark it 'no_diff', or pass it in a 'DiffTensorView'"),
                                {},
                                Finding::Edit{"Mark it 'no_diff'", parameter->syntax->span, "no_diff "}});
}

void checkSystemValue(const Decl& parameter, Findings& findings) {
    const std::string semantic = semanticOf(parameter);
    const bool isThreadId = semantic == "sv_dispatchthreadid";
    const bool isIndex = semantic == "sv_groupindex";
    const Type* type = parameter.type;
    if ((!isThreadId && !isIndex && semantic != "sv_groupid" && semantic != "sv_groupthreadid") || type->isGeneric ||
        type->hasError)
        return;
    const bool isVector = type->is(TypeKind::Vector);
    const Type* element = isVector ? type->element() : type;
    const bool fits = element->isIntegerScalar() && (!isThreadId || byteSize(element->scalar) == 4) &&
                      (!isVector || type->arguments[1]->value <= (isIndex ? 1 : 3));
    const Name name = parameter.syntax->semantic;
    if (mayWrite(parameter.direction))
        findings.push_back({Code::KernelSignature, parameter.span,
                            concat('\'', name, "' is an input, so '", parameter.name, "' cannot be 'out' or 'inout'")});
    else if (!fits && !type->is(TypeKind::Nominal))
        findings.push_back({Code::KernelSignature, parameter.span,
                            concat('\'', name, "' is ", isIndex ? "a 'uint'" : "a 'uint', 'uint2' or 'uint3'",
                                   ", not '", sema::show(type), '\'')});
}

} // namespace

void checkSignature(Program& program, Decl& function, Findings& findings) {
    if (isKernel(function))
        for (const Decl* parameter : function.parameters)
            checkSystemValue(*parameter, findings);
    if (isHostEntry(function))
        checkBinding(program, function, NAME("TorchTensor"), findings);
    if (!sema::isCudaKernel(function)) {
        if (const syntax::Attribute* binding = function.attribute(NAME("AutoPyBindCUDA")))
            findings.push_back(
                {.code = Code::KernelSignature,
                 .span = binding->span,
                 .message = concat("[AutoPyBindCUDA] binds a kernel, and slangc crashes on any other function; mark '",
                                   function.name, "' [CUDAKernel] too"),
                 .isMild = true});
        return;
    }
    if (!function.type->is(TypeKind::Void) && !function.type->hasError)
        findings.push_back({Code::KernelSignature, function.span,
                            concat("the kernel '", function.name, "' cannot return '", sema::show(function.type),
                                   "'; return 'void', and write the result to a tensor")});
    if (sema::derivativeInfoOf(program, &function).isForward || function.attribute(NAME("BackwardDerivativeOf")) ||
        function.attribute(NAME("ForwardDerivativeOf")))
        checkDifferentiableKernel(program, function, findings);
    if (function.attribute(NAME("AutoPyBindCUDA")))
        checkBinding(program, function, NAME("TensorView"), findings);
}

} // namespace slanglens::flow
