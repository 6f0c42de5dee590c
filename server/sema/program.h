#pragma once

// The checker's interface. A Program holds the modules that one file reaches, and works everything out on demand.
// It is for one thread at a time. After an edit inside a body, call forgetBody(); after any other, make a new Program.

#include "base/diagnostic.h"
#include "sema/tree.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace slanglens::sema {

struct Program;
struct ProgramDeleter {
    void operator()(Program* program) const;
};
using ProgramPointer = std::unique_ptr<Program, ProgramDeleter>;

/// Finds the file that an Import, Include or Implementing declaration of `from` names, or gives null. One file always
/// gives one Unit, which outlives the Program. `problem` is the message for a file that is not found, which it may
/// replace.
using UnitLoader =
    std::function<const syntax::Unit*(const syntax::Decl& directive, const syntax::Unit& from, std::string& problem)>;

/// If `main` is `implementing` a module, that whole module becomes the main one.
ProgramPointer makeProgram(const syntax::Unit& main, UnitLoader loader);
Module& mainModule(Program& program);
/// The main module and all that it reaches, without the library.
std::span<Module* const> modulesOf(Program& program);

// Checking

/// Checks every declaration and body of the module, keeping the results. Syntax errors are the Unit's to give.
Diagnostics check(Program& program, Module& module);
/// Does the slow part of check() a body at a time. Returns false as soon as `shouldStop` is true.
bool checkBodies(Program& program, Module& module, const std::function<bool()>& shouldStop);
void forgetBody(Program& program, const syntax::Body& body);
/// The functions whose checked bodies have been forgotten since the last call.
std::vector<Decl*> takeForgotten(Program& program);
/// The types that a body declares outlive it. True once they take up so much that a new Program is due.
bool isWasteful(const Program& program);
/// How many bodies have been checked, for tests of what an edit costs.
uint64_t checkedBodyCount(const Program& program);

// Declarations

/// Works out the signature, and returns its argument.
Decl* resolve(Program& program, Decl* decl);
/// Every function, constructor and accessor written at any depth of namespaces and types, in source order.
/// Each is at its Decl::index.
const std::vector<Decl*>& functionsOf(Module& module);
/// Those among them with this name.
std::span<Decl* const> functionsNamed(Module& module, Name name);
/// Null if it has none: a primitive, a requirement without a default, an `extern` that nothing defines.
const Body* bodyOf(Program& program, Decl* function);
/// The initial value of a global, static or field, or a parameter's default; null if it has none.
const Expr* initializerOf(Program& program, Decl* variable);
/// For a prototype or an `extern`, the declaration that defines it; otherwise the argument.
Decl* definitionOf(Program& program, Decl* decl);
/// The stored fields of a struct. A base struct is the first.
std::span<Decl* const> fieldsOf(Program& program, Decl* structDecl);
/// "get", "set" or "ref" of a property or subscript, or null. It has the generic arguments of its parent.
Decl* accessorOf(Program& program, Decl* storage, Name which);
/// The library's first declaration with this name, or null.
Decl* libraryDecl(Program& program, Name name);
/// All of them.
std::span<Decl* const> libraryDecls(Program& program, Name name);
/// The attributes that Slang defines.
std::span<const std::string_view> attributeNames();
/// An argument of one of the declaration's attributes, as a compile-time integer; null if it is not one.
const Type* attributeInteger(Program& program, Decl* decl, const syntax::Attribute& attribute, size_t argument);
/// [CUDAKernel], in either spelling.
bool isCudaKernel(const Decl& function);
/// In lower case, as semantics are compared: "sv_groupid".
std::string semanticOf(const Decl& decl);
/// [TorchEntryPoint]
bool isHostEntry(const Decl& function);
/// [numthreads], in either spelling; or null.
const syntax::Attribute* threadCountsOf(const Decl& function);

// Types

