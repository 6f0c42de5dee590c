#include "syntax/preprocessor.h"

#include "base/text.h"
#include "syntax/condition.h"
#include "syntax/directives.h"
#include "syntax/lexer.h"
#include "syntax/limits.h"
#include "syntax/literal.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

constexpr uint32_t redefinitionWarning = 15400;
constexpr uint32_t undefWarning = 15401;
constexpr uint32_t pragmaWarning = 15601;
constexpr uint32_t userWarning = 15901;

constexpr std::pair<std::string_view, std::string_view> predefinedMacros[] = {
    {"__SLANG__", "1"}, {"__SLANG_COMPILER__", "1"}, {"__HLSL__", "0"}, {"__HLSL_VERSION", "2018"}, {"__LINE__", ""},
    {"__FILE__", ""}};

constexpr std::string_view directiveNames[] = {"if",     "ifdef", "ifndef",  "elif",     "else",     "endif",
                                               "define", "undef", "include", "pragma",   "error",    "warning",
                                               "line",   "lang",  "version", "language", "extension"};

struct Conditional {
    Token directive;
    bool isActive = false;
    /// An earlier branch was taken, or the whole lies in inactive text.
    bool isSettled = false;
    bool hasElse = false;
};

/// A file that is being read.
struct Input {
    Lexer lexer;
    Token ahead;
    std::vector<Conditional> conditionals;
    /// What #line adds to a line's number, and calls the file.
    int64_t lineOffset = 0;
    std::string claimedPath;

    bool isActive() const { return conditionals.empty() || conditionals.back().isActive; }
    Token take() { return std::exchange(ahead, lexer.next()); }
};

class Preprocessor final : MacroHost {
public:
    Preprocessor(Record& record, const ParseOptions& options, uint32_t size)
        : record_(record), macros_(record.macros), options_(&options) {
        open(0, 0, size);
    }

    /// Carries out only conditionals. `macros` are from before the splice.
    Preprocessor(Record& record, const MacroTable& macros, Place part, Splice splice)
        : record_(record), macros_(macros), splice_(splice), moment_(part.begin) {
        open(0, part.begin, part.end);
    }

    std::vector<Place> passedDirectives;

    std::vector<Token> run(size_t expectedTokens) {
        std::vector<Token> tokens;
        tokens.reserve(expectedTokens);
        Expander expander(*this);
        for (Token token = expander.next(); !token.is(End); token = expander.next()) {
            if (token.is(Invalid))
                reportInvalid(token);
            else if (token.isInvented)
                dropFailedExpansion(tokens, token);
            tokens.push_back(token);
        }
        return tokens;
    }

    void predefine(std::string_view name, std::string_view value) {
        Macro macro{.name = Name(name), .isPredefined = true};
        Lexer lexer(value);
        for (Token token = lexer.next(); !token.is(End); token = lexer.next())
            macro.body.push_back(withText(token, value));
        record_.macros.define(std::move(macro));
    }

private:
    Input& input() { return inputs_.back(); }
    const std::string& textOf(uint16_t file) const { return record_.files[file]->text(); }

    /// An Invalid token is explained only where it is used, so it takes its first character along.
    static Token withText(Token token, std::string_view text) {
        if (token.is(Invalid))
            token.text = Name(firstCharacter(text.substr(token.begin)));
        return token;
    }

    /// What a use gave before it failed would only bring more errors.
    static void dropFailedExpansion(std::vector<Token>& tokens, const Token& use) {
        while (!tokens.empty() && tokens.back().isExpanded && tokens.back().file == use.file &&
               tokens.back().begin >= use.begin)
            tokens.pop_back();
    }

    void reportInvalid(Token& token) {
        const bool isLiteral = std::string_view("\"'R").find(token.text.text()) != std::string_view::npos;
        report(isLiteral ? Code::InvalidLiteral : Code::SyntaxError, placeOf(token), explainInvalid(token.text.text()));
        token.isInvented = true;
    }

    void open(uint16_t file, uint32_t begin, size_t end) {
        inputs_.push_back({Lexer(std::string_view(textOf(file)).substr(0, end), begin, file)});
        input().take();
        bytesRead_ += end - begin;
        if (bytesRead_ > size_t{limit::fileMebibytes} << 20)
            stop({file}, concat("this file, with what it includes, is larger than ", limit::fileMebibytes, " MiB"));
    }

