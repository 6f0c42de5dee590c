#include "base/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace slanglens {
namespace {

char lowered(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

uint64_t bitOf(char letter) {
    const auto code = static_cast<unsigned char>(lowered(letter));
    return uint64_t{1} << (code < 'A' ? code % 32 : 32 + code % 32);
}

/// Edits between two words, ignoring case, or anything over `most` if they are more. Swapping neighbours counts as one.
size_t editDistance(std::string_view a, std::string_view b, size_t most) {
    std::vector<size_t> rows(3 * (b.size() + 1), most + 1);
    size_t* older = rows.data();
    size_t* previous = older + b.size() + 1;
    size_t* row = previous + b.size() + 1;
    std::iota(row, row + b.size() + 1, size_t{0});
    for (size_t i = 1; i <= a.size(); ++i) {
        std::swap(older, previous);
        std::swap(previous, row);
        // Only cells this near the diagonal can stay within `most`.
        const size_t first = i > most ? i - most : 1;
        row[first - 1] = i > most ? most + 1 : i;
        for (size_t j = first; j <= std::min(b.size(), i + most); ++j) {
            const size_t change = lowered(a[i - 1]) != lowered(b[j - 1]);
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row[b.size()];
}

} // namespace

bool isNameCharacter(char character) {
    const auto byte = static_cast<unsigned char>(character);
    return std::isalnum(byte) || byte == '_' || byte >= 0x80;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string replaced(std::string_view text, std::string_view old, std::string_view replacement) {
    std::string result;
    for (size_t at = 0; (at = text.find(old)) != std::string_view::npos; text.remove_prefix(at + old.size()))
        append(result, text.substr(0, at), replacement);
    return result += text;
}

std::string percentEscape(char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    return concat('%', digits[byte >> 4 & 15], digits[byte & 15]);
}

std::string percentEncoded(std::string_view text, std::string_view kept) {
    std::string encoded;
    for (const char byte : text)
        if (std::isalnum(static_cast<unsigned char>(byte)) || kept.find(byte) != std::string_view::npos)
            encoded += byte;
        else
            encoded += percentEscape(byte);
    return encoded;
}

std::string counted(size_t count, std::string_view singular, std::string_view plural) {
    if (count == 1)
        return concat("1 ", singular);
    return plural.empty() ? concat(count, ' ', singular, 's') : concat(count, ' ', plural);
}

NearestWord::NearestWord(std::string_view word) : word_(word), bestDistance_(std::min<size_t>(word.size() / 3, 3) + 1) {
    for (const char letter : word)
        letters_ |= bitOf(letter);
}

bool NearestWord::mayBeNear(std::string_view candidate) const {
    if (std::max(candidate.size(), word_.size()) - std::min(candidate.size(), word_.size()) > bestDistance_)
        return false;
    // Each letter that the word lacks takes an edit.
    size_t foreign = 0;
    return std::ranges::all_of(candidate,
                               [&](char letter) { return letters_ & bitOf(letter) || ++foreign <= bestDistance_; });
}

void NearestWord::consider(std::string_view candidate) {
    if (!mayBeNear(candidate) || candidate == word_)
        return;
    const size_t distance = editDistance(word_, candidate, bestDistance_);
    // Ties go by spelling, so the answer does not depend on the order of the candidates.
    if (distance < bestDistance_ || (distance == bestDistance_ && candidate < best_)) {
        bestDistance_ = distance;
        best_ = candidate;
    }
}

std::string NearestWord::hint() const {
    return best_.empty() ? std::string() : concat("; did you mean '", best_, "'?");
}

} // namespace slanglens
