#include "lower/body.h"

#include <algorithm>
#include <bit>

namespace slanglens::lower {

using sema::StmtKind;

BodyLowering::Location BodyLowering::moveTo(syntax::Span span) {
    const Location previous{origin, lowering_.site};
    if (!span)
        return previous;
    origin = lowering_.originOf(span);
    if (!module()[origin].isLibrary)
        lowering_.site = origin;
    return previous;
}

void BodyLowering::restore(Location location) {
    origin = location.origin;
    lowering_.site = location.site;
}

void BodyLowering::lowerFunction(const Callee& callee, std::span<const Refinement> refinements) {
    callee_ = &callee;
    const sema::Body* body = callee.primitive ? nullptr : sema::bodyOf(program_, callee.decl);
    usage_ = body ? &lowering_.usageOf(*body) : nullptr;
    bindParameters(callee, refinements);
    if (callee.primitive)
        return returnValue(primitive(callee, parameters_));
    if ((!body || lowering_.target == Target::Cuda) && lowerTargetIntrinsic(*callee.decl))
        return;
    if (!body && callee.decl->module->isLibrary)
        unsupported("'", displayName(*callee.decl), "' is not supported in a run");
    if (!body)
        unsupported("'", displayName(*callee.decl), "' cannot run, since nothing defines it");
    if (body->hasErrors)
        unsupported("'", displayName(*callee.decl), "' cannot run, since its body has errors");

    if (callee.decl->kind == sema::DeclKind::Constructor)
        self_ = memoryPlace(callee.signature.result, spill(defaultValue(callee.signature.result)));
    if (callee.errorType)
        store({static_cast<uint32_t>(callee.signature.parameters.size())}, boolean(false));
    statement(body->root);
    if (!isTerminated())
        returnFrom(nullptr);
    addUnreachedSites(body->root);
}

ValueId BodyLowering::lowerInitializer(const Expr& initializer) {
    const OriginId site = lowering_.site;
    const ValueId result = expect(value(initializer), function().result);
    returnValue(result);
    lowering_.site = site;
    return result;
}

void BodyLowering::bindParameters(const Callee& callee, std::span<const Refinement> refinements) {
    const auto next = [&](const sema::Decl* decl) {
        ValueId argument{static_cast<uint32_t>(parameters_.size())};
        const SemaType type = callee.signature.parameters[argument.index].type;
        if (function().parameters[argument.index].direction != ir::Direction::In)
            return parameters_.emplace_back(memoryPlace(type, argument));
        if (const auto known = refinements.empty() ? std::nullopt : refinements[argument.index].known)
            argument = isUnion(type) ? box(unbox(argument, type, *known), type, *known)
                                     : emit(Op::Constant, ir::Module::stringType(), {}, *known);
        return parameters_.emplace_back(holder(decl, type, argument));
    };
    const size_t first = callee.signature.hasThis ? 1 : 0;
    for (size_t index = 0; index < callee.declaredTypes.size(); ++index) {
        const SemaType type = callee.declaredTypes[index];
        const sema::Decl* decl = index < first ? nullptr : callee.decl->parameters[index - first];
        if (!type->is(sema::TypeKind::Pack)) {
            bind(decl, next(decl));
            continue;
        }
        Places parts;
        while (parts.size() < type->arguments.size())
            parts.push_back(next(decl));
        bind(decl, keep({.kind = PlaceKind::Parts, .type = type, .parts = std::move(parts)}));
    }
}

/// Null stands for `this`.
void BodyLowering::bind(const sema::Decl* variable, const Place* place) {
    (variable ? locals_[variable] : self_) = place;
    visible_.push_back(place);
}

const Place* BodyLowering::holder(const sema::Decl* variable, SemaType type, ValueId value) {
    const bool isFunction = type->is(sema::TypeKind::Function);
    return usage_ && usage_->inMemory.contains(variable) && !isFunction ? memoryPlace(type, spill(value))
                                                                        : valuePlace(type, value);
}

void BodyLowering::statement(const Stmt* statement) {
    if (!statement || isTerminated())
        return;
    const bool isLocated = statement->kind != StmtKind::Block && statement->kind != StmtKind::Expression;
    const Location outer = moveTo(isLocated ? statement->span : syntax::Span{});
    if (statement->kind == StmtKind::Break || statement->kind == StmtKind::Continue ||
        statement->kind == StmtKind::Throw)
        probe(*statement);
    switch (statement->kind) {
    case StmtKind::Block: block(*statement); break;
    case StmtKind::Expression: expressionStatement(*statement); break;
    case StmtKind::Declare: declare(*statement); break;
    case StmtKind::If: branch(*statement); break;
    case StmtKind::Loop: loop(*statement); break;
    case StmtKind::Switch: switchOn(*statement); break;
    case StmtKind::Case: unsupported("a 'case' label inside another statement is not supported");
    case StmtKind::Break: jump(breaks_.at(statement->target)); break;
    case StmtKind::Continue: jump(continues_.at(statement->target)); break;
    case StmtKind::Return: returnFrom(statement); break;
    case StmtKind::Discard: unsupported("'discard' is for fragment shaders, and is not supported in a run");
    case StmtKind::Defer: deferred_.push_back(statement->body); break;
    case StmtKind::Throw: raise(value(*statement->value), concrete(statement->value->type)); break;
    case StmtKind::Catch: tryCatch(*statement); break;
    case StmtKind::Unroll: unroll(*statement); break;
    case StmtKind::InlineCuda:
        if (statement->other && lowering_.target == Target::Cpu)
            this->statement(statement->other);
        else
            inlineCuda(statement->text.text(), statement->arguments);
        break;
    }
    restore(outer);
}

void BodyLowering::scoped(const std::function<void()>& contents) {
    const size_t deferred = deferred_.size();
    const size_t visible = visible_.size();
    contents();
    runDeferred(deferred);
    deferred_.resize(deferred);
    visible_.resize(visible);
}

void BodyLowering::block(const Stmt& block) {
    const bool isTarget = usage_->broken.contains(&block);
    if (isTarget)
        breaks_[&block] = {open(Op::Block), deferred_.size()};
    scoped([&] {
        for (const Stmt* inner : block.statements)
            statement(inner);
    });
    if (isTarget)
        close();
}

void BodyLowering::declare(const Stmt& declaration) {
    const sema::Decl* decl = declaration.variable;
    if (decl->storage != sema::Storage::Local)
        return declareStatic(declaration);
    const SemaType type = concrete(decl->type);
    const ValueId initial =
        detachIf(decl->has(sema::Modifier::NoDiff), declaration.value ? value(*declaration.value) : ValueId{});
    probe(declaration, ir::ProbeKind::Value, initial, declaration.value);
    if (!hoisted_.contains(&declaration))
        bind(decl, initial ? holder(decl, type, initial) : memoryPlace(type, variable(types_.stored(type))));
    else if (initial)
        write(locals_[decl], initial);
}

/// Most statics are initialized when the thread starts. One that needs its function's variables waits until here.
void BodyLowering::declareStatic(const Stmt& declaration) {
    if (declaration.variable->storage != sema::Storage::Static || !declaration.value ||
        !mentionsLocal(*declaration.value))
        return;
    const DeclRef variable{declaration.variable, context_.arguments};
    const ValueId flag = globalAddress(lowering_.globalOf(variable).flag);
    open(Op::If, {load(flag)});
    otherwise();
    write(globalPlace(variable, concrete(variable.decl->type)), value(*declaration.value));
    store(flag, boolean(true));
    close();
}

/// Only the side that a constant condition takes is instantiated, which ends recursion on a generic value.
void BodyLowering::branch(const Stmt& statement) {
    const ValueId condition = value(*statement.value);
    probe(statement, ir::ProbeKind::Condition, condition, statement.value);
    const auto side = [&](const Stmt* body) { scoped([&] { this->statement(body); }); };
    if (const auto known = bitsOf(condition))
        return side(*known ? statement.body : statement.other);
    open(Op::If, {condition});
    side(statement.body);
    otherwise();
    side(statement.other);
    close();
}

void BodyLowering::loop(const Stmt& loop) {
    ir::LoopHints hints{.unroll = loop.forcesUnroll || loop.prefersUnroll};
    if (loop.maxIterations)
        hints.maxIterations =
            static_cast<uint32_t>(std::clamp<int64_t>(compileTimeInteger(loop.maxIterations), 0, UINT32_MAX));
    probe(loop);
    const ValueId repeated = open(Op::Loop, {}, std::bit_cast<uint64_t>(hints));
    breaks_[&loop] = {repeated, deferred_.size()};
    if (!loop.testsAfter)
        leaveUnless(loop.value, repeated);
    probeIteration(loop);
    const bool isContinued = usage_->continued.contains(&loop) && !isTerminated();
    if (isContinued)
        continues_[&loop] = {open(Op::Block), deferred_.size()};
    scoped([&] { statement(loop.body); });
    if (isContinued)
        close();
    if (loop.step && !isTerminated())
        value(*loop.step);
    if (loop.testsAfter)
        leaveUnless(loop.value, repeated);
    close();
}

void BodyLowering::leaveUnless(const Expr* condition, ValueId loop) {
    if (!condition || isTerminated())
        return;
    choose(value(*condition), voidType, [&](bool holds) {
        if (!holds)
            leave(loop);
        return ValueId{};
    });
}

/// For each statement of a switch that is a label, whether control enters there.
Values BodyLowering::matchCases(const Stmt& statement) {
    const ValueId selector = value(*statement.value);
    probe(statement, ir::ProbeKind::Condition, selector, statement.value);
    Values matched(statement.statements.size());
    ValueId any = boolean(false);
    for (size_t index = 0; index < matched.size(); ++index) {
        const Stmt& label = *statement.statements[index];
        if (label.kind != StmtKind::Case || !label.value)
            continue;
        matched[index] = binary(Op::Equal, selector, cast(value(*label.value), typeOf(selector)));
        any = binary(Op::Or, any, matched[index]);
    }
    for (size_t index = 0; index < matched.size(); ++index)
        if (statement.statements[index]->kind == StmtKind::Case && !matched[index])
            matched[index] = elementwise(Op::Not, boolType, {any});
    return matched;
}

/// A row of Ifs in one Block. Each section runs if a label of its own matches, or the one before it fell through.
void BodyLowering::switchOn(const Stmt& statement) {
    const Values matched = matchCases(statement);
    const size_t visible = visible_.size();
    breaks_[&statement] = {open(Op::Block), deferred_.size()};
    for (const Stmt* inner : statement.statements) {
        if (inner->kind != StmtKind::Declare || inner->variable->storage != sema::Storage::Local)
            continue;
        const SemaType type = concrete(inner->variable->type);
        bind(inner->variable, memoryPlace(type, variable(types_.stored(type))));
        hoisted_.insert(inner);
    }
    ValueId entered = boolean(false);
    for (size_t next = 0; next < matched.size() && !isTerminated();) {
        for (; next < matched.size() && matched[next]; ++next)
            entered = binary(Op::Or, entered, matched[next]);
        const size_t first = next;
        while (next < matched.size() && !matched[next])
            ++next;
        bool fallsThrough = false;
        choose(entered, voidType, [&](bool runs) {
            if (!runs)
                return ValueId{};
            scoped([&] {
                for (const Stmt* inner : statement.statements.subspan(first, next - first))
                    this->statement(inner);
            });
            fallsThrough = !isTerminated();
            return ValueId{};
        });
        if (!fallsThrough)
            entered = boolean(false);
    }
    close();
    visible_.resize(visible);
}

void BodyLowering::unroll(const Stmt& loop) {
    constexpr int64_t maxRounds = 1 << 16;
    const auto first = loop.value ? integerOf(value(*loop.value)) : 0;
    const auto end = integerOf(value(*loop.step));
    if (!first || !end)
        unsupported("the range of a '$for' must be constant");
    if (*end - *first > maxRounds)
        pastLimit("a '$for' can have at most ", maxRounds, " rounds");
    const SemaType type = concrete(loop.variable->type);
    for (int64_t round = *first; round < *end; ++round)
        scoped([&] {
            moveTo(loop.span); // so that an empty round counts against the limit too
            bind(loop.variable, valuePlace(type, integer(type->scalar, round)));
            statement(loop.body);
        });
}

/// Lowers a copy of each deferred statement past the first `remaining`, latest first.
void BodyLowering::runDeferred(size_t remaining) {
    if (deferred_.size() == remaining || isTerminated())
        return;
    const std::vector<const Stmt*> pending = deferred_;
    while (deferred_.size() > remaining) {
        const Stmt* body = deferred_.back();
        deferred_.pop_back();
        scoped([&] { statement(body); });
    }
    deferred_ = pending;
}

void BodyLowering::jump(Exit exit) {
    runDeferred(exit.deferred);
    leave(exit.block);
}

void BodyLowering::returnFrom(const Stmt* statement) {
    const Expr* result = statement ? statement->value : nullptr;
    const bool givesAddress = result && callee_->decl->kind == sema::DeclKind::Accessor &&
                              callee_->decl->name == NAME("ref") && loweredType(*result) != function().result;
    ValueId returned = !result ? ValueId{} : givesAddress ? addressOf(*result) : value(*result);
    if (statement)
        probe(*statement, ir::ProbeKind::Return, returned, result);
    runDeferred(0);
    if (!returned && callee_->decl->kind == sema::DeclKind::Constructor)
        returned = read(self_);
    returnValue(returned);
}

void BodyLowering::raise(ValueId error, SemaType type) {
    for (size_t index = handlers_.size(); index-- > 0;) {
        const Handler handler = handlers_[index];
        if (handler.variable && !matches(type, handler.variable->type))
            continue;
        if (handler.variable)
            write(handler.variable, convertValue(error, type, handler.variable->type));
        return jump(handler.exit);
    }
    if (!callee_ || !callee_->errorType)
        unsupported("nothing catches this error of type '", sema::show(type), "'");
    const auto failed = static_cast<uint32_t>(callee_->signature.parameters.size());
    store({failed}, boolean(true));
    write(memoryPlace(callee_->errorType, {failed + 1}), convertValue(error, type, callee_->errorType));
    runDeferred(0);
    returnValue({});
}

void BodyLowering::tryCatch(const Stmt& statement) {
    const ValueId whole = open(Op::Block);
    const SemaType type = statement.variable ? concrete(statement.variable->type) : nullptr;
    const Place* error = type ? memoryPlace(type, variable(types_.stored(type))) : nullptr;
    handlers_.push_back({{open(Op::Block), deferred_.size()}, error});
    scoped([&] { this->statement(statement.body); });
    handlers_.pop_back();
    leave(whole);
    close();
    scoped([&] {
        if (error)
            bind(statement.variable, error);
        this->statement(statement.other);
    });
    close();
}

} // namespace slanglens::lower
