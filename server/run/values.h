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
    /// Only shapes are wanted, so what is generated or loaded has no data.
    bool isDry = false;

    std::string resolve(const Value& path) const;
};

/// The elements that `value` stands for. `name` seeds random ones and appears in errors, which are Failures.
Array evaluate(const Value& value, Scalar scalar, const std::string& name, const ValueContext& context);

/// Refuses tensors that would take too much of the free memory: `bytes` for this one, beside `others`.
void requireMemory(uint64_t bytes, uint64_t others, const std::string& name, const SourceRange& range);

/// Whether it is `zeros`, `rand` or another call that takes a shape alone.
bool takesShape(const Value& value);
/// The shape that such a call names.
Shape shapeArgument(const Value& call, const std::string& name);

} // namespace slanglens::run
