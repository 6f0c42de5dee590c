#pragma once

// The checked tree. Names are resolved and every conversion is explicit. Types may mention the generic parameters of
// the enclosing declaration. Operands are evaluated in order.

#include "sema/decl.h"

namespace slanglens::sema {

using syntax::Operator;

enum class ExprKind : uint8_t {
    Error,
    Integer,     ///< integer, of an integer, bool or enum type
    Float,       ///< real
    String,      ///< text
    CompileTime, ///< subject: a generic value, such as N or sizeof(T), which substitution makes an Integer
    Zero,        ///< all zero bits: nullptr, none, a missing element, a void value
    Variable,    ///< target: a local, parameter, global or static member. See resolveRequirement() for constants.
    This,
    Field, ///< operands[0].target
    /// Elements of operands[0], a scalar, vector, matrix or tuple. A matrix's are numbered 4 * row + column. One
    /// element gives that element, and more give a vector or a tuple.
    Swizzle,
    Index, ///< operands[0][operands[1]], of an array, vector or matrix
    /// target: a property or subscript; operands: the receiver if hasReceiver, then the indices. See accessorOf().
    Storage,
    /// target: a function or constructor; operands: the receiver if hasReceiver, then one for each parameter, a Pack
    /// for a variadic one. `derivatives` may apply.
    Call,
    CallValue,     ///< operands[0], of a Function type, called with the rest
    FunctionValue, ///< target, as a value of a Function type
    Dispatch,      ///< __dispatch_kernel(target, operands[0], operands[1])(the rest). `derivatives` may apply.
    /// The initializer of target, a parameter or field, under target's generic arguments. A field's may use This,
    /// which is the object that the enclosing Aggregate is making.
    Initializer,
    Unary, ///< op: Negate, Not or BitNot, element by element
    /// op, element by element, on operands of one type; a shift's count may have another element type. And and Or here
    /// evaluate both sides. Also enums as their tags, pointer comparison, and pointer + integer, pointer - integer.
    Binary,
    ShortCircuit, ///< op: And or Or, on bools
    Conditional,  ///< with a bool condition one side is evaluated; with a vector or matrix, both, and elements are
                  ///< picked
    Sequence,     ///< each operand, giving the last
    Assign,       ///< operands[0] = operands[1], giving the new value, or the old one if givesOldValue
    Current,      ///< in the right side of the nearest enclosing Assign that has readsTarget: the target's value
    /// operands[0] as `type`: between scalars, element by element, a scalar to every element, a vector or matrix cut
    /// down or reshaped, enums and their tags, pointers and integers, a sized array as an unsized one. As an argument
    /// for `out` or `inout` it is assignable, and converts back.
    Convert,
    Compose,   ///< a vector or matrix from scalars, vectors and matrices of its element type, flattened in order
    Aggregate, ///< a struct (by fieldsOf), array, tuple, vector or matrix (by rows), from one operand for each member
    Default,   ///< zero, but with each struct's field initializers applied, at any depth
    AddressOf,
    Dereference,
    Box,         ///< operands[0] as a value of an interface type. The operand may be of another interface type.
    Is,          ///< whether operands[0], or with no operand the type target.arguments[0], is or conforms to `subject`
    As,          ///< operands[0] as Optional<subject>
    Try,         ///< operands[0], a Call whose error goes to the enclosing Catch or to the caller
    NoDiff,      ///< operands[0], with no derivative
    Pack,        ///< the operands, as a value of a Pack type. A pack among the operands is spliced in.
    Expand,      ///< operands[0] once for each element of the pack `subject`, giving a Pack
    Each,        ///< in an Expand: this round's element of operands[0], a pack or a tuple
    PackQuery,   ///< integer: a TypeQuery, from First on, of operands[0], a pack or a tuple
    Unsupported, ///< text: what it is. It checks, and cannot run.
};

enum class Derivative : uint8_t { Forward, Backward };

struct Expr {
    ExprKind kind = ExprKind::Error;
    Operator op = Operator::None;
    bool isAssignable = false;
    bool hasReceiver = false;
    bool readsTarget = false;
    bool givesOldValue = false;
    /// The checker added it; the user did not write it.
    bool isImplicit = false;
    Name text;
    const Type* type = nullptr;
    const Type* subject = nullptr;
    syntax::Span span;
    DeclRef target;
    std::span<Expr*> operands;
    std::span<const uint16_t> elements;
    /// fwd_diff and bwd_diff around the target, innermost first.
    std::span<const Derivative> derivatives;
    union {
        int64_t integer = 0;
        double real;
    };
};

enum class StmtKind : uint8_t {
    Block,      ///< statements. A Break may leave it.
    Expression, ///< value
    Declare,    ///< variable, a Local or Static, with `value` or uninitialized
    If,         ///< if (value) body else other
    /// for (; value; step) body, or do body while (value) if testsAfter. Any of the parts may be null. The statement
    /// that starts a `for` comes before it, in an enclosing Block.
    Loop,
    Switch,   ///< on value; statements, among which are its Case labels. Control falls through.
    Case,     ///< value: a constant; null for `default`
    Break,    ///< target: a Loop, Switch or Block
    Continue, ///< target: a Loop
    Return,   ///< value, or null
    Discard,
    Defer, ///< body, when the enclosing Block is left
    Throw, ///< value
    Catch, ///< body; an error of the type of `variable`, or any error if that is null, goes to `other`
    /// __intrinsic_asm: the function's result is this CUDA expression, `text`, with `arguments` or else the parameters.
    /// A __target_switch is already reduced to its case for CUDA; `other` is then its `default` case, if it has one.
    InlineCuda,
    Unroll, ///< $for: body with `variable` from `value` up to `step`
};

struct Stmt {
    StmtKind kind = StmtKind::Block;
    bool testsAfter = false;
    /// [ForceUnroll]
    bool forcesUnroll = false;
    /// [unroll]
    bool prefersUnroll = false;
    Name text;
    syntax::Span span;
    Expr* value = nullptr;
    Expr* step = nullptr;
    Stmt* body = nullptr;
    Stmt* other = nullptr;
    const Stmt* target = nullptr;
    Decl* variable = nullptr;
    /// From [MaxIters]: a compile-time integer, or null.
    const Type* maxIterations = nullptr;
    std::span<Stmt*> statements;
    std::span<Expr*> arguments;
};

/// A name in the source, and what it was found to mean.
struct Reference {
    /// One token.
    syntax::Span span;
    /// The declaration is null for a swizzle.
    DeclRef target;
    /// The type of the value or the type named; null for functions and namespaces.
    const Type* type = nullptr;
    bool isDeclaration = false;
};

struct Body {
    /// A Block. A constructor's `this` starts as Default, and is its result.
    Stmt* root = nullptr;
    /// It has a syntax or type error, so parts may be missing.
    bool hasErrors = false;
    /// Differs each time a body is checked, so that what was worked out from it can be kept by this number.
    uint64_t revision = 0;
    std::vector<Reference> references;
    /// Every function, constructor, property and subscript that it names.
    std::vector<const Expr*> calls;
};

} // namespace slanglens::sema
