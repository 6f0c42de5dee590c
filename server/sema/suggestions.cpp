// The names that could stand at a place, for completion and for "did you mean".

#include "library/library.h"
#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool isWritable(Name name) {
    const std::string_view text = name.text();
    const bool isOperator = text.starts_with("operator") && text.size() > 8 &&
                            !std::isalnum(static_cast<unsigned char>(text[8])) && text[8] != '_';
    return name && !text.starts_with('$') && name != NAME("__init") && name != NAME("__subscript") && !isOperator;
}

const std::vector<Completion>& globalNames() {
    static const std::vector<Completion> names = [] {
        std::vector<Completion> all;
        for (const std::string_view name : library::allNames())
            if (isWritable(Name(name)))
                all.push_back({Name(name)});
        for (const std::string& name : builtinTypeNames())
            all.push_back({Name(name)});
        return all;
    }();
    return names;
}

bool looksLikeMacro(std::string_view name) {
    return name.size() > 1 && std::ranges::none_of(name, [](unsigned char letter) { return std::islower(letter); });
}

} // namespace

void Checker::addMemberNames(const Type* type, bool wantsInstance, bool wantsStatic, const NameFilter& isWanted,
                             std::vector<Completion>& names) {
    const size_t first = names.size();
    for (const Facet& facet : facetsOf(program_, type)) {
        const auto nearer = static_cast<ptrdiff_t>(names.size());
        for (Decl* member : facet.container.decl->members) {
            if (!isWanted(member->name.text()) || !isWritable(member->name) ||
                !(isInstanceMember(member) ? wantsInstance : wantsStatic) || !isVisibleFrom(program_, member, scope_))
                continue;
            // A requirement is offered only where nothing meets it.
            const auto known =
                std::ranges::subrange(names.begin() + static_cast<ptrdiff_t>(first), names.begin() + nearer);
            if (!facet.interface || !std::ranges::count(known, member->name, &Completion::name))
                names.push_back({member->name, {member, facet.container.arguments}});
        }
    }
}

void Checker::addNamespaceNames(Decl* space, const NameFilter& isWanted, std::vector<Completion>& names) {
    for (Decl* part : namespacesOf(space)) {
        if (part == program_.library->root) {
            std::ranges::copy_if(globalNames(), std::back_inserter(names),
                                 [&](const Completion& global) { return isWanted(global.name.text()); });
        } else if (part->state->table) {
            for (const auto& [name, decls] : *part->state->table)
                if (isWanted(name.text()) && isWritable(name))
                    for (Decl* decl : decls)
                        if (isVisibleFrom(program_, decl, scope_))
                            names.push_back({name, {decl}});
        }
    }
}

void Checker::addScopeNames(const NameFilter& isWanted, std::vector<Completion>& names) {
    for (size_t index = locals_.size(); index-- > 0;)
        if (isWanted(locals_[index]->name.text()) && isWritable(locals_[index]->name))
            names.push_back({locals_[index]->name, {locals_[index]}, locals_[index]->type});
    for (Decl* scope = scope_; scope->kind != DeclKind::Namespace; scope = scope->parent) {
        for (Decl* parameter : ownGenerics(scope))
            if (isWanted(parameter->name.text()))
                names.push_back({parameter->name, {parameter}});
        if (isTypeContainer(scope) && scope->state->signature != Stage::Working)
            addMemberNames(selfType(program_, scope), true, true, isWanted, names);
    }
}

void Checker::addValueNames(Expr* value, const NameFilter& isWanted, std::vector<Completion>& names) {
    if (Expr* inner = unwrap(value))
        return addValueNames(inner, isWanted, names);
    const Type* type = value->type;
    if (type->is(TypeKind::Pointer))
        return addValueNames(makeDereference(value, value->span), isWanted, names);
    std::vector<std::string> swizzles;
    if (type->is(TypeKind::Vector))
        swizzles = {"x", "y", "z", "w", "xy", "yz", "zw", "xz", "xyz", "xyzw", "r", "g", "b", "a", "rg", "rgb", "rgba"};
    for (int position = 0; position < 16; ++position) {
        if (type->is(TypeKind::Matrix))
            swizzles.push_back(concat("_m", position / 4, position % 4));
        if (type->is(TypeKind::Tuple))
            swizzles.push_back(concat('_', position));
    }
    for (const std::string& text : swizzles)
        if (const Expr* swizzle = isWanted(text) ? makeSwizzle(value, Name(text), value->span) : nullptr)
            names.push_back({Name(text), {}, swizzle->type});
    addMemberNames(type, true, false, isWanted, names);
}

std::vector<Completion> Checker::namesIn(const Operand* base, const NameFilter& isWanted) {
    std::vector<Completion> names;
    if (!base)
        addScopeNames(isWanted, names);
    else if (base->kind == Operand::Kind::Namespaces)
        addNamespaceNames(base->candidates[0].reference.decl, isWanted, names);
    else if (base->kind == Operand::Kind::Type)
        addMemberNames(base->type, false, true, isWanted, names);
    else
        addValueNames(base->value, isWanted, names);
    return names;
}

std::vector<Completion> takeCompletions(Program& program) { return std::exchange(program.completions, {}); }

Operand Checker::complete(const Operand* base, Span span) {
    const NameFilter filter = [](std::string_view) { return true; };
    std::vector<Completion> names = namesIn(base, filter);
    for (Decl* scope = scope_; scope && !base; scope = scope->parent)
        if (scope->kind == DeclKind::Namespace)
            addNamespaceNames(scope, filter, names);
    program_.completions = std::move(names);
    return asOperand(failed(span));
}

const std::string& Checker::nearestIn(Decl* space, Name name) {
    const std::pair<const Decl*, uint32_t> key{space, name.id()};
    if (!program_.nearestNames.contains(key)) {
        NearestWord nearest(name.text());
        std::vector<Completion> names;
        addNamespaceNames(space, [&](std::string_view text) { return nearest.mayBeNear(text); }, names);
        for (const Completion& candidate : names)
            nearest.consider(candidate.name.text());
        program_.nearestNames[key] = nearest.best();
    }
    return program_.nearestNames[key];
}

Operand Checker::reportUnknown(const Operand* base, Name name, Span span, std::string message) {
    // A suggestion looks at every name in scope, so only the first mistakes of a body get one.
    constexpr uint32_t mostSuggestions = 100;
    const Code code = base ? Code::NoMember : Code::UndefinedName;
    NearestWord nearest(name.text());
    if (sink_->failures < mostSuggestions) {
        for (const Completion& candidate :
             namesIn(base, [&](std::string_view text) { return nearest.mayBeNear(text); }))
            nearest.consider(candidate.name.text());
        for (Decl* scope = scope_; scope && !base; scope = scope->parent)
            if (scope->kind == DeclKind::Namespace && !nearestIn(scope, name).empty())
                nearest.consider(nearestIn(scope, name));
    }
    const bool mayBeMacro = code == Code::UndefinedName && looksLikeMacro(name.text());
    message += nearest.hint();
    if (mayBeMacro)
        append(message, nearest.best().empty() ? "; if" : " If", " it is a macro, define it with -D", name,
               "=VALUE or in slanglens.toml");
    Report& report = sink_->add(code, span, std::move(message));
    report.replacement = nearest.best();
    report.undefined = code == Code::UndefinedName ? name : Name();
    report.isReportedOnce = mayBeMacro || (!base && !isBody_);
    return asOperand(failed(span));
}

} // namespace slanglens::sema
