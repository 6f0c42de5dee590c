// Chooses among the functions that a name stands for.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/inference.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

using Progress = Fit::Progress;

/// How many arguments each parameter takes; fewer entries than parameters if the last are left out. Nothing if there
/// are too many arguments.
std::optional<std::vector<size_t>> distribute(const Signature& signature, size_t firstParameter, Exprs arguments) {
    const auto parameters = std::span(signature.parameters).subspan(firstParameter);
    auto packsLeft = static_cast<size_t>(std::ranges::count_if(parameters, isPack, &SignatureParameter::type));
    size_t plainLeft = parameters.size() - packsLeft;
    std::vector<size_t> counts;
    for (const SignatureParameter& parameter : parameters) {
        size_t count = 1;
        if (!isPack(parameter.type)) {
            if (arguments.empty() && !packsLeft)
                break;
            --plainLeft;
        } else {
            const bool isSized =
                parameter.type->is(TypeKind::Pack) && (arguments.empty() || !isPack(arguments[0]->type));
            count = isSized ? parameter.type->arguments.size()
                            : (arguments.size() - std::min(plainLeft, arguments.size())) / packsLeft;
            --packsLeft;
        }
        if (count > arguments.size())
            return std::nullopt;
        counts.push_back(count);
        arguments = arguments.subspan(count);
    }
    return arguments.empty() ? std::optional(counts) : std::nullopt;
}

/// A quick test that spares most overloads the work of resolving their signatures.
bool mayTake(const Decl* function, size_t count) {
    if (std::ranges::any_of(function->generics, [](const Decl* parameter) { return parameter->has(Modifier::Pack); }))
        return true;
    const auto& parameters = function->parameters;
    return count == parameters.size() || (count < parameters.size() && parameters[count]->hasWrittenValue());
}

int specificity(const Type* type) {
    if (type->is(TypeKind::Parameter))
        return 0;
    int total = 1;
    for (const Type* argument : type->arguments)
        total += specificity(argument);
    return total;
}

int64_t rankOf(Program& program, Decl* decl) {
    for (const Name name : {NAME("__overload_rank"), NAME("OverloadRank")})
        if (const syntax::Attribute* rank = decl->attribute(name))
            return knownInteger(attributeInteger(program, decl, *rank, 0)).value_or(0);
    return 0;
}

/// Whether whatever `narrow` takes, `wide` takes too.
bool accepts(Program& program, const Fit& wide, const Fit& narrow) {
    Decl* decl = wide.target.decl;
    if (decl->parameters.size() != narrow.target.decl->parameters.size())
        return false;
    Inference inference(program, wide.candidate->reference);
    for (const Decl* parameter : decl->parameters)
        inference.matchExactly(parameter->type, narrow.target.decl->parameters[parameter->index]->type);
    return static_cast<bool>(inference.solve());
}

/// Negative if `a` is the better of two applicable candidates, and zero if neither is.
int compare(Program& program, const Fit& a, const Fit& b) {
    if (a.cost != b.cost)
        return a.cost - b.cost;
    const auto key = [&](const Fit& fit) {
        Decl* decl = fit.target.decl;
        int shape = 0;
        for (const Decl* parameter : decl->parameters)
            shape += decl->module->isLibrary ? specificity(parameter->type) : 0;
        const bool isGeneric = !ownGenerics(decl).empty();
        const auto isDouble = [](const SignatureParameter& parameter) {
            return elementOrSelf(parameter.type)->is(Scalar::F64);
        };
        const auto doubles = decl->module->isLibrary ? std::ranges::count_if(fit.signature.parameters, isDouble) : 0;
        const bool isBare = !decl->hasWrittenBody();
        return std::tuple(decl->isRequirement(), decl->isRequirement() && isBare, decl->module->isLibrary,
                          -rankOf(program, decl), doubles, isGeneric, -static_cast<int>(decl->members.size()),
                          fit.candidate->distance, isGeneric ? -shape : 0, ownGenerics(decl).size(),
                          decl->has(Modifier::Extern), isBare);
    };
    if (const auto order = key(a) <=> key(b); order != 0)
        return order < 0 ? -1 : 1;
    // Of two that differ only in their constraints, the stricter wins.
    const auto shapeOf = [](const Fit& fit) {
        return fit.target.decl->parameters.empty() ? 0 : specificity(fit.target.decl->parameters[0]->type);
    };
    return shapeOf(a) != shapeOf(b)
               ? 0
               : static_cast<int>(accepts(program, a, b)) - static_cast<int>(accepts(program, b, a));
}

} // namespace

int Checker::argumentCost(Expr* argument, const Type* type, Direction direction) {
    const Conversion conversion = classify(argument, type);
    if (!conversion)
        return cost::impossible;
    // What cannot be passed by reference loses to any overload that can take it.
    return conversion.cost + (mayWrite(direction) && conversion.cost != 0 ? cost::general : 0) +
           (mayWrite(direction) && !argument->isAssignable);
}

