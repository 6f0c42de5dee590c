#include "base/text.h"
#include "syntax/builder.h"
#include "syntax/words.h"

namespace slanglens::syntax {

Stmt* Builder::make(StmtKind kind, Span span) {
    Stmt* stmt = fragment_.arena.make<Stmt>();
    stmt->kind = kind;
    stmt->span = span;
    return stmt;
}

Stmt* Builder::block(uint32_t open) {
    const uint32_t close = open + fragment_.tokens[open].extent;
    std::vector<const Stmt*> statements;
    forEachPiece(Context::Statements, open + 1, close, [&](const Piece& piece) {
        if (piece.shape) {
            for (const Node node : Node(piece))
                if (!node.first().isMissing || !node.last().isMissing)
                    statements.push_back(statement(node));
            return;
        }
        statements.push_back(brokenStatement(piece));
    });
    Stmt* stmt = make(StmtKind::Block, {&fragment_, open, close});
    stmt->statements = list(statements);
    return stmt;
}

Stmt* Builder::brokenStatement(const Piece& piece) {
    Decls names;
    salvageNames(piece, DeclKind::Variable, names);
    Stmt* stmt = make(StmtKind::Error, spanOf(piece));
    stmt->declarations = list(names);
    return stmt;
}

Stmt* Builder::statement(Node node) {
    const Level level(*this, node, node.is(Rule::block) ? Level::ofBraces : 1);
    if (level.isTooDeep())
        return make(StmtKind::Error, spanOf(node));
    const Node whole = node;
    const Decorations decorations = undecorate(node);
    Stmt* stmt = plainStatement(node);
    if (!stmt)
        return declarationStatement(node, decorations);
    if (whole == node)
        return stmt;
    stmt->span.first = decorations.firstToken;
    stmt->attributes = list(decorations.attributes);
    if (whole.begin().is(Rule::modifier) && !node.piece().isRepaired) {
        const Slot& word = whole.first();
        report(Code::SyntaxError, word.token, concat("expected a type and a name after '", word.name, '\''));
        return brokenStatement(node.piece());
    }
    return stmt;
}

/// Null for a declaration.
Stmt* Builder::plainStatement(Node node) {
    switch (node.rule()) {
    case Rule::empty: return make(StmtKind::Empty, spanOf(node));
    case Rule::block: return block(node.first().token);
    case Rule::expression_statement: {
        Stmt* stmt = make(StmtKind::Expression, spanOf(node));
        stmt->value = value(node.begin());
        return stmt;
    }
    case Rule::intrinsic_statement: {
        Stmt* stmt = make(StmtKind::IntrinsicAsm, spanOf(node));
        stmt->value = expression(node.begin());
        stmt->arguments = expressions(node.begin().next(), node.end());
        return stmt;
    }
    case Rule::if_statement: return ifStatement(node);
    case Rule::for_statement: return controlStatement(StmtKind::For, node);
    case Rule::while_statement: return controlStatement(StmtKind::While, node);
    case Rule::do_statement: return controlStatement(StmtKind::DoWhile, node);
    case Rule::labeled_statement: return controlStatement(StmtKind::Labeled, node);
    case Rule::defer_statement: return controlStatement(StmtKind::Defer, node);
    case Rule::case_label: return controlStatement(node[Field::value] ? StmtKind::Case : StmtKind::Default, node);
    case Rule::jump_statement: return jumpStatement(node);
    case Rule::catch_statement: return catchStatement(node);
    case Rule::switch_statement: return switchStatement(node);
    case Rule::compile_time_for_statement: return compileTimeFor(node);
    default: return nullptr;
    }
}

/// A statement whose parts are all in the grammar's fields.
Stmt* Builder::controlStatement(StmtKind kind, Node node) {
    Stmt* stmt = make(kind, spanOf(node));
    for (const Node part : node) {
        switch (part.field()) {
        case Field::name: stmt->label = part.first().name; break;
        case Field::initializer: stmt->other = part.is(Rule::empty) ? nullptr : statement(part); break;
        case Field::alternative: stmt->other = statement(part); break;
        case Field::update: stmt->step = value(part); break;
        case Field::body: stmt->body = statement(part); break;
        default: stmt->value = part.is(Rule::let_condition) ? nullptr : value(part);
        }
    }
    return stmt;
}

Stmt* Builder::ifStatement(Node node) {
    Stmt* stmt = controlStatement(StmtKind::If, node);
    if (const Node binding = node[Rule::let_condition]) {
        Decl* variable = declare(DeclKind::Variable, binding, {.firstToken = binding.first().token});
        variable->modifiers.add(Modifier::Let);
        stmt->declarations = listOf<Decl>(variable);
    }
    return stmt;
}

Stmt* Builder::jumpStatement(Node node) {
    const Name word = node.first().name;
    return controlStatement(word == NAME("return")     ? StmtKind::Return
                            : word == NAME("break")    ? StmtKind::Break
                            : word == NAME("continue") ? StmtKind::Continue
                            : word == NAME("discard")  ? StmtKind::Discard
                                                       : StmtKind::Throw,
                            node);
}

Stmt* Builder::declarationStatement(Node node, const Decorations& decorations) {
    Decls declared;
    declaration(node, decorations, declared);
    Stmt* stmt = make(StmtKind::Declaration, {&fragment_, decorations.firstToken, node.last().token});
    stmt->declarations = list(declared);
    const bool mayMultiply = node.is(Rule::variable_declaration) && node.begin().is(Rule::pointer_type) &&
                             decorations.firstToken == node.first().token && declared.size() == 1 &&
                             !declared[0]->value && !isBuiltinTypeName(node.first().name.text());
    const Expr* product = mayMultiply ? reread({node.slots().begin(), node.slots().end() - 1}) : nullptr;
    if (!product || product->kind != ExprKind::Binary)
        return stmt;
    Stmt* other = make(StmtKind::Expression, stmt->span);
    other->value = product;
    Stmt* both = make(StmtKind::Ambiguous, stmt->span);
    both->value = product->left;
    both->body = stmt;
    both->other = other;
    return both;
}

Stmt* Builder::catchStatement(Node node) {
    Stmt* guarded = statement(node.begin());
    uint32_t clauses = 0;
    for (Node clause = node.begin().next(); clause != node.end(); ++clause) {
        if (const Level level(*this, clause, ++clauses); level.isTooDeep())
            break;
        Stmt* stmt = make(StmtKind::Catch, {&fragment_, node.first().token, clause.last().token});
        stmt->body = guarded;
        if (const Node caught = clause[Rule::parameter])
            stmt->declarations = listOf<Decl>(parameter(caught));
        stmt->other = statement(clause[Field::body]);
        guarded = stmt;
    }
    return guarded;
}

Stmt* Builder::switchStatement(Node node) {
    const Name word = node.first().name;
    Stmt* stmt = controlStatement(word == NAME("switch")            ? StmtKind::Switch
                                  : word == NAME("__target_switch") ? StmtKind::TargetSwitch
                                                                    : StmtKind::StageSwitch,
                                  node);
    stmt->statements = std::exchange(stmt->body, nullptr)->statements;
    return stmt;
}

Stmt* Builder::compileTimeFor(Node node) {
    const Node range = node[Field::name].next();
    const List<Expr> bounds = values(range.next());
    if (range.first().name != NAME("Range") || bounds.empty() || bounds.size() > 2) {
        report(Code::SyntaxError, range.first().token, "'$for' takes 'Range(end)' or 'Range(start, end)'");
        return make(StmtKind::Error, spanOf(node));
    }
    Stmt* stmt = make(StmtKind::CompileTimeFor, spanOf(node));
    stmt->declarations = listOf<Decl>(make(DeclKind::Variable, node, {.firstToken = node.first().token}));
    stmt->value = bounds.size() == 2 ? bounds[0] : nullptr;
    stmt->step = bounds.back();
    stmt->body = statement(node[Field::body]);
    return stmt;
}

} // namespace slanglens::syntax
