#pragma once

#include "ide/launch_index.h"
#include "workspace/workspace.h"

#include <functional>
#include <optional>
#include <stdexcept>
#include <unordered_map>

namespace slanglens::ide {

/// A file as the checker sees it. It lasts until the next edit.
struct View {
    /// The file's own, or that of a file that `#include`s it.
    workspace::Root& root;
    SourcePointer file;
    /// It may be of an earlier text: use launches().
    LaunchIndex& launchIndex;

    sema::Program& program() const { return root.program(); }
    sema::Module& module() const { return sema::mainModule(program()); }
    bool isIncluded() const { return file != root.unit().file(); }
    /// The function body around the offset, where the parser can say so at once.
    const syntax::Body* bodyAt(uint32_t offset) const { return isIncluded() ? nullptr : root.unit().bodyAt(offset); }
    /// The top-level declarations that touch the range of the file.
    std::vector<const syntax::Decl*> declarationsIn(uint32_t begin, uint32_t end) const;
    /// A place shortly before the offset that is in no comment or string.
    uint32_t lexingStart(uint32_t offset) const;
    LaunchIndex& launches() const;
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
    /// Called before each step of work on so many bytes of text, when no View is held. It may answer other questions,
    /// or throw.
    std::function<void(size_t bytes)> pause = [](size_t) {};
    /// Whether a pause in long work would do anything.
    std::function<bool()> isPauseDue = [] { return false; };
    /// Work on less text than this ends before anyone minds waiting for it.
    static constexpr size_t longWorkBytes = 100'000;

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

    /// Cuts the range between declarations into parts that each take a moment, and pauses before each.
    void forEachPart(const SourceRange& range, const std::function<void(const View&, const SourceRange&)>& visit);
    /// Checks a long file's bodies with pauses, so that what needs them all is then quick.
    void checkBodies(const std::string& path);

    /// The source files in `folders`, those that are open, and those beside them.
    std::vector<const workspace::File*> sources();
    /// Pauses before each of sources() that holds the word, or before each if that is empty.
    void forEachSourceWith(std::string_view word, const std::function<void(const SourcePointer&)>& visit);
    /// The same, with each file as the checker sees it.
    void forEachFileWith(std::string_view word, const std::function<void(const View&)>& visit);
    /// Frees what the checker holds for a file, unless an open one needs it.
    void release(const std::string& path);

private:
    std::vector<const workspace::File*> filesAt(const std::vector<std::string>& paths);
    const std::vector<const workspace::File*>& filesIn(const std::string& folder);
    bool includes(const std::string& includer, const std::string& path);

    Set<std::string> open_;
    /// An empty path records that none was found on disk.
    Map<std::string, std::string> includers_;
    Set<std::string> seenThroughIncluder_;
    /// Node-based, since Views refer into it.
    std::unordered_map<std::string, LaunchIndex> launchIndexes_;
    /// The source files below `folders`, and those in each folder of an open file. Both last until refresh().
    std::optional<std::vector<const workspace::File*>> listing_;
    Map<std::string, std::vector<const workspace::File*>> neighbours_;
};

} // namespace slanglens::ide
