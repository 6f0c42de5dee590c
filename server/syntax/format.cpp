#include "syntax/format.h"

#include "base/map.h"
#include "syntax/indenter.h"
#include "syntax/lexer.h"
#include "syntax/spacing.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

constexpr size_t mostBlankLines = 2;
constexpr uint32_t widestTab = 16;

size_t countLineBreaks(std::string_view gap) {
    return std::max(std::ranges::count(gap, '\n'), std::ranges::count(gap, '\r'));
}

/// Past the last token of the directive that starts at `hash`.
size_t endOfDirective(Tokens tokens, size_t hash) {
    size_t end = hash + 1;
    while (end < tokens.size() && !tokens[end].startsLine)
        ++end;
    return end;
}

bool startsDirective(const Token& token) { return token.is(Hash) && token.startsLine; }

class Formatter {
public:
    Formatter(std::string_view text, FormatOptions options)
        : text_(text), options_(options), tokens_(lexWithComments(text)) {
        options_.tabSize = std::clamp(options_.tabSize, 1U, widestTab);
        // The last break, since the formatter writes that one itself.
        const size_t lastBreak = text.rfind('\n');
        if (lastBreak != std::string_view::npos && lastBreak > 0 && text[lastBreak - 1] == '\r')
            lineBreak_ = "\r\n";
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (startsDirective(tokens_[i]))
                i = endOfDirective(tokens_, i) - 1;
            else if (!tokens_[i].is(Comment))
                code_.push_back(tokens_[i]);
        }
        gaps_ = chooseGaps(code_);
    }

    std::string run() {
        if (text_.starts_with(byteOrderMark)) {
            out_ = byteOrderMark;
            copied_ = out_.size();
        }
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (startsDirective(tokens_[i]))
                i = copyDirective(i) - 1;
            else
                write(i);
        }
        // A line break after a backslash would continue the line, and one in an open string would be part of it.
        if (text_.substr(copied_).find('\\') != std::string_view::npos || out_.ends_with('\\') ||
            (!tokens_.empty() && tokens_.back().is(Invalid)))
            out_ += text_.substr(copied_);
        else if (!tokens_.empty())
            out_ += lineBreak_;
        return std::move(out_);
    }

