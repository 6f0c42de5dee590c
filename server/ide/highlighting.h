#pragma once

#include "ide/symbols.h"

namespace slanglens::ide {

/// A name, to be coloured by what it means.
struct Highlight {
    uint32_t begin = 0;
    uint32_t end = 0;
    Kind kind = Kind::Variable;
    bool isDeclaration = false;
    bool isReadOnly = false;
    bool isLibrary = false;
    bool operator==(const Highlight&) const = default;
};

/// Those that begin in the range, in order, and without overlaps.
std::vector<Highlight> highlight(Session& session, const SourceRange& range);

/// Those of a whole file. After an edit inside a body, only that body's are worked out again.
class FileHighlights {
public:
    /// From `first` on, `removed` of the old ones gave way to `added` new ones. Those that follow lie after the edit.
    struct Change {
        size_t first = 0;
        size_t removed = 0;
        size_t added = 0;
    };

    /// If a pause throws, nothing has changed.
    Change update(Session& session, const std::string& path);
    const std::vector<Highlight>& all() const { return all_; }
    const SourcePointer& file() const { return file_; }

private:
    SourcePointer file_;
    uint64_t declarationsRevision_ = 0;
    /// The other files of its unit, whose macros may change what any body means.
    std::vector<SourcePointer> companions_;
    std::vector<Highlight> all_;
};

} // namespace slanglens::ide
