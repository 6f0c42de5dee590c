#pragma once

// Which types and members build on which, as the user wrote it.

#include "base/map.h"
#include "sema/program.h"

namespace slanglens::ide {

/// Every declaration of the module outside function bodies, at any depth.
std::vector<sema::Decl*> declarationsOf(sema::Module& module);
/// What one declaration of a type, or one extension, lists after its colon. For the library's, nothing.
std::vector<sema::Decl*> basesWrittenOn(sema::Program& program, const sema::Decl& part);

/// It finds the program's extensions once, so many questions should share one.
class Inheritance {
public:
    explicit Inheritance(sema::Program& program) : program_(program) {}

    sema::Program& program() const { return program_; }
    /// Those written on the type and on its extensions.
    std::vector<sema::Decl*> basesOf(sema::Decl* type);
    /// The member of the topmost interface that `member` implements, or null.
    sema::Decl* requirementOf(sema::Decl* member);

private:
    sema::Program& program_;
    std::optional<Map<const sema::Decl*, std::vector<sema::Decl*>>> extensions_;
};

} // namespace slanglens::ide
