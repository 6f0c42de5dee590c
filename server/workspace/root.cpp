#include "workspace/root.h"

#include "workspace/equivalents.h"
#include "workspace/levels.h"
#include "workspace/lookup.h"

#include <algorithm>

namespace slanglens::workspace {
namespace {

Options combine(const Project& project, const File& file, const Options& stronger) {
    Options options = project.optionsFor(file.path);
    options.overlay(stronger);
    return options;
}

} // namespace

Root::Root(UnitStore& units, File& file, const Options& options, std::shared_ptr<const Project> project,
           Set<const File*> probes)
    : units_(units), project_(std::move(project)), options_(combine(*project_, file, options)),
      probes_(std::move(probes)), main_(&units.get(file, options_)), parses_{main_} {
    program_ = sema::makeProgram(unit(), [this](const syntax::Decl& directive, const syntax::Unit& from,
                                                std::string& problem) { return load(directive, from, problem); });
    flow_ = std::make_unique<flow::Analysis>(*program_);
}

const syntax::Unit* Root::load(const syntax::Decl& directive, const syntax::Unit& from, std::string& problem) {
    File* const nearest = find(directive, syntax::locate(directive.span).file->path());
    File* file = nearest;
    // As in slangc, a name that is already imported means that module, whichever folder asks for it.
    if (directive.kind == syntax::DeclKind::Import) {
        File*& known = imported_[directive.name];
        file = known = known ? known : nearest;
    }
    hasPlainLinks_ &= file && file == nearest;
    if (file && !file->source)
        problem = file->whyUnreadable();
    if (!file || !file->source)
        return nullptr;
    const ParsedFile& parsed = units_.get(*file, options_);
    parses_.insert(&parsed);
    links_.push_back({&directive, &from, &*parsed.unit});
    return &*parsed.unit;
}

File* Root::find(const syntax::Decl& directive, const std::string& fromPath) {
    const std::vector<std::string> spellings = spellingsOf(directive);
    if (File* file = units_.firstPresent(candidatePaths(spellings, fromPath, options_.searchPaths), probes_))
        return file;
    // A part is often kept in a folder below its module.
    const bool isPart = directive.kind == syntax::DeclKind::Implementing;
    const std::vector<std::string> folders = isPart ? foldersAbove(fromPath) : slangpyFolders(main_->file->path);
    return units_.firstPresent(candidatePaths(spellings, fromPath, folders), probes_);
}

std::vector<const syntax::Unit*> Root::units() const {
    std::vector<const syntax::Unit*> units;
    for (const ParsedFile* parsed : parses_)
        units.push_back(&*parsed->unit);
    return units;
}

std::vector<SourcePointer> Root::sources() const {
    std::vector<SourcePointer> files;
    for (const syntax::Unit* unit : units()) {
        files.push_back(unit->file());
        files.insert(files.end(), unit->includedFiles().begin(), unit->includedFiles().end());
    }
    if (project_->file)
        files.push_back(project_->file);
    return files;
}

bool Root::checkBodies(const std::function<bool()>& shouldStop) {
    return std::ranges::all_of(sema::modulesOf(*program_), [&](sema::Module* module) {
        return sema::checkBodies(*program_, *module, shouldStop) && flow_->analyseBodies(*module, shouldStop);
    });
}

Diagnostics Root::diagnostics(const std::function<bool(const sema::Module&)>& isSkipped) {
    Diagnostics all = project_->mistakes;
    for (sema::Module* module : sema::modulesOf(*program_)) {
        const bool isMain = module == &sema::mainModule(*program_);
        if (!isMain && isSkipped && isSkipped(*module))
            continue;
        const auto keep = [&](Diagnostics found) {
            applyLevels(found, *project_);
            for (Diagnostic& diagnostic : found)
                if (diagnostic.severity == Severity::Error || isMain)
                    all.push_back(std::move(diagnostic));
        };
        for (const syntax::Unit* unit : module->units)
            keep(unit->diagnostics());
        keep(sema::check(*program_, *module));
        keep(flow_->check(*module));
    }
    sortDiagnostics(all);
    offerSlangSpellings(all);
    return all;
}

} // namespace slanglens::workspace
