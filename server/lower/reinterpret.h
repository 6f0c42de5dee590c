#pragma once

// Slang's natural layout, which `reinterpret` and stored interface values follow: each scalar is aligned to its own
// size and each struct as its widest scalar, a bool takes four bytes, and nothing is padded at its end.

#include "lower/emitter.h"

namespace slanglens::lower {

uint32_t naturalSize(const ir::Module& module, TypeId type);

/// The value's bytes as another type. Bytes past its end are zero.
ValueId reinterpret(Emitter& out, ValueId value, TypeId type);

} // namespace slanglens::lower
