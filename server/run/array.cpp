#include "run/array.h"

#include "base/text.h"
#include "platform/memory.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace slanglens::run {
namespace {

uint64_t loadBits(const View& view, uint64_t position) {
    uint64_t bits = 0;
    std::memcpy(&bits, view.address(position), byteSize(view.scalar));
    return bits;
}

void storeBits(const View& view, uint64_t position, uint64_t bits) {
    std::memcpy(view.address(position), &bits, byteSize(view.scalar));
}

/// Calls `visit` with a value of the C++ type that holds the scalar, or for a 16-bit float its bits.
template <class Visit>
void withStorageType(Scalar scalar, Visit visit) {
    switch (scalar) {
    case Scalar::Bool:
    case Scalar::U8: return visit(uint8_t{});
    case Scalar::I8: return visit(int8_t{});
    case Scalar::I16: return visit(int16_t{});
    case Scalar::I32: return visit(int32_t{});
    case Scalar::U32: return visit(uint32_t{});
    case Scalar::I64: return visit(int64_t{});
    case Scalar::U64: return visit(uint64_t{});
    case Scalar::F32: return visit(float{});
    case Scalar::F64: return visit(double{});
    default: return visit(uint16_t{});
    }
}

bool isNarrowFloat(Scalar scalar) { return scalar == Scalar::F16 || scalar == Scalar::BF16; }

/// Calls `visit(index, address)` for `count` elements from `position` on, which are `size` bytes each.
template <size_t size, class Visit>
void forEachElement(const View& view, uint64_t position, size_t count, Visit visit) {
    if (view.isContiguous()) {
        std::byte* first = view.data + position * size;
        for (size_t index = 0; index < count; ++index)
            visit(index, first + index * size);
        return;
    }
    const uint64_t rowLength = view.shape.back();
    const int64_t stride = view.strides.back();
    for (size_t index = 0; index < count;) {
        std::byte* at = view.address(position + index);
        const size_t rowEnd = std::min<uint64_t>(count, index + rowLength - (position + index) % rowLength);
        for (; index < rowEnd; ++index, at += stride)
            visit(index, at);
    }
}

template <class Stored, class Number, class Convert>
void readAs(const View& view, uint64_t position, std::span<Number> values, Convert convert) {
    forEachElement<sizeof(Stored)>(view, position, values.size(), [=](size_t index, const std::byte* at) {
        Stored stored;
        std::memcpy(&stored, at, sizeof stored);
        values[index] = static_cast<Number>(convert(stored));
    });
}

template <class Stored, class Number, class Convert>
void writeAs(const View& view, uint64_t position, std::span<Number> values, Convert convert) {
    forEachElement<sizeof(Stored)>(view, position, values.size(), [=](size_t index, std::byte* at) {
        const auto stored = static_cast<Stored>(convert(values[index]));
        std::memcpy(at, &stored, sizeof stored);
    });
}

template <class Number>
void readNumbers(const View& view, uint64_t position, std::span<Number> values) {
    const Scalar scalar = view.scalar;
    if (isNarrowFloat(scalar))
        readAs<uint16_t>(view, position, values, [=](uint16_t bits) { return decodeFloat(scalar, bits); });
    else if (scalar == Scalar::Bool)
        readAs<uint8_t>(view, position, values, [](uint8_t bits) { return bits != 0; });
    else
        withStorageType(scalar, [&]<class T>(T) { readAs<T>(view, position, values, std::identity()); });
}

template <class Number>
void writeNumbers(const View& view, uint64_t position, std::span<const Number> values) {
    const Scalar scalar = view.scalar;
    if (isNarrowFloat(scalar))
        writeAs<uint16_t>(view, position, values,
                          [=](Number value) { return encodeFloat(scalar, static_cast<double>(value)); });
    else if (scalar == Scalar::Bool)
        writeAs<uint8_t>(view, position, values, [](Number value) { return value != 0; });
    else
        withStorageType(scalar, [&]<class T>(T) { writeAs<T>(view, position, values, std::identity()); });
}

template <class Number>
void copyAs(const View& from, const View& to) {
    forEachBlock<Number>(from.count(), [&](uint64_t position, std::span<Number> values) {
        from.read(position, values);
        to.write(position, values);
    });
}

/// The same bits as unsigned integers, so that a copy keeps even the payload of a NaN.
View asBits(View view) {
    const uint32_t size = byteSize(view.scalar);
    view.scalar = size == 1 ? Scalar::U8 : size == 2 ? Scalar::U16 : size == 4 ? Scalar::U32 : Scalar::U64;
    return view;
}

} // namespace

