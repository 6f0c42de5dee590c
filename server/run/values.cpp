#include "run/values.h"

#include "platform/memory.h"
#include "run/failure.h"
#include "run/random.h"
#include "run/tensor_files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace slanglens::run {
namespace {

/// Sizes may be written `f(2, 3)`, `f((2, 3))` or `f([2, 3])`.
std::span<const Value> sizeList(std::span<const Value> sizes) {
    const bool isWrapped = sizes.size() == 1 && (sizes[0].kind == ValueKind::Tuple || sizes[0].kind == ValueKind::List);
    return isWrapped ? std::span(sizes[0].items) : sizes;
}

Shape sizesOf(std::span<const Value> sizes, const std::string& name) {
    Shape shape;
    for (const Value& size : sizeList(sizes)) {
        if (size.kind != ValueKind::Integer || size.real < 0)
            failLaunch(size.range, "a size of '", name, "' must be a whole number, 0 or more, not ", show(size));
        shape.push_back(size.integer);
    }
    return shape;
}

class Evaluator {
public:
    Evaluator(Scalar scalar, const std::string& name, const ValueContext& context)
        : scalar_(scalar), name_(name), context_(context) {}

    Array evaluate(const Value& value) const {
        if (value.isNumber() || value.kind == ValueKind::List)
            return literal(value);
        if (value.kind == ValueKind::Method)
            return value.text == "reshape" ? reshape(value) : transpose(value);
        if (value.kind != ValueKind::Call)
            failLaunch(value.range, "'", name_, "' takes numbers, a [list] or a call such as 'zeros(4)', not ",
                       show(value));
        if (value.text == "load")
            return load(value);
        if (value.text == "arange")
            return arange(value);
        if (value.text == "randint")
            return randint(value);
        if (value.text == "full")
            return full(value);
        return generate(value);
    }

private:
    Array allocate(Shape shape, const Value& call) const {
        requireMemory(Array(scalar_, shape, false).byteCount, 0, name_, call.range);
        return {scalar_, std::move(shape), !context_.isDry};
    }

    /// Calls `make(position, values)` for each block.
    template <class Number, class Make>
    static void fill(const Array& array, Make make) {
        forEachBlock<Number>(array.data ? array.count() : 0, [&](uint64_t position, std::span<Number> values) {
            make(position, values);
            array.write(position, values);
        });
    }

    void fillWith(const Array& array, const Value& number) const {
        requireFit(number);
        if (isFloat(scalar_))
            fill<double>(array, [&](uint64_t, std::span<double> values) { std::ranges::fill(values, number.real); });
        else
            fill<int64_t>(array,
                          [&](uint64_t, std::span<int64_t> values) { std::ranges::fill(values, wholeOf(number)); });
    }

    [[noreturn]] void misused(const Value& call, std::string_view usage) const {
        failLaunch(call.range, "in '", name_, "', write ", usage);
    }

    bool fits(const Value& number) const {
        if (isFloat(scalar_))
            return !std::isfinite(number.real) ||
                   std::isfinite(decodeFloat(scalar_, encodeFloat(scalar_, number.real)));
        if (number.kind == ValueKind::Real &&
            (number.real != std::trunc(number.real) || std::abs(number.real) >= 0x1p63))
            return false;
        const int64_t whole = wholeOf(number);
        if ((whole < 0) != (number.real < 0))
            return scalar_ == Scalar::U64 && whole < 0;
        return wrapInteger(scalar_, whole) == whole && (whole >= 0 || isSignedInteger(scalar_));
    }

    static int64_t wholeOf(const Value& number) {
        return number.kind == ValueKind::Real ? static_cast<int64_t>(number.real)
                                              : static_cast<int64_t>(number.integer);
    }

    void requireFit(const Value& number) const {
        if (!number.isNumber() || !fits(number))
            failLaunch(number.range, "'", name_, "' holds ", scalarName(scalar_), ", which cannot be ", show(number));
    }

    void store(const Array& array, uint64_t position, const Value& number) const {
        requireFit(number);
        if (isFloat(scalar_))
            array.setReal(position, number.real);
        else
            array.setInteger(position, wholeOf(number));
    }

