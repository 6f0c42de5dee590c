// What an unqualified name means.

#include "sema/checker.h"
#include "sema/conformance.h"

#include <algorithm>
#include <ranges>

namespace slanglens::sema {
namespace {

/// Outer scopes are still searched after finding only these.
bool leavesSearchOpen(const Candidate& candidate) { return isOverloadable(candidate.reference.decl); }

bool isHeaderOpen(const Decl* container) {
    return container->state->baseStage == Stage::Working || container->state->constraintStage == Stage::Working ||
           std::ranges::any_of(ownGenerics(container),
                               [](const Decl* parameter) { return parameter->state->valueStage == Stage::Working; });
}

bool needsGenericArguments(const Decl* decl) {
    return isTypeDecl(decl) && decl->kind != DeclKind::TypeParameter && !ownGenerics(decl).empty();
}

} // namespace

const std::vector<Decl*>& Checker::namespacesOf(Decl* space) {
    DeclState& state = *space->state;
    if (state.scopeStage != Stage::Pending)
        return state.namespaces;
    state.scopeStage = Stage::Done;
    state.namespaces = {space};
    if (!space->parent) {
        for (Module* imported : space->module->imports)
            state.namespaces.push_back(imported->root);
        if (!space->module->isLibrary)
            state.namespaces.push_back(program_.library->root);
    } else {
        for (Decl* outer : std::vector(namespacesOf(space->parent)))
            for (Decl* namesake : membersNamed(program_, outer, space->name))
                if (namesake->kind == DeclKind::Namespace && namesake != space)
                    state.namespaces.push_back(namesake);
    }
    for (Decl* part : std::vector(state.namespaces)) {
        // A file's own `using` lines are not passed on to its importers.
        if (part->module != space->module && !part->parent)
            continue;
        for (size_t index = 0; index < part->members.size(); ++index) {
            Decl* member = part->members[index];
            if (member->kind != DeclKind::Using)
                continue;
            Checker checker(program_, part);
            const Operand used = checker.checkOperand(*member->syntax->type);
            if (used.kind != Operand::Kind::Namespaces && !used.isError())
                checker.error(Code::InvalidDeclaration, used.span, "'using' takes a namespace");
            else
                for (const Candidate& candidate : used.candidates)
                    for (Decl* seen : std::vector(namespacesOf(candidate.reference.decl)))
                        state.namespaces.push_back(seen);
        }
    }
    return state.namespaces;
}

void Checker::lookupInScope(Decl* scope, Name name, uint32_t distance, std::vector<Candidate>& found) {
    // The namesakes of one scope come together, so the first tells whether they are known.
    const auto add = [&](std::span<Decl* const> decls, uint32_t extra = 0) {
        if (decls.empty() ||
            std::ranges::any_of(found, [&](const Candidate& known) { return known.reference.decl == decls[0]; }))
            return;
        for (Decl* decl : decls)
            found.push_back(
                {.reference = {decl, identityRef(program_, decl->parent).arguments}, .distance = distance + extra});
    };
    if (scope->kind == DeclKind::Namespace) {
        for (size_t index = 0; index < namespacesOf(scope).size(); ++index) {
            Decl* space = namespacesOf(scope)[index];
            add(membersNamed(program_, space, name), space->module == scope->module ? 0
                                                     : space->module->isLibrary     ? 2
                                                                                    : 1);
        }
        return;
    }
    for (Decl* parameter : ownGenerics(scope))
        if (parameter->name == name)
            return add({&parameter, 1});
    if (isTypeContainer(scope) && scope->state->signature != Stage::Working) {
        const Type* self = selfType(program_, scope);
        // While a type's bases are being read, it has only its own members.
        const bool isOpen = isHeaderOpen(scope);
        if (isOpen || self->hasError)
            add(membersNamed(program_, scope, name));
        if (found.empty() || leavesSearchOpen(found[0]))
            if (!isOpen || scope->kind == DeclKind::Interface || scope->kind == DeclKind::Extension)
                for (Candidate& member : memberCandidates(self, nullptr, name)) {
                    member.distance += distance;
                    member.isImplicitMember = true;
                    found.push_back(member);
                }
    }
    const std::vector<Decl*>& outer = scope->state->outerLocals;
    if (const auto local = std::ranges::find(outer.rbegin(), outer.rend(), name, &Decl::name); local != outer.rend())
        add({&*local, 1});
}

std::vector<Candidate> Checker::lookup(Name name) {
    std::vector<Candidate> found;
    for (auto next = locals_.nearest(name, locals_.size()); next; next = locals_.nearest(name, *next)) {
        Decl* local = locals_[*next];
        if (local->kind == DeclKind::Namespace && local->name != name)
            lookupInScope(local, name, 0, found);
        else if (local->name == name)
            found.push_back({{local, identityRef(program_, local->parent).arguments}});
        if (!found.empty() && !leavesSearchOpen(found[0]))
            return found;
    }
    constexpr uint32_t scopeStep = 1000;
    uint32_t distance = 0;
    for (Decl* scope = scope_; scope; scope = scope->parent) {
        lookupInScope(scope, name, distance += scopeStep, found);
        if (!std::ranges::all_of(found, leavesSearchOpen))
            break;
    }
    return found;
}

bool Checker::requireVisible(Decl* decl, Span span) {
    if (isVisibleFrom(program_, decl, scope_))
        return true;
    const bool isPrivate = visibilityOf(decl) == Visibility::Private;
    error(Code::NotVisible, span, "'", decl->name, "' is ",
          isPrivate ? "private to its type" : concat("internal to the module '", decl->module->name, "'"));
    sink_->reports.back().notes.emplace_back(decl->span, "declared here");
    return false;
}

void Checker::warnIfDeprecated(const Decl* decl, Span span) {
    const syntax::Attribute* deprecated = decl->attribute(NAME("deprecated"));
    if (!deprecated || scope_->module->isLibrary)
        return;
    const std::string reason = deprecated->arguments.empty() ? "" : concat(": ", deprecated->arguments[0]->name);
    sink_->add(Code::Deprecated, span, concat("'", decl->name, "' is deprecated", reason)).slangNumber = 31200;
}

Expr* Checker::makeThis(Span span) {
    Decl* owner = scope_;
    if (owner->kind == DeclKind::Variable && owner->storage == Storage::Field)
        return make(ExprKind::This, selfType(program_, owner->parent), span);
    if (!owner->isCallable() || !resolve(program_, owner)->thisType)
        return error(Code::NeedsInstance, span, "there is no 'this' ",
                     enclosingType(owner) ? "in a static member" : "outside a method");
    return capture(nullptr, lambdas_.size(), span);
}

Expr* Checker::makeVariable(DeclRef variable, Span span) {
    Decl* decl = resolve(program_, variable.decl);
    // A generic constant is worked out at once, so that one without end is reported where it is defined.
    if (decl->storage == Storage::Constant && isTypeContainer(decl->parent) && !variable.arguments.empty() &&
        !decl->isRequirement() && std::ranges::none_of(variable.arguments, &Type::isGeneric) &&
        program_.passedLimit == Limit::None && sema::valueOf(program_, variable) == program_.error &&
        reportPassedLimit(program_, *sink_, decl->module == scope_->module ? decl->span : span))
        return failed(span);
    Expr* expr = make(ExprKind::Variable, substitute(program_, decl->type, variable), span);
    expr->target = variable;
    const bool isConst = decl->isReadOnly() || decl->direction == Direction::ConstRef;
    expr->isAssignable = !isConst && decl->storage != Storage::Uniform && decl->storage != Storage::Constant;
    return expr;
}

Expr* Checker::throughValue(Expr* object, Expr* use) {
    return object && isExistential(object->type) ? make(ExprKind::Sequence, use->type, use->span, {object, use}) : use;
}

Expr* Checker::receiverOf(const Candidate& candidate, Span span) {
    Expr* receiver = candidate.receiver;
    if (!receiver && candidate.isImplicitMember) {
        const Probe probe(*this);
        receiver = makeThis(span);
        receiver->isImplicit = true;
        if (probe.failed() || !(receiver->type == canonical(program_, candidate.self) ||
                                conformsTo(program_, receiver->type, candidate.self)))
            receiver = nullptr;
    }
    if (!receiver)
        return error(Code::NeedsInstance, span, "'", candidate.reference.decl->name,
                     "' is not static, so it needs an object");
    return toBase(receiver, candidate.self);
}

Operand Checker::operandOf(std::vector<Candidate> candidates, Span span, Span nameSpan) {
    const auto isHidden = [&](const Candidate& candidate) {
        return !isVisibleFrom(program_, candidate.reference.decl, scope_);
    };
    if (candidates.size() > 1 && !std::ranges::all_of(candidates, isHidden))
        std::ranges::stable_partition(candidates, std::not_fn(isHidden));
    const Candidate first = candidates[0];
    Decl* decl = first.reference.decl;
    if (isOverloadable(decl) || decl->kind == DeclKind::Namespace) {
        // A function does not hide a type of its name.
        const DeclRef last = candidates.back().reference;
        const bool isAlsoType =
            decl->kind == DeclKind::Function && isTypeDecl(last.decl) && !needsGenericArguments(last.decl);
        std::erase_if(candidates, [&](const Candidate& other) { return other.reference.decl->kind != decl->kind; });
        if (decl->kind == DeclKind::Namespace)
            record(nameSpan, {decl}, nullptr);
        return {.kind = isOverloadable(decl) ? Operand::Kind::Functions : Operand::Kind::Namespaces,
                .type = isAlsoType ? namedType(program_, last) : nullptr,
                .candidates = std::move(candidates),
                .span = span,
                .nameSpan = nameSpan};
    }
    if (decl->kind == DeclKind::Error || !requireVisible(decl, nameSpan))
        return asOperand(failed(span));
    if (candidates.size() > 1 && candidates[1].distance == first.distance && !isHidden(candidates[1])) {
        Decl* other = candidates[1].reference.decl;
        if (other->parent != decl->parent && !isOverloadable(other) &&
            definitionOf(program_, other) != definitionOf(program_, decl))
            return asOperand(error(Code::Ambiguous, nameSpan, "'", decl->name,
                                   "' is declared in more than one place that is in scope"));
    }
    warnIfDeprecated(decl, nameSpan);
    if (needsGenericArguments(decl))
        return {.kind = Operand::Kind::GenericType, .candidates = {first}, .span = span, .nameSpan = nameSpan};
    if (isTypeDecl(decl)) {
        const Type* type = namedType(program_, first.reference);
        record(nameSpan, first.reference, type);
        Operand named = asOperand(type, span);
        named.opened = type->is(TypeKind::Associated) ? first.receiver : nullptr;
        return named;
    }
    Expr* value = nullptr;
    const Type* type = substitute(program_, resolve(program_, decl)->type, first.reference);
    if (!type) {
        return asOperand(failed(span));
    } else if (decl->kind == DeclKind::ValueParameter || decl->kind == DeclKind::EnumCase) {
        const Type* constant = sema::valueOf(program_, first.reference);
        value =
            knownInteger(constant) ? makeInteger(type, constant->value, span) : make(ExprKind::CompileTime, type, span);
        value->subject = constant;
        value->target = first.reference;
    } else if (isInstanceMember(decl)) {
        Expr* receiver = receiverOf(first, nameSpan);
        if (receiver->kind == ExprKind::Error)
            return asOperand(receiver);
        value = decl->kind == DeclKind::Property ? makeStorage(first.reference, receiver, {}, span)
                                                 : makeField(receiver, decl, span);
    } else if (decl->kind == DeclKind::Property) {
        value = makeStorage(first.reference, nullptr, {}, span);
    } else if (decl->storage == Storage::Local) {
        value = capture(decl, lambdas_.size(), span);
    } else {
        value = throughValue(first.receiver, makeVariable(first.reference, span));
    }
    record(nameSpan, first.reference, value->type);
    return asOperand(value);
}

Operand Checker::undefinedName(Name name, Span span) {
    if (name == syntax::completionMarker)
        return complete(nullptr, span);
    for (Decl* scope = scope_; scope; scope = scope->parent)
        if (isTypeContainer(scope) && scope->state->signature != Stage::Working && selfType(program_, scope)->hasError)
            return asOperand(failed(span));
    // What is broken may have declared it, and one mistake gets one error.
    const bool isBroken =
        scope_->syntax &&
        (scope_->syntax->isBroken || (isBody_ && scope_->syntax->body && syntax::isBroken(*scope_->syntax->body)));
    // In `f(x)`, the parameter's name is read as its type.
    const auto isUntyped = [&](const Decl* parameter) {
        return !parameter->name && parameter->syntax && parameter->syntax->type &&
               parameter->syntax->type->name == name;
    };
    constexpr int mostRemembered = 100;
    const bool isRepeated =
        isBody_ && std::ranges::count(sink_->reports | std::views::take(mostRemembered), name, &Report::undefined);
    if (stateOf(scope_->module).hasMissingImport || isBroken || isRepeated || hasNamelessLocal_ ||
        (isBody_ && std::ranges::any_of(scope_->parameters, isUntyped)))
        return asOperand(failed(span));
    if (Expr* early = sink_->failures < mostRemembered ? earlyUse(name, span) : nullptr)
        return asOperand(early);
    return reportUnknown(nullptr, name, span, concat("'", name, "' is not defined"));
}

Operand Checker::checkName(const syntax::Expr& syntax) {
    std::vector<Candidate> found;
    if (syntax.kind == syntax::ExprKind::GlobalName) {
        lookupInScope(scope_->module->root, syntax.name, 0, found);
    } else if (Decl* container = syntax.name == NAME("This") ? enclosingType(scope_) : nullptr) {
        return asOperand(selfType(program_, container), syntax.span);
    } else {
        found = lookup(syntax.name);
    }
    return found.empty() ? undefinedName(syntax.name, syntax.anchorSpan())
                         : operandOf(std::move(found), syntax.span, syntax.anchorSpan());
}

bool Checker::namesTypeOrGeneric(const syntax::Expr& syntax) {
    if (const auto known = readings_.find(&syntax); known != readings_.end())
        return known->second;
    const Probe probe(*this);
    const Operand operand = checkOperand(syntax);
    return readings_[&syntax] = operand.kind == Operand::Kind::Type || operand.kind == Operand::Kind::GenericType ||
                                operand.kind == Operand::Kind::Functions;
}

Operand Checker::checkOperand(const syntax::Expr& syntax) {
    using enum syntax::ExprKind;
    switch (syntax.kind) {
    case Error: return asOperand(failed(syntax.span));
    case Integer:
    case Float:
    case Bool:
    case String:
    case NullPointer:
    case None: return asOperand(checkLiteral(syntax));
    case This: return asOperand(makeThis(syntax.span));
    case Name:
    case GlobalName: return checkName(syntax);
    case Member:
    case StaticMember:
    case Arrow: return checkMember(syntax);
    case Generic: return checkGeneric(syntax);
    case Call: return checkCall(syntax);
    case Index: return checkIndex(syntax);
    case Prefix:
    case Postfix: return asOperand(checkUnary(syntax));
    case Binary: return checkBinary(syntax);
    case Assign: return asOperand(checkAssign(syntax));
    case Conditional: return asOperand(checkConditional(syntax));
    case Cast: {
        const Operand target = checkOperand(*syntax.left);
        return asOperand(
            makeCall(target.kind == Operand::Kind::GenericType ? asOperand(typeOf(target), target.span) : target,
                     ExprList{checkExpr(*syntax.right)}, syntax.span));
    }
    case Paren: return checkOperand(*syntax.left);
    case Tuple: return checkTuple(syntax);
    case InitializerList:
        return asOperand(make(ExprKind::Pack, makeType(program_, TypeKind::InitializerList), syntax.span,
                              checkAll(syntax.arguments)));
    case Is:
    case As: return asOperand(checkTypeTest(syntax));
    case Try: return asOperand(checkTry(syntax));
    case NoDiff: return checkNoDiff(syntax);
    case Expand: return checkExpand(syntax);
    case Each: return checkEach(syntax);
    case New:
    case Assembly: {
        const Operand made = syntax.left
                                 ? checkOperand(*syntax.left)
                                 : asOperand(function_.result ? function_.result : program_.voidType, syntax.span);
        const Type* type = made.kind == Operand::Kind::Value ? made.value->type : typeOf(made);
        if (syntax.kind == New && !type->hasError && !(isStruct(type) && type->decl->has(Modifier::Class)))
            return asOperand(error(Code::InvalidOperands, syntax.span, "'new' makes only a class; leave it out"));
        Expr* value = make(ExprKind::Unsupported, type, syntax.span);
        value->text = syntax.kind == New ? NAME("'new'") : NAME("SPIR-V assembly");
        return asOperand(value);
    }
    case Lambda: return asOperand(checkLambda(syntax));
    case PointerType:
    case FunctionType:
    case ModifiedType: return checkTypeForm(syntax);
    case Ambiguous: return checkOperand(namesTypeOrGeneric(*syntax.arguments[0]) ? *syntax.left : *syntax.right);
    }
    return asOperand(failed(syntax.span));
}

} // namespace slanglens::sema
