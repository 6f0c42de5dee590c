// The attributes of declarations.

#include "sema/checker.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

enum class Target : uint8_t { Any, Function, Loop, Interface, Enum, Variable, Other };

struct AttributeRule {
    std::string_view name;
    Target target = Target::Any;
    size_t fewestArguments = 0;
    size_t mostArguments = SIZE_MAX;
};

// clang-format off
constexpr AttributeRule rules[] = {
    {"AutoPyBindCUDA", Target::Function, 0, 0}, {"CUDADeviceExport", Target::Function, 0, 0},
    {"CUDAHost", Target::Function, 0, 0}, {"CUDAKernel", Target::Function, 0, 0},
    {"CudaDeviceExport", Target::Function, 0, 0}, {"CudaHost", Target::Function, 0, 0},
    {"CudaKernel", Target::Function, 0, 0}, {"TorchEntryPoint", Target::Function, 0, 0},
    {"BackwardDerivative", Target::Function, 1, 1}, {"BackwardDerivativeOf", Target::Function, 1, 1},
    {"ForwardDerivative", Target::Function, 1, 1}, {"ForwardDerivativeOf", Target::Function, 1, 1},
    {"PrimalSubstitute", Target::Function, 1, 1}, {"PrimalSubstituteOf", Target::Function, 1, 1},
    {"Shader", Target::Function, 1, 1}, {"shader", Target::Function, 1, 1},
    {"BackwardDifferentiable", Target::Function, 0, 1}, {"Differentiable", Target::Function, 0, 1},
    {"ForwardDifferentiable", Target::Function, 0, 1}, {"PreferCheckpoint", Target::Function, 0, 1},
    {"PreferRecompute", Target::Function, 0, 1}, {"WaveSize", Target::Function, 0, 1},
    {"NumThreads", Target::Function, 1, 3}, {"numthreads", Target::Function, 1, 3},
    {"ForceInline", Target::Function, 0, 0}, {"NoDiffThis", Target::Function, 0, 0},
    {"noinline", Target::Function, 0, 0}, {"mutating", Target::Function, 0, 0}, {"nonmutating", Target::Function, 0, 0},
    {"ForceUnroll", Target::Loop, 0, 1}, {"unroll", Target::Loop, 0, 1}, {"MaxIters", Target::Loop, 1, 1},
    {"loop", Target::Loop, 0, 0}, {"fastopt", Target::Loop, 0, 0}, {"allow_uav_condition", Target::Loop, 0, 0},
    {"anyValueSize", Target::Interface, 1, 1}, {"Flags", Target::Enum, 0, 0}, {"UnscopedEnum", Target::Enum, 0, 0},
    {"DerivativeMember", Target::Variable, 1, 1}, {"COM"}, {"DerivativeGroupLinear"}, {"DerivativeGroupQuad"},
    {"DllExport"}, {"DllImport"}, {"ExperimentalModule"}, {"HasTrivialForwardDerivative"}, {"KnownBuiltin"},
    {"MaximallyReconverges"}, {"MaybeDifferentiable"}, {"NoDiscard"}, {"NoRefInline"}, {"NonUniformReturn"},
    {"OverloadRank"}, {"PyExport"}, {"QuadDerivatives"}, {"RemovedSince"}, {"RequireFullQuads"}, {"RequirePrelude"},
    {"Shader64BitIndexing"}, {"SpecializationConstant"}, {"Specialize"}, {"TreatAsDifferentiable"}, {"allow"},
    {"branch"}, {"builtin"}, {"call"}, {"constref"}, {"deprecated"}, {"disable_array_flattening"}, {"domain"},
    {"earlydepthstencil"}, {"flatten"}, {"forcecase"}, {"format"}, {"gl_binding"}, {"instance"}, {"maxtessfactor"},
    {"maxvertexcount"}, {"open"}, {"outputcontrolpoints"}, {"outputtopology"}, {"partitioning"}, {"patchconstantfunc"},
    {"push_constant"}, {"raypayload"}, {"require"}, {"sealed"}, {"shader_record"},
};
// clang-format on

void checkThreadCounts(Checker& checker, const syntax::Attribute& attribute) {
    for (const syntax::Expr* argument : attribute.arguments) {
        Expr* value = checker.checkExpr(*argument);
        // A specialization constant is a global that the host sets.
        if (value->kind == ExprKind::Variable && value->target.decl->syntax &&
            !value->target.decl->syntax->attributes.empty())
            continue;
        if (const int64_t count = knownInteger(checker.requireConstant(value)).value_or(1); count < 1)
            checker.error(Code::InvalidAttribute, argument->span,
                          "a group needs at least one thread along each axis, not ", count);
    }
}

void checkWaveSize(Checker& checker, const syntax::Attribute& attribute) {
    for (const syntax::Expr* argument : attribute.arguments)
        if (const int64_t size = knownInteger(checker.checkConstant(*argument)).value_or(4);
            size < 4 || size > 128 || (size & (size - 1)))
            checker.error(Code::InvalidAttribute, argument->span, "a wave size is a power of two from 4 to 128, not ",
                          size);
}

