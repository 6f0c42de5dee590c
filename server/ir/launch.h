#pragma once

// What a back end is given to run, and what it gives back.

#include "base/diagnostic.h"
#include "ir/ir.h"
#include "ir/probe_site.h"

#include <chrono>
#include <deque>
#include <functional>
#include <optional>

namespace slanglens::ir {

/// Host memory behind a tensor, buffer or pointer. A back end leaves the results in it.
struct Allocation {
    /// For findings: "output", "x.grad".
    std::string name;
    std::vector<std::byte> bytes;
    /// Made by `empty`: reading it before a write is a finding.
    bool startsUnwritten = false;
    /// For such memory, after a checked run on the CPU: a bit for each byte, set if it has been written.
    std::vector<std::byte> written;

    bool isWritten(uint64_t offset) const {
        return offset / 8 < written.size() && (written[offset / 8] >> offset % 8 & std::byte{1}) != std::byte{};
    }
};

using Memory = std::deque<Allocation>;

/// An address that means the same to the launch and to both back ends. The GPU's back end translates it.
constexpr uint32_t allocationShift = 40;
constexpr uint64_t portableAddress(size_t allocation, uint64_t offset) {
    return (uint64_t{allocation + 1} << allocationShift) + offset;
}

/// A value as laid out in memory. Its pointers, tensors and buffers hold portable addresses.
using Bytes = std::vector<std::byte>;

struct Launch {
    uint32_t entry = 0;
    Dim3 grid = {1, 1, 1};
    Dim3 block = {1, 1, 1};
    /// One for each parameter of the entry's function.
    std::vector<Bytes> arguments;
    /// By GlobalId; empty for those that are not Uniform.
    std::vector<Bytes> uniforms;
};

struct Printed {
    SourceRange range;
    std::string text;
};

struct LaunchResult {
    Diagnostics findings;
    std::vector<Printed> printed;
    double milliseconds = 0;
    std::vector<Culprit> culprits;
};

struct ProbeLog;

struct LaunchOptions {
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
    /// On the CPU, also look for races, unwritten memory, divergent barriers and NaNs.
    bool sanitize = true;
    /// Runs a kernel that a host function dispatches, on the chosen device and on the same Memory.
    std::function<LaunchResult(const Launch&)> dispatch;
    /// On the CPU, warn of uncoalesced accesses, bank conflicts, divergent branches and contended atomics.
    bool measureCosts = false;
    /// On the CPU, run the blocks one after another as a checked run does, so that atomics give the same values.
    bool isOrdered = false;
    /// On the CPU, where the module's Probe instructions leave what they see.
    ProbeLog* probes = nullptr;
    /// On the CPU, is told a few times a second what part of a kernel's blocks is done.
    std::function<void(double)> onProgress;
};

/// "thread 3 of block (0, 1, 0)"
std::string describeThread(const ThreadPlace& place);

/// The finding for a Fault instruction that fired `count` times, first in that thread with those operands.
Diagnostic describeFault(const Module& module, const Instruction& fault, std::span<const int64_t> operands,
                         const ThreadPlace& first, uint64_t count);

/// What a Print instruction prints. `bits` has each operand after the format, as in memory, zero-extended.
std::string formatPrint(const Module& module, const Function& function, const Instruction& print,
                        std::span<const uint64_t> bits);

} // namespace slanglens::ir
