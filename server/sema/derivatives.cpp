// Which functions have derivatives, and the custom ones that attributes attach to them.

#include "sema/derivatives.h"

#include "sema/checker.h"
#include "sema/conformance.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// A way to attach one function to another.
struct Association {
    std::string_view attribute;
    std::string_view reverseAttribute;
    std::string_view noun;
    DeclRef DerivativeInfo::* slot;
    std::optional<Derivative> derivative;
};

constexpr Association associations[] = {
    {"ForwardDerivative", "ForwardDerivativeOf", "forward derivative", &DerivativeInfo::forward, Derivative::Forward},
    {"BackwardDerivative", "BackwardDerivativeOf", "backward derivative", &DerivativeInfo::backward,
     Derivative::Backward},
    {"PrimalSubstitute", "PrimalSubstituteOf", "primal substitute", &DerivativeInfo::primalSubstitute, std::nullopt},
};

const syntax::Attribute* findAttribute(const Decl& decl, std::string_view name) {
    if (decl.syntax)
        for (const syntax::Attribute* attribute : decl.syntax->attributes)
            if (attribute->name == name && attribute->arguments.size() == 1)
                return attribute;
    return nullptr;
}

bool hasMethod(const Operand& callee) {
    return std::ranges::any_of(callee.candidates,
                               [](const Candidate& candidate) { return isInstanceMember(candidate.reference.decl); });
}

Operand calledOn(Expr* receiver, Operand callee) {
    for (Candidate& candidate : callee.candidates)
        candidate.receiver = receiver;
    return callee;
}

/// A function with exactly this signature that calls `callee`, whose parameters need conversions.
DeclRef adapt(Program& program, Decl* original, const Signature& signature, const Operand& callee, Span span) {
    Decl* adapter = synthesize(program.arena, DeclKind::Function, original->name, original, span);
    adapter->type = signature.result;
    for (const SignatureParameter& parameter : signature.parameters)
        addParameter(program, adapter, parameter.name, parameter.type)->direction = parameter.direction;
    synthesizeBody(program, adapter, [&](Checker& checker) {
        const ExprList values = checker.parameterValues();
        const bool isMethod = signature.hasThis && hasMethod(callee);
        return checker.makeCall(isMethod ? calledOn(values[0], callee) : callee, Exprs(values).subspan(isMethod), span);
    });
    return identityRef(program, adapter);
}

enum class Match : uint8_t { None, Converting, Exact };

/// How the function that `call` reaches with the last `count` parameters of `wanted` fits that signature.
Match matchOf(Program& program, const Signature& wanted, const Expr& call, size_t count,
              const Association& association) {
    const Signature found = signatureOf(program, call.target);
    if (found.hasThis > wanted.hasThis || found.parameters.size() != count + found.hasThis)
        return Match::None;
    const auto mine = std::span(wanted.parameters).last(count);
    const auto theirs = std::span(found.parameters).last(count);
    const auto passing = [](const SignatureParameter& parameter) {
        return parameter.direction == Direction::Out || parameter.direction == Direction::InOut ? parameter.direction
                                                                                                : Direction::In;
    };
    // What a backward derivative returns is ignored.
    if (!std::ranges::equal(mine, theirs, {}, passing, passing) ||
        (found.result != wanted.result && association.derivative != Derivative::Backward))
        return Match::None;
    if (found.result == wanted.result &&
        std::ranges::equal(mine, theirs, {}, &SignatureParameter::type, &SignatureParameter::type))
        return Match::Exact;
    return !found.hasThis || found.parameters[0].type == wanted.parameters[0].type ? Match::Converting : Match::None;
}

