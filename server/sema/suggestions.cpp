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

void Checker::addMemberNames(const Type* type, bool wantsInstance, bool wantsStatic, std::vector<Completion>& names) {
    const size_t first = names.size();
    for (const Facet& facet : facetsOf(program_, type)) {
        const auto nearer = static_cast<ptrdiff_t>(names.size());
        for (Decl* member : facet.container.decl->members) {
            if (!isWritable(member->name) || !(isInstanceMember(member) ? wantsInstance : wantsStatic) ||
                !isVisibleFrom(program_, member, scope_))
                continue;
            // A requirement is offered only where nothing meets it.
            const auto known =
                std::ranges::subrange(names.begin() + static_cast<ptrdiff_t>(first), names.begin() + nearer);
            if (!facet.interface || !std::ranges::count(known, member->name, &Completion::name))
                names.push_back({member->name, {member, facet.container.arguments}});
        }
    }
}

void Checker::addNamespaceNames(Decl* space, std::vector<Completion>& names) {
    for (Decl* part : namespacesOf(space)) {
        if (part == program_.library->root) {
            names.insert(names.end(), globalNames().begin(), globalNames().end());
        } else if (part->state->table) {
            for (const auto& [name, decls] : *part->state->table)
                for (Decl* decl : decls)
                    if (isWritable(name) && isVisibleFrom(program_, decl, scope_))
                        names.push_back({name, {decl}});
        }
    }
}

std::vector<Completion> Checker::namesInScope() {
    std::vector<Completion> names;
    for (size_t index = locals_.size(); index-- > 0;)
        if (isWritable(locals_[index]->name))
            names.push_back({locals_[index]->name, {locals_[index]}, locals_[index]->type});
    for (Decl* scope = scope_; scope; scope = scope->parent) {
        if (scope->kind == DeclKind::Namespace) {
            addNamespaceNames(scope, names);
            continue;
        }
        for (Decl* parameter : ownGenerics(scope))
            names.push_back({parameter->name, {parameter}});
        if (isTypeContainer(scope) && scope->state->signature != Stage::Working)
            addMemberNames(selfType(program_, scope), true, true, names);
    }
    return names;
}

std::vector<Completion> Checker::namesIn(const Operand& base) {
    std::vector<Completion> names;
    if (base.kind == Operand::Kind::Namespaces) {
        addNamespaceNames(base.candidates[0].reference.decl, names);
        return names;
    }
    if (base.kind == Operand::Kind::Type) {
        addMemberNames(base.type, false, true, names);
        return names;
    }
    if (Expr* inner = unwrap(base.value))
        return namesIn(asOperand(inner));
    const Type* type = base.value->type;
    if (type->is(TypeKind::Pointer))
        return namesIn(asOperand(makeDereference(base.value, base.span)));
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
        if (const Expr* swizzle = makeSwizzle(base.value, Name(text), base.span))
            names.push_back({Name(text), {}, swizzle->type});
    addMemberNames(type, true, false, names);
    return names;
}

Expr* Checker::reportUnknown(Code code, Span span, std::string message, Name name,
                             const std::vector<Completion>& known) {
    NearestWord nearest(name.text());
    for (const Completion& candidate : known)
        nearest.consider(candidate.name.text());
    const bool mayBeMacro = code == Code::UndefinedName && looksLikeMacro(name.text());
    message += nearest.hint();
    if (mayBeMacro)
        append(message, nearest.best().empty() ? "; if" : " If", " it is a macro, define it with -D", name,
               "=VALUE or in slanglens.toml");
    Report& report = sink_->add(code, span, std::move(message));
    report.replacement = nearest.best();
    report.undefined = code == Code::UndefinedName ? name : Name();
    report.mayBeMacro = mayBeMacro;
    return failed(span);
}

} // namespace slanglens::sema
