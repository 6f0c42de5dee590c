// The rules that a declaration must follow.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/derivatives.h"
#include "sema/inference.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool mayNestIn(const Decl* decl, const Decl* parent) {
    const bool inNamespace = parent->kind == DeclKind::Namespace;
    const bool inInterface = parent->kind == DeclKind::Interface;
    switch (decl->kind) {
    case DeclKind::Namespace:
    case DeclKind::Extension:
    case DeclKind::Interface:
    case DeclKind::Import:
    case DeclKind::Include:
    case DeclKind::Module:
    case DeclKind::Implementing: return inNamespace;
    case DeclKind::TypeAlias:
    case DeclKind::Struct:
    case DeclKind::Enum: return !inInterface;
    case DeclKind::AssociatedType:
    case DeclKind::Constraint: return inInterface;
    case DeclKind::Constructor:
    case DeclKind::Subscript: return isTypeContainer(parent);
    case DeclKind::EnumCase: return parent->kind == DeclKind::Enum;
    case DeclKind::Variable:
        return decl->storage != Storage::Field || parent->kind == DeclKind::Struct ||
               (parent->kind == DeclKind::Extension && decl->has(Modifier::Extern));
    default: return true;
    }
}

class Validator {
public:
    Validator(Program& program, Decl* decl) : program_(program), decl_(decl), checker_(program, decl) {}

    void run() {
        if (!mayNestIn(decl_, decl_->parent)) {
            const bool isField = decl_->kind == DeclKind::Variable;
            return fail(isField ? "only a struct can have stored fields; use a property, or 'static const'"
                                : "this kind of declaration is not allowed here");
        }
        resolve(program_, decl_);
        recordName(decl_);
        generics();
        if (decl_->kind != DeclKind::Namespace) {
            if (decl_->kind != DeclKind::Variable) {
                validateAttributes(program_, checker_, decl_);
                validateModifiers(checker_, decl_);
            }
            validateVisibility(program_, decl_);
            uniqueness();
        }
        if (isTypeContainer(decl_))
            container();
        else if (isOverloadable(decl_))
            function();
        else if (decl_->kind == DeclKind::Variable)
            validateVariable(program_, checker_, decl_, initializerOf(program_, decl_));
        else if (decl_->kind == DeclKind::EnumCase)
            caseValueOf(program_, decl_);
        else if (decl_->kind == DeclKind::StaticAssert)
            checker_.checkExpr(*decl_->syntax->value);
        else if (decl_->kind == DeclKind::Using)
            Checker(program_, decl_->parent).lookup(NAME("$using"));
    }

private:
    void fail(std::string_view message, Span span = {}) {
        checker_.error(Code::InvalidDeclaration, span ? span : decl_->span, message);
    }

    void recordName(Decl* decl) {
        const bool isValue = decl->kind == DeclKind::Variable || decl->kind == DeclKind::Parameter ||
                             decl->kind == DeclKind::Property || decl->kind == DeclKind::ValueParameter;
        if (decl->syntax && decl->name && !decl->name.text().starts_with('$'))
            checker_.record(decl->syntax->nameSpan, identityRef(program_, decl), isValue ? decl->type : nullptr, true);
    }

    void redeclared(const Decl* later, const Decl* earlier) {
        checker_.error(Code::Redeclaration, later->span, "'", later->name, "' is already ",
                       later->isCallable() ? "defined with these parameters" : "declared in this scope");
        checker_.sink().reports.back().notes.emplace_back(earlier->span, "first declared here");
    }

    void uniqueNames(std::span<Decl* const> list) {
        if (list.size() < 2)
            return;
        Map<Name, const Decl*> firsts;
        for (const Decl* item : list)
            if (const auto [first, isNew] = firsts.try_emplace(item->name, item); !isNew && item->name)
                redeclared(item, first->second);
    }

