// The text after `@run` or `@expect`, alone and in a comment.

#include "fuzz.h"
#include "run/comments.h"
#include "run/failure.h"
#include "run/launch_syntax.h"

namespace slanglens::fuzz {
namespace {

SourceRange wholeOf(std::string text) {
    const auto size = static_cast<uint32_t>(text.size());
    return {std::make_shared<SourceFile>("input", std::move(text)), 0, size};
}

template <class Parse>
std::optional<std::string> parseAndShow(Parse parse, std::string_view text) {
    try {
        return run::show(parse(wholeOf(std::string(text))));
    } catch (const run::Failure& failure) {
        requireWellFormed(failure.diagnostics);
        return std::nullopt;
    }
}

} // namespace

void tryInput(std::string_view bytes) {
    if (const auto shown = parseAndShow(run::parseLaunch, bytes))
        require(parseAndShow(run::parseLaunch, *shown) == shown, "a launch that is shown reads back the same", *shown);
    parseAndShow(run::parseExpectation, bytes);
    const SourcePointer file = wholeOf(concat("// @run ", bytes)).file;
    requireWellFormed(run::checkRunComments(file));
    for (const run::RunComment& comment : run::findRunComments(file))
        requireInsideFile(comment.launch);
}

} // namespace slanglens::fuzz
