#include "ide/structure.h"

#include "ide/source_text.h"
#include "syntax/lexer.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using syntax::Token;
using syntax::TokenKind;

class Folder {
public:
    explicit Folder(const SourceFile& file) : file_(file) {}

    std::vector<Fold> run(Session& session) {
        constexpr size_t tokensBetweenPauses = 8192;
        syntax::Lexer lexer(file_.text());
        size_t count = 0;
        for (Token previous, token; !(token = lexer.nextOrComment()).is(TokenKind::End); previous = token) {
            if (count++ % tokensBetweenPauses == 0)
                session.pause(file_.text().size());
            // A brace on a line of its own folds into the head above it.
            const bool hasHead = token.is(TokenKind::OpenBrace) &&
                                 previous.isAny(TokenKind::CloseParen, TokenKind::Identifier, TokenKind::Greater);
            if (token.isAny(TokenKind::OpenBrace, TokenKind::OpenParen, TokenKind::OpenBracket))
                brackets_.push_back(lineOf(hasHead ? previous.begin : token.begin));
            else if (token.isAny(TokenKind::CloseBrace, TokenKind::CloseParen, TokenKind::CloseBracket))
                close(brackets_, token);
            else if (token.is(TokenKind::Comment))
                addComment(token, previous);
            else if (previous.is(TokenKind::Hash) && previous.startsLine)
                addDirective(token);
        }
        std::erase_if(folds_, [](const Fold& fold) { return fold.lastLine <= fold.firstLine; });
        std::ranges::stable_sort(folds_, {}, &Fold::firstLine);
        return std::move(folds_);
    }

private:
    uint32_t lineOf(uint32_t offset) const { return file_.position(offset).line; }

    /// The closing line stays in sight.
    void close(std::vector<uint32_t>& open, const Token& closer) {
        if (open.empty())
            return;
        folds_.push_back({open.back(), std::max(lineOf(closer.begin), 1U) - 1});
        open.pop_back();
    }

    void addComment(const Token& comment, const Token& previous) {
        const uint32_t line = lineOf(comment.begin);
        if (!trimmed(file_.lineText(line).substr(0, comment.begin - file_.lineStart(line))).empty())
            return;
        if (!previous.is(TokenKind::Comment) || folds_.empty() || !folds_.back().isComment ||
            folds_.back().lastLine + 1 != line)
            folds_.push_back({line, line, true});
        folds_.back().lastLine = lineOf(comment.end);
    }

    void addDirective(const Token& keyword) {
        const std::string_view name = keyword.text.text();
        const bool isBranch = name == "else" || name == "elif";
        if (isBranch || name == "endif")
            close(conditions_, keyword);
        if (isBranch || name.starts_with("if"))
            conditions_.push_back(lineOf(keyword.begin));
    }

    const SourceFile& file_;
    std::vector<uint32_t> brackets_;
    std::vector<uint32_t> conditions_;
    std::vector<Fold> folds_;
};

/// Goes down the syntax tree towards an offset.
struct Descent {
    const SourcePointer& file;
    uint32_t offset;
    std::vector<SourceRange> ranges{wholeOf(file)};

    /// Returns whether the range holds the offset.
    bool narrowTo(const SourceRange& range) {
        if (!touches(range, file, offset) || range.begin < ranges.back().begin || range.end > ranges.back().end)
            return false;
        if (range != ranges.back())
            ranges.push_back(range);
        return true;
    }

    template <class... Children>
    bool enter(syntax::Span span, const Children&... children) {
        const bool isInside = narrowTo(syntax::locate(span));
        if (isInside)
            (void)(visit(children) || ...);
        return isInside;
    }

    template <class Node>
    bool visit(syntax::List<Node> nodes) {
        return std::ranges::any_of(nodes, [&](const Node* node) { return visit(node); });
    }
    bool visit(const syntax::Body* body) { return body && visit(&syntax::statementsOf(*body)); }
    bool visit(const syntax::Expr* expr) {
        return expr && enter(expr->span, expr->arguments, expr->left, expr->right,
                             expr->kind == syntax::ExprKind::Lambda ? expr->decl : nullptr);
    }
    bool visit(const syntax::Stmt* stmt) {
        return stmt && enter(stmt->span, stmt->statements, stmt->declarations, stmt->body, stmt->other, stmt->step,
                             stmt->value);
    }
    bool visit(const syntax::Decl* decl) {
        return decl && enter(decl->span, decl->members, decl->genericParameters, decl->parameters, decl->bases,
                             decl->type, decl->value, decl->body);
    }
};

} // namespace

std::vector<Fold> folds(Session& session, const std::string& path) { return Folder(*session.text(path)).run(session); }

std::vector<SourceRange> enclosingRanges(const View& view, uint32_t offset) {
    Descent descent{view.file, offset};
    descent.visit(syntax::List<syntax::Decl>(view.declarationsIn(offset, offset)));
    if (const SourceRange word = wordAt(view.file, offset); word.begin < word.end)
        descent.narrowTo(word);
    // A chain of many thousand operators is as deep, and nobody widens a selection that often.
    constexpr ptrdiff_t maxRanges = 40;
    if (std::ssize(descent.ranges) > maxRanges)
        descent.ranges.erase(descent.ranges.begin() + maxRanges / 2, descent.ranges.end() - maxRanges / 2);
    return std::move(descent.ranges);
}

} // namespace slanglens::ide
