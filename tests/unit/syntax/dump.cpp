#include "dump.h"

#include "base/text.h"

namespace slanglens::syntax {
namespace {

constexpr std::string_view exprNames =
    "error int float bool string nullptr none this name global . :: -> generic call index prefix postfix binary = ?: "
    "cast paren tuple list is as try no_diff expand each new lambda pointer functype modified asm either";
constexpr std::string_view stmtNames = "error empty block expr decl if for while do switch case default break continue "
                                       "return discard label defer throw catch target stage asm $for either";
constexpr std::string_view declNames =
    "error module implementing import include namespace using struct interface enum case extension alias "
    "associatedtype func init subscript property accessor var param type value cbuffer constraint assert other";
constexpr std::string_view modifierNames =
    "static const constexpr uniform groupshared extern export exported inline public internal private override dyn "
    "some in out ref constref no_diff let var prefix postfix row_major column_major volatile precise extern_cpp global "
    "class pack optional graphics";
constexpr std::string_view constraintNames = "conforms equals converts predicate";

template <class Enum>
std::string_view nameOf(std::string_view names, Enum value) {
    for (int i = 0; i < static_cast<int>(value); ++i)
        names.remove_prefix(names.find(' ') + 1);
    return names.substr(0, names.find(' '));
}

struct Dumper {
    bool withPlaces = false;
    std::string out;

    template <class... Pieces>
    void word(const Pieces&... pieces) {
        append(out, out.empty() || out.back() == '(' ? "" : " ", pieces...);
    }

    void place(Span span) {
        if (withPlaces)
            append(out, '@', locate(span).begin, '-', locate(span).end);
    }

    template <class... Parts>
    void finish(const Parts&... parts) {
        (put(parts), ...);
        out += ')';
    }

    template <class Node>
    void put(List<Node> nodes) {
        for (const Node* node : nodes)
            put(node);
    }

    void put(Name name) {
        if (name)
            word(name);
    }

    void put(const Attribute* attribute) {
        word("(@", attribute->name);
        finish(attribute->arguments);
    }

    void put(const Constraint* constraint) {
        word('(', nameOf(constraintNames, constraint->kind), constraint->isOptional ? " optional" : "",
             constraint->isImplicit ? " implicit" : "");
        finish(constraint->left, constraint->right);
    }

    bool putLeaf(const Expr& expr) {
        const std::string type = concat(':', scalarName(expr.scalar));
        switch (expr.kind) {
        case ExprKind::Name: word(expr.name); break;
        case ExprKind::String: word('"', expr.name, '"'); break;
        case ExprKind::Bool: word(expr.integer ? "true" : "false"); break;
        case ExprKind::Float: word(std::to_string(expr.real), type); break;
        case ExprKind::Integer: word(static_cast<int64_t>(expr.integer), type == ":int" ? "" : type); break;
        default: return false;
        }
        place(expr.span);
        return true;
    }

    void put(const Expr* expr) {
        if (!expr || putLeaf(*expr))
            return;
        const bool isOperator = expr->kind == ExprKind::Binary || expr->kind == ExprKind::Prefix;
        word('(', spelling(expr->op), isOperator ? "" : nameOf(exprNames, expr->kind));
        place(expr->span);
        finish(expr->left, expr->name, expr->right, expr->arguments,
               expr->kind == ExprKind::Lambda ? expr->decl : nullptr);
    }

    void put(const Stmt* stmt) {
        if (!stmt)
            return;
        word('(', nameOf(stmtNames, stmt->kind));
        place(stmt->span);
        finish(stmt->attributes, stmt->label, stmt->declarations, stmt->value, stmt->step, stmt->arguments, stmt->body,
               stmt->other, stmt->statements);
    }

    void put(const Decl* decl) {
        if (!decl)
            return;
        word('(', nameOf(declNames, decl->kind));
        place(decl->span);
        put(decl->name);
        place(decl->nameSpan);
        for (int bit = 0; bit <= static_cast<int>(Modifier::Graphics); ++bit)
            if (decl->modifiers.has(static_cast<Modifier>(bit)))
                word('+', nameOf(modifierNames, bit));
        finish(decl->attributes, decl->genericParameters, decl->parameters, decl->type, decl->errorType, decl->bases,
               decl->constraints, decl->semantic, decl->bitWidth, decl->value, decl->members,
               decl->body ? &statementsOf(*decl->body) : nullptr);
    }
};

} // namespace

SourcePointer source(std::string text, std::string path) {
    return std::make_shared<SourceFile>(std::move(path), std::move(text));
}

std::string dump(List<Decl> declarations, bool withPlaces) {
    Dumper dumper{withPlaces};
    dumper.put(declarations);
    return dumper.out;
}

std::string dump(const Diagnostics& diagnostics) {
    return join(diagnostics, "\n", [](const Diagnostic& diagnostic) {
        const LineColumn start = diagnostic.range.start();
        return concat(start.line + 1, ':', start.column + 1, ' ', codeInfo(diagnostic.code).name, ": ",
                      diagnostic.message);
    });
}

std::string treeOf(std::string text) { return dump(Unit(source(std::move(text)), {}).declarations()); }

std::string diagnosticsOf(std::string text) { return dump(Unit(source(std::move(text)), {}).diagnostics()); }

} // namespace slanglens::syntax
