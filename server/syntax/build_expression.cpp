#include "syntax/builder.h"
#include "syntax/literal.h"
#include "syntax/words.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

/// Also of a compound assignment.
Operator binaryOperator(TokenKind kind) {
    // clang-format off
    switch (kind) {
    case Plus: case PlusAssign: return Operator::Add;
    case Minus: case MinusAssign: return Operator::Subtract;
    case Star: case StarAssign: return Operator::Multiply;
    case Slash: case SlashAssign: return Operator::Divide;
    case Percent: case PercentAssign: return Operator::Remainder;
    case ShiftLeft: case ShiftLeftAssign: return Operator::ShiftLeft;
    case ShiftRight: case ShiftRightAssign: return Operator::ShiftRight;
    case Ampersand: case AmpersandAssign: return Operator::BitAnd;
    case Pipe: case PipeAssign: return Operator::BitOr;
    case Caret: case CaretAssign: return Operator::BitXor;
    case Less: return Operator::Less;
    case LessEqual: return Operator::LessEqual;
    case Greater: return Operator::Greater;
    case GreaterEqual: return Operator::GreaterEqual;
    case Equal: return Operator::Equal;
    case NotEqual: return Operator::NotEqual;
    case And: return Operator::And;
    case Or: return Operator::Or;
    case Comma: return Operator::Comma;
    default: return Operator::None;
    }
    // clang-format on
}

Operator unaryOperator(TokenKind kind) {
    switch (kind) {
    case Plus: return Operator::Plus;
    case Minus: return Operator::Negate;
    case Not: return Operator::Not;
    case Tilde: return Operator::BitNot;
    case Increment: return Operator::Increment;
    case Decrement: return Operator::Decrement;
    case Star: return Operator::Dereference;
    default: return Operator::AddressOf;
    }
}

ExprKind prefixKind(Name word) {
    return word == NAME("try")       ? ExprKind::Try
           : word == NAME("new")     ? ExprKind::New
           : word == NAME("no_diff") ? ExprKind::NoDiff
           : word == NAME("expand")  ? ExprKind::Expand
           : word == NAME("each")    ? ExprKind::Each
                                     : ExprKind::ModifiedType;
}

/// The generic whose `<` is `token`, or the cast whose operand starts there.
const Expr* findReading(const Expr* expr, uint32_t token) {
    if (!expr || token < expr->span.first || token > expr->span.last)
        return nullptr;
    if ((expr->kind == ExprKind::Generic && expr->anchor == token) ||
        (expr->kind == ExprKind::Cast && expr->right->span.first == token))
        return expr;
    for (const Expr* side : {expr->left, expr->right})
        if (const Expr* found = findReading(side, token))
            return found;
    for (const Expr* argument : expr->arguments)
        if (const Expr* found = findReading(argument, token))
            return found;
    return nullptr;
}

} // namespace

Expr* Builder::make(ExprKind kind, Span span, uint32_t anchor) {
    Expr* expr = fragment_.arena.make<Expr>();
    expr->kind = kind;
    expr->span = span;
    expr->anchor = anchor;
    return expr;
}

Expr* Builder::wrap(ExprKind kind, const Expr* operand, const Slot& first, const Slot& last) {
    const Span span{&fragment_, std::min(operand->span.first, first.token), std::max(operand->span.last, last.token)};
    Expr* expr = make(kind, span, first.token);
    expr->left = operand;
    return expr;
}

const Expr* Builder::value(Node node) {
    if (!node)
        return nullptr;
    if (node.piece().hasDoubts && doubtsLeft_ > 0) {
        const std::span<const Slot> slots = node.slots();
        for (size_t i = 0; i < slots.size(); ++i)
            if (slots[i].doubt != Doubt::None)
                return withOtherReading(node, i);
    }
    return expression(node);
}

const Expr* Builder::withOtherReading(Node node, size_t doubtful) {
    const Slot& slot = node.slots()[doubtful];
    std::vector<Slot> usualSlots(node.slots().begin(), node.slots().end());
    std::vector<Slot> otherSlots = usualSlots;
    usualSlots[doubtful].doubt = Doubt::None;
    takeOtherReading(otherSlots[doubtful]);
    --doubtsLeft_;
    const Expr* other = reread(std::move(otherSlots));
    const Expr* usual = reread(std::move(usualSlots));
    ++doubtsLeft_;
    if (!usual)
        return expression(node);
    const Expr* asType = slot.doubt == Doubt::Generic ? usual : other;
    const Expr* reading = other ? findReading(asType, slot.token) : nullptr;
    if (!reading)
        return usual;
    Expr* both = make(ExprKind::Ambiguous, node, slot);
    both->left = asType;
    both->right = asType == usual ? other : usual;
    both->arguments = listOf(reading->left);
    return both;
}

