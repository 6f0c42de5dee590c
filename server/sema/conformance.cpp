#include "sema/conformance.h"

#include "sema/declarations.h"
#include "sema/inference.h"
#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// The name under which the library files its extensions of this type.
Name extensionKey(const Type* type) {
    switch (type->kind) {
    case TypeKind::Scalar: return Name(scalarName(type->scalar));
    case TypeKind::Vector: return NAME("vector");
    case TypeKind::Matrix: return NAME("matrix");
    case TypeKind::Array: return NAME("Array");
    case TypeKind::Pointer: return NAME("Ptr");
    case TypeKind::Tuple: return NAME("Tuple");
    case TypeKind::Nominal: return type->decl->module->isLibrary ? type->decl->name : Name();
    default: return {};
    }
}

/// The user's extensions that may apply to the type.
std::vector<Decl*> userExtensionsFor(Program& program, const Type* type) {
    const auto keyOf = [](const Type* target) {
        return std::pair<const Decl*, TypeKind>(target->is(TypeKind::Parameter) ? nullptr : target->decl, target->kind);
    };
    std::span<Decl* const> unsorted = std::span(program.userExtensions).subspan(program.sortedExtensions);
    for (; !unsorted.empty() && unsorted[0]->state->signature == Stage::Done; unsorted = unsorted.subspan(1)) {
        program.extensionsByTarget[keyOf(unsorted[0]->type)].push_back(unsorted[0]);
        ++program.sortedExtensions;
    }
    std::vector<Decl*> found = program.extensionsByTarget[{nullptr, TypeKind::Parameter}];
    if (!type->is(TypeKind::Parameter))
        if (const auto own = program.extensionsByTarget.find(keyOf(type)); own != program.extensionsByTarget.end())
            found.insert(found.end(), own->second.begin(), own->second.end());
    found.insert(found.end(), unsorted.begin(), unsorted.end());
    return found;
}

class FacetBuilder {
public:
    FacetBuilder(Program& program, const Type* type, Facets& facets)
        : program_(program), type_(type), facets_(facets) {}

    void build() {
        if (type_->is(TypeKind::Scalar) && type_->value) {
            for (const Facet& facet : facetsOf(program_, scalarType(program_, type_->scalar)))
                if (facet.interface)
                    addInterface(facet.interface, facet.origin);
                else
                    facets_.push_back(facet);
            return;
        }
        addOwn();
        if (type_->isGeneric && !isAbstract(type_))
            for (const Constraint& assumed : std::vector(program_.assumptions))
                if (assumed.subject == type_ && assumed.kind == ConstraintKind::Conforms && !assumed.isOptional)
                    addInterface(assumed.bound, {});
        std::vector<Decl*> extensions = userExtensionsFor(program_, type_);
        if (const Name key = extensionKey(type_))
            std::ranges::copy(libraryExtensions(program_, key), std::back_inserter(extensions));
        addExtensions(extensions, false);
        if (const Type* base = baseStruct(program_, type_))
            for (const Facet& facet : facetsOf(program_, base))
                if (facet.container.decl->kind == DeclKind::Struct || !has(facet.container))
                    facets_.push_back(facet);
        // An extension of every T : I may give the conformance that another needs.
        std::ranges::copy(libraryExtensions(program_, Name()), std::back_inserter(extensions));
        while (addExtensions(extensions, true)) {
        }
        std::ranges::stable_partition(facets_, [](const Facet& facet) { return !facet.interface; });
    }

private:
    bool has(DeclRef container) const {
        return std::ranges::any_of(facets_, [&](const Facet& facet) {
            return facet.container.decl == container.decl &&
                   std::ranges::equal(facet.container.arguments, container.arguments);
        });
    }

    void addInterface(const Type* interface, DeclRef origin) {
        if (interface->is(TypeKind::Conjunction)) {
            for (const Type* part : interface->arguments)
                addInterface(part, origin);
            return;
        }
        if (!isInterface(interface))
            return;
        TypeList arguments(interface->arguments.begin(), interface->arguments.end());
        arguments.push_back(type_);
        const DeclRef container{interface->decl, keep(program_, arguments)};
        if (has(container))
            return;
        facets_.push_back({container, type_, interface, origin});
        addBases(container, origin);
    }

