#pragma once

// Steps that reach outside the executor. Their operands are those of their Site.

#include "cpu/program.h"

namespace slanglens::cpu::effects {

const Step* print(const Step& step, Strand& strand);
const Step* fault(const Step& step, Strand& strand);
/// Stops the launch.
const Step* inlineCuda(const Step& step, Strand& strand);
/// Gives the address of a new allocation, with as many bytes as the product of the operands.
const Step* allocate(const Step& step, Strand& strand);
const Step* dispatch(const Step& step, Strand& strand);

} // namespace slanglens::cpu::effects
