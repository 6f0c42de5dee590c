#include "syntax/condition.h"

#include "base/text.h"
#include "syntax/limits.h"
#include "syntax/literal.h"

namespace slanglens::syntax {
namespace {

using enum TokenKind;

constexpr uint32_t undefinedNameWarning = 15205;

/// 0 for what is not a binary operator.
int precedence(TokenKind kind) {
    // clang-format off
    switch (kind) {
    case Or: return 1;
    case And: return 2;
    case Pipe: return 3;
    case Caret: return 4;
    case Ampersand: return 5;
    case Equal: case NotEqual: return 6;
    case Less: case LessEqual: case Greater: case GreaterEqual: return 7;
    case ShiftLeft: case ShiftRight: return 8;
    case Plus: case Minus: return 9;
    case Star: case Slash: case Percent: return 10;
    default: return 0;
    }
    // clang-format on
}

int64_t apply(TokenKind op, int64_t left, int64_t right) {
    switch (op) {
    case Or: return left || right;
    case And: return left && right;
    case Pipe: return left | right;
    case Caret: return left ^ right;
    case Ampersand: return left & right;
    case Equal: return left == right;
    case NotEqual: return left != right;
    case Less: return left < right;
    case LessEqual: return left <= right;
    case Greater: return left > right;
    case GreaterEqual: return left >= right;
    case ShiftLeft: return left << (right & 31);
    case ShiftRight: return left >> (right & 31);
    case Plus: return left + right;
    case Minus: return left - right;
    case Star: return left * right;
    case Slash: return right ? left / right : 0;
    default: return right ? left % right : 0;
    }
}

/// Computes in 32 bits, as slangc does.
class Evaluator {
public:
    Evaluator(MacroHost& host, const Token& directive, std::vector<Token> tokens)
        : host_(host), expander_(host, std::move(tokens)), directive_(directive) {}

    bool run() {
        advance();
        const int32_t value = binary(1);
        if (!token_.is(End))
            fail(concat("unexpected ", describe(token_), " in the condition"));
        return value != 0 && !hasFailed_;
    }

private:
    void advance() { token_ = hasFailed_ ? Token{} : expander_.next(); }

    int32_t fail(std::string message, Code code = Code::InvalidDirective) {
        if (!hasFailed_)
            host_.report(code, placeOf(token_.is(End) ? directive_ : token_), std::move(message));
        hasFailed_ = true;
        token_ = {};
        return 0;
    }

    int32_t binary(int lowest) {
        int32_t left = unary();
        while (precedence(token_.kind) >= lowest) {
            const TokenKind op = token_.kind;
            advance();
            const bool wasEvaluated = isEvaluated_;
            isEvaluated_ = wasEvaluated && !(op == And && !left) && !(op == Or && left);
            const int32_t right = binary(precedence(op) + 1);
            isEvaluated_ = wasEvaluated;
            if ((op == Slash || op == Percent) && right == 0 && isEvaluated_)
                return fail("the condition divides by zero");
            left = static_cast<int32_t>(apply(op, left, right));
        }
        return left;
    }

    int32_t unary() {
        if (!token_.isAny(Minus, Plus, Not, Tilde, OpenParen))
            return atom();
        if (depth_ >= limit::nesting)
            return fail(concat("the condition is nested more than ", limit::nesting, " deep"), Code::SourceLimit);
        const TokenKind op = token_.kind;
        advance();
        ++depth_;
        const int64_t operand = op == OpenParen ? binary(1) : unary();
        --depth_;
        if (op == OpenParen)
            close();
        return static_cast<int32_t>(op == Minus ? -operand : op == Not ? !operand : op == Tilde ? ~operand : operand);
    }

    void close() {
        if (!token_.is(CloseParen))
            fail(concat("expected ')' before ", describe(token_)));
        advance();
    }

    int32_t atom() {
        if (token_.is(Number)) {
            const Literal literal = readNumber(token_.text.text());
            if (isFloat(literal.scalar) || !literal.error.empty())
                return fail(concat("a condition takes integers, and ", describe(token_), " is not one"));
            advance();
            return static_cast<int32_t>(literal.integer);
        }
        if (!token_.is(Identifier))
            return fail(concat("expected a number or a macro before ", describe(token_)));
        if (token_.text == NAME("defined"))
            return host_.findMacro(operandName()) != nullptr;
        if (token_.text == NAME("__has_feature"))
            return operandName() == NAME("hlsl_vk_buffer_pointer");
        const Token name = token_;
        advance();
        if (token_.is(OpenParen))
            return fail(concat("the macro ", describe(name), " is not defined; define it with #define or -D"));
        if (isEvaluated_ && !name.isInvented)
            host_.report(Code::UndefinedMacro, placeOf(name),
                         concat(describe(name), " is not defined, so it counts as 0"), undefinedNameWarning);
        return 0;
    }

    Name operandName() {
        token_ = expander_.nextUnexpanded();
        const bool isEnclosed = token_.is(OpenParen);
        if (isEnclosed)
            token_ = expander_.nextUnexpanded();
        const Name name = token_.text;
        if (!token_.is(Identifier))
            fail(concat("expected a name before ", describe(token_)));
        advance();
        if (isEnclosed)
            close();
        return name;
    }

    MacroHost& host_;
    Expander expander_;
    Token directive_;
    Token token_;
    uint32_t depth_ = 0;
    bool isEvaluated_ = true;
    bool hasFailed_ = false;
};

} // namespace

bool evaluateCondition(MacroHost& host, const Token& directive, std::vector<Token> tokens) {
    return Evaluator(host, directive, std::move(tokens)).run();
}

} // namespace slanglens::syntax
