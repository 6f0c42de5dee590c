#pragma once

#include "lower/failure.h"
#include "lower/lower.h"
#include "lower/types.h"
#include "lower/usage.h"

#include <functional>
#include <memory>

namespace slanglens::lower {

using sema::DeclRef;
using Derivatives = std::span<const sema::Derivative>;

/// A function with all its generic arguments, or a derivative of one.
struct Callee {
    sema::Decl* decl = nullptr;
    std::vector<SemaType> arguments;
    std::vector<sema::Derivative> derivatives;
    /// Here a `ref` accessor's result is a pointer, and each element of a pack is a parameter of its own.
    sema::Signature signature;
    /// The types of the parameters as declared, with packs whole.
    std::vector<SemaType> declaredTypes;
    /// What it throws, or null.
    SemaType errorType = nullptr;
    /// From `[__primitive]`.
    Name primitive;
    /// A primitive with no derivative of its own, so that a call to it is just its instructions.
    bool isInPlace = false;
    bool isDifferentiable = false;
    /// The generic argument, an interface type, that a call must replace with the type that a value holds.
    std::optional<size_t> opened;
    /// Kept by implementationOf().
    mutable const Callee* implementation = nullptr;

    DeclRef target() const { return {decl, arguments}; }
};

/// What one copy of a function knows about an argument beyond its declared type.
struct Refinement {
    /// The real type of an unsized array or a function.
    TypeId type;
    /// The index of a string, or the tag of an interface value.
    std::optional<uint32_t> known;
    /// Memory that others can reach is passed by its address, since a copy would race with them.
    bool isReference = false;
};

/// How a global, a static or a constant is reached.
struct GlobalVariable {
    TypeId type;
    /// If it lives in memory.
    ir::GlobalId id;
    /// Otherwise its value, as bytes or as a function to call at each use.
    std::vector<std::byte> bytes;
    FunctionId initializer;
    /// For a static local whose initializer uses its function's variables: whether that has run yet.
    ir::GlobalId flag;
    bool isReady = false;
};

/// The sites of a probed module. The copies of a statement share one, unless their values differ in type.
class ProbeTable {
public:
    ir::ProbeSites sites;

    /// Gives the site its range, and returns its index.
    uint64_t add(const sema::Stmt& statement, ir::ProbeSite site);
    bool has(const sema::Stmt& statement) const { return byStatement_.contains(&statement); }

private:
    Map<const sema::Stmt*, std::vector<uint64_t>> byStatement_;
};

/// One attempt at lowering a program: its functions, globals and entries.
class ModuleLowering {
public:
    ModuleLowering(sema::Program& program, Target target, ConformerTable& conformers)
        : program(program), target(target), types(program, module, conformers) {}

    sema::Program& program;
    const Target target;
    ir::Module module;
    TypeTable types;
    Diagnostics diagnostics;
    /// The last place in the user's code that led to what is being lowered. Failures are reported there.
    OriginId site;
    /// Null unless the values of lines are wanted.
    std::unique_ptr<ProbeTable> probes;

    void run(std::span<const EntryRequest> requests);

    OriginId originOf(syntax::Span span);
    const Usage& usageOf(const sema::Body& body);

    // functions.cpp
    const Callee& calleeOf(DeclRef function, Derivatives derivatives = {});
    /// The `operator()` of a lambda.
    const Callee& callOperatorOf(SemaType type);
    const Callee& implementationOf(const Callee& callee);
    /// Declares the function, whose body is lowered later. `refinements` is empty, or has one for each parameter.
    FunctionId instanceOf(const Callee& callee, std::span<const Refinement> refinements = {});
    /// An empty struct that stands for this one function.
    TypeId functionValueType(const Callee& callee);
    const Callee* functionOfType(TypeId type) const;

    // globals.cpp
    const GlobalVariable& globalOf(DeclRef variable);

    // entries.cpp
    uint32_t dispatchedEntry(const Callee& kernel);

private:
    struct Instance {
        const Callee* callee = nullptr;
        std::vector<Refinement> refinements;
        OriginId site;
        uint32_t depth = 0;
    };
    /// The derivatives taken of a function, innermost first.
    using Modes = std::vector<ir::Mode>;

    /// Reports a Failure, and then returns false.
    bool attempt(const std::function<void()>& work);
    static std::string keyOf(DeclRef reference);

    ir::Function signatureOf(const Callee& callee, std::span<const Refinement> refinements = {});
    FunctionId declareInstance(const Callee& callee, std::span<const Refinement> refinements);
    void lowerPendingBodies();
    void reportRecursion();

    FunctionId declareDerivative(const Callee& callee);
    FunctionId adapt(const Callee& actual, const Callee& wanted);
    FunctionId linkedFunction(const Callee& primal, DeclRef linked, Derivatives derivatives);
    /// A custom rule, `isRule`, is differentiated even if it is not marked as differentiable.
    void reachWithDerivatives(FunctionId function, const Modes& modes, bool isRule = false);

    void prepareDerivatives();

    /// Links the types that are new since the last call.
    void linkDifferentials();
    /// Gives the type its `dzero` and `dadd`, unless working field by field does the same.
    void linkSums(SemaType type);

    void defineConstant(GlobalVariable& global, DeclRef variable);
    FunctionId initializerFunction(DeclRef variable, TypeId type, std::vector<std::byte>* folded);
    ir::GlobalId addGlobal(const sema::Decl& variable, TypeId type, ir::Storage storage);
    void declareUniforms(const sema::Decl& scope);
    void initializeStatics(FunctionId entry);

    uint32_t addEntry(ir::EntryKind kind, const Callee& shape, const Callee& callee);
    void addEntry(const EntryRequest& request);

    std::deque<Callee> callees_;
    Map<std::string, Callee*> calleesByKey_;
    Map<std::string, FunctionId> instancesByKey_;
    /// By FunctionId.
    Map<uint32_t, Instance> instances_;
    std::vector<FunctionId> pending_;
    /// How many instantiations led to the function being lowered.
    uint32_t depth_ = 0;
    Map<const sema::Body*, std::unique_ptr<Usage>> usages_;
    Map<const Callee*, TypeId> functionTypes_;
    Map<uint32_t, const Callee*> functionsByType_;
    Set<std::string> reached_;
    std::deque<GlobalVariable> globals_;
    Map<std::string, GlobalVariable*> globalsByKey_;
    /// How many initializers are being lowered, one inside another.
    uint32_t initializerDepth_ = 0;
    /// By GlobalId, for the Private globals that have one.
    Map<uint32_t, FunctionId> staticInitializers_;
    Set<std::string> entryNames_;
    /// The entries whose parameters are those of their callee.
    Map<const Callee*, uint32_t> kernelEntries_;
};

/// "Light.shade", for messages and generated code.
std::string displayName(const sema::Decl& decl);

/// The functions that one calls directly, each with the call's origin.
std::vector<std::pair<FunctionId, OriginId>> callsOf(const ir::Function& function);

} // namespace slanglens::lower
