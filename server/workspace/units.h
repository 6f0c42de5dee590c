#pragma once

#include "syntax/unit.h"
#include "workspace/files.h"
#include "workspace/settings.h"

#include <memory>
#include <optional>

namespace slanglens::workspace {

/// One file, parsed under one set of options.
struct ParsedFile {
    File* file = nullptr;
    Options options;
    std::optional<syntax::Unit> unit;
    /// Every path that an `#include` has tried.
    Set<const File*> probes;
};

/// Shares each parse among the roots that reach the file with the same options.
class UnitStore {
public:
    explicit UnitStore(FileStore& files) : files_(files) {}

    /// The file must be readable.
    ParsedFile& get(File& file, const Options& options);
    /// The first of the paths that has a file, or null. One that cannot be read must not be passed over for a namesake.
    /// All that it tries go into `probes`.
    File* firstPresent(const std::vector<std::string>& paths, Set<const File*>& probes);
    std::vector<ParsedFile*> all() const;
    void erase(const ParsedFile& parsed);

private:
    FileStore& files_;
    Map<const File*, std::vector<std::unique_ptr<ParsedFile>>> parses_;
};

} // namespace slanglens::workspace
