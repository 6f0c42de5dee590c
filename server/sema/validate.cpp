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
    case DeclKind::Struct:
    case DeclKind::Enum: return !inInterface;
    case DeclKind::AssociatedType:
    case DeclKind::Constraint: return inInterface;
    case DeclKind::Constructor:
    case DeclKind::Subscript: return isTypeContainer(parent);
    case DeclKind::EnumCase: return parent->kind == DeclKind::Enum;
    case DeclKind::Variable: return decl->storage != Storage::Field || parent->kind == DeclKind::Struct;
    default: return true;
    }
}

class Validator {
public:
    Validator(Program& program, Decl* decl) : program_(program), decl_(decl), checker_(program, decl) {}

    void run() {
        if (!mayNestIn(decl_, decl_->parent)) {
            const bool isField = decl_->kind == DeclKind::Variable;
            return fail(isField ? "only a struct can have stored fields; use a property, or 'static const'" : "this kind of declaration is not allowed here");
        }
        resolve(program_, decl_);
        recordName(decl_);
        generics();
        if (decl_->kind != DeclKind::Namespace) {
            validateAttributes(program_, decl_);
            validateVisibility(program_, decl_);
            uniqueness();
        }
        if (isTypeContainer(decl_))
            container();
        else if (isOverloadable(decl_))
            function();
        else if (decl_->kind == DeclKind::Variable)
            variable();
        else if (decl_->kind == DeclKind::EnumCase)
            caseValueOf(program_, decl_);
        else if (decl_->kind == DeclKind::StaticAssert)
            checker_.checkExpr(*decl_->syntax->value);
        else if (decl_->kind == DeclKind::Using)
            Checker(program_, decl_->parent).lookup(NAME("$using"));
    }

private:
    void fail(std::string_view message, Span span = {}) { checker_.error(Code::InvalidDeclaration, span ? span : decl_->span, message); }

    void recordName(Decl* decl) {
        const bool isValue = decl->kind == DeclKind::Variable || decl->kind == DeclKind::Parameter || decl->kind == DeclKind::Property || decl->kind == DeclKind::ValueParameter;
        if (decl->syntax && decl->name && !decl->name.text().starts_with('$'))
            checker_.record(decl->syntax->nameSpan, identityRef(program_, decl), isValue ? decl->type : nullptr, true);
    }

    void redeclared(const Decl* later, const Decl* earlier) {
        checker_.error(Code::Redeclaration, later->span, "'", later->name, "' is already ", later->isCallable() ? "defined with these parameters" : "declared in this scope");
        checker_.sink().reports.back().notes.emplace_back(earlier->span, "first declared here");
    }

