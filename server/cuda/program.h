#pragma once

#include "cuda/emit.h"
#include "cuda/scalars.h"
#include "cuda/writer.h"

namespace slanglens::cuda {

/// A function that has been emitted.
struct Callee {
    std::string name;
    /// The per-thread globals that it reaches. The kernel declares them, and calls pass them on by reference.
    std::vector<ir::GlobalId> privates;
};

/// What the functions of one translation unit share. Everything is emitted when first used.
class Program {
public:
    Program(const ir::Module& module, Printing printing, OnFault onFault);

    const ir::Module& module;
    const Printing printing;
    const OnFault onFault;
    /// Some pointer may have failed a check.
    const bool hasGuards;
    Names names;
    SupportSet support;
    Types types{module, names, support};
    Scalars scalars{types, support};
    Source source;

    const Callee& callee(ir::FunctionId function);
    /// The global itself, as an lvalue.
    const std::string& global(ir::GlobalId id);
    /// A String value as a C string.
    Expression text(const Expression& string);
    SourceLine lineOf(ir::OriginId origin) const;
    Source finish();

private:
    std::string defineConstant(const ir::Global& constant, const std::string& name);
    std::string recordDefinitions() const;

    std::vector<Callee> callees_;
    std::vector<std::string> globals_;
    std::string globalDefinitions_;
    std::string functionDefinitions_;
    uint64_t constantMemoryBytes_ = 0;
    bool needsStringTable_ = false;
};

} // namespace slanglens::cuda