    void stop(Place place, std::string message) {
        if (!hasStopped_)
            record_.problems.push_back({Code::SourceLimit, place, std::move(message)});
        hasStopped_ = true;
    }

    void report(Code code, Place place, std::string message, uint32_t number = 0) override {
        if (hasStopped_)
            return;
        record_.problems.push_back({code, place, std::move(message), number});
        if (codeInfo(code).severity == Severity::Error && ++errors_ == limit::errors)
            stop(place, concat("the rest of the file is not read, after ", limit::errors, " errors"));
        hasStopped_ = hasStopped_ || macroWork > limit::allMacroTokens;
    }

    const Macro* findMacro(Name name) const override { return macros_.find(name, moment_); }

    std::string builtinText(Name name, const Token& use) override {
        const SourceFile& file = *record_.files[use.file];
        record_.countsLines = true;
        if (name == NAME("__FILE__"))
            return quoteString(input().claimedPath.empty() ? file.path() : input().claimedPath);
        return std::to_string(std::max<int64_t>(file.position(use.begin).line + 1 + input().lineOffset, 0));
    }

    Token read() override {
        while (!hasStopped_) {
            const Token token = input().take();
            if (token.is(End)) {
                finishInput(token);
                if (inputs_.size() == 1)
                    break;
                inputs_.pop_back();
            } else if (token.is(Hash) && token.startsLine) {
                handleDirective(token);
            } else if (token.is(Invalid) && textOf(token.file)[token.begin] == '/') {
                report(Code::IgnoredText, {token.file, token.begin, token.begin + 2}, explainInvalid("/"));
            } else if (input().isActive()) {
                return token.is(Invalid) ? withText(token, textOf(token.file)) : token;
            }
        }
        return {};
    }

    void finishInput(const Token& end) {
        const std::string_view text = std::string_view(textOf(end.file)).substr(0, end.begin);
        if (text.ends_with("\\\n") || text.ends_with("\\\r\n")) {
            const std::vector<Token> tokens = lexWithComments(text);
            const auto backslash = static_cast<uint32_t>(text.rfind('\\'));
            if (tokens.empty() || !tokens.back().isAny(Comment, Invalid) || tokens.back().end < backslash)
                report(Code::SyntaxError, {end.file, backslash, backslash + 1},
                       "no line follows for this '\\' to continue");
        }
        if (!input().isActive() && end.file == 0)
            record_.inactive.back().end = end.begin;
        for (const Conditional& open : std::exchange(input().conditionals, {}))
            report(Code::InvalidDirective, placeOf(end),
                   concat("expected '#endif' for the '#", open.directive.text, "' on line ",
                          record_.rangeOf(placeOf(open.directive)).start().line + 1));
    }

    void handleDirective(const Token& hash) {
        if (input().ahead.startsLine)
            return;
        Directive directive{input().take()};
        while (!input().ahead.startsLine)
            directive.operands.push_back(withText(input().take(), textOf(hash.file)));
        const bool wasActive = input().isActive();
        if (handleConditional(directive)) {
            if (hash.file == 0 && wasActive != input().isActive())
                markActivity(hash, directive);
        } else if (wasActive && !options_) {
            passOver(hash, directive);
        } else if (wasActive) {
            if (inputs_.size() == 1)
                moment_ = hash.begin;
            execute(directive);
        }
    }

    void passOver(const Token& hash, const Directive& directive) {
        if (directive.name.text == NAME("include"))
            stop(placeOf(hash), {});
        passedDirectives.push_back({0, hash.begin, lastOf(directive).end});
        moment_ = hash.begin - (hash.begin >= splice_.newEnd ? splice_.distance() : 0);
    }

    void markActivity(const Token& hash, const Directive& directive) {
        const std::string& text = textOf(0);
        if (input().isActive()) {
            Place& region = record_.inactive.back();
            region.end = std::max(region.begin, static_cast<uint32_t>(text.find_last_of("\r\n", hash.begin) + 1));
            return;
        }
        const size_t lineEnd = text.find_first_of("\r\n", lastOf(directive).end);
        const size_t next =
            lineEnd == std::string::npos ? text.size() : lineEnd + 1 + (text.substr(lineEnd, 2) == "\r\n");
        record_.inactive.push_back({0, static_cast<uint32_t>(next), static_cast<uint32_t>(next)});
    }

    static const Token& lastOf(const Directive& directive) {
        return directive.operands.empty() ? directive.name : directive.operands.back();
    }

