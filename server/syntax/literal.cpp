#include "syntax/literal.h"

#include "base/text.h"

#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>

namespace slanglens::syntax {
namespace {

constexpr uint32_t octalWarning = 10002;
constexpr uint32_t rangeWarning = 39999;

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, text) != choices.end();
}

std::string_view restOf(std::string_view text, const char* from) { return {from, text.data() + text.size()}; }

void warn(Literal& literal, uint32_t number, std::string message) {
    literal.warningNumber = number;
    literal.warning = std::move(message);
}

void setIntegerType(Literal& literal, std::string_view suffix, bool isDecimal) {
    const bool isUnsigned = suffix.find('u') != std::string_view::npos;
    const bool isWide = suffix.find("ll") != std::string_view::npos || suffix.find('z') != std::string_view::npos;
    const uint64_t value = literal.integer;
    if (!isWide && !isUnsigned && value <= INT32_MAX)
        literal.scalar = Scalar::I32;
    else if (!isWide && (isUnsigned || !isDecimal) && value <= UINT32_MAX)
        literal.scalar = Scalar::U32;
    else if (!isUnsigned && (value <= INT64_MAX || (!isDecimal && suffix == "z")))
        literal.scalar = Scalar::I64;
    else
        literal.scalar = Scalar::U64;
    if (literal.scalar == Scalar::U64 && !isUnsigned && isDecimal)
        warn(literal, rangeWarning, "this number is too large for 'int64_t', so it is a 'uint64_t'");
}

Literal readInteger(std::string_view text, int base) {
    Literal literal;
    const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), literal.integer, base);
    const std::string_view suffix = restOf(text, stop);
    literal.hasSuffix = !suffix.empty();
    if (failure == std::errc::result_out_of_range)
        literal.error = "this number does not fit in 64 bits";
    else if (!suffix.empty() && suffix[0] >= '0' && suffix[0] <= '9')
        literal.error = concat('\'', suffix[0], "' is not a digit in base ", base);
    else if (failure != std::errc())
        literal.error = "this number has no digits";
    else if (base == 10 && isAnyOf(suffix, {"f", "h", "lf", "hf"}))
        literal.error = concat("a floating-point number needs a point: write '", literal.integer, ".0", suffix, '\'');
    else if (!isAnyOf(suffix, {"", "u", "l", "ul", "lu", "ll", "ull", "llu", "z", "uz", "zu"}))
        literal.error = concat('\'', suffix, "' is not a suffix of an integer");
    setIntegerType(literal, suffix, base == 10);
    if (base == 8)
        warn(literal, octalWarning, concat("a leading 0 makes this number octal, with the value ", literal.integer));
    return literal;
}

Literal readReal(std::string_view text, bool isHex) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    Literal literal;
    const auto format = isHex ? std::chars_format::hex : std::chars_format::general;
    const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), literal.real, format);
    std::string_view suffix = restOf(text, stop);
    const bool isInfinity = suffix.starts_with("#inf");
    const bool isOutOfRange = failure == std::errc::result_out_of_range;
    if (isInfinity)
        suffix.remove_prefix(4);
    if (isInfinity || (isOutOfRange && text.find('-') == std::string_view::npos))
        literal.real = infinity;
    literal.hasSuffix = !suffix.empty();
    literal.scalar = isAnyOf(suffix, {"h", "hf", "fh"})   ? Scalar::F16
                     : isAnyOf(suffix, {"l", "lf", "fl"}) ? Scalar::F64
                                                          : Scalar::F32;
    if (literal.scalar == Scalar::F32 && !isAnyOf(suffix, {"", "f"}))
        literal.error = concat('\'', suffix, "' is not a suffix of a floating-point number");
    const double stored = decodeFloat(literal.scalar, encodeFloat(literal.scalar, literal.real));
    if (std::isinf(stored) && !isInfinity)
        warn(literal, rangeWarning, concat("this number is too large for '", scalarName(literal.scalar), '\''));
    else if (stored == 0 && (literal.real != 0 || isOutOfRange))
        warn(literal, rangeWarning, concat("this number is too small for '", scalarName(literal.scalar), '\''));
    return literal;
}

std::optional<uint32_t> takeUtf8(std::string_view& text) {
    if (!utf8::is_valid(text))
        return std::nullopt;
    const char* next = text.data();
    const uint32_t codePoint = utf8::unchecked::next(next);
    text = restOf(text, next);
    return codePoint;
}

