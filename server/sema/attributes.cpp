// The attributes of declarations.

#include "sema/checker.h"
#include "sema/places.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

struct AttributeRule {
    std::string_view name;
    Places places;
    size_t fewestArguments = 0;
    size_t mostArguments = SIZE_MAX;
};

constexpr Places function{place::function, "a function"};
constexpr Places callable{place::callable, "a function, a constructor or an accessor"};
constexpr Places accessor{place::accessor, "an accessor"};
constexpr Places variable{place::variable, "a variable"};
constexpr Places type{place::type, "a type"};
constexpr Places interface{place::interface, "an interface"};
constexpr Places enumeration{place::enumeration, "an enum"};
constexpr Places declaration{place::declaration, "a declaration"};
constexpr Places loop{place::loop, "a loop"};
constexpr Places branch{place::branch, "an 'if'"};
constexpr Places choice{place::choice, "a 'switch'"};
constexpr Places branchOrChoice{place::branch | place::choice, "an 'if' or a 'switch'"};
constexpr Places anywhere{UINT32_MAX, ""};

// clang-format off
constexpr AttributeRule rules[] = {
    {"AutoPyBindCUDA", function, 0, 0}, {"CUDADeviceExport", function, 0, 0}, {"CUDAHost", function, 0, 0},
    {"CUDAKernel", function, 0, 0}, {"CudaDeviceExport", function, 0, 0}, {"CudaHost", function, 0, 0},
    {"CudaKernel", function, 0, 0}, {"TorchEntryPoint", function, 0, 0}, {"Shader", function, 1, 1},
    {"shader", function, 1, 1}, {"WaveSize", function, 0, 1}, {"NumThreads", function, 1, 3},
    {"numthreads", function, 1, 3}, {"DerivativeGroupLinear", function}, {"DerivativeGroupQuad", function},
    {"DllExport", function}, {"DllImport", function, 1}, {"MaximallyReconverges", function},
    {"QuadDerivatives", function}, {"RequireFullQuads", function}, {"Shader64BitIndexing", declaration},
    {"domain", function}, {"earlydepthstencil", function}, {"instance", function}, {"maxtessfactor", function},
    {"maxvertexcount", function}, {"outputcontrolpoints", function}, {"outputtopology", function},
    {"partitioning", function}, {"patchconstantfunc", function},

    {"BackwardDerivative", callable, 1, 1}, {"BackwardDerivativeOf", callable, 1, 1},
    {"ForwardDerivative", callable, 1, 1}, {"ForwardDerivativeOf", callable, 1, 1},
    {"PrimalSubstitute", callable, 1, 1}, {"PrimalSubstituteOf", callable, 1, 1},
    {"BackwardDifferentiable", callable, 0, 1}, {"Differentiable", callable, 0, 1},
    {"ForwardDifferentiable", callable, 0, 1}, {"PreferCheckpoint", callable, 0, 1},
    {"PreferRecompute", callable, 0, 1}, {"ForceInline", callable, 0, 0}, {"NoDiffThis", callable, 0, 0},
    {"noinline", callable, 0, 0}, {"mutating", callable, 0, 0}, {"constref", callable}, {"NoDiscard", callable},
    {"NonUniformReturn", callable}, {"OverloadRank", callable}, {"nonmutating", accessor, 0, 0},

    {"DerivativeMember", variable, 1, 1}, {"SpecializationConstant", variable}, {"format", variable},
    {"push_constant", variable}, {"PyExport", type, 1, 1}, {"open", type}, {"sealed", type}, {"raypayload", type},
    {"anyValueSize", interface, 1, 1}, {"COM", interface, 1}, {"Specialize", interface},
    {"Flags", enumeration, 0, 0}, {"UnscopedEnum", enumeration, 0, 0},

    {"ExperimentalModule", declaration}, {"HasTrivialForwardDerivative", declaration}, {"KnownBuiltin", declaration},
    {"MaybeDifferentiable", declaration}, {"RemovedSince", declaration}, {"RequirePrelude", declaration},
    {"TreatAsDifferentiable", declaration}, {"builtin", declaration}, {"deprecated", declaration, 1},
    {"disable_array_flattening", declaration}, {"gl_binding", declaration}, {"require", declaration},
    {"shader_record", declaration}, {"NoRefInline", anywhere}, {"allow", anywhere},

    {"ForceUnroll", loop, 0, 1}, {"unroll", loop, 0, 1}, {"MaxIters", loop, 1, 1}, {"loop", loop, 0, 0},
    {"fastopt", loop, 0, 0}, {"allow_uav_condition", loop, 0, 0}, {"branch", branchOrChoice}, {"flatten", branch},
    {"forcecase", choice}, {"call", choice},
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

uint32_t placeOf(const syntax::Stmt& statement) {
    switch (statement.kind) {
    case syntax::StmtKind::For:
    case syntax::StmtKind::While:
    case syntax::StmtKind::DoWhile: return place::loop;
    case syntax::StmtKind::If: return place::branch;
    case syntax::StmtKind::Switch: return place::choice;
    default: return place::otherStatement;
    }
}

/// Checks its place and its number of arguments. False if there is nothing more to check.
bool checkForm(Checker& checker, const syntax::Attribute& attribute, uint32_t place) {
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
    const size_t count = attribute.arguments.size();
    if (!(rule->places.bits & place))
        checker.error(Code::InvalidAttribute, attribute.span, "[", name, "] goes only on ", rule->places.name);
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
    else if ((name == NAME("shader") || name == NAME("Shader")) &&
             attribute.arguments[0]->kind != syntax::ExprKind::String)
        checker.error(Code::InvalidAttribute, attribute.span, "the stage goes in quotes, as in [shader(\"compute\")]");
    else if (name == NAME("NoDiscard") && decl->type && decl->type->is(TypeKind::Void))
        checker.error(Code::InvalidAttribute, decl->span, "[NoDiscard] needs a function that returns a value");
    else if (name == NAME("TreatAsDifferentiable") && decl->isRequirement())
        checker.error(Code::InvalidAttribute, attribute.span,
                      "[TreatAsDifferentiable] cannot go on a requirement; use [MaybeDifferentiable]");
    else if (name == NAME("MaybeDifferentiable") && isOverloadable(decl) && !decl->isRequirement())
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

const Type* attributeInteger(Program& program, Decl* decl, const syntax::Attribute& attribute, size_t argument) {
    if (argument >= attribute.arguments.size())
        return nullptr;
    Checker checker(program, decl);
    const Checker::Probe probe(checker);
    const Type* value = checker.checkConstant(*attribute.arguments[argument]);
    return value->hasError ? nullptr : value;
}

void validateAttributes(Program& program, Checker& checker, Decl* decl) {
    for (const syntax::Attribute* attribute : decl->syntax->attributes) {
        const bool isKnown = std::ranges::count(rules, attribute->name.text(), &AttributeRule::name) != 0;
        if ((isKnown || !checkUserAttribute(program, checker, *attribute)) &&
            checkForm(checker, *attribute, placeOf(*decl)))
            checkMeaning(checker, decl, *attribute);
    }
}

void validateAttributes(Checker& checker, const syntax::Stmt& statement) {
    for (const syntax::Attribute* attribute : statement.attributes)
        checkForm(checker, *attribute, placeOf(statement));
}

} // namespace slanglens::sema