Fit Checker::tryCandidate(const Candidate& candidate, const Operand& callee, Exprs arguments) {
    Fit fit{.candidate = &candidate, .target = candidate.reference};
    Decl* decl = candidate.reference.decl;
    const bool isDerivative = !callee.derivatives.empty();
    // A type or a field may have taken the name of a constructor or an operator.
    if (!isOverloadable(decl) || (!isDerivative && !mayTake(decl, arguments.size())))
        return fit;
    resolve(program_, decl);
    fit.arguments.assign(arguments.begin(), arguments.end());
    const bool isGeneric = !ownGenerics(decl).empty();
    fit.signature =
        signatureOf(program_, isGeneric ? identityRef(program_, decl) : candidate.reference, callee.derivatives);
    // A derivative takes the object as its first argument, unless it was named through one.
    const size_t first =
        fit.signature.hasThis && (!isDerivative || candidate.receiver ||
                                  (candidate.isImplicitMember && arguments.size() < fit.signature.parameters.size()));
    auto counts = distribute(fit.signature, first, arguments);
    const auto isComplete = [&] {
        return counts &&
               (counts->size() + first == fit.signature.parameters.size() ||
                (!isDerivative && mayTake(decl, counts->size()) && decl->parameters[counts->size()]->syntax->value));
    };
    if (!isComplete())
        return fit;

    fit.progress = Progress::WrongGenerics;
    if (isGeneric || callee.genericArguments) {
        Inference inference(program_, candidate.reference);
        bool isSolved = !callee.genericArguments || inference.give(*callee.genericArguments);
        size_t next = 0;
        for (size_t index = 0; isSolved && index < counts->size(); ++index) {
            const Type* pattern = fit.signature.parameters[first + index].type;
            if (isPack(pattern)) {
                inference.match(pattern, packOf(program_, arguments.subspan(next, (*counts)[index])));
            } else {
                fit.arguments[next] = adaptToPattern(arguments[next], pattern);
                // A variable that is written keeps its type, so the other arguments must follow it.
                if (mayWrite(fit.signature.parameters[first + index].direction) &&
                    fit.arguments[next]->type->is(TypeKind::Scalar) && pattern->is(TypeKind::Parameter))
                    inference.matchExactly(pattern, fit.arguments[next]->type);
                else
                    inference.match(pattern, fit.arguments[next]->type);
            }
            next += (*counts)[index];
        }
        const DeclRef solved = isSolved ? inference.solve() : DeclRef();
        if (!solved) {
            fit.explain = inference.explanation();
            return fit;
        }
        fit.target = solved;
        fit.signature = signatureOf(program_, solved, callee.derivatives);
        counts = distribute(fit.signature, first, arguments);
        if (!isComplete()) {
            fit.progress = Progress::WrongCount;
            return fit;
        }
    }

    fit.progress = Progress::WrongTypes;
    fit.counts = std::move(*counts);
    fit.firstParameter = first;
    size_t next = 0;
    for (size_t index = 0; index < fit.counts.size(); ++index) {
        const SignatureParameter& parameter = fit.signature.parameters[first + index];
        const Exprs taken = Exprs(fit.arguments).subspan(next, fit.counts[index]);
        const Types wanted = isPack(parameter.type) ? elementsOf(program_, parameter.type) : Types(&parameter.type, 1);
        next += taken.size();
        if (isPack(parameter.type) && packOf(program_, taken) == parameter.type)
            continue;
        for (size_t element = 0; element < std::max(taken.size(), wanted.size()); ++element) {
            const int price = taken.size() == wanted.size()
                                  ? argumentCost(taken[element], wanted[element], parameter.direction)
                                  : cost::impossible;
            if (price >= cost::impossible) {
                fit.wrongArgument = taken.empty() ? nullptr : taken[element];
                fit.wantedType = taken.size() == wanted.size() ? wanted[element] : parameter.type;
                return fit;
            }
            fit.cost += price;
        }
    }
    fit.progress =
        seesEverything || isVisibleFrom(program_, decl, scope_) ? Progress::Applicable : Progress::NotVisible;
    return fit;
}

Expr* Checker::adaptToPattern(Expr* argument, const Type* pattern) {
    if (!pattern->isGeneric)
        return argument;
    if (argument->kind == ExprKind::FunctionValue && !pattern->is(TypeKind::Function) &&
        (isInterface(pattern) || !facetsOf(program_, pattern).empty()))
        return wrapFunction(argument);
    if (pattern->is(TypeKind::Function))
        if (Expr* function = lambdaFunction(argument, nullptr))
            return function;
    Expr* inner =
        pattern->is(TypeKind::Parameter) || pattern->decl == argument->type->decl ? nullptr : unwrap(argument);
    return inner ? inner : argument;
}

Fit Checker::chooseOverload(const Operand& callee, Exprs arguments, const Candidate** rival) {
    // Trying a candidate must leave no trace.
    const Probe probe(*this);
    Fit best;
    const Candidate* tied = nullptr;
    for (const Candidate& candidate : callee.candidates) {
        Fit fit = tryCandidate(candidate, callee, arguments);
        int order = static_cast<int>(best.progress) - static_cast<int>(fit.progress);
        if (!best.candidate)
            order = -1;
        else if (order == 0 && fit.progress == Progress::Applicable)
            order = compare(program_, fit, best);
        if (order < 0) {
            best = std::move(fit);
            tied = nullptr;
        } else if (order == 0 && fit.progress == Progress::Applicable && !best.target.decl->module->isLibrary &&
                   !best.target.decl->isRequirement() &&
                   definitionOf(program_, best.target.decl) != definitionOf(program_, fit.target.decl) &&
                   !(best.target.decl->parent == fit.target.decl->parent &&
                     haveSameParameters(program_, best.target.decl, fit.target.decl))) {
            tied = &candidate;
        }
    }
    if (rival)
        *rival = tied;
    return best;
}

} // namespace slanglens::sema