/// `[Name(...)]` stands for a struct NameAttribute. False if there is none.
bool checkUserAttribute(Program& program, Checker& checker, const syntax::Attribute& attribute) {
    const std::vector<Candidate> found = checker.lookup(Name(concat(attribute.name, "Attribute")));
    if (found.empty() || found[0].reference.decl->kind != DeclKind::Struct)
        return false;
    const auto fields = fieldsOf(program, found[0].reference.decl);
    if (attribute.arguments.size() > fields.size())
        checker.error(Code::InvalidAttribute, attribute.span, "[", attribute.name, "] takes ",
                      counted(fields.size(), "argument"));
    for (size_t index = 0; index < std::min(fields.size(), attribute.arguments.size()); ++index)
        checker.convert(checker.checkExpr(*attribute.arguments[index]), fields[index]->type);
    return true;
}

Target targetOf(const Decl* decl) {
    switch (decl->kind) {
    case DeclKind::Interface: return Target::Interface;
    case DeclKind::Enum: return Target::Enum;
    case DeclKind::Variable: return Target::Variable;
    default: return isOverloadable(decl) || decl->kind == DeclKind::Property ? Target::Function : Target::Other;
    }
}

/// Checks its place and its number of arguments. False if there is nothing more to check.
bool checkForm(Checker& checker, const syntax::Attribute& attribute, Target target) {
    const std::string_view name = attribute.name.text();
    const auto* rule = std::ranges::find(rules, name, &AttributeRule::name);
    if (rule == std::end(rules)) {
        if (name.starts_with("__") || name.starts_with("vk_") || name.starts_with("spv_") ||
            name == syntax::completionMarker)
            return false;
        NearestWord nearest(name);
        for (const AttributeRule& known : rules)
            nearest.consider(known.name);
        checker.sink()
            .add(Code::UnknownAttribute, attribute.span, concat("there is no attribute '", name, "'", nearest.hint()))
            .slangNumber = 31000;
        return false;
    }
    constexpr std::string_view targetNames[] = {"", "a function", "a loop", "an interface", "an enum", "a variable"};
    const size_t count = attribute.arguments.size();
    if (rule->target != Target::Any && rule->target != target)
        checker.error(Code::InvalidAttribute, attribute.span, "[", name, "] goes only on ",
                      targetNames[static_cast<int>(rule->target)]);
    else if (count < rule->fewestArguments)
        checker.error(Code::InvalidAttribute, attribute.span, "[", name, "] needs ",
                      counted(rule->fewestArguments, "argument"));
    else if (count > rule->mostArguments)
        checker.error(Code::InvalidAttribute, attribute.span, "[", name, "] takes ",
                      rule->mostArguments ? "at most " : "", counted(rule->mostArguments, "argument"));
    else
        return true;
    return false;
}

void checkMeaning(Checker& checker, Decl* decl, const syntax::Attribute& attribute) {
    const Name name = attribute.name;
    if (name == NAME("numthreads") || name == NAME("NumThreads"))
        checkThreadCounts(checker, attribute);
    else if (name == NAME("WaveSize"))
        checkWaveSize(checker, attribute);
    else if (name == NAME("NoDiscard") && decl->type && decl->type->is(TypeKind::Void))
        checker.error(Code::InvalidAttribute, decl->span, "[NoDiscard] needs a function that returns a value");
    else if (name == NAME("TreatAsDifferentiable") && decl->isRequirement())
        checker.error(Code::InvalidAttribute, attribute.span,
                      "[TreatAsDifferentiable] cannot go on a requirement; use [MaybeDifferentiable]");
    else if (name == NAME("MaybeDifferentiable") && !decl->isRequirement())
        checker.error(Code::InvalidAttribute, attribute.span,
                      "[MaybeDifferentiable] goes only on a requirement of an interface");
}

} // namespace

std::span<const std::string_view> attributeNames() {
    static const std::vector<std::string_view> names = [] {
        std::vector<std::string_view> all;
        for (const AttributeRule& rule : rules)
            all.push_back(rule.name);
        return all;
    }();
    return names;
}

void validateAttributes(Program& program, Decl* decl) {
    Checker checker(program, decl);
    for (const syntax::Attribute* attribute : decl->syntax->attributes) {
        const bool isKnown = std::ranges::count(rules, attribute->name.text(), &AttributeRule::name) != 0;
        if ((isKnown || !checkUserAttribute(program, checker, *attribute)) &&
            checkForm(checker, *attribute, targetOf(decl)))
            checkMeaning(checker, decl, *attribute);
    }
}

void validateAttributes(Checker& checker, const syntax::Stmt& statement) {
    const bool isLoop = statement.kind == syntax::StmtKind::For || statement.kind == syntax::StmtKind::While ||
                        statement.kind == syntax::StmtKind::DoWhile;
    for (const syntax::Attribute* attribute : statement.attributes)
        checkForm(checker, *attribute, isLoop ? Target::Loop : Target::Other);
}

} // namespace slanglens::sema
