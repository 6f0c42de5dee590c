#pragma once

// Steps that read and write memory. A lane's address is the sum of its `lanePart`, the uniform `base` and the
// immediate. An access outside the region that the address names is reported, and reads zero or writes nothing.

#include "cpu/strand.h"

namespace slanglens::cpu::access {

/// The positions of a step's inputs. Lanes whose `guard` is false take no part.
enum Input : uint8_t { lanePart, base, guard, value, expected };

inline uint64_t uniformPartOf(const Step& step, Strand& strand) {
    return strand.lanes<uint64_t>(step.in[base], 0)[0] + step.immediate;
}

/// With a uniform `out`, the address is uniform and not private.
Handler loadHandler(Scalar scalar);
Handler storeHandler(Scalar scalar);
/// The op is that of the step's site. `out` is varying.
Handler atomicHandler(Scalar scalar);

const Step* useOnce(const Step& step, Strand& strand);

/// Zeroes the private memory that in[0] points to, for every lane of the active warps.
const Step* clearPrivate(const Step& step, Strand& strand);

} // namespace slanglens::cpu::access
