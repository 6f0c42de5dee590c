#pragma once

// Processes: this one, other programs, and a worker with the messages to and from it.

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace slanglens::platform {

/// Flushes the output and leaves without running destructors.
[[noreturn]] void exitNow(int status);

/// What a program on the PATH prints; nothing if it is missing or fails.
std::optional<std::string> outputOf(const std::vector<std::string>& command);

/// One end of a connection that carries whole messages between a process and its worker.
class Channel {
public:
    enum class Outcome : uint8_t { Received, Closed, TimedOut, Cancelled };
    using Deadline = std::chrono::steady_clock::time_point;

    explicit Channel(int descriptor) : descriptor_(descriptor) {}
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    /// In a worker: the end that it was started with. Once the parent has ended, another thread calls `lastAct` and
    /// ends the process.
    static Channel toParent(void (*lastAct)());

    bool send(std::string_view message) const;
    Outcome receive(std::string& message, Deadline deadline = Deadline::max(),
                    const std::stop_token& cancel = {}) const;

private:
    Outcome fill(std::span<char> buffer, Deadline deadline, const std::stop_token& cancel) const;

    int descriptor_;
};

/// This executable again, with one argument. What it prints goes to the standard error.
class ChildProcess {
public:
    /// Throws std::system_error if it cannot start.
    explicit ChildProcess(std::string argument);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess() { stop(); }

    const Channel& channel() const { return *channel_; }
    bool hasEnded() const;
    /// Kills it if need be, and says how it ended: "signal 11 (Segmentation fault)".
    std::string stop();

private:
    int id_ = 0;
    std::optional<Channel> channel_;
};

} // namespace slanglens::platform
