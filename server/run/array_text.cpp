#include "run/array_text.h"

#include "base/text.h"
#include "platform/simd.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace slanglens::run {
namespace {

// NumPy's default print options.
constexpr int precision = 8;
constexpr uint64_t threshold = 1000;
constexpr uint64_t edgeItems = 3;
constexpr size_t lineWidth = 75;

constexpr int briefDigits = 4;
constexpr size_t briefWidth = 48;
constexpr uint64_t ellipsis = UINT64_MAX;

std::string toText(double value, std::chars_format format, int digits) {
    std::array<char, 400> buffer{};
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format, digits).ptr};
}

/// After the point. No fewer identify a float or a double, so a search can start here.
int leastDigits(Scalar scalar, double value, std::chars_format format) {
    if (byteSize(scalar) < 4)
        return 0;
    std::array<char, 400> buffer;
    char* const end = scalar == Scalar::F32
                          ? std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(value), format).ptr
                          : std::to_chars(buffer.begin(), buffer.end(), value, format).ptr;
    char* const point = std::find(buffer.begin(), end, '.');
    return point == end ? 0 : static_cast<int>(std::find(point, end, 'e') - point - 1);
}

/// With the fewest digits that identify the value in its type, but no more than `maxDigits`.
std::string shortest(Scalar scalar, double value, std::chars_format format, int maxDigits) {
    for (int digits = std::min(leastDigits(scalar, value, format), maxDigits);; ++digits) {
        std::string text = toText(value, format, digits);
        double parsed = 0;
        std::from_chars(text.data(), text.data() + text.size(), parsed);
        if (digits == maxDigits || encodeFloat(scalar, parsed) == encodeFloat(scalar, value))
            return text;
    }
}

std::string padded(const std::string& text, size_t width) {
    return std::string(width - std::min(width, text.size()), ' ') + text;
}

/// The indices shown along a dimension, with `ellipsis` for those left out.
std::vector<uint64_t> shownIndices(uint64_t size, uint64_t leading, uint64_t trailing) {
    std::vector<uint64_t> indices;
    for (uint64_t i = 0; i < size; ++i) {
        if (i == leading && size > leading + trailing) {
            indices.push_back(ellipsis);
            i = size - trailing - 1;
        } else {
            indices.push_back(i);
        }
    }
    return indices;
}

struct NumberParts {
    explicit NumberParts(const std::string& text) {
        const size_t exponentStart = std::min(text.find('e'), text.size());
        const size_t point = std::min(text.find('.'), exponentStart);
        whole = text.substr(0, point);
        fraction = point < exponentStart ? text.substr(point + 1, exponentStart - point - 1) : "";
        exponent = text.substr(exponentStart);
    }
    size_t fractionDigits() const { return fraction.find_last_not_of('0') + 1; }

    std::string whole;
    std::string fraction;
    /// "e+08", or empty.
    std::string exponent;
};

/// From here on NumPy writes a type's numbers with an exponent.
double exponentCutoff(Scalar scalar, double forDouble) {
    return scalar == Scalar::F64 ? forDouble : scalar == Scalar::F32 ? 1e6 : 1e3;
}

class NumpyPrinter {
public:
    explicit NumpyPrinter(const View& view) : view_(view), edge_(view.count() > threshold ? edgeItems : threshold) {
        collect(0, 0);
        if (isFloat(view.scalar))
            measureReals();
        for (const uint64_t position : shown_)
            width_ = std::max(width_, words_.emplace_back(word(position)).size());
        if (view.scalar == Scalar::Bool)
            width_ = std::string_view("False").size();
    }

    std::string print(size_t axis = 0, uint64_t outer = 0) const {
        const std::string indent(axis + 1, ' ');
        const size_t axesLeft = view_.shape.size() - axis;
        std::string text;
        size_t column = indent.size();
        for (const uint64_t index : shownIndices(view_.shape[axis], edge_, edge_)) {
            const uint64_t position = outer * view_.shape[axis] + index;
            const std::string item = index == ellipsis ? "..."
                                     : axesLeft > 1    ? print(axis + 1, position)
                                                       : padded(shownWord(position), width_);
            if (!text.empty() && (axesLeft > 1 || column + 1 + item.size() > lineWidth - axis - 1)) {
                text.erase(text.find_last_not_of(' ') + 1);
                append(text, std::string(std::max<size_t>(axesLeft - 1, 1), '\n'), indent);
                column = indent.size();
            } else if (!text.empty()) {
                text += ' ';
                ++column;
            }
            text += item;
            column += item.size();
        }
        return concat('[', text, ']');
    }

private:
    const std::string& shownWord(uint64_t position) const {
        return words_[static_cast<size_t>(std::ranges::lower_bound(shown_, position) - shown_.begin())];
    }