    void addBases(DeclRef container, DeclRef origin) {
        const DepthGuard guard(program_);
        if (!guard.isExceeded())
            for (const Base& base : basesOf(program_, container.decl))
                addInterface(substitute(program_, base.type, container), origin);
    }

    void addOwn() {
        if (isInterface(type_)) {
            addInterface(type_, {});
        } else if (type_->is(TypeKind::Nominal)) {
            facets_.push_back({refOf(type_), type_});
            addBases(refOf(type_), refOf(type_));
            if (isEnum(type_))
                addInterface(libraryType(program_, NAME("__EnumType")), refOf(type_));
        } else if (type_->is(TypeKind::Branch)) {
            for (const Facet& facet : facetsOf(program_, type_->arguments[1]))
                if (facet.interface && conformsTo(program_, type_->arguments[2], facet.interface))
                    addInterface(facet.interface, {});
        } else if (isAbstract(type_)) {
            addStated();
        } else if (type_->is(TypeKind::Array) || type_->is(TypeKind::Tuple)) {
            for (const Name name : {NAME("IDifferentiable"), NAME("IDifferentiablePtrType")})
                if (conformsToLibrary(program_, type_->element(), name))
                    addInterface(libraryType(program_, name), {});
        }
    }

    void addStated() {
        if (type_->is(TypeKind::Parameter) && type_->decl->name == NAME("This"))
            addInterface(namedType(program_, identityRef(program_, type_->decl->parent)), {});
        for (const Constraint& constraint : constraintsAbout(program_, type_)) {
            if (constraint.kind == ConstraintKind::Conforms)
                addInterface(constraint.bound, {});
            if (constraint.kind == ConstraintKind::Equals)
                for (const Facet& facet : facetsOf(program_, constraint.bound))
                    if (facet.interface)
                        addInterface(facet.interface, {});
        }
    }

    bool addExtensions(std::span<Decl* const> extensions, bool ofAnyType) {
        const size_t before = facets_.size();
        for (Decl* extension : extensions) {
            if (extension->state->signature == Stage::Working) {
                ++program_.partialAnswers;
                continue;
            }
            const Type* target = resolve(program_, extension)->type;
            if (target->is(TypeKind::Parameter) != ofAnyType ||
                (!ofAnyType && (target->kind != type_->kind || target->decl != type_->decl)))
                continue;
            if (ofAnyType &&
                std::ranges::any_of(facets_, [&](const Facet& facet) { return facet.container.decl == extension; }))
                continue;
            Inference inference(program_, {extension});
            inference.matchExactly(target, type_);
            const DeclRef applied = inference.solve();
            if (!applied || !isExtended(substitute(program_, target, applied)))
                continue;
            facets_.push_back({applied, type_});
            addBases(applied, applied);
        }
        return facets_.size() > before;
    }

    bool isExtended(const Type* target) const {
        const bool isSamePointee = target->is(TypeKind::Pointer) && target->element() == type_->element();
        const bool isUnsized = target->is(TypeKind::Array) && type_->arguments.size() == 1;
        return target == type_ || isSamePointee || isUnsized;
    }

    Program& program_;
    const Type* type_;
    Facets& facets_;
};

} // namespace

const Facets& facetsOf(Program& program, const Type* type) {
    const bool isCacheable = program.assumptions.empty() || !type->isGeneric;
    if (const auto found = program.facets.find(type); isCacheable && found != program.facets.end())
        return *found->second;
    for (const auto& [pending, partial] : program.facetsInProgress)
        if (pending == type) {
            program.partialAnswers += pending != program.facetsInProgress.back().first;
            return *program.arena.make<Facets>(*partial);
        }
    Facets& facets = *program.arena.make<Facets>();
    const DepthGuard guard(program);
    if (type->is(TypeKind::Error) || guard.isExceeded())
        return facets;
    const uint32_t partialBefore = program.partialAnswers;
    program.facetsInProgress.emplace_back(type, &facets);
    FacetBuilder(program, type, facets).build();
    program.facetsInProgress.pop_back();
    if (isCacheable && program.partialAnswers == partialBefore)
        program.facets[type] = &facets;
    return facets;
}

