#pragma once

// Steps that choose which lanes run, and that let lanes work together. A condition is in[0], inverted if the immediate
// is allLanes. A step that can leave no lane active jumps to the next one that may bring some back.

#include "cpu/program.h"

namespace slanglens::cpu::control {

const Step* jump(const Step& step, Strand& strand);
/// On a uniform condition.
const Step* jumpUnless(const Step& step, Strand& strand);

/// Lanes that fail the condition wait in the frame. Jumps to the `beginElse` or `rejoin`.
const Step* beginIf(const Step& step, Strand& strand);
const Step* beginElse(const Step& step, Strand& strand);
/// Ends an If, Block or Loop.
const Step* rejoin(const Step& step, Strand& strand);
/// Lanes that meet the condition go to wait in the frame.
const Step* leaveIf(const Step& step, Strand& strand);
/// Goes back to the top of a loop. The loop's `rejoin` is next.
const Step* repeat(const Step& step, Strand& strand);

/// A `skipIfIdle` is next, since the callee may come back with no lanes.
const Step* call(const Step& step, Strand& strand);
const Step* skipIfIdle(const Step& step, Strand& strand);
/// After the `rejoin` of a function's body.
const Step* returnToCaller(const Step& step, Strand& strand);
const Step* finish(const Step& step, Strand& strand);

const Step* barrier(const Step& step, Strand& strand);
const Step* fence(const Step& step, Strand& strand);

/// For ActiveMask, WaveSync, WaveBallot, WaveShuffle and WaveMatch. Each takes a mask first.
Handler waveHandler(ir::Op op, Width value);

} // namespace slanglens::cpu::control
