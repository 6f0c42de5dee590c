// A lambda is a struct that holds what it captures and has an operator().

#include "sema/checker.h"
#include "sema/derivatives.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// Makes the closure conform to the function interface that its operator() fits.
void conformToFunction(Program& program, Decl* closure, Decl* call, bool isDifferentiable) {
    TypeList parameters;
    for (const Decl* parameter : call->parameters)
        parameters.push_back(parameter->type);
    const Name interface = isDifferentiable ? NAME("IDifferentiableFunc") : NAME("IFunc");
    closure->state->bases = {
        {libraryType(program, interface, {call->type, packType(program, parameters)}), closure->span}};
    program.facets.erase(call->thisType);
}

} // namespace

Decl* Checker::makeClosure(Span span) {
    Decl* closure = synthesize(program_.arena, DeclKind::Struct, NAME("$lambda"), scope_, span);
    closure->state->isSynthesized = true;
    Decl* call = synthesize(program_.arena, DeclKind::Function, NAME("operator()"), closure, span);
    call->thisType = selfType(program_, closure);
    addMember(closure, call);
    return call;
}

Expr* Checker::capture(Decl* local, size_t depth, Span span) {
    const auto isCaptured = [&] {
        auto position = locals_.find(local->name, lambdas_[depth - 1].firstLocal);
        while (position && locals_[*position] != local)
            position = locals_.find(local->name, *position);
        return position.has_value();
    };
    if (depth == 0 || (local && !isCaptured())) {
        if (local)
            return makeVariable({local}, span);
        Expr* self = make(ExprKind::This, scope_->thisType, span);
        const bool isClass = scope_->thisType->decl && scope_->thisType->decl->has(Modifier::Class);
        self->isAssignable = scope_->direction != Direction::In || scope_->kind == DeclKind::Constructor || isClass;
        return self;
    }
    Lambda& lambda = lambdas_[depth - 1];
    std::vector<Decl*>& fields = lambda.closure->state->fields;
    const auto index = static_cast<size_t>(std::ranges::find(lambda.captures, local) - lambda.captures.begin());
    if (index == fields.size()) {
        lambda.captures.push_back(local);
        Decl* field = fields.emplace_back(
            synthesize(program_.arena, DeclKind::Variable, local ? local->name : NAME("this"), lambda.closure, span));
        field->storage = Storage::Field;
        field->index = static_cast<uint32_t>(index);
        field->type = local ? local->type : scope_->thisType;
    }
    return makeField(make(ExprKind::This, lambda.call->thisType, span), fields[index], span);
}

Expr* Checker::checkLambda(const syntax::Expr& syntax) {
    Decl* call = makeClosure(syntax.span);
    const syntax::Decl& written = *syntax.decl;
    const size_t firstCall = sink_->calls.size();
    lambdas_.push_back({call->parent, call, locals_.size(), {}});
    FunctionContext outer = std::exchange(function_, {written.type ? checkType(*written.type) : nullptr});
    call->state->body = std::make_unique<CheckedBody>();
    Body& body = call->state->body->body;
    {
        const LocalScope scope(*this);
        for (const syntax::Decl* parameter : written.parameters) {
            Decl* local = declareLocal(*parameter, parameter->type ? checkType(*parameter->type) : program_.error,
                                       program_.arena);
            local->index = static_cast<uint32_t>(call->parameters.size());
            call->parameters.push_back(local);
        }
        body.root = checkBlock(syntax::statementsOf(*written.body));
    }
    body.revision = ++program_.revisions;
    body.calls.assign(sink_->calls.begin() + static_cast<ptrdiff_t>(firstCall), sink_->calls.end());
    call->type = function_.result ? function_.result : program_.voidType;
    function_ = std::move(outer);
    conformToFunction(program_, call->parent, call, false);

    const std::vector<Decl*> captures = std::move(lambdas_.back().captures);
    lambdas_.pop_back();
    ExprList values;
    for (Decl* captured : captures)
        values.push_back(capture(captured, lambdas_.size(), syntax.span));
    return make(ExprKind::Aggregate, call->thisType, syntax.span, values);
}

Expr* Checker::wrapFunction(Expr* function) {
    if (!function->subject) {
        Decl* call = makeClosure(function->span);
        call->type = function->type->element();
        for (const Type* type : function->type->arguments.subspan(1))
            addParameter(program_, call, Name(concat("p", call->parameters.size())), type);
        const DerivativeInfo& info = derivativeInfoOf(program_, function->target.decl);
        assumeDerivatives(call, info);
        synthesizeBody(program_, call, [&](Checker& inner) {
            Expr* forwarded = inner.make(ExprKind::Call, call->type, function->span, inner.parameterValues());
            forwarded->target = function->target;
            forwarded->derivatives = function->derivatives;
            inner.sink().calls.push_back(forwarded);
            return forwarded;
        });
        conformToFunction(program_, call->parent, call, info.isBackward);
        function->subject = call->thisType;
    }
    return make(ExprKind::Aggregate, function->subject, function->span);
}

Expr* Checker::lambdaFunction(Expr* lambda, const Type* wanted) {
    if (!isStruct(lambda->type) || lambda->type->decl->name != NAME("$lambda") ||
        !lambda->type->decl->state->fields.empty())
        return nullptr;
    Decl* call = lambda->type->decl->members[0];
    TypeList parts{call->type};
    for (const Decl* parameter : call->parameters)
        parts.push_back(parameter->type);
    const Type* type = intern(program_, {.kind = TypeKind::Function, .arguments = parts});
    if (wanted && wanted != type)
        return nullptr;
    Decl* function = synthesize(program_.arena, DeclKind::Function, NAME("$lambda"), scope_, lambda->span);
    function->type = call->type;
    for (const Decl* parameter : call->parameters)
        addParameter(program_, function, parameter->name, parameter->type);
    synthesizeBody(program_, function, [&](Checker& inner) {
        return inner.callValue(inner.make(ExprKind::Aggregate, lambda->type, lambda->span), inner.parameterValues(),
                               lambda->span);
    });
    Expr* value = make(ExprKind::FunctionValue, type, lambda->span);
    value->target = identityRef(program_, function);
    return value;
}

} // namespace slanglens::sema