/// Null unless the slots are an expression.
const Expr* Builder::reread(std::vector<Slot> slots) {
    slots.push_back({.standIn = ";", .token = slots.back().token, .kind = Semicolon});
    slots.insert(slots.begin(), {.standIn = "return", .token = slots.front().token, .kind = Identifier});
    Piece piece{.slots = std::move(slots), .hasDoubts = true};
    piece.shape = parseShape(Context::Statements, piece.slots);
    return piece.shape ? value(Node(piece).begin()[Field::value]) : nullptr;
}

List<Expr> Builder::expressions(Node first, Node end) {
    size_t count = 0;
    for (Node node = first; node != end; ++node)
        ++count;
    const std::span<const Expr*> items = fragment_.arena.array<const Expr*>(count);
    for (const Expr*& item : items) {
        item = expression(first);
        ++first;
    }
    return items;
}

List<Expr> Builder::values(Node parent) {
    std::vector<const Expr*> items;
    for (const Node child : parent)
        items.push_back(value(child));
    return list(items);
}

const Expr* Builder::expression(Node node) {
    if (!node)
        return nullptr;
    const Level level(*this, node);
    if (level.isTooDeep())
        return make(ExprKind::Error, node, node.first());
    switch (node.rule()) {
    case Rule::identifier: return identifier(node);
    case Rule::number:
        return literal(node, (node.first().is(Number) ? readNumber : readCharacter)(node.first().name.text()));
    case Rule::string: return string(node);
    case Rule::global_name:
    case Rule::member_expression: return member(node);
    case Rule::index_expression: return application(ExprKind::Index, node);
    case Rule::generic_expression: return application(ExprKind::Generic, node);
    case Rule::call_expression: return application(ExprKind::Call, node);
    case Rule::parenthesized_expression: return parenthesized(node);
    case Rule::prefix_expression: return prefix(node);
    case Rule::postfix_expression: return infix(ExprKind::Postfix, node);
    case Rule::pointer_type: return infix(ExprKind::PointerType, node);
    case Rule::comma_expression:
    case Rule::binary_expression: return infix(ExprKind::Binary, node);
    case Rule::assignment_expression: return infix(ExprKind::Assign, node);
    case Rule::type_test_expression:
        return infix(node.begin().after().name == NAME("is") ? ExprKind::Is : ExprKind::As, node);
    case Rule::cast_expression: return cast(node);
    case Rule::modified_type: return modifiedType(node.begin(), expression(node.begin().next()));
    case Rule::initializer_list: return initializerList(node);
    case Rule::lambda_expression: return lambda(node);
    case Rule::conditional_expression: {
        Expr* expr = make(ExprKind::Conditional, node, node.begin().after());
        expr->arguments = expressions(node.begin(), node.end());
        return expr;
    }
    case Rule::function_type: {
        Expr* expr = make(ExprKind::FunctionType, node, node.first());
        expr->arguments = expressions(node.begin(), node[Field::type]);
        expr->left = expression(node[Field::type]);
        return expr;
    }
    default: return make(ExprKind::Assembly, node, node.first());
    }
}

const Expr* Builder::identifier(Node node) {
    const Name name = node.first().name;
    Expr* expr = make(ExprKind::Name, node, node.first());
    if (!name)
        expr->kind = ExprKind::Error;
    else if (name == NAME("true") || name == NAME("false"))
        expr->kind = ExprKind::Bool;
    else if (name == NAME("this"))
        expr->kind = ExprKind::This;
    else if (name == NAME("none"))
        expr->kind = ExprKind::None;
    else if (name == NAME("nullptr"))
        expr->kind = ExprKind::NullPointer;
    else
        expr->name = name;
    if (expr->kind == ExprKind::Bool) {
        expr->scalar = Scalar::Bool;
        expr->integer = name == NAME("true");
    }
    return expr;
}

const Expr* Builder::literal(Node node, const Literal& read) {
    Expr* expr = make(isFloat(read.scalar) ? ExprKind::Float : ExprKind::Integer, node, node.last());
    expr->scalar = read.scalar;
    expr->hasSuffix = read.hasSuffix;
    if (isFloat(read.scalar))
        expr->real = read.real;
    else
        expr->integer = read.integer;
    if (!read.error.empty()) {
        report(Code::InvalidLiteral, expr->anchor, read.error);
        expr->kind = ExprKind::Error;
    } else if (!read.warning.empty()) {
        report(Code::SuspiciousLiteral, expr->anchor, read.warning, read.warningNumber);
    }
    return expr;
}

const Expr* Builder::string(Node node) {
    std::string text;
    for (const Slot& part : node.slots()) {
        const Literal read = readString(part.name.text());
        if (!read.error.empty())
            report(Code::InvalidLiteral, part.token, read.error);
        text += read.text;
    }
    Expr* expr = make(ExprKind::String, node, node.first());
    expr->name = Name(text);
    return expr;
}

