#pragma once

// What keeps types and constants that never end, or that double at each step, from taking all time and memory.

#include "sema/state.h"

namespace slanglens::sema {

namespace limit {
constexpr uint32_t typeDepth = 128;
constexpr uint32_t typeSize = 50'000;
constexpr uint32_t definitionDepth = 400;
constexpr uint32_t inheritanceDepth = 100;
constexpr uint32_t localTypes = 1000;
constexpr uint32_t steps = 100'000;
constexpr int64_t filledElements = 1 << 20;
} // namespace limit

/// Remembers the first limit that the work in hand has passed.
inline void notePassed(Program& program, Limit passed) {
    if (program.passedLimit == Limit::None)
        program.passedLimit = passed;
}

/// Reports that limit and forgets it, unless outer work is still going on. Says whether it did.
bool reportPassedLimit(Program& program, Sink& sink, Span span);

/// Bounds the recursion of definitions.
class DepthGuard {
public:
    explicit DepthGuard(Program& program) : program_(program) {
        if (++program.depth == 1)
            program.steps = 0;
    }
    DepthGuard(const DepthGuard&) = delete;
    ~DepthGuard() { --program_.depth; }

    bool isExceeded() const {
        if (program_.depth > limit::definitionDepth)
            notePassed(program_, Limit::DefinitionDepth);
        return program_.depth > limit::definitionDepth;
    }

    /// For work that may branch: counts one step, and says whether any limit has been passed.
    bool isSpent() const {
        if (++program_.steps > limit::steps)
            notePassed(program_, Limit::Steps);
        return isExceeded() || program_.passedLimit != Limit::None;
    }

private:
    Program& program_;
};

/// How far a value of the type reaches into other structs.
Nesting nestingOf(Program& program, const Type* type);

} // namespace slanglens::sema