    Array literal(const Value& value) const {
        Shape shape;
        for (const Value* row = &value; row && row->kind == ValueKind::List;
             row = row->items.empty() ? nullptr : &row->items[0])
            shape.push_back(row->items.size());
        // Rows that differ in length can make the first ones promise far more than is written.
        requireMemory(Array(scalar_, shape, false).byteCount, 0, name_, value.range);
        Array array(scalar_, std::move(shape));
        uint64_t position = 0;
        storeRows(array, value, 0, position);
        return array;
    }

    void storeRows(const Array& array, const Value& value, size_t axis, uint64_t& position) const {
        const bool isList = value.kind == ValueKind::List;
        if (axis == array.shape.size() && !isList)
            return store(array, position++, value);
        if (axis == array.shape.size() || !isList || value.items.size() != array.shape[axis])
            failLaunch(value.range, "the rows of '", name_, "' differ in length; the first give the shape ",
                       showShape(array.shape));
        for (const Value& item : value.items)
            storeRows(array, item, axis + 1, position);
    }

    Array generate(const Value& call) const {
        const bool isRandom = call.text.starts_with("rand");
        if (isRandom && !isFloat(scalar_))
            failLaunch(call.range, "'", name_, "' holds ", scalarName(scalar_), ", so use 'randint(low, high, shape)'");
        Array array = allocate(shapeArgument(call, name_), call);
        array.isUnwritten = call.text == "empty";
        Random random(name_);
        // With more bits than the type has, a value could round up to 1.
        const int bits = scalar_ == Scalar::F16 ? 11 : scalar_ == Scalar::BF16 ? 8 : 24;
        if (call.text == "ones")
            fillWith(array, integerValue(1, call.range));
        else if (call.text == "rand")
            fill<double>(array, [&](uint64_t, std::span<double> values) { random.uniform(values, bits); });
        else if (call.text == "randn")
            fill<double>(array, [&](uint64_t, std::span<double> values) { random.normal(values); });
        return array;
    }

    Array full(const Value& call) const {
        if (call.items.size() != 2 || !call.items[1].isNumber())
            misused(call, "'full(shape, value)', as in 'full((2, 3), 0.5)'");
        Array array = allocate(sizesOf(std::span(call.items).first(1), name_), call);
        fillWith(array, call.items[1]);
        return array;
    }

    Array arange(const Value& call) const {
        const std::vector<Value>& items = call.items;
        const auto isFinite = [](const Value& item) { return item.isNumber() && std::isfinite(item.real); };
        if (items.empty() || items.size() > 3 || !std::ranges::all_of(items, isFinite) ||
            (items.size() == 3 && items[2].real == 0))
            misused(call, "'arange(count)' or 'arange(start, stop, step)'");
        const double start = items.size() > 1 ? items[0].real : 0;
        const double step = items.size() > 2 ? items[2].real : 1;
        const double count = std::clamp(std::ceil((items[items.size() > 1].real - start) / step), 0.0, 0x1p63);
        Array array = allocate({static_cast<uint64_t>(count)}, call);
        const auto at = [=](double position) { return start + position * step; };
        // The others lie between the ends, and are whole if the first two are.
        for (const double position : {0.0, 1.0, count - 1})
            if (position >= 0 && position < count && !fits({.kind = ValueKind::Real, .real = at(position)}))
                failLaunch(call.range, "'", name_, "' holds ", scalarName(scalar_), ", which cannot take all of ",
                           show(call));
        fill<double>(array, [=](uint64_t first, std::span<double> values) {
            for (int index = 0; index < static_cast<int>(values.size()); ++index)
                values[index] = at(static_cast<double>(first) + index);
        });
        return array;
    }

    Array randint(const Value& call) const {
        const std::span items(call.items);
        if (items.size() < 2 || items[0].kind != ValueKind::Integer || items[1].kind != ValueKind::Integer ||
            items[0].real >= items[1].real)
            misused(call, "'randint(low, high, shape)', with whole numbers and low below high");
        requireFit(items[0]);
        requireFit(integerValue(static_cast<int64_t>(items[1].integer - 1), items[1].range));
        Array array = allocate(sizesOf(items.subspan(2), name_), call);
        Random random(name_);
        const uint64_t low = items[0].integer;
        fill<int64_t>(
            array, [&](uint64_t, std::span<int64_t> values) { random.integers(values, low, items[1].integer - low); });
        return array;
    }

