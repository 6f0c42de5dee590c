#pragma once

// The syntax tree. Types are expressions, since only name lookup can tell the two apart. Nodes are immutable, and a
// child that may be left out is null. A required child is never null: a broken one is an Error node.

#include "base/name.h"
#include "base/scalar.h"
#include "syntax/span.h"

#include <span>

namespace slanglens::syntax {

struct Expr;
struct Stmt;
struct Decl;
template <class Node>
using List = std::span<const Node* const>;

// clang-format off
enum class Operator : uint8_t {
    None,
    Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor,
    Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, And, Or, Comma,
    Plus, Negate, Not, BitNot, Increment, Decrement, Dereference, AddressOf,
};

enum class Modifier : uint8_t {
    Static, Const, Constexpr, Uniform, GroupShared, Extern, Export, Exported /* __exported */, Inline,
    Public, Internal, Private, Override, Dyn, Some,
    In, Out /* `inout` sets In and Out */, Ref /* __ref, ref */, ConstRef /* __constref */,
    NoDiff, Let /* declared with `let` */, Var /* declared with `var` */, Prefix /* __prefix */, Postfix,
    RowMajor, ColumnMajor, Volatile, Precise, ExternCpp /* __extern_cpp */, Global /* __global */,
    Class /* `class S`, `enum class E` */, Pack /* `each T`, `let each N` */, Optional /* `where optional` */,
    Graphics /* any interpolation, primitive, mesh, payload or coherence keyword, or layout(...) */,
};
// clang-format on

/// "+", "<<", ... An operator function is named "operator" and this, as "operator+", "operator+=" or "operator()".
std::string_view spelling(Operator op);

struct Modifiers {
    uint64_t bits = 0;
    bool has(Modifier modifier) const { return bits >> static_cast<int>(modifier) & 1; }
    void add(Modifier modifier) { bits |= uint64_t{1} << static_cast<int>(modifier); }
    void remove(Modifier modifier) { bits &= ~(uint64_t{1} << static_cast<int>(modifier)); }
};

/// `[name(arguments)]`. `[[vk::binding(0)]]` is named "vk_binding". Keywords with arguments, such as
/// `__target_intrinsic(cuda, "...")` and `__intrinsic_op(x)`, are attributes too.
struct Attribute {
    Name name;
    Span span;
    List<Expr> arguments;
};

enum class ExprKind : uint8_t {
    Error,           ///< already reported
    Integer,         ///< integer, scalar: the type that the suffix and size give. Also a character literal.
    Float,           ///< real, scalar
    Bool,            ///< integer
    String,          ///< name: the decoded text, with adjacent literals joined
    NullPointer,     ///< nullptr
    None,            ///< none
    This,            ///< this. `This` is a Name.
    Name,            ///< name. `unsigned int` and the like arrive as "uint".
    GlobalName,      ///< ::name
    Member,          ///< left.name
    StaticMember,    ///< left::name
    Arrow,           ///< left->name
    Generic,         ///< left<arguments>. If it also reads as comparisons, see Ambiguous.
    Call,            ///< left(arguments). sizeof, alignof, countof, fwd_diff, __dispatch_kernel... are calls of a Name.
    Index,           ///< left[arguments]; also an array type, unsized with no arguments. `T a[2][3]` gives T[3][2].
    Prefix,          ///< op left
    Postfix,         ///< left op
    Binary,          ///< left op right; also the interface conjunction `A & B`
    Assign,          ///< left = right, or left op= right
    Conditional,     ///< arguments[0] ? arguments[1] : arguments[2]
    Cast,            ///< (left) right
    Paren,           ///< (left)
    Tuple,           ///< (), and (a, b): a tuple from Slang 2026 on, and before that the comma operator
    InitializerList, ///< {arguments}
    Is,              ///< left is right
    As,              ///< left as right
    Try,             ///< try left
    NoDiff,          ///< no_diff left, on a value or a type
    Expand,          ///< expand left
    Each,            ///< each left
    New,             ///< new left, where left is a call or a type
    Lambda,          ///< decl: a Function with parameters and a body; `=> e` arrives as `{ return e; }`
    PointerType,     ///< left*
    FunctionType,    ///< functype(arguments) -> left
    ModifiedType,    ///< left, under a keyword such as `const`, `unorm` or `dyn`: name
    Assembly,        ///< spirv_asm { ... }
    /// Text with two readings: `left` if `arguments[0]`, a part of it, names a type or a generic, else `right`.
    /// Examples: `(a) - b`, `a < b > (c)`.
    Ambiguous,
};

struct Expr {
    ExprKind kind = ExprKind::Error;
    Operator op = Operator::None;
    Scalar scalar = Scalar::I32;
    /// An Integer or Float has a suffix.
    bool hasSuffix = false;
    Name name;
    Span span;
    /// The token that stands for the node: the name, the operator or the opening bracket.
    uint32_t anchor = 0;
    const Expr* left = nullptr;
    const Expr* right = nullptr;
    List<Expr> arguments;
    union {
        uint64_t integer = 0;
        double real;
        const Decl* decl;
    };