uint64_t elementCount(std::span<const uint64_t> shape) {
    uint64_t count = 1;
    for (const uint64_t size : shape)
        count = size != 0 && count > UINT64_MAX / size ? UINT64_MAX : count * size;
    return count;
}

std::string showShape(std::span<const uint64_t> shape) {
    return concat('[', join(shape, ", ", [](uint64_t size) { return size; }), ']');
}

std::string_view dtypeName(Scalar scalar) {
    constexpr std::string_view names[] = {"bool",  "int8",   "uint8",   "int16",    "uint16",  "int32",  "uint32",
                                          "int64", "uint64", "float16", "bfloat16", "float32", "float64"};
    return names[static_cast<int>(scalar)];
}

bool View::isContiguous() const {
    uint64_t step = byteSize(scalar);
    for (size_t axis = shape.size(); axis-- > 0; step *= shape[axis])
        if (shape[axis] > 1 && static_cast<uint64_t>(strides[axis]) != step)
            return count() == 0;
    return true;
}

std::byte* View::address(uint64_t position) const {
    if (shape.empty())
        return data;
    int64_t offset = 0;
    for (size_t axis = shape.size() - 1; axis > 0; position /= shape[axis--])
        offset += static_cast<int64_t>(position % shape[axis]) * strides[axis];
    return data + offset + static_cast<int64_t>(position) * strides[0];
}

std::string View::showIndex(uint64_t position) const {
    Shape index(shape.size());
    for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
        index[axis] = position % shape[axis];
    return index.empty() ? "" : showShape(index);
}

double View::real(uint64_t position) const {
    if (isFloat(scalar))
        return decodeFloat(scalar, loadBits(*this, position));
    return scalar == Scalar::U64 ? static_cast<double>(loadBits(*this, position))
                                 : static_cast<double>(integer(position));
}

int64_t View::integer(uint64_t position) const {
    return wrapInteger(scalar, static_cast<int64_t>(loadBits(*this, position)));
}

void View::setReal(uint64_t position, double value) const { storeBits(*this, position, encodeFloat(scalar, value)); }

void View::setInteger(uint64_t position, int64_t value) const {
    if (isFloat(scalar))
        setReal(position, static_cast<double>(value));
    else
        storeBits(*this, position, static_cast<uint64_t>(wrapInteger(scalar, value)));
}

void View::read(uint64_t position, std::span<double> values) const { readNumbers(*this, position, values); }
void View::read(uint64_t position, std::span<int64_t> values) const { readNumbers(*this, position, values); }
void View::write(uint64_t position, std::span<const double> values) const { writeNumbers(*this, position, values); }
void View::write(uint64_t position, std::span<const int64_t> values) const { writeNumbers(*this, position, values); }

void copyElements(const View& from, const View& to) {
    if (!from.data || !to.data)
        return;
    if (from.scalar == to.scalar && from.isContiguous() && to.isContiguous())
        std::copy_n(from.data, from.count() * byteSize(from.scalar), to.data);
    else if (from.scalar == to.scalar)
        copyAs<int64_t>(asBits(from), asBits(to));
    else if (isFloat(from.scalar) || isFloat(to.scalar))
        copyAs<double>(from, to);
    else
        copyAs<int64_t>(from, to);
}

Array::Array(Scalar scalar, Shape shape, bool hasData)
    : View{.scalar = scalar}, byteCount(elementCount(Shape{elementCount(shape), byteSize(scalar)})),
      bytes(platform::zeroedBytes(hasData ? byteCount : 0)) {
    data = bytes.data();
    setShape(std::move(shape));
}

void View::setShape(Shape newShape) {
    shape = std::move(newShape);
    strides.resize(shape.size());
    uint64_t step = byteSize(scalar);
    for (size_t axis = shape.size(); axis-- > 0; step *= std::max<uint64_t>(shape[axis], 1))
        strides[axis] = static_cast<int64_t>(step);
}

Array contiguousCopy(const View& view, Scalar scalar) {
    Array copy(scalar, view.shape, view.data != nullptr);
    copyElements(view, copy);
    return copy;
}

Array inCOrder(Array array) {
    if (array.isContiguous())
        return array;
    Array copy = contiguousCopy(array, array.scalar);
    copy.isUnwritten = array.isUnwritten;
    return copy;
}

} // namespace slanglens::run
