#pragma once

// N-dimensional arrays in the host's memory.

#include "base/scalar.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace slanglens::run {

using Shape = std::vector<uint64_t>;

/// Saturates where the product overflows.
uint64_t elementCount(std::span<const uint64_t> shape);
/// "[2, 3]"
std::string showShape(std::span<const uint64_t> shape);
/// As NumPy and PyTorch name it: "float32".
std::string_view dtypeName(Scalar scalar);

/// Elements that something else owns. A position counts elements in C order.
struct View {
    Scalar scalar = Scalar::F32;
    Shape shape;
    /// In bytes.
    std::vector<int64_t> strides;
    std::byte* data = nullptr;

    uint64_t count() const { return elementCount(shape); }
    bool isContiguous() const;
    /// With the strides of C order.
    void setShape(Shape newShape);
    std::byte* address(uint64_t position) const;
    /// "[1, 2]"; empty for a single value.
    std::string showIndex(uint64_t position) const;

    double real(uint64_t position) const;
    /// Of an integer or bool array, extended as its sign says.
    int64_t integer(uint64_t position) const;
    /// Of a floating-point array. A block of whole numbers that fit may also go to any other.
    void setReal(uint64_t position, double value) const;
    /// Wraps for an integer type, and rounds for a floating-point one.
    void setInteger(uint64_t position, int64_t value) const;

    /// The same four for a block of elements, which is many times quicker.
    void read(uint64_t position, std::span<double> values) const;
    void read(uint64_t position, std::span<int64_t> values) const;
    void write(uint64_t position, std::span<const double> values) const;
    void write(uint64_t position, std::span<const int64_t> values) const;
};

constexpr size_t blockLength = 1024;

/// Calls `visit(position, values)` for the blocks of `count` elements, with room for a Number for each.
template <class Number, class Visit>
void forEachBlock(uint64_t count, Visit visit) {
    std::array<Number, blockLength> values;
    for (uint64_t position = 0; position < count; position += blockLength)
        visit(position, std::span(values.data(), std::min<uint64_t>(count - position, blockLength)));
}

/// Copies between views with equally many elements, converting among floating-point types or among integer types.
/// Does nothing if either has no data.
void copyElements(const View& from, const View& to);

/// A view that owns its elements, which start as zeros in C order.
struct Array : View {
    /// Without `hasData` it only has a shape, and a size.
    Array(Scalar scalar, Shape shape, bool hasData = true);
    Array(Array&&) = default;
    Array& operator=(Array&&) = default;

    uint64_t byteCount;
    std::vector<std::byte> bytes;
    /// Made by `empty`.
    bool isUnwritten = false;
};

Array contiguousCopy(const View& view, Scalar scalar);
/// A copy only if its elements are in another order.
Array inCOrder(Array array);

} // namespace slanglens::run