/// Calls `callee` as if from the derivative of `original`, and gives what that call reaches.
DeclRef bindCustom(Program& program, Checker& checker, Decl* original, Operand callee, const Association& association,
                   Span span) {
    const std::vector<Derivative> derivatives(association.derivative.has_value(),
                                              association.derivative.value_or(Derivative::Forward));
    const Signature signature = signatureOf(program, identityRef(program, original), derivatives);
    if (callee.isError())
        return {};
    if (callee.kind != Operand::Kind::Functions) {
        checker.error(Code::DerivativeMismatch, span, "[", association.attribute, "] takes a function");
        return {};
    }
    ExprList arguments;
    for (const SignatureParameter& parameter : signature.parameters) {
        arguments.push_back(checker.make(ExprKind::Zero, parameter.type, span));
        arguments.back()->isAssignable = true;
    }
    if (signature.hasThis && hasMethod(callee)) {
        callee = calledOn(checker.make(ExprKind::Zero, original->thisType, span), callee);
        callee.candidates[0].receiver->isAssignable = true;
        arguments.erase(arguments.begin());
    }
    const Types own = identityRef(program, original).arguments.last(ownGenerics(original).size());
    const Decl* mutating = nullptr;
    for (const bool givesGenerics : {false, true}) {
        if (givesGenerics && (own.empty() || callee.genericArguments))
            break;
        if (givesGenerics)
            callee.genericArguments.emplace(own.begin(), own.end());
        Checker::Probe probe(checker);
        const Expr* call = checker.makeCall(callee, arguments, span);
        if (probe.failed() && probe.sink.reports.empty())
            return {};
        if (probe.failed() || call->kind != ExprKind::Call)
            continue;
        const Match match = matchOf(program, signature, *call, arguments.size(), association);
        if (match == Match::None)
            continue;
        probe.commit();
        if (association.derivative && call->hasReceiver && call->target.decl->attribute(NAME("mutating")) &&
            !original->module->isLibrary)
            mutating = call->target.decl;
        else
            return match == Match::Exact ? call->target : adapt(program, original, signature, callee, span);
    }
    if (mutating)
        checker.error(Code::DerivativeMismatch, span, "the custom derivative '", mutating->name,
                      "' cannot be [mutating]");
    else
        checker.error(Code::DerivativeMismatch, span, "the ", association.noun, " of '", original->name,
                      "' must have the signature '", show(signature), "'");
    return {};
}

/// The functions that the provider's `...Of` attribute names.
std::vector<Decl*> namedOriginals(Checker& checker, const syntax::Attribute& attribute) {
    const syntax::Expr* name = attribute.arguments[0];
    const Operand named = checker.checkOperand(name->kind == syntax::ExprKind::Generic ? *name->left : *name);
    std::vector<Decl*> originals;
    if (named.kind == Operand::Kind::Functions)
        for (const Candidate& candidate : named.candidates)
            originals.push_back(candidate.reference.decl);
    else if (!named.isError())
        checker.error(Code::DerivativeMismatch, attribute.span, "[", attribute.name, "] takes a function");
    return originals;
}

/// `provider` as the custom derivative of `original`, or nothing. Reports go to `sink`.
DeclRef bindProvider(Program& program, Decl* original, Decl* provider, const Association& association, Span span,
                     Sink& sink) {
    Checker checker(program, resolve(program, original));
    const Checker::Probe probe(checker);
    Operand callee{.kind = Operand::Kind::Functions, .span = span};
    Decl* container = enclosingType(original);
    if (container && isTypeContainer(provider->parent))
        callee.candidates = checker.memberCandidates(selfType(program, container), nullptr, provider->name);
    std::erase_if(callee.candidates, [&](const Candidate& candidate) { return candidate.reference.decl != provider; });
    if (callee.candidates.empty())
        callee.candidates.push_back({{provider, identityRef(program, provider->parent).arguments}});
    checker.seesEverything = true;
    const DeclRef bound = bindCustom(program, checker, original, callee, association, span);
    sink.reports = probe.sink.reports;
    return bound;
}

void findCustom(Program& program, Decl* function, const Association& association, DerivativeInfo& info) {
    if (const syntax::Attribute* attribute = findAttribute(*function, association.attribute)) {
        Checker checker(program, function);
        info.*association.slot = bindCustom(program, checker, function, checker.checkOperand(*attribute->arguments[0]),
                                            association, attribute->span);
        // A broken one is reported once, here.
        info.isForward |= association.derivative != Derivative::Backward;
        info.isBackward |= association.derivative != Derivative::Forward;
        return;
    }
    const auto providers = program.derivativeProviders.find(function->name);
    for (Decl* provider : providers == program.derivativeProviders.end() ? std::vector<Decl*>() : providers->second) {
        const syntax::Attribute* attribute = findAttribute(*provider, association.reverseAttribute);
        if (!attribute)
            continue;
        Checker checker(program, provider);
        const Checker::Probe probe(checker);
        Sink ignored;
        if (std::ranges::count(namedOriginals(checker, *attribute), function))
            if (const DeclRef bound = bindProvider(program, function, provider, association, attribute->span, ignored))
                info.*association.slot = bound;
    }
}

} // namespace

