#include "unit/ide/fixture.h"

#include "ide/source_text.h"

namespace slanglens::ide::test {
namespace {

constexpr std::string_view folder = "/slanglens-fixture/";
constexpr std::string_view mainName = "main.slang";
constexpr std::string_view separator = "//- ";

std::string_view nameOf(const SourceFile& file) {
    return std::string_view(file.path()).substr(file.path().starts_with(folder) ? folder.size() : 0);
}

} // namespace

Fixture::Fixture(std::string_view marked) : path(concat(folder, mainName)) {
    for (std::string_view name = mainName; true;) {
        const size_t end = marked.find(separator);
        std::string text(marked.substr(0, end));
        if (const size_t cursor = text.find("$0"); cursor != std::string::npos) {
            text.erase(cursor, 2);
            path = concat(folder, name);
            offset = static_cast<uint32_t>(cursor);
        }
        session.edit(concat(folder, name), std::move(text));
        if (end == std::string_view::npos)
            return;
        marked.remove_prefix(end + separator.size());
        name = marked.substr(0, marked.find('\n'));
        marked.remove_prefix(name.size() + 1);
    }
}

void check(Feature feature, std::string_view marked, std::string_view expected) {
    Fixture fixture(marked);
    std::string actual;
    try {
        actual = feature(fixture);
    } catch (const Refusal& refusal) {
        actual = concat("refused: ", refusal.what());
    }
    INFO(std::string(marked));
    CHECK_EQ(actual, std::string(expected));
}

std::string show(const SourceRange& range) {
    if (!range.file)
        return "nowhere";
    const std::string_view name = nameOf(*range.file);
    return concat(name == mainName ? "" : concat(name, ':'), range.start().line + 1, ':', range.start().column + 1,
                  range.text().empty() ? "" : " ", range.text());
}

std::string show(const std::vector<SourceRange>& ranges) {
    return join(ranges, ", ", [](const SourceRange& range) { return show(range); });
}

std::string applied(const std::vector<TextEdit>& edits) {
    Map<const SourceFile*, std::vector<TextEdit>> byFile;
    for (const TextEdit& edit : edits)
        byFile[edit.range.file.get()].push_back(edit);
    return join(byFile, "", [](const auto& entry) {
        const std::string_view name = nameOf(*entry.first);
        return concat(name == mainName ? "" : concat(separator, name, '\n'), applyEdits(*entry.first, entry.second));
    });
}

} // namespace slanglens::ide::test
