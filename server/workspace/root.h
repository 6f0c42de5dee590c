#pragma once

#include "flow/flow.h"
#include "sema/program.h"
#include "workspace/units.h"

#include <functional>
#include <memory>

namespace slanglens::workspace {

/// An `import`, `__include` or `implementing`, and the file that it was found to name.
struct Link {
    const syntax::Decl* directive = nullptr;
    const syntax::Unit* from = nullptr;
    const syntax::Unit* to = nullptr;
};

/// A file that is checked or run, with all that it reaches.
class Root {
public:
    /// `options` overrule the project's. `probes` are the paths that were tried to find the project.
    Root(UnitStore& units, File& file, const Options& options, std::shared_ptr<const Project> project,
         Set<const File*> probes);

    const syntax::Unit& unit() const { return *main_->unit; }
    sema::Program& program() { return *program_; }
    flow::Analysis& flow() { return *flow_; }
    /// With those of the project file.
    const Options& options() const { return options_; }
    /// Stays the same while every edit is inside a body. No two Roots have the same.
    uint64_t declarationsRevision() const { return declarationsRevision_; }
    const Project& project() const { return *project_; }
    const std::vector<Link>& links() const { return links_; }
    /// The file's own, and that of each module and part that it reaches.
    std::vector<const syntax::Unit*> units() const;
    /// Every file that it is made from: itself first, and the project file too.
    std::vector<SourcePointer> sources() const;

    /// All that is found in the file's module, and the errors of the modules that it reaches. Sorted.
    /// `isSkipped` may pass over a module that is imported.
    Diagnostics diagnostics(const std::function<bool(const sema::Module&)>& isSkipped = nullptr);
    /// Does the slow part of diagnostics() a body at a time. Returns false as soon as `shouldStop` does.
    bool checkBodies(const std::function<bool()>& shouldStop);

private:
    friend class Workspace;

    const syntax::Unit* load(const syntax::Decl& directive, const syntax::Unit& from, std::string& problem);
    File* find(const syntax::Decl& directive, const std::string& fromPath);

    uint64_t declarationsRevision_ = 0;
    UnitStore& units_;
    std::shared_ptr<const Project> project_;
    Options options_;
    /// Every path that was tried for it, other than by an `#include`.
    Set<const File*> probes_;
    ParsedFile* main_;
    Set<const ParsedFile*> parses_;
    std::vector<Link> links_;
    Map<Name, File*> imported_;
    /// Each directive leads where it would if its own file were the root.
    bool hasPlainLinks_ = true;
    sema::ProgramPointer program_;
    std::unique_ptr<flow::Analysis> flow_;
};

} // namespace slanglens::workspace
