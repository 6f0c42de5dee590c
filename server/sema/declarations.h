#pragma once

// Making declarations, finding them by name, and working out their signatures.

#include "sema/state.h"

namespace slanglens::sema {

// declare.cpp
/// A declaration with no syntax, whose signature its maker fills in.
Decl* synthesize(Arena& arena, DeclKind kind, Name name, Decl* parent, Span span);
/// Appends a parameter to a made-up function.
Decl* addParameter(Program& program, Decl* function, Name name, const Type* type);
/// Gives `owner` these generic parameters after those of its parent.
void setGenerics(Program& program, Decl* owner, std::span<Decl* const> own);
/// Makes the declaration and all inside it, without entering it in its parent.
Decl* declare(Program& program, Arena& arena, const syntax::Decl& syntax, Decl* parent);
/// Makes the declaration a member of `container`.
void declareMember(Program& program, const syntax::Decl& syntax, Decl* container);
void addMember(Decl* container, Decl* member);
/// The container's own members with this name. The list stays valid until the next library name is loaded.
std::span<Decl* const> membersNamed(Program& program, Decl* container, Name name);
Sink& sinkFor(Decl* decl);
inline bool isOverloadable(const Decl* decl) { return decl->isCallable() || decl->kind == DeclKind::Subscript; }
/// An enum whose cases can be named without it.
bool isUnscopedEnum(const Decl* decl);
bool isTypeDecl(const Decl* decl);
/// A struct, enum, interface or extension.
bool isTypeContainer(const Decl* decl);
/// It needs an object.
bool isInstanceMember(const Decl* decl);
/// The nearest type container around or at `decl`, or null.
Decl* enclosingType(Decl* decl);

// builtins.cpp
/// The library's and the checker's own declarations with this name.
std::vector<Decl*> loadLibraryName(Program& program, Name name);
std::vector<Decl*> libraryExtensions(Program& program, Name target);
std::vector<std::string> builtinTypeNames();

// signatures.cpp
Direction directionOf(syntax::Modifiers modifiers);
/// The default argument of a generic parameter, or null.
const Type* defaultOf(Program& program, Decl* parameter);
const Type* caseValueOf(Program& program, Decl* enumCase);

// constraints.cpp
/// Those that the declaration itself states, on its own generic parameters or on any others.
const std::vector<Constraint>& constraintsOf(Program& program, Decl* decl);
/// The `where optional` constraints around a scope.
std::vector<Constraint> optionalConstraints(Program& program, Decl* scope);
void addConstraint(Program& program, Constraint constraint, std::vector<Constraint>& out);
const std::vector<Base>& basesOf(Program& program, Decl* decl);

// definitions.cpp
/// Whether two functions take the same parameters, so that one declares the other.
bool haveSameParameters(Program& program, Decl* a, Decl* b);

// bodies.cpp
class Checker;
/// Gives a made-up function a body that returns what `build` makes.
void synthesizeBody(Program& program, Decl* function, const std::function<Expr*(Checker&)>& build);

// visibility.cpp
enum class Visibility : uint8_t { Private, Internal, Public };
Visibility visibilityOf(const Decl* decl);
bool isVisibleFrom(Program& program, Decl* decl, Decl* scope);
void validateVisibility(Program& program, Decl* decl);

// validate.cpp
/// Checks the rules on a declaration and on all inside it, but for function bodies.
void validate(Program& program, Decl* decl);
void validateDeferredUses(Program& program, ModuleState& module);

// variables.cpp
void validateVariable(Program& program, Checker& checker, Decl* variable, const Expr* value);

// modifiers.cpp
/// False if it reports an error.
bool validateModifiers(Checker& checker, const Decl* decl);

// attributes.cpp
void validateAttributes(Program& program, Checker& checker, Decl* decl);
void validateAttributes(Checker& checker, const syntax::Stmt& statement);

} // namespace slanglens::sema
