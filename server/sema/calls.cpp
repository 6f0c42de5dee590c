// Builds calls, and explains those that cannot be made.

#include "sema/checker.h"
#include "sema/derivatives.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

std::string nameOf(const Operand& callee) {
    const Candidate& first = callee.candidates[0];
    if (first.reference.decl->kind == DeclKind::Function || !first.self)
        return concat("'", callee.derivatives.empty() ? concat(first.reference.decl->name) : syntax::spell(callee.span),
                      "'");
    return concat(first.reference.decl->kind == DeclKind::Subscript ? "the subscript of " : "the constructor of ",
                  quoted(first.self));
}

std::string showArguments(Exprs arguments) {
    return concat('(', join(arguments, ", ", [](const Expr* argument) { return show(argument->type); }), ')');
}

/// Whether a part of the type is worked out from generic arguments, which may fail.
bool isComputed(const Type* type) {
    return type->is(TypeKind::Query) || type->is(TypeKind::Operation) ||
           std::ranges::any_of(type->arguments, isComputed);
}

} // namespace

Operand Checker::checkCall(const syntax::Expr& syntax) {
    if (std::optional<Operand> intrinsic = checkIntrinsic(syntax))
        return std::move(*intrinsic);
    const Operand callee = checkOperand(*syntax.left);
    return asOperand(makeCall(callee, checkAll(syntax.arguments), syntax.span));
}

Expr* Checker::callValue(Expr* callee, Exprs arguments, Span span) {
    const Type* type = callee->type;
    if (type->hasError)
        return failed(span);
    if (!type->is(TypeKind::Function)) {
        std::vector<Candidate> operators = memberCandidates(type, callee, NAME("operator()"));
        if (operators.empty())
            return error(Code::InvalidOperands, callee->span, "'", syntax::spell(callee->span), "' is a ", quoted(type),
                         ", which cannot be called");
        return makeCall({.kind = Operand::Kind::Functions, .candidates = std::move(operators), .span = callee->span},
                        arguments, span);
    }
    if (arguments.size() + 1 != type->arguments.size())
        return error(Code::WrongArguments, span, quoted(type), " cannot be called with ", showArguments(arguments));
    ExprList operands{callee};
    for (Expr* argument : arguments)
        operands.push_back(convert(argument, type->arguments[operands.size()]));
    return make(ExprKind::CallValue, type->element(), span, operands);
}

Expr* Checker::makeCall(const Operand& callee, Exprs arguments, Span span) {
    if (callee.kind == Operand::Kind::Type)
        return throughValue(callee.opened, construct(callee.type, arguments, span));
    if (callee.kind == Operand::Kind::GenericType)
        return construct(inferTypeFromArguments(callee, arguments), arguments, span);
    if (callee.kind != Operand::Kind::Functions)
        return callValue(valueOf(callee), arguments, span);
    const Candidate* rival = nullptr;
    const Fit fit = chooseOverload(callee, arguments, &rival);
    if (callee.type && fit.progress != Fit::Progress::Applicable && fit.target.decl->kind == DeclKind::Function)
        return construct(callee.type, arguments, span);
    record(callee.nameSpan, fit.target, nullptr);
    const auto isBroken = [&](const Candidate& candidate) {
        Decl* decl = candidate.reference.decl;
        return (decl->syntax && decl->syntax->isBroken) ||
               std::ranges::any_of(decl->parameters,
                                   [](const Decl* parameter) { return parameter->type && parameter->type->hasError; });
    };
    if (anyError(arguments))
        return failed(span);
    if ((rival || fit.progress != Fit::Progress::Applicable) && std::ranges::any_of(callee.candidates, isBroken))
        return failed(span);
    if (fit.progress != Fit::Progress::Applicable)
        return reportMisfit(fit, callee, arguments, span);
    if (!rival)
        return finishCall(fit, callee, span);
    error(Code::Ambiguous, callee.span, "more than one overload of ", nameOf(callee), " takes ",
          showArguments(arguments), " equally well");
    for (const DeclRef candidate : {fit.target, rival->reference})
        sink_->reports.back().notes.emplace_back(candidate.decl->span, "it could be " + show(program_, candidate));
    return failed(span);
}

