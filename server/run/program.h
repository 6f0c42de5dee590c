#pragma once

// From a file to IR that is ready to run. What stops that is a Failure.

#include "lower/lower.h"
#include "run/job.h"
#include "run/launch_syntax.h"
#include "workspace/workspace.h"

namespace slanglens::run {

class KeptWorkspace;

/// The function that a launch names, if it can be launched so.
lower::EntryRequest resolveLaunch(sema::Program& program, const LaunchSyntax& launch);

/// A job's file, checked and free of errors.
class CheckedFile {
public:
    explicit CheckedFile(const Job& job);
    CheckedFile(const Job& job, KeptWorkspace& kept) { open(job, kept); }

    const SourcePointer& source() const { return root_->unit().file(); }
    const Diagnostics& warnings() const { return warnings_; }
    const std::vector<std::string>& searchPaths() const { return root_->options().searchPaths; }
    sema::Program& program() const { return root_->program(); }

    /// The kernels, compute entry points and host functions of the file's own module. With `withImported`, also the
    /// [CUDAKernel]s of the modules that it reaches, unless their names are taken.
    std::vector<sema::Decl*> entryPoints(bool withImported = false) const;
    lower::EntryRequest resolve(const LaunchSyntax& launch) const { return resolveLaunch(program(), launch); }
    bool isDifferentiable(sema::Decl* function) const;
    /// The name of the parameter or global; of the function, if there is none.
    SourceRange declarationOf(const sema::Decl& function, std::string_view argument) const;

    /// Not yet differentiated.
    ir::Module lower(std::span<const lower::EntryRequest> entries, lower::Target target,
                     ir::ProbeSites* probes = nullptr);
    /// Differentiated and simplified, without checks.
    ir::Module compile(std::span<const lower::EntryRequest> entries, lower::Target target,
                       ir::ProbeSites* probes = nullptr);
    /// Fails on an error among them, and otherwise keeps them as warnings.
    void accept(const Diagnostics& diagnostics);

private:
    void open(const Job& job, KeptWorkspace& kept);

    std::shared_ptr<workspace::Workspace> workspace_;
    workspace::Root* root_ = nullptr;
    Diagnostics warnings_;
};

/// "square", "Shapes.area".
std::string qualifiedName(const sema::Decl& function);

ir::Module withChecks(ir::Module module);

} // namespace slanglens::run
