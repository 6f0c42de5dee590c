#pragma once

#include "syntax/record.h"

namespace slanglens::syntax {

/// Where an Expander gets its tokens and its macros.
class MacroHost {
public:
    /// The next token that is not part of a directive.
    virtual Token read() = 0;
    virtual const Macro* findMacro(Name name) const = 0;
    /// The value of `__LINE__` or `__FILE__`.
    virtual std::string builtinText(Name name, const Token& use) = 0;
    virtual void report(Code code, Place place, std::string message, uint32_t number = 0) = 0;

    /// Tokens handled for all macros so far.
    size_t macroWork = 0;

protected:
    ~MacroHost() = default;
};

/// Replaces macros by their bodies.
class Expander {
public:
    /// Expands what the host reads.
    explicit Expander(MacroHost& host) : host_(host) {}
    /// Expands `tokens` alone.
    Expander(MacroHost& host, std::vector<Token> tokens);

    Token next();
    Token nextUnexpanded();

private:
    using Arguments = std::vector<std::vector<Token>>;

    struct Frame {
        std::vector<Token> tokens;
        /// It is not expanded again while its frame lasts.
        const Macro* macro = nullptr;
        /// Gives End once it is used up, instead of what follows it.
        bool isFenced = false;
        size_t next = 0;
    };

    bool expand(const Macro& macro, const Token& use);
    bool readArguments(const Macro& macro, const Token& use, Arguments& arguments);
    std::vector<Token> substitute(const Macro& macro, const Token& use, const Arguments& arguments);
    std::vector<Token> expandArgument(const std::vector<Token>& argument);
    void paste(std::vector<Token>& tokens, size_t right, const Token& use);
    bool charge(size_t tokens);
    void giveUp(std::string message);

    MacroHost& host_;
    std::vector<Frame> frames_;
    Set<const Macro*> busy_;
    /// The outermost use that is being expanded, and the host's work when it began.
    Token outermost_;
    size_t workBefore_ = 0;
    uint32_t depth_ = 0;
    bool hasGivenUp_ = false;
};

} // namespace slanglens::syntax
