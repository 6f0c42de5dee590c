#pragma once

// CUDA's threads on the host. Kernels include this, so it uses no standard header.

namespace fake {

struct Index {
    unsigned x, y, z;
};

/// Of the thread that is running.
struct Place {
    Index thread, block, blockSize, gridSize;
};
extern Place place;

enum class WaveCall { Sync, Ballot, Shuffle, Match };

/// What each lane brought to a wave call.
struct Meeting {
    unsigned lanes;
    unsigned long long values[32];
};

/// Waits for each lane of the mask that has not exited to make the same call with the same mask.
const Meeting& meet(WaveCall call, unsigned mask, unsigned long long value);
/// Some of the lanes that are at this call, as CUDA's `__activemask` gives.
unsigned activeLanes();
void barrier();
/// Lets the other threads of the block run.
void yield();
[[noreturn]] void exitThread();
/// The atomic additions of floats in the latest grid.
extern unsigned long long floatAdditions;

enum class Outcome { Finished, Deadlock, IllegalAddress, UndefinedBehaviour };

/// What each thread runs.
using Launcher = void (*)();
/// Copies a kernel's arguments, which need not outlive `cuLaunchKernel`.
using Binder = Launcher (*)(void** arguments);

/// Runs the blocks one after another, and the threads of each in turns.
Outcome runGrid(Launcher kernel, Index gridSize, Index blockSize);

} // namespace fake