Expr* Checker::reportMisfit(const Fit& fit, const Operand& callee, Exprs arguments, Span span) {
    Decl* decl = fit.target.decl;
    if (fit.progress == Fit::Progress::NotVisible) {
        requireVisible(decl, callee.span);
        return failed(span);
    }
    const auto peers = std::ranges::count_if(callee.candidates, [&](const Candidate& candidate) {
        const Probe probe(*this);
        return tryCandidate(candidate, callee, arguments).progress == fit.progress;
    });
    const Span place = callee.nameSpan ? callee.nameSpan : span;
    if (peers > 1)
        error(Code::WrongArguments, place, "no overload of ", nameOf(callee), " takes ", showArguments(arguments));
    else if (fit.progress == Fit::Progress::WrongGenerics)
        error(Code::GenericArguments, place, nameOf(callee), " cannot be called with ", showArguments(arguments), ": ",
              fit.explain());
    else if (fit.wrongArgument)
        error(Code::TypeMismatch, fit.wrongArgument->span, nameOf(callee), " expects ", quoted(fit.wantedType),
              " here, but this is ", quoted(fit.wrongArgument->type));
    else
        error(
            Code::WrongArguments, place, nameOf(callee), " takes ",
            counted(callee.derivatives.empty() ? decl->parameters.size() : fit.signature.parameters.size(), "argument"),
            ", not ", arguments.size());
    constexpr size_t mostNotes = 6;
    std::vector<std::pair<Span, std::string>> notes;
    for (const Candidate& candidate : callee.candidates)
        if (notes.size() < mostNotes && (peers > 1 || candidate.reference.decl == decl))
            notes.emplace_back(candidate.reference.decl->span, "there is " + show(program_, candidate.reference));
    sink_->reports.back().notes = std::move(notes);
    return failed(span);
}

Expr* Checker::passArgument(Expr* argument, const Type* type, Direction direction) {
    if (!mayWrite(direction))
        return convert(argument, type);
    const std::string_view keyword = direction == Direction::Out     ? "'out'"
                                     : direction == Direction::InOut ? "'inout'"
                                                                     : "'__ref'";
    if (Expr* inner = argument->type == type ? nullptr : unwrap(argument))
        argument = inner;
    if (!requireAssignable(argument, concat("passed as ", keyword)))
        return failed(argument->span);
    if (classify(argument, type).kind == Conversion::Kind::Identity)
        return argument;
    if (classify(argument, type).kind == Conversion::Kind::ToBase)
        return toBase(argument, type);
    // Signed and unsigned integers of one size share their bits.
    const Type* have = elementOrSelf(argument->type);
    const Type* want = elementOrSelf(type);
    const bool isSameBits = have->is(TypeKind::Scalar) && want->is(TypeKind::Scalar) &&
                            componentCount(type) == componentCount(argument->type) &&
                            (have == want || (isInteger(have->scalar) && isInteger(want->scalar) &&
                                              byteSize(have->scalar) == byteSize(want->scalar)));
    if (!isSameBits && !(type->is(TypeKind::Array) && argument->type->is(TypeKind::Array)))
        return error(Code::TypeMismatch, argument->span, "an ", keyword, " argument must be exactly ", quoted(type),
                     ", but this is ", quoted(argument->type));
    Expr* converted = make(ExprKind::Convert, type, argument->span, {argument});
    converted->isAssignable = true;
    converted->isImplicit = true;
    return converted;
}

Expr* Checker::finishCall(const Fit& fit, const Operand& callee, Span span) {
    Decl* decl = fit.target.decl;
    const Span nameSpan = callee.nameSpan ? callee.nameSpan : span;
    ExprList operands;
    Expr* receiver = fit.firstParameter ? receiverOf(*fit.candidate, nameSpan) : nullptr;
    if (receiver && receiver->kind == ExprKind::Error)
        return receiver;
    if (receiver && decl->kind != DeclKind::Subscript)
        operands.push_back(passReceiver(receiver, fit));
    // Given a list for a number, slangc picks an overload of a maths function that has no derivative.
    if (const auto list = std::ranges::find_if(fit.arguments, isList);
        list != fit.arguments.end() && decl->module->isLibrary && !receiver &&
        !decl->name.text().starts_with("operator") && fit.signature.result->isFloatScalar() &&
        fit.signature.parameters[0].type->isFloatScalar() && hasDifferentiableAttribute(*scope_))
        return untypedList(*list);

    Exprs arguments = fit.arguments;
    for (size_t index = 0; index + fit.firstParameter < fit.signature.parameters.size(); ++index) {
        const SignatureParameter& parameter = fit.signature.parameters[index + fit.firstParameter];
        if (index >= fit.counts.size()) {
            operands.push_back(make(ExprKind::Initializer, parameter.type, span));
            operands.back()->target = {decl->parameters[index], fit.target.arguments};
            continue;
        }
        ExprList taken(arguments.begin(), arguments.begin() + static_cast<ptrdiff_t>(fit.counts[index]));
        arguments = arguments.subspan(taken.size());
        const Types wanted = isPack(parameter.type) ? elementsOf(program_, parameter.type) : Types(&parameter.type, 1);
        for (size_t element = 0; element < taken.size() && taken.size() == wanted.size(); ++element)
            if (!isPack(taken[element]->type))
                taken[element] = passArgument(taken[element], wanted[element], parameter.direction);
        operands.push_back(isPack(parameter.type) ? make(ExprKind::Pack, parameter.type, span, taken) : taken[0]);
    }
    if (decl->kind == DeclKind::Subscript)
        return makeStorage(fit.target, receiver, operands, span);
    Expr* call = make(ExprKind::Call, fit.signature.result, span, operands);
    call->target = fit.target;
    call->hasReceiver = fit.signature.hasThis;
    if (!callee.derivatives.empty())
        call->derivatives = arena_->copy(callee.derivatives);
    sink_->calls.push_back(call);
    checkCallRules(call, nameSpan);
    return receiver ? call : throughValue(fit.candidate->receiver, call);
}

