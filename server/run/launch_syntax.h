#pragma once

// The launch language, as written after `@run` and `@expect` and on the command line.

#include "ir/ir.h"

#include <optional>

namespace slanglens::run {

enum class ValueKind : uint8_t {
    Integer, ///< real, integer, text
    Real,    ///< real, text
    Bool,    ///< real, integer, text
    String,  ///< text, without its quotes
    List,    ///< [items]
    Struct,  ///< {items}, each with a label
    Tuple,   ///< (items)
    Call,    ///< text(items)
    Method,  ///< items[0].text(the other items)
    Name,    ///< text, such as "x.grad": an argument of the forward launch, in a backward kernel's launch
};

struct Value {
    ValueKind kind = ValueKind::Integer;
    SourceRange range;
    std::string text;
    double real = 0;
    /// In two's complement; `real` has the sign.
    uint64_t integer = 0;
    std::vector<Value> items;
    /// The name before the `=`, for an argument, a field or an expectation.
    std::string label;
    SourceRange labelRange;

    bool isNumber() const { return kind <= ValueKind::Bool; }
    /// The item with this label, or null.
    const Value* find(std::string_view wanted) const;
    /// Replaces the item with this label, or adds one.
    void set(const std::string& wanted, Value item);
};

struct LaunchSyntax {
    SourceRange range;
    /// "square", "Shapes.area", without ".fwd" or ".bwd".
    std::string function;
    SourceRange functionRange;
    std::optional<ir::Mode> derivative;
    std::optional<ir::Dim3> grid;
    std::optional<ir::Dim3> block;
    SourceRange blockRange;
    /// A Struct of the arguments.
    Value arguments{.kind = ValueKind::Struct};
    /// `load("all.npz")` with no name, which gives every argument that is not written out.
    std::optional<Value> bundle;
};

/// Both throw a Failure for what is malformed.
LaunchSyntax parseLaunch(const SourceRange& text);
Value parseExpectation(const SourceRange& text);

/// Nothing unless the text is one number or bool.
std::optional<Value> parseNumber(const std::string& text);

/// As the user would write them.
std::string show(const Value& value);
std::string show(const LaunchSyntax& launch);
std::string show(const ir::Dim3& size);

Value integerValue(int64_t number, const SourceRange& range);
Value callValue(std::string function, std::span<const uint64_t> arguments, const SourceRange& range);

} // namespace slanglens::run
