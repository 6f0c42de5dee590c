#pragma once

#include "base/text.h"
#include "ide/session.h"
#include "ide/source_text.h"

#include <doctest/doctest.h>

namespace slanglens::ide::test {

/// Files that exist only as buffers. A line "//- NAME" starts a file, and text before the first is "main.slang". `$0`
/// marks the cursor, whose file is the one asked about.
struct Fixture {
    explicit Fixture(std::string_view marked);

    Session session;
    std::string path;
    uint32_t offset = 0;

    View view() { return session.view(path); }
    SourceRange whole() { return wholeOf(session.text(path)); }
};

/// What a feature gives at the cursor, as text.
using Feature = std::string (*)(Fixture& fixture);

/// A Refusal reads as "refused: " and its message.
void check(Feature feature, std::string_view marked, std::string_view expected);

/// "3:7 name", with the file's name first if it is not main.slang.
std::string show(const SourceRange& range);
std::string show(const std::vector<SourceRange>& ranges);

/// The text of each file that the edits change, in the fixture's notation.
std::string applied(const std::vector<TextEdit>& edits);

} // namespace slanglens::ide::test