std::optional<uint32_t> takeDigits(std::string_view& text, int base, size_t least, size_t most) {
    const std::string_view digits = text.substr(0, most);
    uint32_t value = 0;
    const auto [stop, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (failure != std::errc() || static_cast<size_t>(stop - digits.data()) < least)
        return std::nullopt;
    text = restOf(text, stop);
    return value;
}

/// `text` starts after the backslash.
std::optional<uint32_t> takeEscape(std::string_view& text) {
    constexpr size_t any = std::string_view::npos;
    const char letter = text.front();
    if (letter >= '0' && letter <= '7')
        return takeDigits(text, 8, 1, 3);
    text.remove_prefix(1);
    if ((letter == 'x' || letter == 'u') && text.starts_with('{')) {
        text.remove_prefix(1);
        const std::optional<uint32_t> value = takeDigits(text, 16, 1, any);
        if (!text.starts_with('}'))
            return std::nullopt;
        text.remove_prefix(1);
        return value;
    }
    if (letter == 'x')
        return takeDigits(text, 16, 1, any);
    if (letter == 'u' || letter == 'U')
        return letter == 'u' ? takeDigits(text, 16, 4, 4) : takeDigits(text, 16, 8, 8);
    const size_t control = std::string_view("abtnvfr").find(letter);
    return control == any ? static_cast<uint8_t>(letter) : '\a' + control;
}

} // namespace

Literal readNumber(std::string_view spelling) {
    std::string plain;
    for (const char c : spelling)
        if (c != '_')
            plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
    const bool isHex = plain.starts_with("0x");
    const bool isBinary = plain.starts_with("0b");
    const std::string_view text = std::string_view(plain).substr(isHex || isBinary ? 2 : 0);
    if (!isBinary && text.find_first_of(isHex ? ".p#" : ".e#") != std::string_view::npos)
        return readReal(text, isHex);
    const bool isOctal = text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
    return readInteger(text, isHex ? 16 : isBinary ? 2 : isOctal ? 8 : 10);
}

std::optional<Literal> readNegatedMinimum(std::string_view spelling) {
    if (spelling.size() < 10 || spelling.starts_with('0') || spelling.find_first_of("uU") != std::string_view::npos)
        return std::nullopt;
    const Literal literal = readNumber(spelling);
    const bool isNarrow = literal.integer == uint64_t{1} << 31 && spelling.size() <= 11 && !spelling.ends_with('z') &&
                          !spelling.ends_with('Z');
    if (!literal.error.empty() || (!isNarrow && literal.integer != uint64_t{1} << 63))
        return std::nullopt;
    return Literal{isNarrow ? Scalar::I32 : Scalar::I64, literal.hasSuffix, 0 - literal.integer};
}

Literal readCharacter(std::string_view spelling) {
    Literal literal{Scalar::U32};
    std::string_view text = spelling.substr(1, spelling.size() - 2);
    if (text.empty()) {
        literal.error = "there is no character between these quotes";
        return literal;
    }
    const bool isEscape = text.starts_with('\\');
    text.remove_prefix(isEscape);
    const std::optional<uint32_t> value = isEscape ? takeEscape(text) : takeUtf8(text);
    literal.integer = value.value_or(0);
    if (!value)
        literal.error = isEscape ? "this escape sequence is malformed" : "this character is not valid UTF-8";
    else if (!text.empty())
        literal.error = "single quotes hold one character; a string needs double quotes";
    return literal;
}

Literal readString(std::string_view spelling) {
    Literal literal;
    if (spelling.starts_with('R')) {
        const size_t open = spelling.find('(');
        literal.text = spelling.substr(open + 1, spelling.size() - 2 * open - 1);
        return literal;
    }
    for (std::string_view text = spelling.substr(1, spelling.size() - 2); !text.empty();) {
        const char c = text.front();
        text.remove_prefix(1);
        if (c != '\\' || text.empty()) {
            literal.text += c;
            continue;
        }
        const bool isCodePoint = text.starts_with('u') || text.starts_with('U');
        const std::optional<uint32_t> value = takeEscape(text);
        if (!value || *value > (isCodePoint ? 0x10FFFFU : 0xFFU))
            literal.error = "this string holds an escape sequence that is malformed or out of range";
        else if (isCodePoint)
            utf8::unchecked::append(*value, std::back_inserter(literal.text));
        else
            literal.text += static_cast<char>(*value);
    }
    return literal;
}

std::string quoteString(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text)
        append(quoted, c == '"' || c == '\\' ? "\\" : "", c);
    return quoted + '"';
}

} // namespace slanglens::syntax