    bool handleConditional(const Directive& directive) {
        const std::string_view name = directive.name.text.text();
        std::vector<Conditional>& open = input().conditionals;
        if (name == "if" || name == "ifdef" || name == "ifndef") {
            open.push_back({.directive = directive.name, .isSettled = !input().isActive()});
        } else if (name != "elif" && name != "else" && name != "endif") {
            return false;
        } else if (open.empty() || (open.back().hasElse && name != "endif")) {
            report(Code::InvalidDirective, placeOf(directive.name),
                   concat("this '#", name, open.empty() ? "' has no '#if'" : "' comes after an '#else'"));
            return true;
        }
        const bool isInActiveText = open.size() == 1 || open[open.size() - 2].isActive;
        if (isInActiveText && (name == "else" || name == "endif"))
            rejectOperandsFrom(*this, directive, 0);
        if (name == "endif") {
            open.pop_back();
            return true;
        }
        Conditional& conditional = open.back();
        conditional.hasElse = name == "else";
        conditional.isActive = !conditional.isSettled && isTaken(directive);
        conditional.isSettled = conditional.isSettled || conditional.isActive;
        return true;
    }

    bool isTaken(const Directive& directive) {
        const std::string_view name = directive.name.text.text();
        if (name == "ifdef" || name == "ifndef")
            return (findMacro(readMacroName(*this, directive)) != nullptr) == (name == "ifdef");
        // An #elif with no condition is an #else to slangc.
        if (name == "else" || (name == "elif" && directive.operands.empty()))
            return true;
        return evaluateCondition(*this, directive.name, directive.operands);
    }

    void execute(const Directive& directive) {
        const std::string_view name = directive.name.text.text();
        if (name == "define")
            define(directive);
        else if (name == "undef")
            undefine(directive);
        else if (name == "include")
            include(directive);
        else if (name == "pragma")
            pragma(directive);
        else if (name == "error" || name == "warning")
            relayMessage(directive, name == "error" ? Code::ErrorDirective : Code::WarningDirective);
        else if (name == "line")
            renumber(directive);
        else if (name == "lang" || name == "language")
            record_.languageVersion = readLanguageVersion(*this, directive);
        else if (name != "version" && name != "extension")
            reportUnknown(directive.name);
    }

    void reportUnknown(const Token& name) {
        NearestWord nearest(spelling(name));
        for (const std::string_view known : directiveNames)
            nearest.consider(known);
        report(Code::InvalidDirective, placeOf(name),
               concat("'#", spelling(name), "' is not a directive", nearest.hint()));
    }

    void define(const Directive& directive) {
        std::optional<Macro> macro = readDefinition(*this, directive);
        if (!macro)
            return;
        if (findMacro(macro->name))
            report(Code::MacroRedefined, macro->place, concat("the macro '", macro->name, "' is already defined"),
                   redefinitionWarning);
        macro->from = moment_;
        for (Token& token : macro->body) {
            record_.spellings.push_back(placeOf(token));
            token.origin = static_cast<uint32_t>(record_.spellings.size());
        }
        record_.macros.define(std::move(*macro));
    }

    void undefine(const Directive& directive) {
        const Name name = readMacroName(*this, directive);
        if (name && !record_.macros.undefine(name, moment_))
            report(Code::UndefinedMacro, placeOf(directive.operands[0]),
                   concat("the macro '", name, "' is not defined"), undefWarning);
    }

    void relayMessage(const Directive& directive, Code code) {
        const Place place{directive.name.file, directive.name.begin, lastOf(directive).end};
        const std::string_view text = record_.rangeOf(place).text();
        report(code, place, concat('#', text.substr(0, text.find_first_of("\r\n"))), userWarning);
    }

    void pragma(const Directive& directive) {
        if (directive.operands.empty())
            return report(Code::InvalidDirective, placeOf(directive.name), "expected a name after '#pragma'");
        const Token& subject = directive.operands[0];
        if (subject.text == NAME("once")) {
            includedOnce_.insert(subject.file);
        } else if (subject.text == NAME("warning")) {
            for (WarningPragma& part : readWarningPragma(*this, directive)) {
                part.moment = moment_;
                record_.warningPragmas.push_back(part);
            }
        } else {
            report(Code::IgnoredText, placeOf(subject), concat("'#pragma ", spelling(subject), "' has no effect"),
                   pragmaWarning);
        }
    }

