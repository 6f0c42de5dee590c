// Globals, statics and constants.

#include "lower/body.h"
#include "lower/module.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

/// A constant larger than this stays in memory, even if it holds no array.
constexpr uint32_t maxInlineBytes = 128;
constexpr uint32_t maxInitializerDepth = 1000;

bool isTable(const ir::Module& module, TypeId id) {
    const ir::Type& type = module[id];
    const bool isMatrix =
        type.kind == ir::TypeKind::Array && module[type.element].kind == ir::TypeKind::Vector && type.count <= 4;
    return type.size > maxInlineBytes || (type.kind == ir::TypeKind::Array && !isMatrix && type.size != 0);
}

/// Lists the initialized statics that a function reaches, each after those that its own initializer reaches.
class StaticFinder {
public:
    StaticFinder(const ir::Module& module, const Map<uint32_t, FunctionId>& initializers)
        : module_(module), initializers_(initializers) {}

    std::vector<uint32_t> found;

    void visitGlobal(uint32_t global) {
        const auto initializer = initializers_.find(global);
        if (initializer == initializers_.end() || seen_.contains(initializer->second.index))
            return;
        visit(initializer->second);
        found.push_back(global);
    }

    void visit(FunctionId id) {
        if (!id || !seen_.insert(id.index).second)
            return;
        const ir::Function& function = module_[id];
        for (const FunctionId linked :
             {function.derivativeOf, function.customForward, function.customBackward, function.primalSubstitute})
            visit(linked);
        if (function.derivativeOf && !std::exchange(hasSeenSums_, true))
            for (const ir::Type& type : module_.types) {
                visit(type.dzero);
                visit(type.dadd);
            }
        for (const ir::Instruction& instruction : function.instructions) {
            if (instruction.op == Op::Call)
                visit(ir::calleeOf(instruction));
            else if (instruction.op == Op::GlobalAddress)
                visitGlobal(static_cast<uint32_t>(instruction.immediate));
        }
    }

private:
    const ir::Module& module_;
    const Map<uint32_t, FunctionId>& initializers_;
    Set<uint32_t> seen_;
    bool hasSeenSums_ = false;
};

} // namespace

ir::GlobalId ModuleLowering::addGlobal(const sema::Decl& variable, TypeId type, ir::Storage storage) {
    const std::string name = storage == ir::Storage::Uniform ? concat(variable.name) : displayName(variable);
    return module.addGlobal({name, type, storage, originOf(variable.span)});
}

/// A function that gives the variable's first value. There is none if `folded` is given and receives that value.
FunctionId ModuleLowering::initializerFunction(DeclRef variable, TypeId type, std::vector<std::byte>* folded) {
    const FunctionId id = module.addFunction({.name = concat(displayName(*variable.decl), ".init"),
                                              .origin = originOf(variable.decl->span),
                                              .result = type});
    BodyLowering body(*this, id, variable);
    const ValueId value = body.lowerInitializer(*sema::initializerOf(program, variable.decl));
    if (!folded)
        return id;
    folded->resize(module[type].size);
    if (!body.encode(value, folded->data()))
        return id;
    if (id.index + 1 == module.functions.size())
        module.functions.pop_back();
    return {};
}

void ModuleLowering::defineConstant(GlobalVariable& global, DeclRef variable) {
    if (!sema::initializerOf(program, variable.decl))
        unsupported("nothing gives the constant '", displayName(*variable.decl), "' a value");
    global.initializer = initializerFunction(variable, global.type, &global.bytes);
    if (!isTable(module, global.type))
        return;
    global.id =
        addGlobal(*variable.decl, global.type, global.initializer ? ir::Storage::Private : ir::Storage::Constant);
    if (global.initializer)
        staticInitializers_[global.id.index] = global.initializer;
    else
        module.globals.back().bytes = std::move(global.bytes);
}

