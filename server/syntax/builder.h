#pragma once

#include "syntax/fragment.h"
#include "syntax/limits.h"
#include "syntax/piece.h"

#include <functional>

namespace slanglens::syntax {

struct Word;

struct Literal;
struct Mistake;

/// Parses a fragment piece by piece, and builds its syntax tree.
class Builder {
public:
    explicit Builder(Fragment& fragment) : fragment_(fragment) {}

    List<Decl> wholeDeclaration();
    const Stmt* wholeBody();

private:
    static constexpr uint32_t mostDoubts = 3;

    using Decls = std::vector<const Decl*>;

    /// Counts towards the limit on the tree's depth while it lives.
    class Level {
    public:
        Level(Builder& builder, Node node, uint32_t weight = 1) : builder_(builder), weight_(weight) {
            if ((builder.depth_ += weight) > limit::treeDepth)
                builder.reportDepth(node.first().token);
        }
        ~Level() { builder_.depth_ -= weight_; }
        bool isTooDeep() const { return builder_.depth_ > limit::treeDepth; }

        static constexpr uint32_t ofBraces = limit::treeDepth / limit::nesting - 1;

    private:
        Builder& builder_;
        uint32_t weight_;
    };

    /// What stands before a declaration or a statement.
    struct Decorations {
        Modifiers modifiers;
        std::vector<const Attribute*> attributes;
        Node genericParameters;
        /// `expand` and `each` before a parameter's type.
        std::vector<Node> packWords;
        std::vector<const Word*> words;
        uint32_t firstToken = 0;
    };

    // builder.cpp
    Piece parse(Context context, uint32_t begin, uint32_t end);
    bool isNestedTooDeep(const Piece& piece);
    void mend(Context context, Piece& piece, uint32_t end);
    void report(Context context, const Mistake& mistake);
    void report(Code code, uint32_t token, std::string message, uint32_t number = 0);
    void reportDepth(uint32_t token);
    void forEachPiece(Context context, uint32_t begin, uint32_t end, const std::function<void(const Piece&)>& visit);
    /// Of the tokens between the braces that `group` ends with.
    void forEachPiece(Context context, Node group, const std::function<void(const Piece&)>& visit);
    void salvageNames(const Piece& piece, DeclKind kind, Decls& out);
    Span spanOf(Node node) const { return {&fragment_, node.first().token, node.last().token}; }
    Span spanOf(const Slot& slot) const { return {&fragment_, slot.token, slot.token}; }
    Span spanOf(const Piece& piece) const { return {&fragment_, piece.slots.front().token, piece.slots.back().token}; }

    template <class Item>
    List<Item> list(const std::vector<const Item*>& items) {
        return items.empty() ? List<Item>() : fragment_.arena.copy(items);
    }
    template <class Item>
    List<Item> listOf(const Item* item) {
        const std::span<const Item*> items = fragment_.arena.array<const Item*>(1);
        items[0] = item;
        return items;
    }

    // build_expression.cpp
    /// An expression that is not part of another, with its other readings. Null for no node.
    const Expr* value(Node node);
    const Expr* withOtherReading(Node node, size_t doubtful);
    const Expr* reread(std::vector<Slot> slots);
    const Expr* expression(Node node);
    Expr* make(ExprKind kind, Span span, uint32_t anchor);
    Expr* make(ExprKind kind, Node node, const Slot& anchor) { return make(kind, spanOf(node), anchor.token); }
    /// Around `operand`, and spanning `first` to `last` too.
    Expr* wrap(ExprKind kind, const Expr* operand, const Slot& first, const Slot& last);
    Expr* wrap(ExprKind kind, const Expr* operand, Node node) { return wrap(kind, operand, node.first(), node.last()); }
    List<Expr> expressions(Node first, Node end);
    List<Expr> values(Node parent);
    const Expr* identifier(Node node);
    const Expr* literal(Node node, const Literal& read);
    const Expr* string(Node node);
    const Expr* member(Node node);
    const Expr* application(ExprKind kind, Node node);
    const Expr* parenthesized(Node node);
    const Expr* prefix(Node node);
    const Expr* infix(ExprKind kind, Node node);
    const Expr* cast(Node node);
    const Expr* modifiedType(Node modifier, const Expr* type);
    const Expr* initializerList(Node node);
    const Expr* lambda(Node node);

    // build_statement.cpp
    Stmt* make(StmtKind kind, Span span);
    Stmt* block(uint32_t open);
    Stmt* brokenStatement(const Piece& piece);
    Stmt* statement(Node node);
    Stmt* plainStatement(Node node);
    Stmt* controlStatement(StmtKind kind, Node node);
    Stmt* declarationStatement(Node node, const Decorations& decorations);
    Stmt* ifStatement(Node node);
    Stmt* catchStatement(Node node);
    Stmt* switchStatement(Node node);
    Stmt* jumpStatement(Node node);
    Stmt* compileTimeFor(Node node);

    // build_declaration.cpp
    List<Decl> declarations(Context context, uint32_t begin, uint32_t end);
    List<Decl> members(Node group, Context context = Context::Declarations);
    /// Moves `node` past its decorations.
    Decorations undecorate(Node& node);
    Decorations decorationsIn(Node parent);
    void addDecoration(Node node, Decorations& decorations);
    const Attribute* attribute(Node node);
    void declaration(Node node, const Decorations& decorations, Decls& out);
    Decl* make(DeclKind kind, Node node, const Decorations& decorations);
    Decl* declare(DeclKind kind, Node node, const Decorations& decorations);
    Decl* moduleDeclaration(Node node, const Decorations& decorations);
    Decl* namespaceDeclaration(Node node, const Decorations& decorations);
    Decl* typeDefinition(Node node, const Decorations& decorations, Name user = {});
    void addPart(Node part, Decl& decl, std::vector<const Constraint*>& constraints);
    void function(Node node, const Decorations& decorations, Decls& out);
    Decl* property(Node node, Decorations decorations);
    Decl* accessor(Node node, const Decorations& decorations);
    void declarators(DeclKind kind, Node node, const Decorations& decorations, Decls& out);
    const Expr* declaredType(Node parent, const Decorations& decorations, Decls& out);
    Decl* declarator(DeclKind kind, Node node, const Expr* type, const Decorations& decorations);
    const Expr* withArraySizes(const Expr* type, Node first, Node end);
    Decl* parameter(Node node);
    List<Decl> parameters(Node node);
    List<Decl> genericParameters(Node node);
    void addConstraints(Node node, std::vector<const Constraint*>& out);
    void addSemantic(Node node, Decl& decl);
    const Body* body(Node node);
    const Body* innerBody(Node node);

    Fragment& fragment_;
    uint32_t depth_ = 0;
    /// How many more doubts of the current expression may get both readings.
    uint32_t doubtsLeft_ = mostDoubts;
    bool hasReportedDepth_ = false;
    bool isInBody_ = false;
    /// Syntax errors so far, including those that were reported before parsing.
    uint32_t errors_ = 0;
};

} // namespace slanglens::syntax
