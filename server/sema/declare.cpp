// From syntax to Decls. Nothing here looks at a type.

#include "sema/declarations.h"
#include "sema/derivatives.h"

#include <algorithm>
#include <cctype>

namespace slanglens::sema {
namespace {

Storage storageOf(const Decl& variable) {
    const bool isGlobal = variable.parent->kind == DeclKind::Namespace;
    const bool isConst = variable.isReadOnly() || variable.has(Modifier::Constexpr);
    if (variable.has(Modifier::GroupShared) && !(isConst && variable.has(Modifier::Static) && variable.syntax->value))
        return Storage::Shared;
    if (variable.has(Modifier::Static) || variable.has(Modifier::Global))
        return isConst ? Storage::Constant : Storage::Static;
    if (isGlobal)
        return isConst && variable.syntax->value && !variable.has(Modifier::Uniform) ? Storage::Constant
                                                                                     : Storage::Uniform;
    return isTypeContainer(variable.parent) ? Storage::Field : Storage::Local;
}

bool isInsideBody(const Decl* decl) {
    return decl->parent && (decl->parent->isCallable() || isInsideBody(decl->parent));
}

void enter(Decl* container, Decl* member) {
    if (!container->state->table)
        container->state->table = std::make_unique<Map<Name, std::vector<Decl*>>>();
    (*container->state->table)[member->name].push_back(member);
}

void addParameters(Program& program, Decl* function, syntax::List<syntax::Decl> parameters) {
    for (const syntax::Decl* written : parameters) {
        Decl* parameter = declare(program, program.arena, *written, function);
        parameter->index = static_cast<uint32_t>(function->parameters.size());
        function->parameters.push_back(parameter);
    }
}

void declareParameters(Program& program, Decl* decl) {
    if (decl->kind == DeclKind::Accessor)
        addParameters(program, decl,
                      decl->parent->syntax ? decl->parent->syntax->parameters : syntax::List<syntax::Decl>());
    if (decl->syntax)
        addParameters(program, decl, decl->syntax->parameters);
    if (decl->kind == DeclKind::Accessor && decl->name == NAME("set") && decl->syntax->parameters.empty())
        addParameter(program, decl, NAME("newValue"), nullptr);
}

void declareGenerics(Program& program, Decl* decl) {
    std::vector<Decl*> own;
    for (const syntax::Decl* parameter : decl->syntax->genericParameters)
        own.push_back(declare(program, program.arena, *parameter, decl));
    if (decl->kind == DeclKind::Interface)
        own.push_back(synthesize(program.arena, DeclKind::TypeParameter, NAME("This"), decl, decl->span));
    if (!own.empty())
        setGenerics(program, decl, own);
}

Decl* namespaceIn(Program& program, const syntax::Decl& syntax, Decl* container) {
    if (!container->module->isLibrary || container->parent)
        for (Decl* member : membersNamed(program, container, syntax.name))
            if (member->kind == DeclKind::Namespace)
                return member;
    Decl* space = synthesize(program.arena, DeclKind::Namespace, syntax.name, container, syntax.nameSpan);
    space->syntax = &syntax;
    addMember(container, space);
    return space;
}

void noteFunction(Program& program, Decl* function) {
    if (const Name original = derivativeTargetName(*function))
        program.derivativeProviders[original].push_back(function);
    if (!function->module->isLibrary && function->name.text().starts_with("operator"))
        program.userOperators.insert(function->name);
}

} // namespace

Decl* synthesize(Arena& arena, DeclKind kind, Name name, Decl* parent, Span span) {
    Decl* decl = arena.make<Decl>();
    decl->kind = kind;
    decl->name = name;
    decl->span = span;
    decl->parent = parent;
    decl->state = arena.make<DeclState>();
    decl->state->signature = Stage::Done;
    if (parent) {
        decl->module = parent->module;
        decl->generics = parent->generics;
    }
    return decl;
}

Decl* addParameter(Program& program, Decl* function, Name name, const Type* type) {
    Decl* parameter = synthesize(program.arena, DeclKind::Parameter, name, function, function->span);
    parameter->index = static_cast<uint32_t>(function->parameters.size());
    parameter->type = type;
    return function->parameters.emplace_back(parameter);
}

void setGenerics(Program& program, Decl* owner, std::span<Decl* const> own) {
    std::vector<Decl*> all(owner->parent->generics.begin(), owner->parent->generics.end());
    for (Decl* parameter : own) {
        parameter->index = static_cast<uint32_t>(all.size());
        all.push_back(parameter);
    }
    owner->generics = program.arena.copy(all);
    for (Decl* parameter : own)
        parameter->generics = owner->generics;
}

Decl* declare(Program& program, Arena& arena, const syntax::Decl& syntax, Decl* parent) {
    Decl* decl = synthesize(arena, syntax.kind, syntax.name, parent, syntax.nameSpan ? syntax.nameSpan : syntax.span);
    decl->syntax = &syntax;
    decl->modifiers = syntax.modifiers;
    decl->state->signature = Stage::Pending;
    decl->index = UINT32_MAX;
    if (decl->kind == DeclKind::Variable)
        decl->storage = storageOf(*decl);
    if (decl->has(Modifier::Public) || decl->has(Modifier::Internal) || decl->has(Modifier::Private))
        stateOf(decl->module).isLegacy = false;
    if (decl->isCallable() && !isInsideBody(decl)) {
        ModuleState& module = stateOf(decl->module);
        decl->index = static_cast<uint32_t>(module.functions.size());
        module.functions.push_back(decl);
        module.isSettled.push_back(false);
        if (syntax.body && !decl->module->isLibrary)
            program.bodyOwners[syntax.body] = decl;
    }
    declareGenerics(program, decl);
    declareParameters(program, decl);
    for (const syntax::Decl* member : syntax.members)
        declareMember(program, *member, decl);
    if ((decl->kind == DeclKind::Subscript || decl->kind == DeclKind::Property) && decl->members.empty()) {
        Decl* getter = synthesize(program.arena, DeclKind::Accessor, NAME("get"), decl, decl->span);
        getter->state->signature = Stage::Pending;
        declareParameters(program, getter);
        addMember(decl, getter);
    }
    return decl;
}

void addMember(Decl* container, Decl* member) {
    container->members.push_back(member);
    if (member->name)
        enter(container, member);
}

void declareMember(Program& program, const syntax::Decl& syntax, Decl* container) {
    // The members of a property or subscript are all accessors; anything else there is a syntax error.
    if ((container->kind == DeclKind::Property || container->kind == DeclKind::Subscript) &&
        syntax.kind != DeclKind::Accessor)
        return;
    if (syntax.kind == DeclKind::ConstantBuffer ||
        (syntax.kind == DeclKind::Namespace && container->kind == DeclKind::Namespace)) {
        Decl* target = syntax.kind == DeclKind::Namespace ? namespaceIn(program, syntax, container) : container;
        for (const syntax::Decl* member : syntax.members)
            declareMember(program, *member, target);
        return;
    }
    Decl* member = declare(program, program.arena, syntax, container);
    if (member->kind >= DeclKind::Module && member->kind <= DeclKind::Include)
        member->name = Name();
    // In an extension, `extern` only puts attributes on a field that the struct has.
    if (member->storage == Storage::Field && member->has(Modifier::Extern) && container->kind == DeclKind::Extension)
        container->members.push_back(member);
    else
        addMember(container, member);
    if (member->kind == DeclKind::Function && !isInsideBody(member))
        noteFunction(program, member);
    if (member->kind == DeclKind::Extension && !member->module->isLibrary && container->kind == DeclKind::Namespace)
        program.userExtensions.push_back(member);
    if (isUnscopedEnum(member))
        for (Decl* enumCase : member->members)
            enter(container, enumCase);
}

std::span<Decl* const> membersNamed(Program& program, Decl* container, Name name) {
    auto& table = container->state->table;
    if (table)
        if (const auto found = table->find(name); found != table->end())
            return found->second;
    if (container != program.library->root)
        return {};
    std::vector<Decl*> loaded = loadLibraryName(program, name);
    return (*table)[name] = std::move(loaded);
}

std::span<Decl* const> libraryDecls(Program& program, Name name) {
    return membersNamed(program, program.library->root, name);
}

Decl* libraryDecl(Program& program, Name name) {
    const auto found = libraryDecls(program, name);
    return found.empty() ? nullptr : found[0];
}

Sink& sinkFor(Decl* decl) {
    for (const Decl* outer = decl; outer; outer = outer->parent)
        if (outer->state->sink)
            return *outer->state->sink;
    return stateOf(decl->module).sink;
}

Report& Sink::add(Code code, Span span, std::string message) {
    const Severity severity = codeInfo(code).severity;
    failures += severity == Severity::Error;
    return reports.emplace_back(Report{code, severity, span, std::move(message)});
}

void Sink::warn(Code code, Span span, std::string message) {
    reports.push_back({code, Severity::Warning, span, std::move(message)});
}

bool isUnscopedEnum(const Decl* decl) {
    return decl->kind == DeclKind::Enum &&
           (decl->attribute(NAME("UnscopedEnum")) || decl->name.text().starts_with('$'));
}

bool isTypeDecl(const Decl* decl) {
    constexpr DeclKind kinds[] = {DeclKind::Struct,    DeclKind::Interface,      DeclKind::Enum,
                                  DeclKind::TypeAlias, DeclKind::AssociatedType, DeclKind::TypeParameter};
    return std::ranges::count(kinds, decl->kind) != 0;
}

bool isTypeContainer(const Decl* decl) {
    return decl->kind == DeclKind::Struct || decl->kind == DeclKind::Enum || decl->kind == DeclKind::Interface ||
           decl->kind == DeclKind::Extension;
}

bool isInstanceMember(const Decl* decl) {
    if (decl->kind == DeclKind::Accessor)
        return isInstanceMember(decl->parent);
    if (decl->kind == DeclKind::Variable)
        return decl->storage == Storage::Field;
    const bool mayBe =
        decl->kind == DeclKind::Function || decl->kind == DeclKind::Property || decl->kind == DeclKind::Subscript;
    return mayBe && isTypeContainer(decl->parent) && !decl->has(Modifier::Static);
}

Decl* enclosingType(Decl* decl) {
    while (decl && !isTypeContainer(decl))
        decl = decl->parent;
    return decl;
}

bool isCudaKernel(const Decl& function) {
    return function.attribute(NAME("CUDAKernel")) || function.attribute(NAME("CudaKernel"));
}

std::string semanticOf(const Decl& decl) {
    std::string semantic(decl.syntax ? decl.syntax->semantic.text() : "");
    for (char& letter : semantic)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return semantic;
}

bool isHostEntry(const Decl& function) { return function.attribute(NAME("TorchEntryPoint")) != nullptr; }

const syntax::Attribute* threadCountsOf(const Decl& function) {
    const syntax::Attribute* attribute = function.attribute(NAME("numthreads"));
    return attribute ? attribute : function.attribute(NAME("NumThreads"));
}

Decl* accessorOf(Program& program, Decl* storage, Name which) {
    const auto found = membersNamed(program, storage, which);
    return found.empty() ? nullptr : resolve(program, found[0]);
}

} // namespace slanglens::sema
