#include "run/expect.h"

#include "run/array_text.h"
#include "run/failure.h"

#include <algorithm>
#include <cmath>

namespace slanglens::run {
namespace {

/// With the default tolerances of torch.testing.assert_close. A NaN that is expected matches a NaN.
struct Tolerance {
    explicit Tolerance(Scalar scalar)
        : relative(scalar == Scalar::F64   ? 1e-7
                   : scalar == Scalar::F32 ? 1.3e-6
                   : scalar == Scalar::F16 ? 1e-3
                                           : 1.6e-2),
          absolute(scalar == Scalar::F64 ? 1e-7 : 1e-5) {}

    bool operator()(double have, double want) const {
        return have == want || (std::isfinite(want) ? std::abs(have - want) <= absolute + relative * std::abs(want)
                                                    : std::isnan(have) && std::isnan(want));
    }

    double relative;
    double absolute;
};

struct Misses {
    uint64_t count = 0;
    uint64_t first = 0;
};

template <class Number, class Matches>
Misses findMisses(const View& actual, const View& expected, Matches matches) {
    Misses misses;
    std::array<Number, blockLength> wanted;
    forEachBlock<Number>(actual.count(), [&](uint64_t position, std::span<Number> values) {
        actual.read(position, values);
        expected.read(position, std::span(wanted).first(values.size()));
        for (size_t index = 0; index < values.size(); ++index)
            if (!matches(values[index], wanted[index]) && misses.count++ == 0)
                misses.first = position + index;
    });
    return misses;
}

bool isWhollyWritten(const ir::Allocation& allocation) {
    const uint64_t size = allocation.bytes.size();
    for (uint64_t offset = size / 8 * 8; offset < size; ++offset)
        if (!allocation.isWritten(offset))
            return false;
    const auto isFull = [](std::byte bits) { return bits == std::byte{0xFF}; };
    return allocation.written.size() >= size / 8 &&
           std::ranges::all_of(std::span(allocation.written).first(size / 8), isFull);
}

class Comparer {
public:
    Comparer(std::span<const NamedView> views, const ValueContext& context, const Value& expectation,
             const ExpectationListener& onExpected)
        : views_(views), context_{context.folder, FileTypes::Convert}, expectation_(expectation),
          onExpected_(onExpected) {}

    void compare(const Value& expected, const std::string& name, std::string_view suffix = {}) const {
        if (expected.kind == ValueKind::Struct) {
            for (const Value& field : expected.items)
                compare(field, concat(name, '.', field.label), suffix);
        } else if (expected.kind == ValueKind::Tuple && expected.items.size() == 2) {
            compare(expected.items[0], name);
            compare(expected.items[1], name, gradientSuffix);
        } else {
            compareNumbers(expected, find(concat(name, suffix)));
        }
    }

private:
    const NamedView& find(const std::string& name) const {
        if (const NamedView* found = findView(views_, name))
            return *found;
        const std::string known = join(views_, ", ", [](const NamedView& view) { return view.name; });
        failLaunch(expectation_.labelRange, "the run has no result '", name, "'", known.empty() ? "" : "; it has ",
                   known);
    }

    Array evaluated(const Value& expected, const NamedView& actual) const {
        try {
            return evaluate(expected, actual.view.scalar, actual.name, context_);
        } catch (Failure& failure) {
            // Such as 0.5 for an integer: whatever the result is, it is not that.
            if (failure.diagnostics[0].code == Code::InvalidLaunch)
                failure.diagnostics[0].code = Code::ExpectationFailed;
            throw;
        }
    }

    void compareNumbers(const Value& value, const NamedView& named) const {
        const View& actual = named.view;
        const Array expected = evaluated(value, named);
        if (expected.shape != actual.shape)
            fail(Code::ExpectationFailed, expectation_.labelRange, "'", named.name, "' has the shape ",
                 showShape(actual.shape), ", not ", showShape(expected.shape), "; it is ", printBriefly(actual));
        if (onExpected_)
            onExpected_(named, expected);
        const uint64_t count = actual.count();
        const auto [misses, first] = isFloat(actual.scalar)
                                         ? findMisses<double>(actual, expected, Tolerance(actual.scalar))
                                         : findMisses<int64_t>(actual, expected, std::equal_to());
        if (misses != 0)
            fail(Code::ExpectationFailed, expectation_.labelRange, "'", named.name, actual.showIndex(first), "' is ",
                 printElement(actual, first), ", not ", printElement(expected, first),
                 count > 1 ? concat("; ", misses, " of ", count, " elements ", misses == 1 ? "differs" : "differ",
                                    " in ", printBriefly(actual))
                           : "");
    }

    std::span<const NamedView> views_;
    ValueContext context_;
    const Value& expectation_;
    const ExpectationListener& onExpected_;
};

} // namespace

Diagnostics checkExpectation(const SourceRange& line, std::span<const NamedView> views, const ValueContext& context,
                             const ExpectationListener& onExpected) {
    try {
        const Value expectation = parseExpectation(line);
        Comparer(views, context, expectation, onExpected).compare(expectation, expectation.label);
    } catch (Failure& failure) {
        return std::move(failure.diagnostics);
    }
    return {};
}

std::optional<Array> unwrittenMask(const NamedView& named, const ir::Memory& memory) {
    if (!named.allocation || !memory[*named.allocation].startsUnwritten)
        return std::nullopt;
    const ir::Allocation& allocation = memory[*named.allocation];
    if (isWhollyWritten(allocation))
        return std::nullopt;
    const View& view = named.view;
    Array mask(Scalar::Bool, view.shape);
    const uint64_t rowLength = view.shape.empty() ? 1 : view.shape.back();
    const int64_t stride = view.shape.empty() ? 0 : view.strides.back();
    for (uint64_t position = 0; position < mask.byteCount;) {
        int64_t offset = view.address(position) - allocation.bytes.data();
        for (const uint64_t rowEnd = position + rowLength; position < rowEnd; ++position, offset += stride)
            mask.data[position] = std::byte{!allocation.isWritten(static_cast<uint64_t>(offset))};
    }
    const bool isWhole = std::ranges::find(mask.bytes, std::byte{1}) == mask.bytes.end();
    return isWhole ? std::nullopt : std::optional(std::move(mask));
}

Diagnostics findUnwritten(std::span<const NamedView> views, const ir::Memory& memory, const SourceRange& launch) {
    Diagnostics findings;
    for (const NamedView& named : views) {
        const std::optional<Array> mask = unwrittenMask(named, memory);
        if (!mask)
            continue;
        const auto first = static_cast<uint64_t>(std::ranges::find(mask->bytes, std::byte{1}) - mask->bytes.begin());
        findings.emplace_back(Code::UnwrittenOutput, launch,
                              concat("the run left ", std::ranges::count(mask->bytes, std::byte{1}), " of the ",
                                     counted(mask->count(), "element"), " of '", named.name,
                                     "' unwritten, starting with '", named.name, named.view.showIndex(first), "'"));
    }
    return findings;
}

} // namespace slanglens::run
