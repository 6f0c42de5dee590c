// Literals, and the expressions that are neither names, operators nor calls.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/inference.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {

Expr* Checker::checkExpr(const syntax::Expr& syntax) { return valueOf(checkOperand(syntax)); }

ExprList Checker::checkAll(syntax::List<syntax::Expr> list) {
    ExprList checked;
    checked.reserve(list.size());
    for (const syntax::Expr* syntax : list)
        splice(checkExpr(*syntax), checked);
    return checked;
}

Expr* Checker::makeElement(Expr* whole, size_t index) {
    Expr* element = make(ExprKind::Swizzle, elementsOf(program_, whole->type)[index], whole->span, {whole});
    element->elements = arena_->copy(std::array{static_cast<uint16_t>(index)});
    element->isAssignable = whole->isAssignable;
    return element;
}

void Checker::splice(Expr* value, ExprList& out) {
    const bool isKnownPack = value->type->is(TypeKind::Pack) && std::ranges::none_of(value->type->arguments, isPack);
    if (isKnownPack && value->kind == ExprKind::Pack)
        out.insert(out.end(), value->operands.begin(), value->operands.end());
    else if (isKnownPack && value->kind == ExprKind::Variable)
        for (size_t index = 0; index < value->type->arguments.size(); ++index)
            out.push_back(makeElement(value, index));
    else
        out.push_back(value);
}

bool anyError(Exprs values) {
    return std::ranges::any_of(values, [](const Expr* value) { return value->type->hasError; });
}

const Type* packOf(Program& program, Exprs values) {
    TypeList types;
    for (const Expr* value : values)
        types.push_back(value->type);
    return packType(program, types);
}

Expr* Checker::valueOf(const Operand& operand) {
    if (operand.kind == Operand::Kind::Value)
        return operand.value;
    if (operand.isError())
        return failed(operand.span);
    if (operand.kind != Operand::Kind::Functions)
        return error(Code::NotAValue, operand.span, "'", syntax::spell(operand.span), "' is a ",
                     operand.kind == Operand::Kind::Namespaces ? "namespace" : "type", ", not a value");
    std::vector<DeclRef> targets;
    for (const Candidate& candidate : operand.candidates) {
        Inference inference(program_, candidate.reference);
        if (const DeclRef solved =
                inference.give(operand.genericArguments.value_or(TypeList())) ? inference.solve() : DeclRef())
            targets.push_back(solved);
    }
    const DeclRef target = targets.empty() ? operand.candidates[0].reference : targets[0];
    record(operand.nameSpan, target, nullptr);
    if (targets.size() != 1 || isInstanceMember(target.decl))
        return error(Code::NotAValue, operand.span, "'", syntax::spell(operand.span),
                     "' is a function; call it with (...)");
    const Signature signature = signatureOf(program_, target, operand.derivatives);
    TypeList parts{signature.result};
    for (const SignatureParameter& parameter : signature.parameters)
        parts.push_back(parameter.type);
    Expr* value =
        make(ExprKind::FunctionValue, intern(program_, {.kind = TypeKind::Function, .arguments = parts}), operand.span);
    value->target = target;
    value->derivatives = arena_->copy(operand.derivatives);
    sink_->calls.push_back(value);
    return value;
}

Expr* Checker::checkLiteral(const syntax::Expr& syntax) {
    switch (syntax.kind) {
    case syntax::ExprKind::Integer:
        return makeInteger(scalarType(program_, syntax.scalar), static_cast<int64_t>(syntax.integer), syntax.span);
    case syntax::ExprKind::Bool:
        return makeInteger(scalarType(program_, Scalar::Bool), syntax.integer != 0, syntax.span);
    case syntax::ExprKind::Float: {
        Expr* real = make(ExprKind::Float, scalarType(program_, syntax.scalar), syntax.span);
        real->real = syntax.real;
        return real;
    }
    case syntax::ExprKind::String: {
        Expr* text = make(ExprKind::String, libraryType(program_, NAME("String")), syntax.span);
        text->text = syntax.name;
        return text;
    }
    default:
        return make(ExprKind::Zero,
                    makeType(program_, syntax.kind == syntax::ExprKind::None ? TypeKind::None : TypeKind::NullPointer),
                    syntax.span);
    }
}

Operand Checker::checkTuple(const syntax::Expr& syntax) {
    const ExprList elements = checkAll(syntax.arguments);
    if (scope_->module->languageVersion < 2026 && !elements.empty())
        return asOperand(make(ExprKind::Sequence, elements.back()->type, syntax.span, elements));
    return asOperand(make(ExprKind::Aggregate, makeType(program_, TypeKind::Tuple, {packOf(program_, elements)}),
                          syntax.span, elements));
}

