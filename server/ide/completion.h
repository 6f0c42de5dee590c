#pragma once

#include "ide/hover.h"
#include "ide/symbols.h"

namespace slanglens::ide {

struct Candidate {
    std::string name;
    Kind kind = Kind::Keyword;
    /// From 0 to 9. The lower, the likelier.
    uint8_t rank = 0;
    Description description;
    /// One of the library's many names, for which describeLibraryName() has the description.
    bool isUndescribed = false;
};

/// A typed character asks only for what it can start: a member, an attribute or a path.
enum class Trigger : uint8_t { Request, Character };

struct Completions {
    std::vector<Candidate> candidates;
    /// Some were left out, so the editor must ask again when the word changes.
    bool isPartial = false;
};

/// What could stand in place of the word at the offset. Of the names in scope, it gives only the likeliest of those
/// that hold the letters typed so far. The editor filters the other lists.
Completions complete(Session& session, const std::string& path, uint32_t offset, Trigger trigger);
Description describeLibraryName(Name name);

/// Asks the checker what could stand at the start of `range`, if the range were one name followed by `suffix`. What it
/// passes to `use` lasts only for that call.
void askChecker(Session& session, const SourceRange& range, std::string_view suffix,
                const std::function<void(const View&, std::vector<sema::Completion>)>& use);

} // namespace slanglens::ide