const Facet* findInterface(Program& program, const Type* type, const Decl* interface) {
    for (const Facet& facet : facetsOf(program, type))
        if (facet.container.decl == interface)
            return &facet;
    return nullptr;
}

bool conformsTo(Program& program, const Type* type, const Type* interface) {
    if (type->hasError || interface->hasError)
        return true;
    if (interface->is(TypeKind::Conjunction))
        return std::ranges::all_of(interface->arguments,
                                   [&](const Type* part) { return conformsTo(program, type, part); });
    if (type->is(TypeKind::Pack))
        return std::ranges::all_of(type->arguments,
                                   [&](const Type* element) { return conformsTo(program, element, interface); });
    if (type->is(TypeKind::Expand))
        return conformsTo(program, type->element(), interface);
    return std::ranges::any_of(facetsOf(program, type), [&](const Facet& facet) {
        return facet.interface == interface || (!facet.interface && facet.self == interface);
    });
}

bool conformsToLibrary(Program& program, const Type* type, Name interface) {
    const Type* wanted = libraryType(program, interface);
    return !type->hasError && !wanted->hasError && conformsTo(program, type, wanted);
}

bool isInReach(const Decl* container, const Type* type, const Module* from) {
    const Module* home = container->module;
    return container->kind != DeclKind::Extension || home->isLibrary || home == from ||
           std::ranges::count(from->imports, home) || (type->decl && type->decl->module == home);
}

const Type* conformerOf(DeclRef requirement) {
    return requirement.arguments[enclosingType(requirement.decl->parent)->generics.size() - 1];
}

std::vector<Member> lookupMember(Program& program, const Type* type, Name name) {
    // A type's own fields and nested types need no facets, which may in turn depend on them.
    if (type->is(TypeKind::Nominal) && !isInterface(type))
        if (const auto own = membersNamed(program, type->decl, name); own.size() == 1 && !isOverloadable(own[0]))
            return {{{own[0], type->arguments}, type}};
    std::vector<Member> found;
    const Facets& facets = facetsOf(program, type);
    // Every name that an extension uses is first looked for in all the others.
    constexpr size_t manyFacets = 64;
    const bool isLong = facets.size() > manyFacets;
    if (isLong && program.absentMembers.contains({&facets, name.id()}))
        return found;
    uint32_t distance = 0;
    for (const Facet& facet : facets) {
        const bool isInheritedConstructor = name == NAME("__init") && facet.self != type;
        for (Decl* decl : membersNamed(program, facet.container.decl, name))
            if (!isInheritedConstructor && (found.empty() || isOverloadable(decl)))
                found.push_back({{decl, facet.container.arguments}, facet.self, distance});
        if (!found.empty() && !isOverloadable(found[0].reference.decl))
            break;
        ++distance;
    }
    if (isLong && found.empty())
        program.absentMembers.emplace(&facets, name.id());
    return found;
}

std::vector<const Type*> conformersOf(Program& program, const Type* interface) {
    std::vector<const Type*> found;
    const auto consider = [&](const Type* type) {
        if (!type->isGeneric && !type->hasError && !isInterface(type) && conformsTo(program, type, interface) &&
            !std::ranges::count(found, type))
            found.push_back(type);
    };
    std::vector<Decl*> pending;
    for (Module* module : program.modules)
        pending.push_back(module->root);
    for (size_t next = 0; next < pending.size(); ++next)
        for (Decl* member : pending[next]->members) {
            if (!member->generics.empty() || !(isTypeContainer(member) || member->kind == DeclKind::Namespace))
                continue;
            pending.push_back(member);
            if (member->kind != DeclKind::Namespace)
                consider(selfType(program, member));
        }
    return found;
}

} // namespace slanglens::sema
