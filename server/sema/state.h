#pragma once

// What a Program remembers. Only sema includes this.

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "sema/program.h"

namespace slanglens::sema {

using syntax::Span;
using TypeList = std::vector<const Type*>;

/// A diagnostic whose place follows edits.
struct Report {
    Code code;
    Severity severity;
    Span span;
    std::string message;
    std::vector<std::pair<Span, std::string>> notes;
    /// Offered as a fix, in place of the span.
    std::string replacement;
    /// The name that is not defined.
    Name undefined;
    /// It looks like a macro or stands in a signature, so only the first such use in the module is reported.
    bool isReportedOnce = false;
    /// The number by which `#pragma warning` knows it, or 0.
    int slangNumber = 0;
};

/// Where checking leaves its by-products.
struct Sink {
    std::vector<Report> reports;
    std::vector<Reference> references;
    std::vector<const Expr*> calls;
    /// Counts errors, and uses of what an earlier error left unknown.
    uint32_t failures = 0;

    Report& add(Code code, Span span, std::string message);
    /// For a mistake that slangc lets pass: a warning, whatever the code's usual severity.
    void warn(Code code, Span span, std::string message);
};

enum class Stage : uint8_t { Pending, Working, Done };

enum class ConstraintKind : uint8_t { Conforms, Equals, Converts, NonEmpty, HasDifferential };

struct Constraint {
    ConstraintKind kind = ConstraintKind::Conforms;
    bool isOptional = false;
    bool isImplicit = false;
    const Type* subject = nullptr;
    const Type* bound = nullptr;
    Span span;
};

struct Base {
    const Type* type;
    Span span;
};

struct CheckedBody {
    Arena arena;
    Body body;
    Sink sink;
    /// What checking it took from the program's arena, such as for the types that it declares.
    size_t sharedBytes = 0;
};

struct DeclState {
    Stage signature = Stage::Pending;
    Stage constraintStage = Stage::Pending;
    Stage baseStage = Stage::Pending;
    Stage fieldStage = Stage::Pending;
    Stage valueStage = Stage::Pending;
    Stage scopeStage = Stage::Pending;
    /// A struct that the checker made for a lambda, or as a Differential.
    bool isSynthesized = false;
    /// A constant whose initializer does not fold.
    bool hasNoValue = false;
    /// The longest chain of bases above it.
    uint8_t inheritanceDepth = 0;
    /// Of a top-level declaration.
    bool isValidated = false;

    std::unique_ptr<Map<Name, std::vector<Decl*>>> table;
    std::vector<Constraint> constraints;
    std::vector<Base> bases;
    std::vector<Decl*> fields;
    /// For a namespace, all those whose members it sees: its namesakes in other modules, and what it is `using`.
    std::vector<Decl*> namespaces;
    /// For a declaration inside a body, the types and constants of that body that it can see.
    std::vector<Decl*> outerLocals;
    /// Takes the reports of a declaration inside a body.
    Sink* sink = nullptr;
    std::unique_ptr<CheckedBody> body;
    Expr* initializer = nullptr;
    /// A constant's or enum case's value, or a generic parameter's default.
    const Type* value = nullptr;
    const Type* differential = nullptr;
    Decl* definition = nullptr;
    /// For a witness that the checker made: the requirement that it meets.
    DeclRef requirement;
    std::unique_ptr<DerivativeInfo> derivatives;
};

/// One place where a type gets members: its own declaration, an extension, a base or an interface.
struct Facet {
    /// With an argument for each of its generics, so an interface's include the conforming type.
    DeclRef container;
    /// The type that it applies to, which differs from the one asked about for what a base struct brings.
    const Type* self = nullptr;
    /// For an interface: its type, and the struct or extension that declares the conformance, if one does.
    const Type* interface = nullptr;
    DeclRef origin;
};
using Facets = std::vector<Facet>;

/// A generic type's arguments, whose constraints are checked once all signatures are known.
struct DeferredUse {
    DeclRef use;
    Span span;
    Decl* scope;
    std::vector<Constraint> assumptions;
};

/// What one top-level declaration of the text gave.
struct Part {
    /// More than one for `int a, b;`. A namespace is whole, however often it is opened.
    std::vector<Decl*> declarations;
    std::vector<Reference> references;
};

struct ModuleState : Module {
    Sink sink;
    /// Made when an editor first asks. It holds the sink's references up to `sortedReferences`.
    Map<const syntax::Fragment*, Part> parts;
    size_t sortedReferences = 0;
    /// It has no `module` line and no visibility modifier, so all of it is public.
    bool isLegacy = true;
    bool isLoading = false;
    bool isValidated = false;
    /// An import is missing or a declaration is broken, so an undefined name may be no new mistake.
    bool hasMissingImport = false;
    std::vector<Module*> exported;
    std::vector<DeferredUse> deferredUses;
    /// Each is at its Decl::index.
    std::vector<Decl*> functions;
    /// Made when it is first asked for.
    Map<Name, std::vector<Decl*>> functionsByName;
    /// For each function: its body is checked and has no report, so a check of the module passes it by.
    std::vector<uint8_t> isSettled;
};

enum class Limit : uint8_t { None, TypeDepth, TypeSize, DefinitionDepth, Steps };

struct Nesting {
    /// Refused: it is past a limit, which has been noted.
    enum class Kind : uint8_t { Finite, Cyclic, Refused };
    Kind kind = Kind::Finite;
    uint32_t depth = 0;
    /// At any depth, with an array as one.
    int64_t fields = 0;
};

struct TypeHash {
    using is_transparent = void;
    using is_avalanching = void;
    uint64_t operator()(const Type* type) const;
};
struct TypeEqual {
    using is_transparent = void;
    bool operator()(const Type* a, const Type* b) const;
};

struct Program {
    Arena arena;
    UnitLoader loader;
    ankerl::unordered_dense::set<const Type*, TypeHash, TypeEqual> types;
    const Type* scalars[scalarCount] = {};
    const Type* error = nullptr;
    const Type* voidType = nullptr;