Expr* Checker::passReceiver(Expr* receiver, const Fit& fit) {
    const SignatureParameter& self = fit.signature.parameters[0];
    // A derivative named through an object treats that object as a constant.
    if (isLibraryType(self.type, NAME("DifferentialPair")) && self.type->element() == receiver->type) {
        Expr* zero = make(ExprKind::Zero, differentialOf(program_, receiver->type), receiver->span);
        return make(ExprKind::Aggregate, self.type, receiver->span, {receiver, zero});
    }
    if (self.direction == Direction::InOut && !receiver->type->is(TypeKind::Pointer))
        requireAssignable(receiver, concat("changed by the [mutating] method '", fit.target.decl->name, "'"));
    return receiver;
}

void Checker::checkCallRules(const Expr* call, Span nameSpan) {
    Decl* decl = call->target.decl;
    if (decl->errorType && call->span != tried_)
        error(Code::InvalidOperands, call->span, "'", decl->name, "' can throw, so the call needs 'try'");
    if (decl->module->isLibrary && decl->name == NAME("static_assert"))
        checkStaticAssert(call);
    if (call->type->hasError && !decl->type->hasError && isComputed(decl->type) &&
        program_.passedLimit == Limit::None && std::ranges::none_of(call->target.arguments, &Type::hasError))
        error(Code::GenericArguments, nameSpan, "the result of '", decl->name, "', ", quoted(decl->type),
              ", cannot be worked out for these generic arguments");
    if (call->hasReceiver && decl->isRequirement())
        for (const Expr* argument : call->operands.subspan(1))
            requireSameObject(call->operands[0], argument);
    if (!program_.userExtensions.empty())
        for (const Constraint& stated : constraintsOf(program_, decl))
            if (stated.kind == ConstraintKind::Conforms && !stated.isOptional)
                requireConformanceInReach(substitute(program_, stated.subject, call->target),
                                          substitute(program_, stated.bound, call->target), nameSpan);
    if (!call->derivatives.empty()) {
        const DerivativeInfo& info = derivativeInfoOf(program_, decl);
        const bool needsBackward = call->derivatives[0] == Derivative::Backward;
        if (!(needsBackward ? info.isBackward : hasForwardDerivative(program_, decl)))
            error(Code::NotDifferentiable, nameSpan, "'", decl->name, "' is not ",
                  !info.isForward ? ""
                  : needsBackward ? "backward "
                                  : "forward ",
                  "differentiable; mark it [Differentiable] or give it a custom derivative");
    }
    if (scope_->module->isLibrary || !decl->syntax || decl->syntax->attributes.empty())
        return;
    if (const Expr* value = decl->isBitCast() && call->operands.size() == 1 ? call->operands[0] : nullptr;
        value && value->kind == ExprKind::Convert && value->isImplicit &&
        elementOrSelf(value->operands[0]->type)->is(Scalar::F64))
        error(Code::TypeMismatch, value->span, "'", decl->name, "' takes no ", quoted(value->operands[0]->type),
              "; convert it first, or use bit_cast for all 64 bits");
    warnIfDeprecated(decl, nameSpan);
    const bool isDiscarded = call->span == discarded_;

    const syntax::Attribute* legacy = decl->attribute(NAME("__legacy"));
    if (!legacy && !isDiscarded)
        legacy = decl->attribute(NAME("__legacy_result"));
    if (legacy && decl->module->isLibrary)
        sink_->add(Code::LegacyApi, nameSpan,
                   concat("today's slangc rejects this form of '", decl->name, "': ", legacy->arguments[0]->name));
}

} // namespace slanglens::sema
