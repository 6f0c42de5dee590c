#pragma once

// N-dimensional arrays in the host's memory.

#include "base/scalar.h"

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
    /// Of a floating-point array.
    void setReal(uint64_t position, double value) const;
    /// Wraps for an integer type, and rounds for a floating-point one.
    void setInteger(uint64_t position, int64_t value) const;
};

/// Copies between views with equally many elements, converting among floating-point types or among integer types.
void copyElements(const View& from, const View& to);

/// A view that owns its elements, which start as zeros in C order.
struct Array : View {
    Array(Scalar scalar, Shape shape);
    Array(Array&&) = default;
    Array& operator=(Array&&) = default;

    std::vector<std::byte> bytes;
    /// Made by `empty`.
    bool isUnwritten = false;
};

Array contiguousCopy(const View& view, Scalar scalar);

} // namespace slanglens::run