    /// PyTorch keeps unsigned data in signed tensors, and NumPy keeps bfloat16 in float32.
    bool standsFor(Scalar stored) const {
        if (context_.fileTypes == FileTypes::Convert)
            return isFloat(scalar_) || !isFloat(stored);
        return (isInteger(stored) && isInteger(scalar_) && byteSize(stored) == byteSize(scalar_)) ||
               (stored == Scalar::F32 && scalar_ == Scalar::BF16);
    }

    Array load(const Value& call) const {
        const auto isString = [](const Value& item) { return item.kind == ValueKind::String; };
        if (call.items.empty() || call.items.size() > 2 || !std::ranges::all_of(call.items, isString))
            misused(call, R"(load("file.npy") or load("file.npz", "name"))");
        Array array = readTensor(context_.resolve(call.items[0]), call.items.size() > 1 ? call.items[1].text : name_,
                                 call.range, !context_.isDry);
        if (array.scalar == scalar_ || context_.fileTypes == FileTypes::Keep)
            return array;
        if (!standsFor(array.scalar))
            failLaunch(call.range, "'", name_, "' holds ", scalarName(scalar_), " (", dtypeName(scalar_), "), but '",
                       call.items[0].text, "' holds ", dtypeName(array.scalar), "; save it as ", dtypeName(scalar_));
        return contiguousCopy(array, scalar_);
    }

    Array reshape(const Value& call) const {
        Array array = evaluate(call.items[0]);
        const std::span<const Value> written = sizeList(std::span(call.items).subspan(1));
        std::vector<Value> sizes(written.begin(), written.end());
        const auto open = std::ranges::find(sizes, "-1", &Value::text);
        if (open != sizes.end())
            *open = integerValue(1, open->range);
        Shape shape = sizesOf(sizes, name_);
        if (open != sizes.end() && elementCount(shape) != 0)
            shape[static_cast<size_t>(open - sizes.begin())] = array.count() / elementCount(shape);
        if (elementCount(shape) != array.count())
            failLaunch(call.range, "'", name_, "' has ", counted(array.count(), "element"),
                       ", which cannot take the shape ", showShape(shape));
        array = inCOrder(std::move(array));
        array.setShape(std::move(shape));
        return array;
    }

    Array transpose(const Value& call) const {
        if (call.items.size() != 3)
            misused(call, "'.transpose(a, b)', with the two dimensions to swap");
        Array array = evaluate(call.items[0]);
        const auto rank = static_cast<double>(array.shape.size());
        const auto axis = [&](const Value& written) {
            if (written.kind != ValueKind::Integer || written.real < -rank || written.real >= rank)
                failLaunch(written.range, "'", name_, "' has the shape ", showShape(array.shape),
                           ", so it has no dimension ", show(written));
            return static_cast<size_t>(written.real < 0 ? written.real + rank : written.real);
        };
        const size_t first = axis(call.items[1]);
        const size_t second = axis(call.items[2]);
        std::swap(array.shape[first], array.shape[second]);
        std::swap(array.strides[first], array.strides[second]);
        return array;
    }

    Scalar scalar_;
    const std::string& name_;
    const ValueContext& context_;
};

} // namespace

std::string ValueContext::resolve(const Value& path) const {
    return (std::filesystem::path(folder) / path.text).string();
}

Array evaluate(const Value& value, Scalar scalar, const std::string& name, const ValueContext& context) {
    return Evaluator(scalar, name, context).evaluate(value);
}

void requireMemory(uint64_t bytes, uint64_t others, const std::string& name, const SourceRange& range) {
    if (bytes < platform::largeAllocationBytes &&
        (others + bytes) / platform::largeAllocationBytes == others / platform::largeAllocationBytes)
        return;
    // The rest is for the checks of a run, and for other programs.
    const uint64_t limit = platform::freeMemoryBytes() / 4 * 3;
    if (bytes > limit || others > limit - bytes)
        fail(Code::LimitExceeded, range, "'", name, "'", others >> 20 == 0 ? "" : " and the tensors before it",
             " would take more than ", limit >> 20, " MiB, which is three quarters of the free memory");
}

bool takesShape(const Value& value) {
    constexpr std::string_view names[] = {"zeros", "ones", "empty", "rand", "randn"};
    return value.kind == ValueKind::Call && std::ranges::find(names, value.text) != std::end(names);
}

Shape shapeArgument(const Value& call, const std::string& name) { return sizesOf(call.items, name); }

} // namespace slanglens::run
