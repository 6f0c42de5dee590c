// Loads the modules that a file reaches.

#include "sema/declarations.h"
#include "sema/types.h"
#include "syntax/unit.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

const syntax::Decl* findDirective(const syntax::Unit& unit, DeclKind kind) {
    const auto declarations = unit.declarations();
    const auto found = std::ranges::find(declarations, kind, &syntax::Decl::kind);
    return found == declarations.end() ? nullptr : *found;
}

Name fileStem(const syntax::Unit& unit) {
    std::string_view path = unit.file()->path();
    path.remove_prefix(path.find_last_of("/\\") + 1);
    return Name(path.substr(0, path.rfind('.')));
}

ModuleState* newModule(Program& program, Name name) {
    auto* module = program.arena.make<ModuleState>();
    module->name = name;
    module->root = synthesize(program.arena, DeclKind::Namespace, Name(), nullptr, {});
    module->root->module = module;
    module->root->state->table = std::make_unique<Map<Name, std::vector<Decl*>>>();
    return module;
}

void addOnce(std::vector<Module*>& modules, Module* module) {
    if (!std::ranges::count(modules, module))
        modules.push_back(module);
}

class ModuleLoader {
public:
    explicit ModuleLoader(Program& program) : program_(program) {}

    /// `extraPart` is checked with the module even if nothing includes it yet.
    ModuleState* load(const syntax::Unit& unit, const syntax::Unit* extraPart = nullptr) {
        const syntax::Decl* header = findDirective(unit, DeclKind::Module);
        ModuleState* module = newModule(program_, header && header->name ? header->name : fileStem(unit));
        program_.modules.push_back(module);
        module->languageVersion = unit.languageVersion();
        module->isLegacy = !header && module->languageVersion < 2025;
        module->isLoading = true;
        addUnit(*module, unit);
        if (extraPart && !program_.moduleOfUnit.contains(extraPart))
            addUnit(*module, *extraPart);
        module->isLoading = false;
        return module;
    }

private:
    void addUnit(ModuleState& module, const syntax::Unit& unit) {
        program_.moduleOfUnit[&unit] = &module;
        module.units.push_back(&unit);
        module.hasMissingImport |= unit.lacksText();
        for (const syntax::Decl* declaration : unit.declarations()) {
            follow(module, *declaration, unit);
            declareMember(program_, *declaration, module.root);
        }
    }

    void follow(ModuleState& module, const syntax::Decl& directive, const syntax::Unit& from) {
        if (directive.kind == DeclKind::Error && directive.span) {
            const std::string word =
                syntax::spell({directive.span.fragment, directive.span.first, directive.span.first});
            module.hasMissingImport |= word == "import" || word == "__include";
        }
        if (directive.kind == DeclKind::Namespace)
            for (const syntax::Decl* member : directive.members)
                follow(module, *member, from);
        if (directive.kind != DeclKind::Import && directive.kind != DeclKind::Include)
            return;
        const DepthGuard guard(program_);
        if (program_.depth > limit::definitionDepth)
            return fail(module, directive,
                        concat("modules import each other more than ", limit::definitionDepth, " deep"),
                        Code::LimitExceeded);
        std::string problem =
            concat("cannot find the file of '", directive.name, "'; add its folder to the search paths (-I)");
        const syntax::Unit* unit = program_.loader(directive, from, problem);
        if (!unit)
            fail(module, directive, problem);
        else if (directive.kind == DeclKind::Import)
            import(module, directive, *unit);
        else
            include(module, directive, *unit);
    }

    void import(ModuleState& module, const syntax::Decl& directive, const syntax::Unit& unit) {
        if (const syntax::Decl* part = findDirective(unit, DeclKind::Implementing))
            return fail(module, directive,
                        concat("'", directive.name, "' is a part of a module; import '", part->name, "' instead"));
        const auto known = program_.moduleOfUnit.find(&unit);
        ModuleState* imported = known == program_.moduleOfUnit.end() ? load(unit) : known->second;
        if (imported->isLoading)
            cycleStart_ = imported;
        if (imported->isLoading || (cycleStart_ == &module && std::exchange(cycleStart_, nullptr)))
            return fail(module, directive,
                        concat("'", directive.name, "' imports itself, directly or through other modules"));
        std::vector<Module*> seen = imported->exported;
        seen.insert(seen.begin(), imported);
        for (Module* other : seen) {
            addOnce(module.imports, other);
            if (directive.modifiers.has(Modifier::Exported))
                addOnce(module.exported, other);
        }
    }

    void include(ModuleState& module, const syntax::Decl& directive, const syntax::Unit& unit) {
        module.isLegacy = false;
        if (std::ranges::count(module.units, &unit))
            return;
        if (!findDirective(unit, DeclKind::Implementing))
            return fail(
                module, directive,
                concat("'", directive.name, "' must start with 'implementing ", module.name, ";' to be included"));
        addUnit(module, unit);
    }

    static void fail(ModuleState& module, const syntax::Decl& directive, std::string message,
                     Code code = Code::ImportFailed) {
        module.hasMissingImport = true;
        module.sink.add(code, directive.nameSpan ? directive.nameSpan : directive.span, std::move(message));
    }

    Program& program_;
    /// A module that was found to import itself. Its own import is reported too.
    const Module* cycleStart_ = nullptr;
};

} // namespace

void ProgramDeleter::operator()(Program* program) const { delete program; }

ProgramPointer makeProgram(const syntax::Unit& main, UnitLoader loader) {
    ProgramPointer owner(new Program);
    Program& program = *owner;
    program.loader = std::move(loader);
    program.error = intern(program, {.kind = TypeKind::Error});
    program.voidType = intern(program, {.kind = TypeKind::Void});
    for (int index = 0; index < scalarCount; ++index)
        program.scalars[index] = intern(program, {.kind = TypeKind::Scalar, .scalar = static_cast<Scalar>(index)});
    program.library = newModule(program, NAME("core"));
    program.library->isLibrary = true;

    const syntax::Decl* part = findDirective(main, DeclKind::Implementing);
    std::string problem = part ? concat("cannot find the module '", part->name, "' that this file implements") : "";
    const syntax::Unit* primary = part ? program.loader(*part, main, problem) : nullptr;
    program.main = ModuleLoader(program).load(primary ? *primary : main, &main);
    if (part && !primary) {
        program.main->hasMissingImport = true;
        program.main->sink.add(Code::ImportFailed, part->nameSpan, problem);
    }
    return owner;
}

Module& mainModule(Program& program) { return *program.main; }

std::span<Module* const> modulesOf(Program& program) { return program.modules; }

const std::vector<Decl*>& functionsOf(Module& module) { return stateOf(&module).functions; }

std::span<Decl* const> functionsNamed(Module& module, Name name) {
    ModuleState& state = stateOf(&module);
    if (state.functionsByName.empty())
        for (Decl* function : state.functions)
            state.functionsByName[function->name].push_back(function);
    const auto found = state.functionsByName.find(name);
    return found == state.functionsByName.end() ? std::span<Decl* const>() : found->second;
}

Decl* ownerOf(Program& program, const syntax::Body& body) {
    const auto found = program.bodyOwners.find(&body);
    return found == program.bodyOwners.end() ? nullptr : found->second;
}

} // namespace slanglens::sema
