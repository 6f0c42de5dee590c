// The attributes of declarations.

#include "sema/checker.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

// clang-format off
constexpr std::string_view knownAttributes[] = {
    "AutoPyBindCUDA", "BackwardDerivative", "BackwardDerivativeOf", "BackwardDifferentiable", "COM", "CUDADeviceExport",
    "CUDAHost", "CUDAKernel", "CudaDeviceExport", "CudaHost", "CudaKernel", "DerivativeGroupLinear",
    "DerivativeGroupQuad", "DerivativeMember", "Differentiable", "DllExport", "DllImport", "ExperimentalModule", "Flags",
    "ForceInline", "ForceUnroll", "ForwardDerivative", "ForwardDerivativeOf", "ForwardDifferentiable",
    "HasTrivialForwardDerivative", "KnownBuiltin", "MaxIters", "MaximallyReconverges", "MaybeDifferentiable",
    "NoDiffThis", "NoDiscard", "NoRefInline", "NonUniformReturn", "NumThreads", "OverloadRank", "PreferCheckpoint",
    "PreferRecompute", "PrimalSubstitute", "PrimalSubstituteOf", "PyExport", "QuadDerivatives", "RemovedSince",
    "RequireFullQuads", "RequirePrelude", "Shader", "Shader64BitIndexing", "SpecializationConstant", "Specialize",
    "TorchEntryPoint", "TreatAsDifferentiable", "UnscopedEnum", "WaveSize", "allow", "allow_uav_condition",
    "anyValueSize", "branch", "builtin", "call", "constref", "deprecated", "disable_array_flattening", "domain",
    "earlydepthstencil", "fastopt", "flatten", "forcecase", "format", "gl_binding", "instance", "loop", "maxtessfactor",
    "maxvertexcount", "mutating", "noinline", "nonmutating", "numthreads", "open", "outputcontrolpoints",
    "outputtopology", "partitioning", "patchconstantfunc", "push_constant", "raypayload", "require", "sealed", "shader",
    "shader_record", "unroll",
};
// clang-format on

void checkThreadCounts(Checker& checker, const syntax::Attribute& attribute) {
    if (attribute.arguments.empty() || attribute.arguments.size() > 3)
        checker.error(Code::InvalidAttribute, attribute.span, "[", attribute.name, "] takes up to three sizes");
    for (const syntax::Expr* argument : attribute.arguments) {
        Expr* value = checker.checkExpr(*argument);
        // A specialization constant is a global that the host sets.
        if (value->kind == ExprKind::Variable && value->target.decl->syntax && !value->target.decl->syntax->attributes.empty())
            continue;
        if (const int64_t count = knownInteger(checker.requireConstant(value)).value_or(1); count < 1)
            checker.error(Code::InvalidAttribute, argument->span, "a group needs at least one thread along each axis, not ", count);
    }
}

void checkWaveSize(Checker& checker, const syntax::Attribute& attribute) {
    for (const syntax::Expr* argument : attribute.arguments)
        if (const int64_t size = knownInteger(checker.checkConstant(*argument)).value_or(4); size < 4 || size > 128 || (size & (size - 1)))
            checker.error(Code::InvalidAttribute, argument->span, "a wave size is a power of two from 4 to 128, not ", size);
}

/// `[Name(...)]` stands for a struct NameAttribute. False if there is none.
bool checkUserAttribute(Program& program, Checker& checker, const syntax::Attribute& attribute) {
    const std::vector<Candidate> found = checker.lookup(Name(concat(attribute.name, "Attribute")));
    if (found.empty() || found[0].reference.decl->kind != DeclKind::Struct)
        return false;
    const auto fields = fieldsOf(program, found[0].reference.decl);
    if (attribute.arguments.size() > fields.size())
        checker.error(Code::InvalidAttribute, attribute.span, "[", attribute.name, "] takes ", counted(fields.size(), "argument"));
    for (size_t index = 0; index < std::min(fields.size(), attribute.arguments.size()); ++index)
        checker.convert(checker.checkExpr(*attribute.arguments[index]), fields[index]->type);
    return true;
}

void checkKnown(Checker& checker, Decl* decl, const syntax::Attribute& attribute) {
    const Name name = attribute.name;
    const auto misplaced = [&](std::string_view rule) { checker.error(Code::InvalidAttribute, attribute.span, "[", name, "] ", rule); };
    if (name == NAME("numthreads") || name == NAME("NumThreads"))
        checkThreadCounts(checker, attribute);
    else if (name == NAME("WaveSize"))
        checkWaveSize(checker, attribute);
    else if (name == NAME("NoDiscard") && decl->type && decl->type->is(TypeKind::Void))
        checker.error(Code::InvalidAttribute, decl->span, "[NoDiscard] needs a function that returns a value");
    else if (name == NAME("TreatAsDifferentiable") && decl->isRequirement())
        misplaced("cannot go on a requirement; use [MaybeDifferentiable]");
    else if (name == NAME("MaybeDifferentiable") && !decl->isRequirement())
        misplaced("goes only on a requirement of an interface");
    else if (name.text().find("Derivative") != std::string_view::npos && (name.text().starts_with("Forward") || name.text().starts_with("Backward")) && attribute.arguments.size() != 1)
        misplaced("takes one function");
    else if ((name == NAME("CUDAKernel") || name == NAME("CudaKernel") || name == NAME("TorchEntryPoint") || name == NAME("AutoPyBindCUDA")) && decl->kind != DeclKind::Function)
        misplaced("goes only on a function");
}

} // namespace

std::span<const std::string_view> attributeNames() { return knownAttributes; }

void validateAttributes(Program& program, Decl* decl) {
    Checker checker(program, decl);
    for (const syntax::Attribute* attribute : decl->syntax->attributes) {
        const std::string_view name = attribute->name.text();
        if (std::ranges::count(knownAttributes, name)) {
            checkKnown(checker, decl, *attribute);
            continue;
        }
        if (name.starts_with("__") || name.starts_with("vk_") || name.starts_with("spv_") || name == syntax::completionMarker || checkUserAttribute(program, checker, *attribute))
            continue;
        NearestWord nearest(name);
        for (const std::string_view known : knownAttributes)
            nearest.consider(known);
        checker.sink().add(Code::UnknownAttribute, attribute->span, concat("there is no attribute '", name, "'", nearest.hint())).slangNumber = 31000;
    }
}

} // namespace slanglens::sema
