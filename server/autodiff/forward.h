#pragma once

#include "autodiff/activity.h"

namespace slanglens::autodiff {

/// Emits the function, with the tangent of each active value beside it. Gives the outputs.
Dual emitForwardMode(Builder& out, const ActiveFunction& active, std::span<const Dual> inputs);

} // namespace slanglens::autodiff