const GlobalVariable& ModuleLowering::globalOf(DeclRef variable) {
    variable.decl = sema::resolve(program, sema::definitionOf(program, variable.decl));
    const sema::Decl& decl = *variable.decl;
    const std::string key = keyOf(variable);
    if (const auto known = globalsByKey_.find(key); known != globalsByKey_.end()) {
        if (!known->second->isReady && !known->second->id)
            unsupported("the value of '", displayName(decl), "' depends on itself");
        return *known->second;
    }
    if (initializerDepth_ == maxInitializerDepth)
        pastLimit("the value of '", displayName(decl), "' depends on a chain of more than ", maxInitializerDepth,
                  " others");
    const SemaType type = sema::substitute(program, decl.type, variable);
    GlobalVariable& global = globals_.emplace_back(GlobalVariable{types.stored(type)});
    globalsByKey_[key] = &global;
    const sema::Expr* value = sema::initializerOf(program, variable.decl);
    ++initializerDepth_;
    try {
        if (decl.storage == sema::Storage::Shared) {
            global.id = addGlobal(decl, global.type, ir::Storage::Shared);
        } else if (decl.storage == sema::Storage::Static && value && mentionsLocal(*value)) {
            global.id = addGlobal(decl, global.type, ir::Storage::Private);
            global.flag = addGlobal(decl, boolType, ir::Storage::Private);
        } else if (decl.storage == sema::Storage::Static) {
            global.id = addGlobal(decl, global.type, ir::Storage::Private);
            if (value) {
                const FunctionId initializer = initializerFunction(variable, global.type, nullptr);
                staticInitializers_[global.id.index] = initializer;
            }
        } else if (decl.storage == sema::Storage::Uniform && !(value && decl.has(sema::Modifier::Const))) {
            global.id = addGlobal(decl, global.type, ir::Storage::Uniform);
        } else {
            defineConstant(global, variable);
        }
    } catch (const Failure&) {
        --initializerDepth_;
        globalsByKey_.erase(key);
        throw;
    }
    --initializerDepth_;
    global.isReady = true;
    return global;
}

/// Adds the uniforms that nothing uses, since a launch may still name them.
void ModuleLowering::declareUniforms(const sema::Decl& scope) {
    for (sema::Decl* member : scope.members) {
        if (member->kind == sema::DeclKind::Namespace || member->kind == sema::DeclKind::ConstantBuffer)
            declareUniforms(*member);
        if (member->kind != sema::DeclKind::Variable || member->storage != sema::Storage::Uniform)
            continue;
        try {
            if (!sema::initializerOf(program, sema::resolve(program, member)) &&
                module[types.stored(member->type)].size != 0)
                globalOf({member});
        } catch (const Failure&) {
            continue; // It cannot be bound, and nothing needs it.
        }
    }
}

/// Makes the entry start by initializing the statics that it reaches, in the order of their declarations.
void ModuleLowering::initializeStatics(FunctionId entry) {
    if (staticInitializers_.empty())
        return;
    StaticFinder reached(module, staticInitializers_);
    reached.visit(entry);
    std::ranges::stable_sort(reached.found, {},
                             [&](uint32_t global) { return module[module.globals[global].origin].range.begin; });
    StaticFinder ordered(module, staticInitializers_);
    for (const uint32_t global : reached.found)
        ordered.visitGlobal(global);
    if (ordered.found.empty())
        return;

    const FunctionId id =
        module.addFunction({.name = "initializeStatics", .origin = module[entry].origin, .result = voidType});
    Emitter out(module, id);
    for (const uint32_t global : ordered.found) {
        out.origin = module.globals[global].origin;
        const ValueId value = out.call(staticInitializers_[global], {});
        out.store(out.globalAddress({global}), value);
    }
    out.returnValue({});
    ir::Function& function = module[entry];
    function.body.insert(function.body.begin() + static_cast<ptrdiff_t>(function.parameters.size()),
                         ValueId{static_cast<uint32_t>(function.instructions.size())});
    function.instructions.push_back(
        {.op = Op::Call, .type = voidType, .origin = function.origin, .immediate = id.index});
}

} // namespace slanglens::lower
