#include "base/text.h"
#include "ir/launch.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace slanglens::ir {
namespace {

/// Keeps one conversion from taking gigabytes.
constexpr int64_t maxWidth = 4096;

template <class Value>
std::string formatOne(const std::string& conversion, Value value) {
    const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
    std::string text(static_cast<size_t>(std::max(length, 0)), '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    return text;
}

/// Reads a format, and hands the C library only conversions that it has rebuilt to fit their arguments.
class Formatter {
public:
    Formatter(const Module& module, const Function& function, const Instruction& print, std::span<const uint64_t> bits)
        : module_(module), function_(function), print_(print), bits_(bits),
          rest_(module.strings[function[print.operands[0]].immediate]) {}

    std::string run() {
        std::string out;
        while (!rest_.empty()) {
            const std::string_view start = rest_;
            if (!accept('%')) {
                out += rest_.front();
                rest_.remove_prefix(1);
            } else if (accept('%')) {
                out += '%';
            } else if (!appendConversion(out)) {
                out += start.substr(0, start.size() - rest_.size());
            }
        }
        return out;
    }

private:
    bool accept(char wanted) {
        const bool found = rest_.starts_with(wanted);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::string_view takeAny(std::string_view characters) {
        const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(characters));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    const Type& nextType() const { return module_[function_[print_.operands[next_ + 1]].type]; }
    Scalar nextScalar() const { return nextType().kind == TypeKind::Scalar ? nextType().scalar : Scalar::U64; }

    double takeReal() {
        const Scalar scalar = nextScalar();
        if (isFloat(scalar))
            return decodeFloat(scalar, bits_[next_++]);
        return scalar == Scalar::U64 ? static_cast<double>(bits_[next_++]) : static_cast<double>(takeInteger());
    }

    int64_t takeInteger() {
        const Scalar scalar = nextScalar();
        return isFloat(scalar) ? std::llround(std::trunc(takeReal()))
                               : wrapInteger(scalar, static_cast<int64_t>(bits_[next_++]));
    }

    int64_t takeWidth() {
        if (accept('*'))
            return next_ < bits_.size() ? std::clamp(takeInteger(), -maxWidth, maxWidth) : 0;
        int64_t width = 0;
        for (const char digit : takeAny("0123456789"))
            width = std::min(width * 10 + (digit - '0'), maxWidth);
        return width;
    }

    bool appendConversion(std::string& out) {
        std::string conversion = concat('%', takeAny("-+ #0"));
        if (const int64_t width = takeWidth(); width != 0)
            append(conversion, width);
        if (const int64_t precision = accept('.') ? takeWidth() : -1; precision >= 0)
            append(conversion, '.', precision);
        takeAny("hlLjzt");
        if (rest_.empty() || next_ == bits_.size())
            return false;
        const char letter = rest_.front();
        rest_.remove_prefix(1);
        const bool isWide = byteSize(nextScalar()) == 8;
        if (nextType().kind == TypeKind::String) {
            const uint64_t index = bits_[next_++];
            out += formatOne(conversion + 's', index < module_.strings.size() ? module_.strings[index].c_str() : "");
        } else if (std::string_view("aAeEfFgG").find(letter) != std::string_view::npos) {
            out += formatOne(conversion + letter, takeReal());
        } else if (std::string_view("diouxX").find(letter) != std::string_view::npos) {
            const long long value = takeInteger();
            out += isWide ? formatOne(concat(conversion, "ll", letter), value)
                          : formatOne(conversion + letter, static_cast<int>(value));
        } else if (letter == 'c') {
            out += formatOne(conversion + letter, static_cast<int>(takeInteger()));
        } else if (letter == 'p') {
            out += formatOne("%#llx", static_cast<long long>(takeInteger()));
        } else {
            ++next_;
            return false;
        }
        return true;
    }

    const Module& module_;
    const Function& function_;
    const Instruction& print_;
    std::span<const uint64_t> bits_;
    std::string_view rest_;
    size_t next_ = 0;
};

} // namespace

std::string formatPrint(const Module& module, const Function& function, const Instruction& print,
                        std::span<const uint64_t> bits) {
    return Formatter(module, function, print, bits).run();
}

} // namespace slanglens::ir