    void generics() {
        if (decl_->kind == DeclKind::Namespace)
            return;
        const auto own = ownGenerics(decl_);
        uniqueNames(own);
        bool followsPack = false;
        for (Decl* parameter : own) {
            const Type* type = resolve(program_, parameter)->type;
            recordName(parameter);
            if (followsPack && !parameter->has(Modifier::Pack))
                fail("a pack must be the last of the generic parameters", parameter->span);
            followsPack |= parameter->has(Modifier::Pack);
            if (parameter->kind == DeclKind::ValueParameter && !parameter->syntax->type && !parameter->syntax->value)
                fail("a generic value needs a type, as in 'let N : int'", parameter->span);
            else if (type && !type->hasError && !isEnum(type) && !isAbstract(type) && !type->isIntegerOrBool())
                fail(concat("a generic value must be an integer, a bool or an enum, not ", quoted(type)),
                     parameter->span);
            const Type* fallback = defaultOf(program_, parameter);
            for (const Constraint& constraint : constraintsOf(program_, decl_)) {
                if (constraint.subject->decl != parameter || constraint.kind != ConstraintKind::Conforms)
                    continue;
                if (fallback && decl_->kind != DeclKind::Function && !fallback->isGeneric &&
                    !constraint.bound->isGeneric && !conformsTo(program_, fallback, constraint.bound))
                    checker_.error(Code::GenericArguments, parameter->span, "the default ", quoted(fallback),
                                   " does not conform to ", quoted(constraint.bound));
                const bool isInline =
                    std::ranges::count(parameter->syntax->bases, constraint.span, &syntax::Expr::span) != 0;
                for (const Decl* later : own)
                    if (isInline && later->index > parameter->index && mentions(constraint.bound, later))
                        fail(concat("'", later->name,
                                    "' is used before it is declared; reorder the parameters, or use a 'where' clause"),
                             constraint.span);
            }
        }
        constraintsOf(program_, decl_);
    }

    /// Whether two functions cannot both stand, if they have the same parameters.
    bool clashes(Decl* earlier) {
        const bool differsInResult = ownGenerics(decl_).empty() && resolve(program_, earlier)->type != decl_->type &&
                                     !decl_->type->hasError && !decl_->isRequirement();
        return decl_->kind != DeclKind::Accessor && ((earlier->syntax->body && decl_->syntax->body) || differsInResult);
    }

    /// The declarations of this name that it may clash with, in order.
    std::span<Decl* const> rivals() {
        const auto namesakes = membersNamed(program_, decl_->parent, decl_->name);
        if (namesakes.size() < 2 || !isOverloadable(decl_) || !isOverloadable(namesakes[0]))
            return namesakes;
        const auto shapeOf = [&, first = namesakes[0]](Decl* function) {
            TypeList types;
            for (const Decl* parameter : resolve(program_, function)->parameters)
                types.push_back(parameter->type->isGeneric ? program_.voidType : parameter->type);
            return intern(program_, {.kind = TypeKind::Function, .decl = first, .arguments = types});
        };
        const Type* shape = shapeOf(decl_);
        if (!program_.overloadsByShape.contains(shape))
            for (Decl* other : std::vector(namesakes.begin(), namesakes.end()))
                if (const Type* key = isOverloadable(other) ? shapeOf(other) : nullptr)
                    program_.overloadsByShape[key].push_back(other);
        return program_.overloadsByShape[shape];
    }

