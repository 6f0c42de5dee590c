#pragma once

#include "base/name.h"

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace slanglens {

inline void appendPiece(std::string& out, std::string_view piece) { out += piece; }
inline void appendPiece(std::string& out, char piece) { out += piece; }
inline void appendPiece(std::string& out, Name piece) { out += piece.text(); }
template <std::integral Integer>
void appendPiece(std::string& out, Integer piece) {
    out += std::to_string(piece);
}

/// Appends strings, characters, names and integers. Far lighter to compile than <format>.
template <class... Pieces>
void append(std::string& out, const Pieces&... pieces) {
    (appendPiece(out, pieces), ...);
}

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
    std::string out;
    append(out, pieces...);
    return out;
}

/// The text of each element, with `separator` between them.
template <class Range, class Show>
std::string join(const Range& range, std::string_view separator, Show show) {
    std::string out;
    std::string_view pending;
    for (const auto& element : range) {
        append(out, pending, show(element));
        pending = separator;
    }
    return out;
}

constexpr bool isDigit(char character) { return character >= '0' && character <= '9'; }
/// A letter, a digit, `_`, or any byte beyond ASCII.
bool isNameCharacter(char character);
/// Without the blanks and line endings at its two ends.
std::string_view trimmed(std::string_view text);
std::string replaced(std::string_view text, std::string_view old, std::string_view replacement);
/// "%20"
std::string percentEscape(char byte);
/// Escapes all but letters, digits and the characters in `kept`.
std::string percentEncoded(std::string_view text, std::string_view kept);

/// "1 index", "2 indices". Without `plural`, an s is added.
std::string counted(size_t count, std::string_view singular, std::string_view plural = {});

/// Finds the candidate that a misspelled word most likely meant.
class NearestWord {
public:
    explicit NearestWord(std::string_view word);
    /// A quick test that most words fail, and that any word which consider() would take passes.
    bool mayBeNear(std::string_view candidate) const;
    void consider(std::string_view candidate);
    /// Empty when nothing was close.
    const std::string& best() const { return best_; }
    /// "; did you mean 'x'?", or nothing.
    std::string hint() const;

private:
    std::string word_;
    std::string best_;
    size_t bestDistance_;
    /// One bit for each letter of the word, in either case.
    uint64_t letters_ = 0;
};

} // namespace slanglens
