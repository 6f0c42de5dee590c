#pragma once

// All that the commands and the worker need of the operating system beyond standard C++.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace slanglens::platform {

/// Runs `work` on `count` threads whose stacks suit deeply nested programs, and waits for them.
void runOnLargeStacks(unsigned count, const std::function<void()>& work);

/// Flushes the output and leaves without running destructors.
[[noreturn]] void exitNow(int status);

uint64_t physicalMemoryBytes();
bool isOutputTerminal();
/// The terminal columns that UTF-8 text takes.
size_t displayWidth(std::string_view text);

/// Writes the pieces so that the file is either as it was or complete. Returns why it failed, or nothing.
std::string replaceFile(const std::string& path, std::span<const std::string_view> pieces);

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

    /// In a worker: the end that it was started with. The process ends as soon as the other end closes.
    static Channel toParent();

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