    void uniqueness() {
        if (!decl_->name || decl_->kind == DeclKind::Error || decl_->syntax->isBroken)
            return;
        for (Decl* earlier : rivals()) {
            if (earlier == decl_)
                return;
            if (earlier->kind == DeclKind::Error || !earlier->syntax || earlier->syntax->isBroken)
                continue;
            const auto isOpen = [](const Decl* decl) { return decl->syntax->isForward || decl->has(Modifier::Extern); };
            const auto isForTarget = [](const Decl* decl) {
                return decl->attribute(NAME("__specialized_for_target")) || decl->attribute(NAME("__target_intrinsic"));
            };
            if (!isOverloadable(earlier) || !isOverloadable(decl_)) {
                if (!isOpen(earlier) && !isOpen(decl_))
                    return redeclared(decl_, earlier);
            } else if (clashes(earlier) && !isForTarget(earlier) && !isForTarget(decl_) && !isOpen(earlier) &&
                       earlier->has(Modifier::Postfix) == decl_->has(Modifier::Postfix) &&
                       haveSameParameters(program_, earlier, decl_) &&
                       std::ranges::none_of(decl_->parameters,
                                            [](const Decl* parameter) { return parameter->type->hasError; })) {
                return redeclared(decl_, earlier);
            }
        }
    }

    /// Whether a value of `type` holds one of `self`.
    bool holdsValueOf(const Type* type, const Type* self, Set<const Type*>& seen) {
        while (type->is(TypeKind::Array))
            type = type->element();
        if (type == self)
            return true;
        return nestingOf(program_, type).kind == Nesting::Kind::Cyclic && seen.insert(type).second &&
               std::ranges::any_of(fieldsOf(program_, type->decl), [&](Decl* field) {
                   return holdsValueOf(fieldType(program_, type, field), self, seen);
               });
    }

    void containment(const Type* self) {
        Set<const Type*> seen;
        for (Decl* field : fieldsOf(program_, decl_)) {
            const Type* type = field->type;
            nestingOf(program_, type);
            if (program_.passedLimit != Limit::None && type->isGeneric && program_.passedLimit != Limit::Steps) {
                program_.passedLimit = Limit::None;
                checker_.error(Code::RecursiveDefinition, field->span, "'", field->name,
                               "' holds ever larger forms of '", decl_->name, "', without end");
                return;
            }
            if (holdsValueOf(type, self, seen)) {
                checker_.error(Code::RecursiveDefinition, decl_->span, "'", decl_->name,
                               "' contains itself; use a pointer");
                return;
            }
        }
        nestingOf(program_, self);
    }

    void container() {
        const Type* self = selfType(program_, decl_);
        if (decl_->kind == DeclKind::Extension)
            extension(self);
        for (const Base& base : basesOf(program_, decl_)) {
            const bool isFirst = &base == basesOf(program_, decl_).data();
            const bool isBaseStruct = isFirst && decl_->kind == DeclKind::Struct && isStruct(base.type) &&
                                      decl_->module->languageVersion < 2026;
            if (!isInterface(base.type) && !base.type->hasError && !isBaseStruct &&
                !(decl_->kind == DeclKind::Enum && base.type == decl_->type))
                fail(concat("'", decl_->name, "' cannot inherit from ", quoted(base.type),
                            ", which is not an interface"),
                     base.span);
        }
        if (isStruct(self) && self->decl == decl_ && !decl_->has(Modifier::Class))
            containment(self);
        if (decl_->kind != DeclKind::Interface)
            validateConformances(program_, decl_);
    }

    /// The rules that depend on what a function is a member of.
    void placement() {
        if (decl_->kind == DeclKind::Accessor && decl_->name == NAME("set") && !decl_->parameters.empty()) {
            const Decl* value = decl_->parameters.back();
            if (value->type != decl_->parent->type && !value->type->hasError && !decl_->parent->type->hasError)
                fail(concat("the new value must be a ", quoted(decl_->parent->type)), value->span);
        }
        if (decl_->kind == DeclKind::Accessor && decl_->isRequirement() && decl_->hasWrittenBody() &&
            !std::ranges::all_of(decl_->parent->members, &Decl::hasWrittenBody))
            fail("either every accessor of a requirement has a default body, or none has");
        if (decl_->kind == DeclKind::Constructor && decl_->isRequirement() && decl_->hasWrittenBody())
            fail("an interface's constructor cannot have a body");
        if (decl_->kind == DeclKind::Constructor && decl_->parent->kind == DeclKind::Extension &&
            decl_->parameters.empty() && !decl_->module->isLibrary && isStruct(decl_->type))
            fail("a constructor without parameters goes in the struct itself, not in an extension");
        if (decl_->has(Modifier::Override) && decl_->thisType && decl_->kind == DeclKind::Function &&
            std::ranges::none_of(lookupMember(program_, decl_->thisType, decl_->name),
                                 [](const Member& member) { return member.reference.decl->isRequirement(); }))
            fail(concat("'", decl_->name, "' is marked 'override', but no interface of ", quoted(decl_->thisType),
                        " has it"));
    }