    void renumber(const Directive& directive) {
        Expander expander(*this, directive.operands);
        const Token number = expander.next();
        const Token path = expander.next();
        record_.countsLines = true;
        if (number.is(End) || number.text == NAME("default")) {
            input().lineOffset = 0;
            input().claimedPath.clear();
        } else if (!number.is(Number) || !path.isAny(End, String, Number)) {
            report(Code::InvalidDirective, placeOf(directive.name),
                   "'#line' takes a number, and then a path in quotes");
        } else {
            const int64_t nextLine = record_.rangeOf(placeOf(lastOf(directive))).start().line + 2;
            input().lineOffset = static_cast<int32_t>(readNumber(number.text.text()).integer) - nextLine;
            if (path.is(String))
                input().claimedPath = readString(path.text.text()).text;
        }
    }

    void include(const Directive& directive) {
        const std::vector<Token>& operands = directive.operands;
        const bool isAngled = !operands.empty() && operands[0].is(Less);
        const auto last = isAngled ? std::ranges::find(operands, Greater, &Token::kind) : operands.begin();
        if (last == operands.end() || !last->isAny(String, Greater))
            return report(Code::InvalidDirective, placeOf(directive.name), "'#include' takes a path in quotes");
        rejectOperandsFrom(*this, directive, last - operands.begin() + 1);
        const Place place{last->file, operands[0].begin, last->end};
        // A path has no escapes: a backslash in one parts folders.
        std::string path(
            record_.rangeOf({place.file, place.begin + 1, std::max(place.end - 1, place.begin + 1)}).text());
        std::ranges::replace(path, '\\', '/');
        if (inputs_.size() > limit::includeDepth)
            return stop(place, concat("includes are nested more than ", limit::includeDepth, " deep"));
        if (record_.inclusions.size() >= limit::includes)
            return stop(place, concat("this file has more than ", limit::includes, " includes"));
        std::string problem = concat("cannot find a file '", path, "' to include");
        const SourcePointer file =
            options_->findInclude ? options_->findInclude(path, *record_.files[place.file], problem) : nullptr;
        if (!file)
            return report(Code::IncludeNotFound, place, problem);
        const uint16_t index = indexOf(file);
        record_.inclusions.push_back({place, index, moment_, record_.warningPragmas.size()});
        if (includedOnce_.contains(index))
            return;
        if (std::ranges::any_of(inputs_, [&](const Input& reading) { return reading.ahead.file == index; }))
            return report(Code::IncludeCycle, place, concat('\'', path, "' is already being included"));
        open(index, 0, textOf(index).size());
    }

    uint16_t indexOf(const SourcePointer& file) {
        std::vector<SourcePointer>& files = record_.files;
        const auto known = std::ranges::find(files, file->path(), &SourceFile::path);
        const auto index = static_cast<uint16_t>(known - files.begin());
        if (known == files.end())
            files.push_back(file);
        return index;
    }

    Record& record_;
    const MacroTable& macros_;
    const ParseOptions* options_ = nullptr;
    Splice splice_;
    Moment moment_ = 0;
    std::vector<Input> inputs_;
    Set<uint16_t> includedOnce_;
    size_t bytesRead_ = 0;
    uint32_t errors_ = 0;
    bool hasStopped_ = false;
};

constexpr size_t bytesPerToken = 4;

} // namespace

std::vector<Token> preprocess(Record& record, const ParseOptions& options) {
    const size_t size = std::min(record.files[0]->text().size(), (size_t{limit::fileMebibytes} << 20) + 1);
    Preprocessor preprocessor(record, options, static_cast<uint32_t>(size));
    for (const auto& [name, value] : predefinedMacros)
        preprocessor.predefine(name, value);
    for (const MacroDefinition& macro : options.macros)
        preprocessor.predefine(macro.name, macro.value);
    return preprocessor.run(size / bytesPerToken);
}

std::optional<Excerpt> preprocessExcerpt(const Record& record, const SourcePointer& file, Place part, Splice splice) {
    Record own{.files = {file}};
    Preprocessor preprocessor(own, record.macros, part, splice);
    std::vector<Token> tokens = preprocessor.run((part.end - part.begin) / bytesPerToken);
    if (own.has(Code::SourceLimit) || own.has(Code::InvalidDirective) || own.countsLines ||
        own.problems.size() > limit::errors / 4)
        return std::nullopt;
    return Excerpt{std::move(tokens), std::move(own.inactive), std::move(own.problems),
                   std::move(preprocessor.passedDirectives)};
}

} // namespace slanglens::syntax