const Expr* Builder::member(Node node) {
    const Slot& access = node[Field::name].before();
    const ExprKind kind = node.is(Rule::global_name) ? ExprKind::GlobalName
                          : access.is(Dot)           ? ExprKind::Member
                          : access.is(Scope)         ? ExprKind::StaticMember
                                                     : ExprKind::Arrow;
    Expr* expr = make(kind, node, node.last());
    expr->name = node.last().name;
    if (kind != ExprKind::GlobalName)
        expr->left = expression(node.begin());
    return expr;
}

const Expr* Builder::application(ExprKind kind, Node node) {
    const Node applied = node.begin();
    Expr* expr = make(kind, node, applied.after());
    expr->left = expression(applied);
    expr->arguments = expressions(kind == ExprKind::Call ? applied.next().begin() : applied.next(), node.end());
    return expr;
}

const Expr* Builder::parenthesized(Node node) {
    if (node.begin() != node.end() && node.begin().next() == node.end())
        return wrap(ExprKind::Paren, expression(node.begin()), node);
    Expr* expr = make(ExprKind::Tuple, node, node.first());
    expr->arguments = expressions(node.begin(), node.end());
    return expr;
}

const Expr* Builder::prefix(Node node) {
    const Slot& op = node.first();
    if (op.is(Identifier))
        return wrap(prefixKind(op.name), expression(node.begin()), node);
    if (op.is(Minus) && node.begin().is(Rule::number) && node.last().is(Number))
        if (const std::optional<Literal> minimum = readNegatedMinimum(node.last().name.text()))
            return literal(node, *minimum);
    Expr* expr = wrap(ExprKind::Prefix, expression(node.begin()), node);
    expr->op = unaryOperator(op.kind);
    return expr;
}

/// Also for an operator with no right operand.
const Expr* Builder::infix(ExprKind kind, Node node) {
    const Node left = node.begin();
    // The first half of `>>` or `>=` may have closed the arguments of the left operand.
    const bool isSplit = left.next() != node.end() && &left.after() == &left.next().first();
    const Slot& op = isSplit ? left.last() : left.after();
    Expr* expr = make(kind, node, op);
    expr->left = expression(left);
    if (left.next() != node.end()) {
        expr->op = !isSplit ? binaryOperator(op.kind) : op.is(ShiftRight) ? Operator::Greater : Operator::None;
        expr->right = expression(left.next());
    } else if (kind == ExprKind::Postfix) {
        expr->op = unaryOperator(op.kind);
    }
    return expr;
}

const Expr* Builder::cast(Node node) {
    const Node type = node[Field::type];
    Expr* expr = make(ExprKind::Cast, node, node.first());
    expr->left = expression(type);
    expr->right = expression(node[Field::value]);
    for (const Node child : node)
        if (child.is(Rule::modifier))
            expr->left = modifiedType(child, expr->left);
    const Expr* operand = expr->right;
    const bool mayBeCall = (operand->kind == ExprKind::Paren || operand->kind == ExprKind::Tuple) &&
                           type == node.begin() && !isBuiltinTypeName(type.first().name.text());
    if (!mayBeCall)
        return expr;
    Expr* call = make(ExprKind::Call, expr->span, operand->anchor);
    call->left = expr->left;
    call->arguments = operand->kind == ExprKind::Paren ? listOf(operand->left) : operand->arguments;
    Expr* both = make(ExprKind::Ambiguous, node, node.first());
    both->left = expr;
    both->right = call;
    both->arguments = listOf(expr->left);
    return both;
}

const Expr* Builder::modifiedType(Node modifier, const Expr* type) {
    Expr* expr = wrap(prefixKind(modifier.first().name), type, modifier);
    if (expr->kind == ExprKind::ModifiedType)
        expr->name = modifier.first().name;
    return expr;
}

const Expr* Builder::initializerList(Node node) {
    Expr* expr = make(ExprKind::InitializerList, node, node.first());
    const uint32_t errorsBefore = errors_;
    forEachPiece(Context::Operands, node, [&](const Piece& piece) {
        if (piece.shape)
            expr->arguments = values(Node(piece));
    });
    if (errors_ > errorsBefore && expr->arguments.empty())
        expr->kind = ExprKind::Error;
    return expr;
}

const Expr* Builder::lambda(Node node) {
    const Node code = node[Field::body];
    Decl* function = make(DeclKind::Function, node, {.firstToken = node.first().token});
    function->parameters = parameters(node[Rule::parameters]);
    function->body = innerBody(code);
    Expr* expr = make(ExprKind::Lambda, node, code.before());
    expr->decl = function;
    return expr;
}

} // namespace slanglens::syntax