    void collect(size_t axis, uint64_t outer) {
        if (axis == view_.shape.size())
            return shown_.push_back(outer);
        for (const uint64_t index : shownIndices(view_.shape[axis], edge_, edge_))
            if (index != ellipsis)
                collect(axis + 1, outer * view_.shape[axis] + index);
    }

    void measureReals() {
        std::vector<double> finite;
        double smallest = HUGE_VAL;
        double largest = 0;
        for (const uint64_t position : shown_) {
            const double value = view_.real(position);
            if (!std::isfinite(value))
                continue;
            finite.push_back(value);
            smallest = value == 0 ? smallest : std::min(smallest, std::abs(value));
            largest = std::max(largest, std::abs(value));
        }
        const auto inType = [&](double value) { return decodeFloat(view_.scalar, encodeFloat(view_.scalar, value)); };
        if (largest >= exponentCutoff(view_.scalar, 1e8) || smallest < inType(1e-4) ||
            inType(largest / smallest) > 1000)
            format_ = std::chars_format::scientific;
        for (const double value : finite) {
            const NumberParts parts(shortest(view_.scalar, value, format_, precision));
            fractionDigits_ = std::max(fractionDigits_, parts.fractionDigits());
            exponentWidth_ = std::max(exponentWidth_, parts.exponent.size());
        }
    }

    std::string word(uint64_t position) const {
        const double value = view_.real(position);
        if (view_.scalar == Scalar::Bool)
            return value != 0 ? "True" : "False";
        if (!isFloat(view_.scalar) || !std::isfinite(value))
            return printElement(view_, position);
        if (format_ == std::chars_format::scientific) {
            NumberParts parts(shortest(view_.scalar, value, format_, precision));
            if (parts.fraction.size() != fractionDigits_)
                parts = NumberParts(toText(value, format_, static_cast<int>(fractionDigits_)));
            parts.exponent.insert(2, exponentWidth_ - std::min(exponentWidth_, parts.exponent.size()), '0');
            return concat(parts.whole, '.', parts.fraction, parts.exponent);
        }
        NumberParts parts(shortest(view_.scalar, value, format_, precision));
        parts.fraction.resize(parts.fractionDigits());
        parts.fraction.resize(fractionDigits_, ' ');
        return concat(parts.whole, '.', parts.fraction);
    }

    const View& view_;
    uint64_t edge_;
    std::vector<uint64_t> shown_;
    std::vector<std::string> words_;
    std::chars_format format_ = std::chars_format::fixed;
    size_t fractionDigits_ = 0;
    size_t exponentWidth_ = 0;
    size_t width_ = 0;
};

std::string briefElement(const View& view, uint64_t position) {
    const double value = view.real(position);
    const bool isWhole = value == std::trunc(value) && std::abs(value) < 1e7;
    return isFloat(view.scalar) ? printReal(value, isWhole ? 7 : briefDigits) : printElement(view, position);
}

std::string briefPart(const View& view, size_t axis, uint64_t outer, uint64_t leading) {
    if (axis == view.shape.size())
        return briefElement(view, outer);
    const bool isInnermost = axis + 1 == view.shape.size();
    const auto indices = shownIndices(view.shape[axis], isInnermost ? leading : (leading + 1) / 2, isInnermost);
    const auto item = [&](uint64_t index) {
        return index == ellipsis ? "..." : briefPart(view, axis + 1, outer * view.shape[axis] + index, leading);
    };
    return concat('[', join(indices, ", ", item), ']');
}

std::string literalPart(const View& view, size_t axis, uint64_t outer) {
    if (axis == view.shape.size())
        return printElement(view, outer);
    std::string text = "[";
    for (uint64_t index = 0; index < view.shape[axis]; ++index)
        append(text, index == 0 ? "" : ", ", literalPart(view, axis + 1, outer * view.shape[axis] + index));
    return text + ']';
}