Expr* Checker::checkConditional(const syntax::Expr& syntax) {
    Expr* const parts[] = {checkExpr(*syntax.arguments[0]), checkExpr(*syntax.arguments[1]),
                           checkExpr(*syntax.arguments[2])};
    if (anyError(parts))
        return failed(syntax.span);
    if (syntax.arguments[1]->kind == syntax::ExprKind::Assign)
        return error(Code::SyntaxError, parts[1]->span, "an assignment between '?' and ':' needs parentheses");
    for (const size_t side : {1, 2})
        if (const Expr* other = parts[3 - side];
            isList(parts[side]) && (other->kind == ExprKind::Integer || isStruct(other->type)))
            return untypedList(parts[side]);
    const Type* type = commonNumericType(program_, parts[1]->type, parts[2]->type);
    if (!type) {
        const Conversion rightward = classify(parts[1], parts[2]->type);
        const Conversion leftward = classify(parts[2], parts[1]->type);
        if (!rightward && !leftward)
            return error(Code::TypeMismatch, syntax.span, "the two sides of '?:' have different types, ",
                         quoted(parts[1]->type), " and ", quoted(parts[2]->type));
        type = parts[leftward && (!rightward || leftward.cost <= rightward.cost) ? 1 : 2]->type;
    }
    if (type->is(TypeKind::InitializerList))
        return error(Code::TypeMismatch, syntax.span, "neither side of '?:' has a type of its own");
    const Type* conditionType = scalarType(program_, Scalar::Bool);
    if (isShaped(parts[0]->type) && componentCount(parts[0]->type) != 1) {
        if (numberKind(program_, type) == NumberKind::NotNumber && !isEnum(type) && !isAbstract(type))
            return error(Code::TypeMismatch, parts[0]->span, "a ", quoted(parts[0]->type),
                         " cannot choose between two values of ", quoted(type));
        if (!scope_->module->isLibrary &&
            (hasDifferentiableAttribute(*scope_) || scope_->attribute(NAME("TreatAsDifferentiable"))))
            return error(Code::InvalidOperands, parts[0]->span,
                         "in a differentiable function, '?:' cannot choose by a ", quoted(parts[0]->type),
                         "; use select(condition, a, b)");
        conditionType = withElement(program_, parts[0]->type, conditionType);
        type = withElement(program_, conditionType, elementOrSelf(type));
    }
    return make(ExprKind::Conditional, type, syntax.span,
                {convert(parts[0], conditionType), convert(parts[1], type), convert(parts[2], type)});
}

Expr* Checker::checkTypeTest(const syntax::Expr& syntax) {
    const bool isCast = syntax.kind == syntax::ExprKind::As;
    const Operand left = checkOperand(*syntax.left);
    const Type* subject = checkType(*syntax.right);
    Expr* value = left.kind == Operand::Kind::Type && !isCast ? nullptr : valueOf(left);
    const Type* type = value ? value->type : left.type;
    if (type->hasError || subject->hasError)
        return failed(syntax.span);
    const bool isOpen = isInterface(type) || type->isGeneric || subject->isGeneric || type->is(TypeKind::Associated);
    if (value && !isOpen && type != subject && !conformsTo(program_, type, subject) && !isInterface(subject))
        return error(Code::InvalidOperands, syntax.span, "a ", quoted(type), " can never be a ", quoted(subject));
    const Type* result =
        isCast ? libraryType(program_, NAME("Optional"), {subject}) : scalarType(program_, Scalar::Bool);
    Expr* test = make(isCast ? ExprKind::As : ExprKind::Is, result, syntax.span, value ? ExprList{value} : ExprList{});
    test->subject = subject;
    test->target.arguments = keep(program_, {&type, 1});
    return test;
}

Expr* Checker::checkTry(const syntax::Expr& syntax) {
    tried_ = syntax.left->span;
    Expr* call = checkExpr(*syntax.left);
    if (call->type->hasError)
        return call;
    if (call->kind != ExprKind::Call || !call->target.decl->errorType)
        return error(Code::InvalidOperands, syntax.span, "'try' takes a call of a function that throws");
    requireHandler(substitute(program_, call->target.decl->errorType, call->target), syntax.span);
    return make(ExprKind::Try, call->type, syntax.span, {call});
}

