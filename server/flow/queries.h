#pragma once

// Small questions about the checked tree, which several checks ask.

#include "base/map.h"
#include "sema/program.h"

#include <functional>

namespace slanglens::flow {

using sema::Decl;
using sema::DeclKind;
using sema::Direction;
using sema::Expr;
using sema::ExprKind;
using sema::Modifier;
using sema::Operator;
using sema::Program;
using sema::Stmt;
using sema::StmtKind;
using sema::Type;
using sema::TypeKind;

/// A function with a body that checked without errors.
struct Function {
    Program& program;
    Decl& decl;
    const Stmt& body;
};

/// Each is visited before its parts.
void forEachStmt(const Stmt& root, const std::function<void(const Stmt&)>& visit);
void forEachExpr(const Expr& root, const std::function<void(const Expr&)>& visit);
void forEachExpr(const Stmt& root, const std::function<void(const Expr&)>& visit);

bool isLibrary(const Decl& decl);
/// A function or subscript of the library's type with this name, or of an extension of it in the library.
bool isLibraryMember(const Expr& call, Name type);
/// It has the attribute, or a declaration around it does.
bool isMarked(const Decl& decl, Name attribute);
/// A [CUDAKernel], or a shader entry point.
bool isKernel(const Decl& function);
/// As a message names it: "Model.apply", "TensorView[]".
std::string displayName(const Decl& decl);

const Expr& withoutConversions(const Expr& expr);
/// The value of an integer or bool expression that is known without generic arguments.
std::optional<int64_t> knownValue(Program& program, const Expr& expr);
/// The token of a binary expression's operator, or else the whole expression.
syntax::Span operatorSpan(const Expr& binary);
/// `a op b` is `b mirrored(op) a`.
Operator mirrored(Operator op);

/// How an operand is passed. An assignment's target and an address's operand count as Out, InOut or Ref.
Direction directionOf(Program& program, const Expr& expr, size_t operand);
/// Its first operand is a larger place that a write to it changes.
bool isPartOfOperand(const Expr& place);
/// The largest place that a write to `place` changes: a variable, `this`, or something in memory.
const Expr& rootOf(const Expr& place);
/// The variables that the statement may write, wholly or in part.
Set<const Decl*> writtenVariables(Program& program, const Stmt& root);

} // namespace slanglens::flow