    Span anchorSpan() const { return {span.fragment, anchor, anchor}; }
};

enum class StmtKind : uint8_t {
    Error,          ///< already reported; `declarations` holds Variables for names that it may have declared
    Empty,          ///< ;
    Block,          ///< {statements}
    Expression,     ///< value;
    Declaration,    ///< declarations: one for each declarator, after any struct that their type defines
    If,             ///< if (value) body else other; `if (let x = e)` has declarations[0] and no value
    For,            ///< for (other; value; step) body
    While,          ///< while (value) body
    DoWhile,        ///< do body while (value)
    Switch,         ///< switch (value) {statements}, with Case and Default labels among the statements
    Case,           ///< case value:
    Default,        ///< default:
    Break,          ///< break label;
    Continue,       ///< continue;
    Return,         ///< return value;
    Discard,        ///< discard;
    Labeled,        ///< label: body
    Defer,          ///< defer body
    Throw,          ///< throw value;
    Catch,          ///< do body catch (declarations[0]) other. With several catches, body is the earlier Catch.
    TargetSwitch,   ///< __target_switch {statements}, laid out as a Switch whose case values are Names
    StageSwitch,    ///< __stage_switch, likewise
    IntrinsicAsm,   ///< __intrinsic_asm value, arguments;
    CompileTimeFor, ///< $for (declarations[0] in Range(value, step)) body; value is null with one bound
    /// `body`, a Declaration, if `value` names a type, else `other`. Example: `a * b;`.
    Ambiguous,
};

struct Stmt {
    StmtKind kind = StmtKind::Error;
    Name label;
    Span span;
    List<Attribute> attributes;
    const Expr* value = nullptr;
    const Expr* step = nullptr;
    const Stmt* body = nullptr;
    const Stmt* other = nullptr;
    List<Stmt> statements;
    List<Decl> declarations;
    List<Expr> arguments;
};

/// A function's body. Its address stays the same while edits inside it replace its tree.
struct Body;
/// The body's Block, parsed on first use.
const Stmt& statementsOf(const Body& body);
/// Whether the body has a syntax error, so that statements may be missing from it.
bool isBroken(const Body& body);

enum class DeclKind : uint8_t {
    Error,          ///< already reported; `name` is set if it could be made out
    Module,         ///< module name;
    Implementing,   ///< implementing name;
    Import,         ///< import name; The name is "a.b_c", or the text of a string, with `isQuoted`.
    Include,        ///< __include name;
    Namespace,      ///< members. `namespace A.B` arrives nested.
    Using,          ///< using [namespace] type;
    Struct,         ///< bases, members. `struct S : I = T;` has `type`; `struct S;` has `isForward`.
    Interface,      ///< bases, members
    Enum,           ///< bases, members
    EnumCase,       ///< value
    Extension,      ///< type, bases, members
    TypeAlias,      ///< typealias or typedef: type
    AssociatedType, ///< bases, constraints
    Function,       ///< parameters, type (the result; null for void in `func`), errorType, body
    Constructor,    ///< __init, named so
    Subscript,      ///< named "__subscript": parameters, type, members (Accessors)
    Property,       ///< type, members (Accessors)
    Accessor,       ///< named "get", "set" or "ref": parameters, body
    Variable,       ///< type (null for `let x = ...`), value, bitWidth
    Parameter,      ///< type, value
    TypeParameter,  ///< bases, and `type` as the default. At file scope: `type_param`.
    ValueParameter, ///< type (null means int), value
    ConstantBuffer, ///< cbuffer or tbuffer: members
    Constraint,     ///< `__constraint ...;` in an interface: constraints
    StaticAssert,   ///< value: the whole call
    Other,          ///< well formed and of no meaning for kernels, as `__require_capability x;`
};

enum class ConstraintKind : uint8_t {
    Conforms,  ///< where left : right; `T : A, B` gives two
    Equals,    ///< where left == right
    Converts,  ///< where left(right) [implicit]
    Predicate, ///< where left, a call such as `nonempty(T)`
};

struct Constraint {
    ConstraintKind kind = ConstraintKind::Conforms;
    bool isOptional = false;
    bool isImplicit = false;
    const Expr* left = nullptr;
    const Expr* right = nullptr;
};

struct Decl {
    DeclKind kind = DeclKind::Error;
    bool isQuoted = false;
    bool isForward = false;
    /// A syntax error lies in the declaration's own tokens, so members or parameters may be missing.
    bool isBroken = false;
    /// It shares its type and modifiers with others, as in `float a, b;`.
    bool isOneOfSeveral = false;
    /// An anonymous struct or enum gets a name that no user can write, starting with '$'.
    Name name;
    /// `: SV_DispatchThreadID`
    Name semantic;
    Modifiers modifiers;
    Span span;
    /// The name, or the keyword where there is none.
    Span nameSpan;
    List<Attribute> attributes;
    /// From `<...>` after the name, or from `__generic<...>` before the declaration.
    List<Decl> genericParameters;
    List<Constraint> constraints;
    List<Decl> parameters;
    List<Expr> bases;
    List<Decl> members;
    const Expr* type = nullptr;
    const Expr* errorType = nullptr;
    const Expr* value = nullptr;
    const Expr* bitWidth = nullptr;
    const Body* body = nullptr;
};

inline const Attribute* findAttribute(List<Attribute> attributes, Name name) {
    for (const Attribute* attribute : attributes)
        if (attribute->name == name)
            return attribute;
    return nullptr;
}

/// The identifier that completion types at the cursor. The checker answers it with what could stand there.
inline constexpr std::string_view completionMarker = "__slanglens_cursor";

} // namespace slanglens::syntax
