#pragma once

#include "run/array.h"
#include "run/launch_syntax.h"

namespace slanglens::run {

/// What becomes of a file whose elements are not of the type asked for.
enum class FileTypes : uint8_t {
    MustMatch,
    Convert, ///< among floating-point types, and among integer types
    Keep,
};

struct ValueContext {
    /// Paths are relative to it; to the working folder if it is empty.
    std::string folder;
    FileTypes fileTypes = FileTypes::MustMatch;

    std::string resolve(const Value& path) const;
};

/// The elements that `value` stands for. `name` seeds random ones and appears in errors, which are Failures.
Array evaluate(const Value& value, Scalar scalar, const std::string& name, const ValueContext& context);

/// Refuses what the machine could not hold.
void requireMemory(uint64_t count, uint64_t elementBytes, const std::string& name, const SourceRange& range);

/// Whether it is `zeros`, `rand` or another call that takes a shape alone.
bool takesShape(const Value& value);
/// The shape that such a call names.
Shape shapeArgument(const Value& call, const std::string& name);

} // namespace slanglens::run