private:
    std::string_view textOf(const Token& token) const { return text_.substr(token.begin, token.end - token.begin); }
    std::string_view gapBefore(const Token& token) const { return text_.substr(copied_, token.begin - copied_); }
    Tokens rest() const { return Tokens(code_).subspan(nextCode_); }

    /// The white space that starts the token's line in the original.
    std::string_view oldIndentOf(const Token& token) const {
        const size_t start = token.begin == 0 ? 0 : text_.find_last_of("\r\n", token.begin - 1) + 1;
        return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
    }

    uint32_t widthOf(std::string_view text) const {
        uint32_t width = 0;
        for (const char c : text)
            width += c == '\t' ? options_.tabSize : (c & 0xC0) != 0x80;
        return width;
    }

    void breakLines(std::string_view gap) {
        for (size_t i = isFirst_ ? 0 : std::min(countLineBreaks(gap), mostBlankLines + 1); i > 0; --i)
            out_ += lineBreak_;
    }

    size_t copyDirective(size_t hash) {
        const size_t end = endOfDirective(tokens_, hash);
        const Tokens line = Tokens(tokens_).subspan(hash, end - hash);
        const std::string_view gap = gapBefore(line[0]);
        if (gap.find('\\') == std::string_view::npos) {
            breakLines(gap);
            out_ += gap.substr(gap.find_last_of("\r\n") + 1);
        } else {
            out_ += gap;
        }
        out_ += text_.substr(line[0].begin, line.back().end - line[0].begin);
        copied_ = line.back().end;
        isFirst_ = false;
        followDirective(line);
        return end;
    }

    /// Each branch of a conditional starts from the same state, since each may open the same brace.
    void followDirective(Tokens line) {
        const std::string_view name = line.size() > 1 ? line[1].text.text() : "";
        if (name.starts_with("if"))
            branches_.push_back(indenter_);
        else if (name.starts_with("el") && !branches_.empty())
            indenter_ = branches_.back();
        else if (name == "endif" && !branches_.empty())
            branches_.pop_back();
        else if (name == "define" && line.size() > 2 && std::ranges::any_of(line.subspan(2), [&](const Token& token) {
                     return token.is(Hash) || quotingMacros_.contains(token.text);
                 }))
            quotingMacros_.insert(line[2].text);
    }

    void write(size_t index) {
        const Token& token = tokens_[index];
        const std::string_view gap = gapBefore(token);
        const bool startsLine = isFirst_ || countLineBreaks(gap) > 0;
        if (gap.find('\\') != std::string_view::npos || (!isFirst_ && out_.ends_with('\\')) ||
            (!isFirst_ && tokens_[index - 1].is(Invalid) && !startsLine))
            out_ += gap;
        else if (startsLine)
            startLine(token, gap);
        else
            out_ += spaceBefore(index, gap);
        if (token.is(Comment))
            writeComment(token, startsLine);
        else
            writeCode(token);
        copied_ = token.end;
        isFirst_ = false;
    }

    void startLine(const Token& token, std::string_view gap) {
        breakLines(gap);
        lineIndent_ = indenter_.indentFor(rest(), token.is(Comment));
        out_.append(options_.useTabs ? lineIndent_.levels : lineIndent_.levels * options_.tabSize,
                    options_.useTabs ? '\t' : ' ');
        column_ = lineIndent_.spaces;
        out_.append(column_, ' ');
        measured_ = out_.size();
        oldIndent_ = oldIndentOf(token);
    }

    std::string_view spaceBefore(size_t index, std::string_view gap) const {
        const Token& previous = tokens_[index - 1];
        const bool isPlain = gap.find_first_not_of(' ') == std::string_view::npos;
        if (tokens_[index].is(Comment) || previous.is(Comment) || quotedDepth_ > 0)
            return isPlain ? gap : " ";
        switch (gaps_[nextCode_]) {
        case Gap::None: return !gap.empty() && wouldJoin(textOf(previous), textOf(tokens_[index])) ? " " : "";
        case Gap::Either: return gap.empty() ? "" : " ";
        case Gap::Wide: return isPlain && !gap.empty() ? gap : " ";
        default: return " ";
        }
    }

    /// The later lines of a block comment move with its first.
    void writeComment(const Token& token, bool startsLine) {
        std::string_view comment = textOf(token);
        const std::string indent = startsLine ? out_.substr(out_.find_last_not_of(" \t") + 1) : "";
        const bool moves = startsLine && comment.starts_with("/*");
        for (size_t lineEnd = 0; moves && (lineEnd = comment.find('\n')) != std::string_view::npos;) {
            out_ += comment.substr(0, lineEnd + 1);
            comment.remove_prefix(lineEnd + 1);
            if (comment.starts_with(oldIndent_) && comment[oldIndent_.size()] != '\n' &&
                comment[oldIndent_.size()] != '\r') {
                comment.remove_prefix(oldIndent_.size());
                out_ += indent;
            }
        }
        const std::string_view trimmed = comment.substr(0, comment.find_last_not_of(" \t") + 1);
        out_ += trimmed.ends_with('\\') ? comment : trimmed;
    }

    void writeCode(const Token& token) {
        out_ += textOf(token);
        const std::string_view added = std::string_view(out_).substr(measured_);
        column_ += widthOf(added.substr(added.find_last_of("\r\n") + 1));
        measured_ = out_.size();
        const Tokens rest = this->rest();
        const bool endsLine = rest.size() < 2 || rest[1].startsLine;
        const bool isNextFlush =
            token.is(OpenBrace) && endsLine && rest.size() > 1 && widthOf(oldIndentOf(rest[1])) <= widthOf(oldIndent_);
        const bool precedesSpace = !endsLine && gaps_[nextCode_ + 1] != Gap::None && rest[1].followsSpace;
        indenter_.take(rest, {lineIndent_, column_ + precedesSpace, endsLine, isNextFlush});
        // A macro that quotes its arguments would show a change of their spacing.
        if (quotedDepth_ > 0 ||
            (nextCode_ > 0 && token.is(OpenParen) && quotingMacros_.contains(code_[nextCode_ - 1].text)))
            quotedDepth_ += token.is(OpenParen) - token.is(CloseParen);
        ++nextCode_;
    }

    std::string_view text_;
    FormatOptions options_;
    std::string_view lineBreak_ = "\n";
    std::vector<Token> tokens_;
    /// The tokens less comments and directives, and the gap before each.
    std::vector<Token> code_;
    std::vector<Gap> gaps_;
    size_t nextCode_ = 0;

    Indenter indenter_;
    std::vector<Indenter> branches_;
    Set<Name> quotingMacros_;
    int quotedDepth_ = 0;

    std::string out_;
    size_t copied_ = 0;
    bool isFirst_ = true;
    Indent lineIndent_;
    std::string_view oldIndent_;
    /// The width of the line up to `measured_`, less its levels of indentation.
    uint32_t column_ = 0;
    size_t measured_ = 0;
};

} // namespace

std::string format(std::string_view text, FormatOptions options) { return Formatter(text, options).run(); }

} // namespace slanglens::syntax
