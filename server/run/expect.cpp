#include "run/expect.h"

#include "run/array_text.h"
#include "run/failure.h"

#include <algorithm>
#include <cmath>

namespace slanglens::run {
namespace {

/// With the default tolerances of torch.testing.assert_close. A NaN that is expected matches a NaN.
bool isClose(const View& actual, const View& expected, uint64_t position) {
    if (!isFloat(actual.scalar))
        return actual.integer(position) == expected.integer(position);
    const double have = actual.real(position);
    const double want = expected.real(position);
    if (!std::isfinite(have) || !std::isfinite(want))
        return have == want || (std::isnan(have) && std::isnan(want));
    const Scalar scalar = actual.scalar;
    const double relative = scalar == Scalar::F64   ? 1e-7
                            : scalar == Scalar::F32 ? 1.3e-6
                            : scalar == Scalar::F16 ? 1e-3
                                                    : 1.6e-2;
    return std::abs(have - want) <= (scalar == Scalar::F64 ? 1e-7 : 1e-5) + relative * std::abs(want);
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
        uint64_t misses = 0;
        uint64_t first = 0;
        for (uint64_t i = 0; i < count; ++i)
            if (!isClose(actual, expected, i) && misses++ == 0)
                first = i;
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
    if (!allocation.written.empty() && std::ranges::find(allocation.written, 0) == allocation.written.end())
        return std::nullopt;
    Array mask(Scalar::Bool, named.view.shape);
    bool isWhole = true;
    for (uint64_t i = 0, count = named.view.count(); i < count; ++i) {
        const auto offset = static_cast<size_t>(named.view.address(i) - allocation.bytes.data());
        if (offset >= allocation.written.size() || !allocation.written[offset]) {
            mask.bytes[i] = std::byte{1};
            isWhole = false;
        }
    }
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
