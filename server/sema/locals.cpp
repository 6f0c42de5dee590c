// Declarations inside a body.

#include "sema/checker.h"

#include <algorithm>

namespace slanglens::sema {

void Checker::addLocal(Decl* local) {
    const auto position = locals_.find(local->name, locals_.size());
    const Decl* earlier = position && *position >= firstInScope_ ? locals_[*position] : nullptr;
    if (local->name && earlier && !earlier->isCallable() && !(earlier->type && earlier->type->hasError)) {
        error(Code::Redeclaration, local->span, "'", local->name, "' is already declared in this scope");
        sink_->reports.back().notes.emplace_back(earlier->span, "first declared here");
    }
    locals_.push(local);
}

Decl* Checker::declareLocal(const syntax::Decl& syntax, const Type* type, Arena& arena) {
    Decl* local = declare(program_, arena, syntax, scope_);
    local->state->signature = Stage::Done;
    local->state->valueStage = Stage::Done;
    local->type = type;
    if (local->kind == DeclKind::Parameter)
        local->direction = directionOf(syntax.modifiers);
    record(syntax.nameSpan, {local}, type, true);
    addLocal(local);
    return local;
}

Expr* Checker::earlyUse(Name name, Span span) {
    // slangc sees the variables of `float a, b;` from the start of their block.
    const auto isSeen = [&](const syntax::Decl* later) {
        return later->name == name && later->isOneOfSeveral && later->kind == DeclKind::Variable && later->type &&
               later->span.first > span.last && later->type->span.first > span.last;
    };
    for (const syntax::Stmt* block : openBlocks_)
        for (const syntax::Stmt* statement : block->statements)
            if (const auto later = std::ranges::find_if(statement->declarations, isSeen);
                statement->kind == syntax::StmtKind::Declaration && later != statement->declarations.end()) {
                sink_->add(Code::UninitializedUse, span, concat("'", name, "' is read above its declaration"))
                    .notes.emplace_back((*later)->nameSpan, "it is declared here");
                return make(ExprKind::Zero, checkType(*(*later)->type), span);
            }
    return nullptr;
}

Stmt* Checker::checkLocalVariable(const syntax::Decl& syntax) {
    const Type* declared = syntax.type ? checkType(*syntax.type) : nullptr;
    Expr* value = syntax.value ? checkExpr(*syntax.value) : nullptr;
    const Type* type = checkInitializer(syntax, declared, value);
    if (type->isUnsizedArray() && !value)
        type = error(Code::InvalidDeclaration, syntax.nameSpan, "the array '", syntax.name,
                     "' needs a size or an initializer")
                   ->type;
    Decl* local = declareLocal(syntax, type, *arena_);
    validateVariable(program_, *this, local, value);
    if (!value && local->storage != Storage::Shared)
        if ((value = implicitValue(type, syntax.nameSpan)))
            value->isImplicit = true;
    local->state->initializer = value;
    if (local->storage != Storage::Local && local->storage != Storage::Static)
        return nullptr;
    Stmt* statement = makeStmt(StmtKind::Declare, syntax.span, value);
    statement->variable = local;
    return statement;
}

void Checker::checkLocalDeclaration(const syntax::Decl& syntax) {
    if (syntax.kind == DeclKind::Using) {
        const Operand used = checkOperand(*syntax.type);
        if (used.kind == Operand::Kind::Namespaces)
            locals_.push(used.candidates[0].reference.decl);
        else if (!used.isError())
            error(Code::InvalidDeclaration, used.span, "'using' takes a namespace");
        return;
    }
    // Each keeps a list of those before it.
    if (++localTypes_ > limit::localTypes) {
        if (localTypes_ == limit::localTypes + 1)
            error(Code::LimitExceeded, syntax.span, "a function can declare at most ", limit::localTypes,
                  " types and functions");
        hasNamelessLocal_ = true;
        return;
    }
    // Types outlive the body that declares them, since the program's table of types points to them.
    Decl* decl = declare(program_, program_.arena, syntax, scope_);
    decl->state->sink = sink_;
    addLocal(decl);
    if (isUnscopedEnum(decl))
        for (Decl* enumCase : decl->members)
            locals_.push(enumCase);
    for (size_t position = 0; position < locals_.size(); ++position)
        if (Decl* local = locals_[position]; local->kind != DeclKind::Parameter &&
                                             (local->kind != DeclKind::Variable || local->storage != Storage::Local))
            decl->state->outerLocals.push_back(local);
    validate(program_, decl);
    std::vector<Decl*> pending{decl};
    for (size_t next = 0; next < pending.size(); ++next) {
        Decl* inner = pending[next];
        pending.insert(pending.end(), inner->members.begin(), inner->members.end());
        if (const Body* body = inner->isCallable() && inner->hasWrittenBody() ? bodyOf(program_, inner) : nullptr) {
            std::ranges::copy(inner->state->body->sink.reports, std::back_inserter(sink_->reports));
            std::ranges::copy(body->references, std::back_inserter(sink_->references));
            sink_->failures += body->hasErrors;
        }
    }
    // What is looked up later has been checked already.
    decl->state->sink = program_.arena.make<Sink>();
}

void Checker::checkDeclarations(syntax::List<syntax::Decl> declarations, std::vector<Stmt*>& out) {
    for (const syntax::Decl* syntax : declarations) {
        if (syntax->kind == DeclKind::Variable) {
            if (Stmt* statement = checkLocalVariable(*syntax))
                out.push_back(statement);
        } else if (syntax->kind == DeclKind::StaticAssert) {
            out.push_back(makeStmt(StmtKind::Expression, syntax->span, checkExpr(*syntax->value)));
        } else {
            checkLocalDeclaration(*syntax);
        }
    }
}

} // namespace slanglens::sema
