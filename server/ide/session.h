#pragma once

#include "workspace/workspace.h"

#include <functional>
#include <optional>
#include <stdexcept>

namespace slanglens::ide {

/// A file as the checker sees it. It lasts until the next edit.
struct View {
    /// The file's own, or that of a file that `#include`s it.
    workspace::Root& root;
    SourcePointer file;

    sema::Program& program() const { return root.program(); }
    sema::Module& module() const { return sema::mainModule(program()); }
    bool isIncluded() const { return file != root.unit().file(); }
    /// The function body around the offset, where the parser can say so at once.
    const syntax::Body* bodyAt(uint32_t offset) const { return isIncluded() ? nullptr : root.unit().bodyAt(offset); }
};

/// A request that cannot be met. The message is for the user.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// All that one editor has open. Paths are spelled as File::path is.
class Session {
public:
    workspace::Workspace workspace;
    /// Where to look for other files of the user's.
    std::vector<std::string> folders;
    /// Called between the steps of long work, when no View is held. It may answer other questions, or throw.
    std::function<void()> pause = [] {};

    /// Opens the file, or replaces its text.
    void edit(const std::string& path, std::string text);
    void close(const std::string& path);
    /// Takes in what has changed on disk.
    void refresh();

    /// Both throw a Refusal if the file cannot be read.
    SourcePointer text(const std::string& path);
    View view(const std::string& path);
    /// The file through which this one is checked.
    std::string rootPathOf(const std::string& path);
    /// The outermost file that `#include`s this one; empty if none is found.
    std::string includerOf(const std::string& path);
    /// Says whether view() is to go through that includer.
    void useIncluder(const std::string& path, bool isUsed);
    /// Differs whenever the file's diagnostics may.
    uint64_t revisionOf(const std::string& path);

    /// The source files in `folders`, those that are open, and those beside them.
    std::vector<std::string> sourcePaths();
    /// Visits each of sourcePaths() whose text holds `word`.
    void forEachFileWith(std::string_view word, const std::function<void(const View&)>& visit);
    /// Frees what the checker holds for a file, unless an open one needs it.
    void release(const std::string& path);

private:
    bool includes(const std::string& includer, const std::string& path);

    Set<std::string> open_;
    /// An empty path records that none was found on disk.
    Map<std::string, std::string> includers_;
    Set<std::string> seenThroughIncluder_;
    std::optional<std::vector<std::string>> listing_;
};

} // namespace slanglens::ide
