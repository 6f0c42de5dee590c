#include "run/array.h"

#include "base/text.h"

#include <algorithm>
#include <cstring>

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

void copyElements(const View& from, const View& to) {
    const uint64_t count = from.count();
    if (from.scalar == to.scalar && from.isContiguous() && to.isContiguous()) {
        std::copy_n(from.data, count * byteSize(from.scalar), to.data);
        return;
    }
    for (uint64_t i = 0; i < count; ++i) {
        if (from.scalar == to.scalar)
            storeBits(to, i, loadBits(from, i));
        else if (isFloat(from.scalar))
            to.setReal(i, from.real(i));
        else
            to.setInteger(i, from.integer(i));
    }
}

Array::Array(Scalar scalar, Shape shape) : View{.scalar = scalar}, bytes(elementCount(shape) * byteSize(scalar)) {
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
    Array copy(scalar, view.shape);
    copyElements(view, copy);
    return copy;
}

} // namespace slanglens::run
