#pragma once

#include "sema/type.h"

#include <vector>

namespace slanglens::syntax {
class Unit;
}

namespace slanglens::sema {

using syntax::DeclKind;
using syntax::Modifier;

struct Module;
struct DeclState;

enum class Direction : uint8_t { In, Out, InOut, Ref, ConstRef };
inline bool mayWrite(Direction direction) { return direction != Direction::In && direction != Direction::ConstRef; }

/// Where a Variable lives.
enum class Storage : uint8_t {
    Local,
    Field,
    Static,   ///< one for each thread: a `static` global, member or local
    Constant, ///< `static const`, or an interface's requirement for one
    Shared,   ///< `groupshared`
    Uniform,  ///< a global that the launch binds, or a member of a cbuffer
};

/// Anything with a name. Fields below `type` hold once resolve() has been called on it; every Decl that a checked
/// tree refers to is resolved.
struct Decl {
    DeclKind kind = DeclKind::Error;
    Storage storage = Storage::Local;
    Name name;
    syntax::Modifiers modifiers;
    /// Null for what the checker made up, and for built-in types.
    const syntax::Decl* syntax = nullptr;
    /// The name, or for a made-up declaration the place that called for it.
    syntax::Span span;
    Decl* parent = nullptr;
    Module* module = nullptr;
    /// Every generic parameter in scope, outermost first. An interface adds This after its own.
    std::span<Decl* const> generics;
    /// The position of a generic parameter in `generics`, of a parameter in its list, of a field in fieldsOf(), of
    /// a function in functionsOf(), or of an enum case among its members.
    uint32_t index = 0;
    std::vector<Decl*> members;
    /// An accessor has those of its subscript first, then a setter's new value.
    std::vector<Decl*> parameters;

    /// The type of a variable, the result of a function, an alias's or extension's target, or an enum's tag type.
    const Type* type = nullptr;
    /// What a function throws, or null.
    const Type* errorType = nullptr;
    /// The type of `this`; null for a function that has none. A constructor makes its own.
    const Type* thisType = nullptr;
    /// How a parameter is passed; for a function, how `this` is.
    Direction direction = Direction::In;
    /// Of a bit field; 0 otherwise.
    uint8_t bitWidth = 0;
    /// The checker's own notes.
    DeclState* state = nullptr;

    bool has(Modifier modifier) const { return modifiers.has(modifier); }
    const syntax::Attribute* attribute(Name wanted) const {
        return syntax ? syntax::findAttribute(syntax->attributes, wanted) : nullptr;
    }
    /// It has the attribute, or is an accessor of what has it.
    bool isMarked(Name wanted) const {
        return attribute(wanted) || (kind == DeclKind::Accessor && parent->attribute(wanted));
    }
    /// One of the library's `asfloat`, `asuint` and the like.
    bool isBitCast() const {
        const syntax::Attribute* primitive = attribute(NAME("__primitive"));
        return primitive && primitive->arguments.size() == 1 && primitive->arguments[0]->name == NAME("reinterpret");
    }
    bool isReadOnly() const { return has(Modifier::Const) || has(Modifier::Let); }
    /// A field's or variable's initializer, or a parameter's default, is written.
    bool hasWrittenValue() const { return syntax && syntax->value; }
    bool hasWrittenBody() const { return syntax && syntax->body; }
    /// A member of an interface, or an accessor of one.
    bool isRequirement() const {
        const Decl* owner = kind == DeclKind::Accessor ? parent->parent : parent;
        const bool isGenericParameter = kind == DeclKind::TypeParameter || kind == DeclKind::ValueParameter;
        return owner && owner->kind == DeclKind::Interface && !isGenericParameter;
    }
    bool isCallable() const {
        return kind == DeclKind::Function || kind == DeclKind::Constructor || kind == DeclKind::Accessor;
    }
};

struct Module {
    Name name;
    bool isLibrary = false;
    int languageVersion = 0;
    /// The file itself, then those it `__include`s.
    std::vector<const syntax::Unit*> units;
    /// A Namespace that holds the top-level declarations.
    Decl* root = nullptr;
    /// The modules whose declarations it sees: its imports, and what those export.
    std::vector<Module*> imports;
};

} // namespace slanglens::sema
