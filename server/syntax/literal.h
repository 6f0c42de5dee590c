#pragma once

#include "base/scalar.h"

#include <optional>
#include <string>
#include <string_view>

namespace slanglens::syntax {

/// The value of a literal token.
struct Literal {
    Scalar scalar = Scalar::I32;
    bool hasSuffix = false;
    uint64_t integer = 0;
    double real = 0;
    std::string text;
    /// Empty when there is none.
    std::string error;
    std::string warning;
    /// slangc's number for the warning.
    uint32_t warningNumber = 0;
};

Literal readNumber(std::string_view spelling);
/// The smallest `int` or `int64_t`, if `spelling` is one too large for that type until it is negated.
std::optional<Literal> readNegatedMinimum(std::string_view spelling);
Literal readCharacter(std::string_view spelling);
Literal readString(std::string_view spelling);

/// A string literal that reads as `text`.
std::string quoteString(std::string_view text);

} // namespace slanglens::syntax