/// Of numbers, leaving out the NaNs.
struct Summary {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double sum = 0;
    double count = 0;

    void add(const Summary& other) {
        *this = {std::min(low, other.low), std::max(high, other.high), sum + other.sum, count + other.count};
    }
};

/// The block is filled up with NaNs to a whole number of lanes.
SIMD_CLONES Summary summarizeBlock(double* values, size_t count) {
    constexpr uint32_t lanes = 16;
    static_assert(blockLength % lanes == 0);
    std::fill_n(values + count, -count % lanes, NAN);
    std::array<double, lanes> low, high, sum{}, numbers{};
    low.fill(HUGE_VAL);
    high.fill(-HUGE_VAL);
    for (const double* row = values; row < values + count; row += lanes) {
        FOR_EACH_OF(lanes, lane) {
            const double value = row[lane];
            low[lane] = value < low[lane] ? value : low[lane];
            high[lane] = value > high[lane] ? value : high[lane];
            sum[lane] += std::isnan(value) ? 0 : value;
            numbers[lane] += std::isnan(value) ? 0 : 1;
        }
    }
    Summary summary;
    for (uint32_t lane = 0; lane < lanes; ++lane)
        summary.add({low[lane], high[lane], sum[lane], numbers[lane]});
    return summary;
}

} // namespace

std::string printLiteral(const View& view) {
    constexpr uint64_t maxElements = 256;
    return view.count() == 0 || view.count() > maxElements ? "" : literalPart(view, 0, 0);
}

std::string printReal(double value, int significantDigits) {
    return std::isnan(value) ? "nan" : toText(value, std::chars_format::general, significantDigits);
}

std::string printElement(const View& view, uint64_t position) {
    if (view.scalar == Scalar::Bool)
        return view.integer(position) ? "true" : "false";
    if (view.scalar == Scalar::U64)
        return concat(static_cast<uint64_t>(view.integer(position)));
    if (!isFloat(view.scalar))
        return concat(view.integer(position));
    const double value = view.real(position);
    if (!std::isfinite(value))
        return printReal(value, 1);
    const bool isPlain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < exponentCutoff(view.scalar, 1e16));
    return shortest(view.scalar, value, isPlain ? std::chars_format::fixed : std::chars_format::scientific, 21);
}

std::string printArray(const View& view) {
    if (view.count() == 0)
        return "[]";
    if (!view.shape.empty())
        return NumpyPrinter(view).print();
    if (view.scalar == Scalar::Bool)
        return view.integer(0) ? "True" : "False";
    const std::string text = printElement(view, 0);
    return isFloat(view.scalar) && text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string printBriefly(const View& view) {
    if (view.count() == 0)
        return "[]";
    if (view.shape.empty())
        return printElement(view, 0);
    for (uint64_t leading = view.shape.size() > 3 ? 2 : 12;; --leading) {
        std::string text = briefPart(view, 0, 0, leading);
        if (text.size() <= briefWidth || leading == 2)
            return text;
    }
}

std::string printStatistics(const View& view) {
    const uint64_t count = view.count();
    if (count < 2)
        return {};
    Summary all;
    uint64_t lowBlockEnd = 0;
    uint64_t highBlockEnd = 0;
    forEachBlock<double>(count, [&](uint64_t position, std::span<double> values) {
        view.read(position, values);
        const Summary block = summarizeBlock(values.data(), values.size());
        if (block.count == 0)
            return;
        lowBlockEnd = block.low <= all.low ? position + values.size() : lowBlockEnd;
        highBlockEnd = block.high >= all.high ? position + values.size() : highBlockEnd;
        all.add(block);
    });
    if (all.count == 0)
        return "all NaN";
    // The element itself is shown, since a double cannot hold every integer.
    const auto show = [&](double value, uint64_t position) {
        while (view.real(--position) != value) {
        }
        return briefElement(view, position);
    };
    const uint64_t nans = count - static_cast<uint64_t>(all.count);
    return concat("min ", show(all.low, lowBlockEnd), ", max ", show(all.high, highBlockEnd), ", mean ",
                  printReal(all.sum / all.count, briefDigits), nans ? concat(", ", nans, " NaN") : "");
}

} // namespace slanglens::run
