#pragma once

#include "autodiff/differentiator.h"

namespace slanglens::autodiff {

/// Emits the body of a prepared copy of `source`; see Differentiator::prepared.
void emitPrepared(Differentiator& differentiator, Builder& out, const Function& source, Purpose purpose,
                  bool derivesAllCallees);

} // namespace slanglens::autodiff
