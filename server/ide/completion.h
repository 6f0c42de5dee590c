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

/// All that could stand in place of the word at the offset. The editor filters by what is typed of it.
std::vector<Candidate> complete(Session& session, const std::string& path, uint32_t offset, Trigger trigger);
Description describeLibraryName(Name name);

/// Asks the checker what could stand at the start of `range`, if the range were one name followed by `suffix`. What it
/// passes to `use` lasts only for that call.
void askChecker(Session& session, const SourceRange& range, std::string_view suffix,
                const std::function<void(const View&, const std::vector<sema::Completion>&)>& use);

} // namespace slanglens::ide