    void uniqueNames(std::span<Decl* const> list) {
        for (Decl* item : list)
            if (Decl* first = *std::ranges::find(list, item->name, &Decl::name); first != item && item->name)
                redeclared(item, first);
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
            else if (type && !type->hasError && !isEnum(type) && !isAbstract(type) && !(type->is(TypeKind::Scalar) && !isFloat(type->scalar)))
                fail(concat("a generic value must be an integer, a bool or an enum, not ", quoted(type)), parameter->span);
            const Type* fallback = defaultOf(program_, parameter);
            for (const Constraint& constraint : constraintsOf(program_, decl_)) {
                if (constraint.subject->decl != parameter || constraint.kind != ConstraintKind::Conforms)
                    continue;
                if (fallback && !fallback->isGeneric && !constraint.bound->isGeneric && !conformsTo(program_, fallback, constraint.bound))
                    checker_.error(Code::GenericArguments, parameter->span, "the default ", quoted(fallback), " does not conform to ", quoted(constraint.bound));
                const bool isInline = std::ranges::count(parameter->syntax->bases, constraint.span, &syntax::Expr::span) != 0;
                for (const Decl* later : own)
                    if (isInline && later->index > parameter->index && mentions(constraint.bound, later))
                        fail(concat("'", later->name, "' is used before it is declared; reorder the parameters, or use a 'where' clause"), constraint.span);
            }
        }
        constraintsOf(program_, decl_);
    }

    void uniqueness() {
        if (!decl_->name || decl_->kind == DeclKind::Error || decl_->syntax->isBroken)
            return;
        for (Decl* earlier : membersNamed(program_, decl_->parent, decl_->name)) {
            if (earlier == decl_)
                return;
            if (earlier->kind == DeclKind::Error || !earlier->syntax || earlier->syntax->isBroken)
                continue;
            const auto isOpen = [](const Decl* decl) { return decl->syntax->isForward || decl->has(Modifier::Extern); };
            const auto isForTarget = [](const Decl* decl) { return decl->attribute(NAME("__specialized_for_target")) || decl->attribute(NAME("__target_intrinsic")); };
            if (!isOverloadable(earlier) || !isOverloadable(decl_)) {
                if (!isOpen(earlier) && !isOpen(decl_))
                    return redeclared(decl_, earlier);
            } else if (earlier->syntax->body && decl_->syntax->body && !isForTarget(earlier) && !isForTarget(decl_) && !isOpen(earlier) &&
                       earlier->has(Modifier::Postfix) == decl_->has(Modifier::Postfix) && haveSameParameters(program_, earlier, decl_) &&
                       std::ranges::none_of(decl_->parameters, [](const Decl* parameter) { return parameter->type->hasError; })) {
                return redeclared(decl_, earlier);
            }
        }
    }

    /// Whether a value of `type` holds one of the struct being checked.
    bool containsSelf(const Type* type, Set<const Type*>& seen) {
        if (type->is(TypeKind::Array))
            return containsSelf(type->element(), seen);
        const DepthGuard guard(program_);
        if (!isStruct(type) || type->decl->has(Modifier::Class) || guard.isExceeded() || program_.hitDepthLimit || !seen.insert(type).second)
            return false;
        return std::ranges::any_of(fieldsOf(program_, type->decl), [&](Decl* field) {
            const Type* member = fieldType(program_, type, field);
            return member == selfType(program_, decl_) || containsSelf(member, seen);
        });
    }

    void container() {
        const Type* self = selfType(program_, decl_);
        if (decl_->kind == DeclKind::Extension && isInterface(self))
            return fail(concat("an interface cannot be extended; write 'extension<T : ", show(self), "> T'"));
        for (const Base& base : basesOf(program_, decl_)) {
            const bool isFirst = &base == basesOf(program_, decl_).data();
            const bool isBaseStruct = isFirst && decl_->kind == DeclKind::Struct && isStruct(base.type) && decl_->module->languageVersion < 2026;
            if (!isInterface(base.type) && !base.type->hasError && !isBaseStruct && !(decl_->kind == DeclKind::Enum && base.type == decl_->type))
                fail(concat("'", decl_->name, "' cannot inherit from ", quoted(base.type), ", which is not an interface"), base.span);
        }
        if (Set<const Type*> seen; decl_->kind == DeclKind::Struct && !decl_->syntax->type && containsSelf(self, seen))
            checker_.error(Code::RecursiveDefinition, decl_->span, "'", decl_->name, "' contains itself; use a pointer");
        if (decl_->kind != DeclKind::Interface)
            validateConformances(program_, decl_);
    }

    void function() {
        uniqueNames(decl_->parameters);
        const size_t inherited = decl_->kind == DeclKind::Accessor ? decl_->parent->parameters.size() : 0;
        for (Decl* parameter : std::span(decl_->parameters).subspan(inherited)) {
            recordName(parameter);
            initializerOf(program_, parameter);
            if (parameter->type->is(TypeKind::Void) && parameter->name)
                fail("a parameter cannot be 'void'", parameter->span);
        }
        if (decl_->kind == DeclKind::Accessor && decl_->syntax->parameters.size() > (decl_->name == NAME("set")))
            fail("only 'set' takes a parameter, and only one");
        if (decl_->isCallable())
            validateDerivatives(program_, decl_);
    }

    void variable() {
        const Expr* value = initializerOf(program_, decl_);
        if (decl_->type->is(TypeKind::Void))
            fail("a variable cannot be 'void'");
        if (decl_->storage == Storage::Shared && decl_->syntax->value)
            fail("a 'groupshared' variable cannot have an initializer");
        if (decl_->has(Modifier::Ref) || decl_->has(Modifier::Out))
            fail("only a parameter can be 'out', 'inout' or '__ref'");
        if (value && decl_->storage == Storage::Constant && decl_->type->is(TypeKind::Scalar))
            valueOf(program_, identityRef(program_, decl_));
    }

    Program& program_;
    Decl* decl_;
    Checker checker_;
};

} // namespace

void validate(Program& program, Decl* decl) {
    if (decl->syntax && decl->kind != DeclKind::Error) {
        Validator(program, decl).run();
        reportDepthLimit(program, sinkFor(decl), decl->span);
    }
    for (size_t index = 0; index < decl->members.size(); ++index)
        validate(program, decl->members[index]);
}

void validateDeferredUses(Program& program, ModuleState& module) {
    for (size_t index = 0; index < module.deferredUses.size(); ++index) {
        const DeferredUse deferred = module.deferredUses[index];
        Checker checker(program, deferred.scope);
        if (const auto broken = brokenConstraint(program, deferred.use))
            checker.error(Code::GenericArguments, deferred.span, describeBroken(*broken));
    }
    module.deferredUses.clear();
}

} // namespace slanglens::sema
