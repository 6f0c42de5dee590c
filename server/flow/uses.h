#pragma once

// What one body calls and what it does with tensors, for the checks that span functions.

#include "flow/tensors.h"

namespace slanglens::flow {

/// What running a function may involve.
enum Effect : uint8_t {
    HostOnly = 1,
    DeviceOnly = 2,
    Barrier = 4,
    GradientIn = 8,   ///< a value that a derivative enters by
    GradientOut = 16, ///< a value that a derivative leaves by
};

/// A call, or a launch.
struct CallSite {
    syntax::Span span;
    /// Null for a launch.
    Decl* callee = nullptr;
    /// The effects that are known without a look at the callee's body.
    uint8_t effects = 0;
};

/// An access to a tensor's element, or a value passed to one of the user's functions.
struct TensorEvent {
    syntax::Span span;
    Path path;
    uint32_t rank = 0;
    bool reads = false;
    bool writes = false;
    /// It is in a branch that may suit the indices to the tensor's rank.
    bool isRankChecked = false;
    /// For a call: the function, and its parameter, or null for `this`.
    Decl* callee = nullptr;
    Decl* parameter = nullptr;
};

/// Both are in source order.
struct Uses {
    std::vector<CallSite> calls;
    std::vector<TensorEvent> tensorEvents;
    /// It calls a tensor's size().
    bool asksSize = false;
};

Uses usesOf(const Function& function);

} // namespace slanglens::flow