void assumeDerivatives(Decl* function, const DerivativeInfo& model) {
    function->state->derivatives =
        std::make_unique<DerivativeInfo>(DerivativeInfo{.isForward = model.isForward, .isBackward = model.isBackward});
}

const DerivativeInfo& derivativeInfoOf(Program& program, Decl* function) {
    if (function->state->derivatives)
        return *function->state->derivatives;
    DerivativeInfo& info = *(function->state->derivatives = std::make_unique<DerivativeInfo>());
    resolve(program, function);

    info.isAssumed =
        function->isMarked(NAME("TreatAsDifferentiable")) || function->isMarked(NAME("HasTrivialForwardDerivative"));
    info.isBackward = info.isAssumed || function->isMarked(NAME("Differentiable")) ||
                      function->isMarked(NAME("BackwardDifferentiable")) ||
                      function->isMarked(NAME("MaybeDifferentiable"));
    info.isForward = info.isBackward || function->isMarked(NAME("ForwardDifferentiable"));
    for (const Association& association : associations)
        findCustom(program, function, association, info);
    info.isBackward |= static_cast<bool>(info.backward);
    info.isForward |= info.forward || info.isBackward;
    if (info.primalSubstitute) {
        const DerivativeInfo& substitute = derivativeInfoOf(program, info.primalSubstitute.decl);
        info.isForward |= substitute.isForward;
        info.isBackward |= substitute.isBackward;
    }
    return info;
}

bool hasDifferentiableAttribute(const Decl& function) {
    return function.attribute(NAME("Differentiable")) || function.attribute(NAME("BackwardDifferentiable")) ||
           function.attribute(NAME("ForwardDifferentiable"));
}

bool hasForwardDerivative(Program& program, Decl* function) {
    const DerivativeInfo& info = derivativeInfoOf(program, function);
    return info.isForward && (!info.backward || info.forward || info.isAssumed || info.primalSubstitute ||
                              hasDifferentiableAttribute(*function));
}

Name derivativeTargetName(const Decl& function) {
    for (const Association& association : associations)
        if (const syntax::Attribute* attribute = findAttribute(function, association.reverseAttribute)) {
            const syntax::Expr* name = attribute->arguments[0];
            return name->kind == syntax::ExprKind::Generic ? name->left->name : name->name;
        }
    return {};
}

void validateDerivatives(Program& program, Decl* function) {
    Checker checker(program, function);
    if (derivativeInfoOf(program, function).isForward && !function->module->isLibrary)
        for (const Decl* parameter : function->parameters)
            if (parameter->direction == Direction::ConstRef && !parameter->has(Modifier::NoDiff) &&
                conformsToLibrary(program, parameter->type, NAME("IDifferentiable")))
                checker.error(
                    Code::InvalidDeclaration, parameter->span,
                    "a differentiable parameter cannot be '__constref'; pass it by value, or mark it 'no_diff'");
    for (const Association& association : associations) {
        const syntax::Attribute* direct = findAttribute(*function, association.attribute);
        if (direct && function->isRequirement() && !function->syntax->body)
            checker.error(Code::DerivativeMismatch, direct->span,
                          "an interface requirement cannot have a custom derivative");
        const syntax::Attribute* attribute = findAttribute(*function, association.reverseAttribute);
        if (!attribute)
            continue;
        const std::vector<Decl*> originals = namedOriginals(checker, *attribute);
        Sink misfits;
        const auto bound = std::ranges::find_if(originals, [&](Decl* original) {
            return static_cast<bool>(bindProvider(program, original, function, association, attribute->span, misfits));
        });
        const syntax::Expr* name = attribute->arguments[0];
        if (!originals.empty())
            checker.record((name->kind == syntax::ExprKind::Generic ? name->left : name)->anchorSpan(),
                           {bound == originals.end() ? originals[0] : *bound}, nullptr);
        if (bound == originals.end())
            std::ranges::copy(misfits.reports, std::back_inserter(checker.sink().reports));
        else if ((*bound)->isRequirement() && !(*bound)->syntax->body)
            checker.error(Code::DerivativeMismatch, attribute->span,
                          "an interface requirement cannot have a custom derivative");
        else if (const syntax::Attribute* own = findAttribute(**bound, association.attribute);
                 own && (derivativeInfoOf(program, *bound).*association.slot).decl != function)
            checker.error(Code::DerivativeMismatch, attribute->span, "'", (*bound)->name, "' already has [", own->name,
                          "]");
    }
}

} // namespace slanglens::sema
