#include "threads.h"

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <memory>
#include <span>
#include <vector>

#include <ucontext.h>

namespace fake {

Place place;
unsigned long long floatAdditions;

namespace {

constexpr unsigned warpSize = 32;
constexpr size_t stackBytes = size_t{2} << 20;

enum class State { Ready, AtBarrier, AtWaveCall, AtActiveMask, Exited };

struct Thread {
    std::unique_ptr<char[]> stack{new char[stackBytes]};
    ucontext_t context{};
    Index index{};
    State state = State::Ready;
    WaveCall call = WaveCall::Sync;
    unsigned mask = 0;
    /// Its contribution to a wave call, or the place of its call to `activeLanes`.
    unsigned long long value = 0;
    Meeting meeting{};
};

struct Scheduler {
    std::vector<Thread> threads;
    Thread* running = nullptr;
    ucontext_t context{};
    Launcher kernel = nullptr;
    sigjmp_buf onCrash{};
};
Scheduler scheduler;

void suspend(State state) {
    scheduler.running->state = state;
    swapcontext(&scheduler.running->context, &scheduler.context);
}

void threadMain() {
    scheduler.kernel();
    exitThread();
}

/// Lets go of the lanes that wait with `first`, if all of them have come. A lane outside its own mask waits for ever.
void releaseLanes(std::span<Thread> warp, const Thread& first) {
    Meeting meeting{};
    for (unsigned lane = 0; lane < warp.size(); ++lane) {
        const Thread& other = warp[lane];
        if ((first.mask >> lane & 1) == 0 || other.state == State::Exited)
            continue;
        const bool isSameCall =
            first.state == State::AtWaveCall ? other.call == first.call : other.value == first.value;
        if (other.state == first.state && other.mask == first.mask && isSameCall) {
            meeting.lanes |= 1U << lane;
            meeting.values[lane] = other.value;
        } else if (first.state == State::AtWaveCall) {
            return;
        }
    }
    for (unsigned lane = 0; lane < warp.size(); ++lane) {
        if ((meeting.lanes >> lane & 1) != 0) {
            warp[lane].meeting = meeting;
            warp[lane].state = State::Ready;
        }
    }
}

void releaseWaiting(std::span<Thread> threads) {
    for (size_t start = 0; start < threads.size(); start += warpSize) {
        const std::span<Thread> warp = threads.subspan(start, std::min<size_t>(warpSize, threads.size() - start));
        for (const Thread& thread : warp)
            if (thread.state == State::AtWaveCall || thread.state == State::AtActiveMask)
                releaseLanes(warp, thread);
    }
    const auto hasArrived = [](const Thread& each) {
        return each.state == State::AtBarrier || each.state == State::Exited;
    };
    if (std::ranges::all_of(threads, hasArrived))
        for (Thread& thread : threads)
            if (thread.state == State::AtBarrier)
                thread.state = State::Ready;
}

Index unflatten(unsigned long long number, Index size) {
    return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
            static_cast<unsigned>(number / size.x / size.y)};
}

unsigned long long volume(Index size) { return 1ULL * size.x * size.y * size.z; }

void prepare(Thread& thread, Index index) {
    thread.index = index;
    thread.state = State::Ready;
    getcontext(&thread.context);
    thread.context.uc_stack = {.ss_sp = thread.stack.get(), .ss_flags = 0, .ss_size = stackBytes};
    makecontext(&thread.context, threadMain, 0);
}

bool runBlock() {
    std::vector<Thread>& threads = scheduler.threads;
    for (size_t number = 0; number < threads.size(); ++number)
        prepare(threads[number], unflatten(number, place.blockSize));
    while (std::ranges::count(threads, State::Ready, &Thread::state) > 0) {
        for (Thread& thread : threads) {
            if (thread.state != State::Ready)
                continue;
            scheduler.running = &thread;
            place.thread = thread.index;
            swapcontext(&scheduler.context, &thread.context);
        }
        releaseWaiting(threads);
    }
    return std::ranges::all_of(threads, [](const Thread& thread) { return thread.state == State::Exited; });
}

Outcome runBlocks() {
    if (const int signal = sigsetjmp(scheduler.onCrash, 1))
        return signal == SIGSEGV ? Outcome::IllegalAddress : Outcome::UndefinedBehaviour;
    for (unsigned long long number = 0; number < volume(place.gridSize); ++number) {
        place.block = unflatten(number, place.gridSize);
        if (!runBlock())
            return Outcome::Deadlock;
    }
    return Outcome::Finished;
}

} // namespace

const Meeting& meet(WaveCall call, unsigned mask, unsigned long long value) {
    Thread& self = *scheduler.running;
    self.call = call;
    self.mask = mask;
    self.value = value;
    suspend(State::AtWaveCall);
    return self.meeting;
}

unsigned activeLanes() {
    Thread& self = *scheduler.running;
    self.mask = ~0U;
    self.value = reinterpret_cast<unsigned long long>(__builtin_return_address(0));
    suspend(State::AtActiveMask);
    return self.meeting.lanes;
}

void barrier() { suspend(State::AtBarrier); }

void yield() { suspend(State::Ready); }

void exitThread() {
    suspend(State::Exited);
    __builtin_trap();
}

Outcome runGrid(Launcher kernel, Index gridSize, Index blockSize) {
    place = {.blockSize = blockSize, .gridSize = gridSize};
    scheduler.kernel = kernel;
    floatAdditions = 0;
    scheduler.threads.resize(volume(blockSize));
    const auto crash = [](int signal) { siglongjmp(scheduler.onCrash, signal); };
    const auto onSegmentationFault = std::signal(SIGSEGV, crash);
    const auto onTrap = std::signal(SIGILL, crash);
    const Outcome outcome = runBlocks();
    std::signal(SIGSEGV, onSegmentationFault);
    std::signal(SIGILL, onTrap);
    return outcome;
}

} // namespace fake