Operand Checker::checkNoDiff(const syntax::Expr& syntax) {
    const Operand operand = checkOperand(*syntax.left);
    if (operand.kind != Operand::Kind::Value || operand.isError())
        return operand;
    const syntax::Expr* inner = syntax.left;
    while (inner->kind == syntax::ExprKind::Paren || inner->kind == syntax::ExprKind::Try)
        inner = inner->left;
    if (scope_->isCallable() && lambdas_.empty() && !scope_->module->isLibrary &&
        !derivativeInfoOf(program_, scope_).isForward)
        return asOperand(error(Code::InvalidOperands, syntax.span, "'no_diff' has no meaning in '", scope_->name,
                               "', which is not differentiable"));
    using Written = syntax::ExprKind;
    constexpr Written refused[] = {Written::Name, Written::Member, Written::Integer, Written::Float, Written::Bool};
    const bool isBuiltinOperation = (inner->kind == Written::Binary && operand.value->kind == ExprKind::Binary) ||
                                    (inner->kind == Written::Prefix && operand.value->kind == ExprKind::Unary) ||
                                    (inner->kind == Written::Assign && inner->op == Operator::None);
    if (isBuiltinOperation || std::ranges::count(refused, inner->kind))
        return asOperand(error(Code::InvalidOperands, syntax.span,
                               "'no_diff' goes before a call or a subscript; for a variable, use detach(...)"));
    return asOperand(make(ExprKind::NoDiff, operand.value->type, syntax.span, {operand.value}));
}

Operand Checker::checkExpand(const syntax::Expr& syntax) {
    const Type* pack = nullptr;
    const Type** outer = std::exchange(expanded_, &pack);
    const int outerRound = std::exchange(expandRound_, -1);
    std::optional<Probe> probe(std::in_place, *this);
    Operand pattern = checkOperand(*syntax.left);
    // Over a pack that is known, each round is checked on its own, so each may pick its own overloads.
    const bool isKnown = pack && pack->is(TypeKind::Pack) && std::ranges::none_of(pack->arguments, isPack) &&
                         pattern.kind == Operand::Kind::Value;
    if (!isKnown)
        probe->commit();
    probe.reset();
    ExprList rounds;
    for (expandRound_ = 0; isKnown && expandRound_ < static_cast<int>(pack->arguments.size()); ++expandRound_)
        rounds.push_back(checkExpr(*syntax.left));
    expanded_ = outer;
    expandRound_ = outerRound;
    if (isKnown)
        return asOperand(make(ExprKind::Pack, packOf(program_, rounds), syntax.span, rounds));
    if (pattern.isError())
        return pattern;
    if (!pack)
        return asOperand(error(Code::InvalidOperands, syntax.span, "'expand' needs an 'each' inside it"));
    if (pattern.kind != Operand::Kind::Value)
        return asOperand(expandKnown(program_, makeType(program_, TypeKind::Expand, {typeOf(pattern)})), syntax.span);
    // A pattern whose type does not vary still has one element for each of the pack's.
    const Type* element = pattern.value->type;
    const Type* each = intern(program_, {.kind = TypeKind::Each, .arguments = {&pack, 1}});
    const Type* parts[] = {element, each};
    const Type* type = walkedPack(element) ? makeType(program_, TypeKind::Expand, {element})
                                           : intern(program_, {.kind = TypeKind::Expand, .arguments = parts});
    Expr* expr = make(ExprKind::Expand, expandKnown(program_, type), syntax.span, {pattern.value});
    expr->subject = pack;
    return asOperand(expr);
}

Operand Checker::checkEach(const syntax::Expr& syntax) {
    const Operand operand = checkOperand(*syntax.left);
    if (operand.isError())
        return operand;
    Expr* value = operand.kind == Operand::Kind::Value ? operand.value : nullptr;
    const bool isConstants = value && value->kind == ExprKind::CompileTime && isPack(value->subject);
    const Type* pack = isConstants ? value->subject : value ? value->type : typeOf(operand);
    if (pack->is(TypeKind::Tuple))
        pack = pack->element();
    if (!isPack(pack))
        return asOperand(
            error(Code::InvalidOperands, syntax.span, "'each' takes a pack or a tuple, not ", quoted(pack)));
    if (expanded_)
        *expanded_ = *expanded_ ? *expanded_ : pack;
    else if (isBody_)
        return asOperand(error(Code::InvalidOperands, syntax.span, "'each' must be inside an 'expand'"));
    if (expandRound_ >= 0 && static_cast<size_t>(expandRound_) >= elementsOf(program_, pack).size())
        return asOperand(error(Code::InvalidOperands, syntax.span, "the packs of one 'expand' must have one length"));
    if (expandRound_ >= 0 && value && !isConstants)
        return asOperand(makeElement(value, expandRound_));
    const Type* element =
        expandRound_ >= 0 ? elementsOf(program_, pack)[expandRound_] : makeType(program_, TypeKind::Each, {pack});
    if (!value)
        return asOperand(element, syntax.span);
    Expr* expr = isConstants ? make(ExprKind::CompileTime, value->type, syntax.span)
                             : make(ExprKind::Each, element, syntax.span, {value});
    expr->subject = element;
    expr->isAssignable = value->isAssignable;
    return asOperand(expr);
}

} // namespace slanglens::sema
