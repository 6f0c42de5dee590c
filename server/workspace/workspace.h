#pragma once

#include "workspace/root.h"

#include <future>

namespace slanglens::workspace {

/// Files, and what has been worked out from them. An edit is only noted; the next question redoes what it touched.
/// It is for one thread at a time, and shares nothing with other Workspaces.
class Workspace {
public:
    /// The options overrule those of the slanglens.toml that is nearest above each root.
    explicit Workspace(Options options = {}) : options_(std::move(options)) {}

    const Options& options() const { return options_; }
    void setOptions(Options options);

    /// Buffers and refresh() are here. A file is read once, and again only by refresh().
    FileStore& files() { return files_; }

    /// Null if the file cannot be read. The Root lasts until it is closed, or something that it depends on changes.
    Root* open(const std::string& path);
    /// Root::diagnostics(), or the one error of a file that cannot be read. Paths in them are absolute.
    /// `isCheckedToo` is asked of each imported file that would give the same errors as a root, which then are left
    /// out.
    Diagnostics diagnostics(const std::string& path,
                            const std::function<bool(const std::string&)>& isCheckedToo = nullptr);
    /// Differs whenever the file's diagnostics may.
    uint64_t revisionOf(const std::string& path);

    /// Frees what the checker holds for the file. Parses stay, for other roots that import the same files.
    void close(const std::string& path);
    /// Frees the parses that no open root uses.
    void trim();

private:
    struct OpenRoot {
        std::unique_ptr<Root> root;
        uint64_t revision = 0;
    };

    void applyChanges();
    void follow(const ParsedFile& parsed, const syntax::Change& change);
    void closeRootsIf(const std::function<bool(const Root&)>& isStale);
    void closeUsersOf(const ParsedFile& parsed);
    bool readsAlike(const Root& root, const File& imported);
    std::shared_ptr<const Project> findProject(const File& file, Set<const File*>& probes);

    Options options_;
    FileStore files_;
    UnitStore units_{files_};
    Map<const File*, std::shared_ptr<const Project>> projects_;
    Map<const File*, OpenRoot> roots_;
    uint64_t lastRevision_ = 0;
    std::future<void> disposal_;
};

} // namespace slanglens::workspace
