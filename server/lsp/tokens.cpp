// Semantic tokens: of a range, of a file, and the changes to those of a file.

#include "base/text.h"
#include "lsp/kinds.h"
#include "lsp/state.h"

namespace slanglens::lsp {
namespace {

constexpr size_t numbersPerToken = 5;

/// Each token is placed relative to the one before it.
std::string encode(const Query& query, const SourcePointer& file, std::span<const ide::Highlight> all, size_t first,
                   size_t end) {
    constexpr size_t tokensBetweenPauses = 2048;
    ArrayText text;
    LineColumn previous = first > 0 ? query.codec.place(file, all[first - 1].begin) : LineColumn();
    for (size_t next = first; next < end;) {
        if (next > first)
            query.server.session.pause(file->text().size());
        std::vector<uint32_t> data;
        for (; next < end && data.size() < tokensBetweenPauses * numbersPerToken; ++next) {
            const ide::Highlight& token = all[next];
            const LineColumn start = query.codec.place(file, token.begin);
            const uint32_t modifiers = token.isDeclaration | token.isReadOnly << 1 | token.isLibrary << 2;
            data.insert(data.end(),
                        {start.line - previous.line, start.column - (start.line == previous.line ? previous.column : 0),
                         query.codec.width(std::string_view(file->text()).substr(token.begin, token.end - token.begin)),
                         static_cast<uint32_t>(numbersOf(token.kind).token), modifiers});
            previous = start;
        }
        text.add(data);
    }
    return text.take();
}

std::string ofRange(const Query& query) {
    const SourceRange range = query.range();
    const std::vector<ide::Highlight> all = ide::highlight(query.server.session, range);
    return concat(R"({"data":)", encode(query, range.file, all, 0, all.size()), '}');
}

std::string ofFile(const Query& query) {
    Document* document = query.document();
    if (!document)
        return ofRange(query);
    const bool wantsChanges = lookup(query.params, {"previousResultId"}) == concat(document->highlightsId);
    const auto [first, removed, added] = document->highlights.update(query.server.session, query.path());
    document->highlightsId = ++query.server.highlightsCount;
    const SourcePointer& file = document->highlights.file();
    const std::vector<ide::Highlight>& all = document->highlights.all();
    const std::string start = concat(R"({"resultId":")", document->highlightsId, R"(",)");
    if (!wantsChanges)
        return concat(start, R"("data":)", encode(query, file, all, 0, all.size()), '}');
    // The token after the change is at another distance from the one before it.
    const size_t follower = first + added < all.size();
    return concat(start, R"("edits":[{"start":)", first * numbersPerToken, R"(,"deleteCount":)",
                  (removed + follower) * numbersPerToken, R"(,"data":)",
                  encode(query, file, all, first, first + added + follower), "}]}");
}

constexpr RequestHandler handlers[] = {
    {"textDocument/semanticTokens/range", ofRange, Pace::Slow},
    {"textDocument/semanticTokens/full", ofFile, Pace::Slow},
    {"textDocument/semanticTokens/full/delta", ofFile, Pace::Slow},
};

} // namespace

std::span<const RequestHandler> tokenHandlers() { return handlers; }

} // namespace slanglens::lsp
