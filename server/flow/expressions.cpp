#include "base/text.h"
#include "flow/checks.h"

#include <algorithm>

namespace slanglens::flow {
namespace {

bool isUnsigned(const Type* type) { return type->isIntegerScalar() && !isSignedInteger(type->scalar); }

/// The operand as the user wrote it.
const Expr& asWritten(const Expr& expr) {
    return expr.kind == ExprKind::Convert && expr.isImplicit ? asWritten(*expr.operands[0]) : expr;
}

/// A 0 in the text itself. One that a macro or a constant gives may be another number in another build.
bool isWrittenZero(const Expr& expr) {
    return expr.kind == ExprKind::Integer && expr.integer == 0 && syntax::locate(expr.span).text().starts_with('0');
}

void checkUnsignedComparison(const Expr& comparison, Findings& findings) {
    for (const size_t side : {0, 1}) {
        const Operator op = side == 0 ? comparison.op : mirrored(comparison.op);
        const Expr& value = asWritten(*comparison.operands[side]);
        if ((op == Operator::Less || op == Operator::GreaterEqual) && isUnsigned(value.type) &&
            isUnsigned(comparison.operands[side]->type) && isWrittenZero(asWritten(*comparison.operands[1 - side])))
            findings.push_back(
                {Code::UnsignedComparison, comparison.span,
                 concat("this is always ", op == Operator::Less ? "false" : "true", ", since '",
                        syntax::spell(value.span), "' is a '", sema::show(value.type), "' and never negative")});
    }
}

/// The checker makes sequences of its own too.
bool isComma(const Expr& expr) {
    return expr.kind == ExprKind::Sequence && expr.operands.size() > 1 &&
           expr.operands[0]->span.last < expr.operands[1]->span.first;
}

void collectCommaOperands(const Expr& expr, std::vector<const Expr*>& operands) {
    if (!isComma(expr)) {
        operands.push_back(&expr);
        return;
    }
    for (const Expr* operand : expr.operands)
        collectCommaOperands(*operand, operands);
}

/// A number that is worked out for nothing.
bool isIdleNumber(Program& program, const Expr& number) {
    bool isIdle = number.type->is(TypeKind::Scalar);
    forEachExpr(number, [&](const Expr& expr) {
        isIdle &= expr.kind != ExprKind::Call || isLibrary(*expr.target.decl);
        for (size_t i = 0; i < expr.operands.size(); i++)
            isIdle &= !mayWrite(directionOf(program, expr, i));
    });
    return isIdle;
}

std::optional<Finding::Edit> constructorFix(const Expr& comma, const Type* vector) {
    const syntax::Span span = comma.span;
    const syntax::Span opening{span.fragment, span.first - 1, span.first - 1};
    const bool hasOwnParentheses = span.first < comma.operands[0]->span.first;
    if (!hasOwnParentheses && (span.first == 0 || syntax::spell(opening) != "("))
        return std::nullopt;
    return Finding::Edit{concat("Make a '", sema::show(vector), '\''), hasOwnParentheses ? span : opening,
                         sema::show(vector)};
}

void checkComma(Program& program, const Expr& comma, const Type* wanted, Findings& findings) {
    std::vector<const Expr*> operands;
    collectCommaOperands(comma, operands);
    const bool isVector = wanted->is(TypeKind::Vector);
    if (!std::all_of(operands.begin(), operands.end() - 1, [&](const Expr* operand) {
            return isVector ? operand->type->is(TypeKind::Scalar) && operand->kind != ExprKind::Assign
                            : isIdleNumber(program, *operand);
        }))
        return;
    const bool fits = isVector && wanted->arguments[1]->value == static_cast<int64_t>(operands.size());
    findings.push_back({Code::CommaExpression,
                        comma.span,
                        concat("these commas keep only the last value, '", syntax::spell(operands.back()->span), '\'',
                               fits ? concat("; write '", sema::show(wanted), "(...)' for a vector") : ""),
                        {},
                        fits ? constructorFix(comma, wanted) : std::nullopt});
}

/// slangc cannot write through these two.
void checkWrittenPart(Program& program, const Expr& writer, const Expr& place, Findings& findings) {
    const Expr& whole = *place.operands[0];
    if (writer.kind == ExprKind::Assign && whole.kind == ExprKind::Storage && whole.type->is(TypeKind::Array) &&
        whole.target.decl->kind == DeclKind::Property && !sema::accessorOf(program, whole.target.decl, NAME("ref")))
        findings.push_back({Code::UnwritablePart, place.span,
                            concat("one element of the property '", whole.target.decl->name,
                                   "' cannot be assigned; assign the whole array, or give it a 'ref' accessor")});
    if (writer.kind == ExprKind::Call && whole.kind == ExprKind::Swizzle && whole.elements.size() > 1 &&
        !sema::constantOf(program, *place.operands[1]))
        findings.push_back({Code::UnwritablePart, place.operands[1]->span,
                            "an element of a swizzle can be passed as 'out' or 'inout' only with a constant index"});
}

} // namespace

void checkExpressions(const Function& function, Findings& findings) {
    Set<const Expr*> seenCommas;
    const auto visitComma = [&](const Expr& expr, const Type* wanted) {
        if (!isComma(expr))
            return;
        if (seenCommas.insert(&expr).second)
            checkComma(function.program, expr, wanted, findings);
        seenCommas.insert(expr.operands.begin(), expr.operands.end());
    };
    std::vector<const Expr*> failing;
    forEachExpr(function.body, [&](const Expr& expr) {
        if (alwaysFails(function.program, expr))
            failing.push_back(&expr);
        visitComma(expr, expr.type);
        if (expr.kind == ExprKind::Convert)
            visitComma(withoutConversions(expr), expr.type);
        if (expr.kind == ExprKind::Binary)
            checkUnsignedComparison(expr, findings);
        for (size_t i = 0; i < expr.operands.size(); i++)
            if (expr.operands[i]->kind == ExprKind::Index && mayWrite(directionOf(function.program, expr, i)))
                checkWrittenPart(function.program, expr, *expr.operands[i], findings);
    });
    if (!failing.empty())
        reportFailures(function, failing, findings);
}

} // namespace slanglens::flow
