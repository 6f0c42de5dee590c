#include "platform/process.h"

#include "base/text.h"
#include "platform/posix.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace slanglens::platform {
namespace {

constexpr int cancelPollMilliseconds = 20;

/// Starts a program with each `second` of the redirections as a copy of `first`, or as the null device for -1.
pid_t spawn(const char* program, std::vector<std::string> words, std::initializer_list<std::pair<int, int>> copies) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [from, to] : copies) {
        if (from < 0)
            posix_spawn_file_actions_addopen(&actions, to, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, from, to);
    }
    std::vector<char*> arguments;
    for (std::string& word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    pid_t id = 0;
    const int error = posix_spawnp(&id, program, &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error == 0 ? id : 0;
}

int waitFor(pid_t id) {
    int status = 0;
    retrying([&] { return waitpid(id, &status, 0); });
    return status;
}

/// A process that is ending closes its files one by one, and is the parent no longer once all are closed.
void awaitEndOf(pid_t parent) {
    constexpr int mostMilliseconds = 2000;
    for (int waited = 0; waited < mostMilliseconds && getppid() == parent; ++waited)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

} // namespace

void exitNow(int status) {
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
        std::perror("slanglens: cannot write the output");
        status = std::max(status, 1);
    }
    _exit(status);
}

std::optional<std::string> outputOf(const std::vector<std::string>& command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        return std::nullopt;
    const pid_t id =
        spawn(command[0].c_str(), command, {{-1, STDIN_FILENO}, {ends[1], STDOUT_FILENO}, {-1, STDERR_FILENO}});
    close(ends[1]);
    std::string output;
    std::array<char, 1 << 16> buffer{};
    for (ssize_t count = 0; (count = retrying([&] { return read(ends[0], buffer.data(), buffer.size()); })) > 0;)
        output.append(buffer.data(), static_cast<size_t>(count));
    close(ends[0]);
    if (id == 0 || waitFor(id) != 0)
        return std::nullopt;
    return output;
}

Channel::~Channel() { close(descriptor_); }

Channel Channel::toParent(void (*lastAct)()) {
    if (struct stat input{}; fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
        std::fputs("slanglens starts its workers itself.\n", stderr);
        _exit(2);
    }
    std::thread([lastAct, parent = getppid()] {
        // With no events asked for, this returns only when the parent's end has closed.
        pollfd watched{.fd = STDIN_FILENO};
        retrying([&] { return poll(&watched, 1, -1); });
        awaitEndOf(parent);
        lastAct();
        _exit(0);
    }).detach();
    return Channel(STDIN_FILENO);
}

bool Channel::send(std::string_view message) const {
    const uint64_t size = message.size();
    const auto sendSome = [&](std::string_view rest) {
        return ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL);
    };
    return writeAll({reinterpret_cast<const char*>(&size), sizeof size}, sendSome) && writeAll(message, sendSome);
}

Channel::Outcome Channel::receive(std::string& message, Deadline deadline, const std::stop_token& cancel) const {
    uint64_t size = 0;
    const Outcome header = fill({reinterpret_cast<char*>(&size), sizeof size}, deadline, cancel);
    if (header != Outcome::Received)
        return header;
    message.resize(size);
    return fill(message, deadline, cancel);
}

Channel::Outcome Channel::fill(std::span<char> buffer, Deadline deadline, const std::stop_token& cancel) const {
    const bool isPatient = deadline == Deadline::max() && !cancel.stop_possible();
    while (!buffer.empty()) {
        if (cancel.stop_requested())
            return Outcome::Cancelled;
        pollfd watched{.fd = descriptor_, .events = POLLIN};
        if (poll(&watched, 1, isPatient ? -1 : cancelPollMilliseconds) <= 0) {
            if (std::chrono::steady_clock::now() > deadline)
                return Outcome::TimedOut;
            continue;
        }
        const ssize_t count = retrying([&] { return recv(descriptor_, buffer.data(), buffer.size(), 0); });
        if (count <= 0)
            return Outcome::Closed;
        buffer = buffer.subspan(static_cast<size_t>(count));
    }
    return Outcome::Received;
}

ChildProcess::ChildProcess(std::string argument) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category());
    channel_.emplace(ends[0]);
    const Channel childEnd(ends[1]);
    // This path names the running executable even after an upgrade has replaced its file.
    id_ = spawn("/proc/self/exe", {"slanglens", std::move(argument)},
                {{ends[1], STDIN_FILENO}, {STDERR_FILENO, STDOUT_FILENO}});
    if (id_ == 0)
        throw std::system_error(errno, std::generic_category());
}

bool ChildProcess::hasEnded() const {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::string ChildProcess::stop() {
    if (id_ == 0)
        return {};
    kill(id_, SIGKILL);
    const int status = waitFor(std::exchange(id_, 0));
    if (WIFSIGNALED(status))
        return concat("signal ", WTERMSIG(status), " (", strsignal(WTERMSIG(status)), ")");
    return concat("exit status ", WEXITSTATUS(status));
}

} // namespace slanglens::platform
