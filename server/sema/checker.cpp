#include "sema/checker.h"

#include "sema/conformance.h"

namespace slanglens::sema {
namespace {

/// The `where` clauses around `scope` that speak of an outer declaration's generic parameters.
std::vector<Constraint> assumptionsIn(Program& program, Decl* scope) {
    std::vector<Constraint> assumed;
    for (; scope; scope = scope->parent) {
        const bool mayState = scope->syntax ? !scope->syntax->constraints.empty() : !scope->state->constraints.empty();
        if (!mayState || scope->kind == DeclKind::AssociatedType || scope->state->constraintStage == Stage::Working)
            continue;
        for (const Constraint& constraint : constraintsOf(program, scope)) {
            const Type* root = constraint.subject;
            while (root->is(TypeKind::Associated))
                root = conformerOf(refOf(root));
            if (root->is(TypeKind::Parameter) ? root->decl->parent != scope : root->isGeneric && !isAbstract(root))
                assumed.push_back(constraint);
        }
    }
    return assumed;
}

} // namespace

Checker::Checker(Program& program, Decl* scope, KeepAssumptions)
    : program_(program), scope_(scope), arena_(&program.arena), sink_(&sinkFor(scope)),
      outerAssumptions_(program.assumptions) {}

Checker::Checker(Program& program, Decl* scope) : Checker(program, scope, KeepAssumptions{}) {
    program.assumptions.clear();
    program.assumptions = assumptionsIn(program, scope);
}

Checker::Checker(Program& program, Decl* function, CheckedBody& body) : Checker(program, resolve(program, function)) {
    arena_ = &body.arena;
    sink_ = &body.sink;
    isBody_ = true;
    for (Decl* parameter : function->parameters)
        locals_.push(parameter);
    function_ = {function->type, function->errorType};
}

Checker::~Checker() { program_.assumptions = std::move(outerAssumptions_); }

Checker::Probe::Probe(Checker& checker) : checker_(checker), saved_(std::exchange(checker.sink_, &sink)) {}

Checker::Probe::~Probe() { checker_.sink_ = saved_; }

void Checker::Probe::commit() {
    const auto move = [](auto& from, auto& to) {
        to.insert(to.end(), std::move_iterator(from.begin()), std::move_iterator(from.end()));
    };
    move(sink.reports, saved_->reports);
    move(sink.references, saved_->references);
    move(sink.calls, saved_->calls);
    saved_->failures += sink.failures;
}

Expr* Checker::failed(Span span) {
    ++sink_->failures;
    return make(ExprKind::Error, program_.error, span);
}

Expr* Checker::make(ExprKind kind, const Type* type, Span span, Exprs operands) {
    Expr* expr = arena_->make<Expr>();
    expr->kind = kind;
    expr->type = type->isGeneric ? canonical(program_, type) : type;
    expr->span = span;
    if (!operands.empty())
        expr->operands = arena_->copy(operands);
    sink_->failures += type->hasError && kind != ExprKind::Error;
    return expr;
}

Expr* Checker::makeInteger(const Type* type, int64_t value, Span span) {
    Expr* expr = make(ExprKind::Integer, type, span);
    expr->integer = value;
    return expr;
}

Stmt* Checker::makeStmt(StmtKind kind, Span span, Expr* value) {
    Stmt* statement = arena_->make<Stmt>();
    statement->kind = kind;
    statement->span = span;
    statement->value = value;
    return statement;
}

Stmt* Checker::makeBlock(Span span, const std::vector<Stmt*>& statements) {
    Stmt* block = makeStmt(StmtKind::Block, span);
    block->statements = arena_->copy(statements);
    return block;
}

void Checker::record(Span span, DeclRef target, const Type* type, bool isDeclaration) {
    if (span && !scope_->module->isLibrary)
        sink_->references.push_back({span, target, type, isDeclaration});
}

} // namespace slanglens::sema