    void extension(const Type* self) {
        if (isInterface(self))
            return fail(concat("an interface cannot be extended; write 'extension<T : ", show(self), "> T'"));
        const std::vector<Constraint>& constraints = constraintsOf(program_, decl_);
        if (self->is(TypeKind::Parameter) && constraints.empty())
            return fail("an extension of every type needs a constraint, as in 'extension<T : I> T'");
        for (Decl* parameter : ownGenerics(decl_)) {
            const auto isStated = [&](const Constraint& stated) {
                return stated.subject->decl == parameter ? stated.kind != ConstraintKind::Conforms
                                                         : stated.bound && mentions(stated.bound, parameter);
            };
            if (!self->hasError && !mentions(self, parameter) && !defaultOf(program_, parameter) &&
                std::ranges::none_of(constraints, isStated))
                fail(
                    concat("'", parameter->name, "' does not appear in the extended type, so it can never be inferred"),
                    parameter->span);
        }
    }

    void function() {
        uniqueNames(decl_->parameters);
        bool followsDefault = false;
        const size_t inherited = decl_->kind == DeclKind::Accessor ? decl_->parent->parameters.size() : 0;
        for (Decl* parameter : std::span(decl_->parameters).subspan(inherited)) {
            recordName(parameter);
            initializerOf(program_, parameter);
            if (parameter->syntax) {
                validateAttributes(program_, checker_, parameter);
                validateModifiers(checker_, parameter);
            }
            const bool hasDefault = parameter->hasWrittenValue();
            if (parameter->type->is(TypeKind::Void) && parameter->name)
                fail("a parameter cannot be 'void'", parameter->span);
            else if (hasDefault && parameter->has(Modifier::Out))
                fail("an 'out' or 'inout' parameter cannot have a default", parameter->span);
            else if (followsDefault && !hasDefault && !isPack(parameter->type) && parameter->syntax &&
                     !parameter->syntax->semantic)
                fail(concat("'", parameter->name, "' needs a default, since an earlier parameter has one"),
                     parameter->span);
            followsDefault |= hasDefault;
        }
        placement();
        if (decl_->kind == DeclKind::Accessor && decl_->syntax->parameters.size() > (decl_->name == NAME("set")))
            fail("only 'set' takes a parameter, and only one");
        if (decl_->isCallable())
            validateDerivatives(program_, decl_);
    }

    Program& program_;
    Decl* decl_;
    Checker checker_;
};

} // namespace

void validate(Program& program, Decl* decl) {
    if (decl->kind == DeclKind::Error)
        return;
    if (decl->syntax) {
        Validator(program, decl).run();
        reportPassedLimit(program, sinkFor(decl), decl->span);
    }
    for (size_t index = 0; index < decl->members.size(); ++index)
        validate(program, decl->members[index]);
}

void validateDeferredUses(Program& program, ModuleState& module) {
    for (size_t index = 0; index < module.deferredUses.size(); ++index) {
        const DeferredUse deferred = module.deferredUses[index];
        Checker checker(program, deferred.scope);
        std::ranges::copy(deferred.assumptions, std::back_inserter(program.assumptions));
        if (const auto broken = brokenConstraint(program, deferred.use))
            checker.error(Code::GenericArguments, deferred.span, describeBroken(*broken));
    }
    module.deferredUses.clear();
}

} // namespace slanglens::sema