    ModuleState* library = nullptr;
    ModuleState* main = nullptr;
    std::vector<Module*> modules;
    Map<const syntax::Unit*, ModuleState*> moduleOfUnit;
    Map<const syntax::Body*, Decl*> bodyOwners;
    Set<Name> userOperators;
    /// Functions marked [ForwardDerivativeOf] and the like, by the name that they refer to.
    Map<Name, std::vector<Decl*>> derivativeProviders;

    std::vector<Decl*> userExtensions;
    /// The first `sortedExtensions` of those, by the declaration and kind of the type that they extend.
    Map<std::pair<const Decl*, TypeKind>, std::vector<Decl*>> extensionsByTarget;
    size_t sortedExtensions = 0;
    Map<Name, std::vector<Decl*>> libraryExtensions;
    Map<const Type*, const Facets*> facets;
    /// Names that a long list of facets has been found to lack.
    Set<std::pair<const Facets*, uint32_t>> absentMembers;
    std::vector<std::pair<const Type*, const Facets*>> facetsInProgress;
    /// What associated types and generic constants have been found to be.
    Map<const Type*, const Type*> reduced;
    Map<const Type*, Nesting> nestings;
    /// Keyed by a Type that stands for a name and the types of parameters.
    Map<const Type*, std::vector<Decl*>> overloadsByShape;
    /// Keyed by a Type that stands for the requirement and its conforming type.
    Map<const Type*, const struct Witness*> witnesses;
    Map<const Type*, Decl*> differentialMethods;

    /// What the code being checked may assume of other declarations' generic parameters.
    std::vector<Constraint> assumptions;
    /// Counts the times that an answer came from unfinished work, and so must not be kept.
    uint32_t partialAnswers = 0;
    uint32_t depth = 0;
    uint32_t steps = 0;
    Limit passedLimit = Limit::None;

    uint64_t checkedBodies = 0;
    uint64_t revisions = 0;
    Set<Decl*> forgotten;
    /// The part of the arena that forgotten bodies took.
    size_t wastedBytes = 0;
    std::vector<Completion> completions;
    Map<std::pair<const Decl*, uint32_t>, std::string> nearestNames;
};

/// Runs `work` once. An answer given while it runs is partial.
template <class Work>
void once(Program& program, Stage& stage, Work work) {
    program.partialAnswers += stage == Stage::Working;
    if (stage != Stage::Pending)
        return;
    stage = Stage::Working;
    work();
    stage = Stage::Done;
}

inline ModuleState& stateOf(Module* module) { return *static_cast<ModuleState*>(module); }

} // namespace slanglens::sema