/// The one Type with these parts. It does not simplify them.
const Type* intern(Program& program, const Type& parts);
const Type* scalarType(Program& program, Scalar scalar);
/// `type`, with each generic parameter of `context.decl` replaced by its argument, and simplified: associated types are
/// looked up, integers folded, packs expanded. With `packIndex`, each Each becomes that element of its pack.
const Type* substitute(Program& program, const Type* type, DeclRef context, int packIndex = -1);
DeclRef substitute(Program& program, DeclRef reference, DeclRef context, int packIndex = -1);
inline bool isStruct(const Type* type) { return type->is(TypeKind::Nominal) && type->decl->kind == DeclKind::Struct; }
inline bool isEnum(const Type* type) { return type->is(TypeKind::Nominal) && type->decl->kind == DeclKind::Enum; }
const Type* fieldType(Program& program, const Type* structType, Decl* field);
/// The integer, if it is known. The type may be null.
std::optional<int64_t> knownInteger(const Type* type);
/// An interface or a conjunction of them.
bool isInterface(const Type* type);
/// Whether the generic parameter occurs in the type.
bool mentions(const Type* type, const Decl* parameter);
/// Whether it is the library's type of that name, with any arguments.
bool isLibraryType(const Type* type, Name name);
bool conformsTo(Program& program, const Type* type, const Type* interface);
/// The conforming type among the arguments of a requirement or an associated type.
const Type* conformerOf(DeclRef requirement);
/// What meets a requirement (a function, constructor, accessor or constant) whose conforming type is concrete. The
/// result has the requirement's own signature. It is the requirement itself where its default body applies.
DeclRef resolveRequirement(Program& program, DeclRef requirement);
/// The structs and enums of the user's modules, without generic parameters, that conform to the interface.
std::vector<const Type*> conformersOf(Program& program, const Type* interface);
/// The value of an integer, bool or enum expression as a compile-time integer, or null.
const Type* constantOf(Program& program, const Expr& expr);

// Derivatives

/// `T.Differential`, or null if the type is not differentiable.
const Type* differentialOf(Program& program, const Type* type);
/// DifferentialPair<T>, or null if the type is not differentiable.
const Type* pairOf(Program& program, const Type* type);
/// The field of its struct's Differential that holds a field's derivative, or null.
Decl* differentialFieldOf(Program& program, Decl* field);

/// [Differentiable], in any of its spellings.
bool hasDifferentiableAttribute(const Decl& function);

struct DerivativeInfo {
    /// Whether fwd_diff and bwd_diff may be applied to it, by attribute or through a custom derivative.
    bool isForward = false;
    bool isBackward = false;
    /// [TreatAsDifferentiable]
    bool isAssumed = false;
    /// In terms of the function's own generic parameters.
    DeclRef forward;
    DeclRef backward;
    DeclRef primalSubstitute;
};
const DerivativeInfo& derivativeInfoOf(Program& program, Decl* function);

struct SignatureParameter {
    Name name;
    const Type* type = nullptr;
    Direction direction = Direction::In;
    /// Declared `no_diff`, or generic and not known to be differentiable where it was declared.
    bool isNoDiff = false;
};
struct Signature {
    /// `this` comes first, if hasThis.
    std::vector<SignatureParameter> parameters;
    bool hasThis = false;
    const Type* result = nullptr;
    bool isResultNoDiff = false;
};
/// The signature of a function, or of its derivative.
Signature signatureOf(Program& program, DeclRef function, std::span<const Derivative> derivatives = {});

// For editors

/// As the user would write it: "float3", "TensorView<half>".
std::string show(const Type* type);
/// "inout float3"
std::string show(const SignatureParameter& parameter);
/// "void (inout DifferentialPair<float>, float)"
std::string show(const Signature& signature);
/// "float3 lerp(float3 a, float3 b, float3 t)". Without arguments, in its generic form.
std::string show(Program& program, DeclRef reference);
/// The function whose body this is, or null.
Decl* ownerOf(Program& program, const syntax::Body& body);
/// The names in the module outside function bodies, once its declarations are checked.
std::span<const Reference> declarationReferences(Program& program, Module& module);
/// The same for one top-level declaration, and any that share its `;`. It checks only those.
std::span<const Reference> declarationReferences(Program& program, Module& module, const syntax::Decl& topLevel);

struct Completion {
    Name name;
    /// The declaration is null for swizzles and built-in members, and for library names that are not yet loaded.
    DeclRef target;
    const Type* type = nullptr;
};
/// What could stand where the checker last met syntax::completionMarker. Valid until that body is forgotten.
std::vector<Completion> takeCompletions(Program& program);

} // namespace slanglens::sema
