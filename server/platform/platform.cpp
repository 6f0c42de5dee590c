#include "platform/platform.h"

#include "base/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <cwchar>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace slanglens::platform {
namespace {

constexpr size_t largeStackBytes = size_t{256} << 20;
constexpr int heapGrowthBytes = 8 << 20;
constexpr int ownMappingBytes = 16 << 20;
constexpr int keptHeapBytes = 64 << 20;
constexpr int cancelPollMilliseconds = 20;

template <class Call>
auto retrying(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR)
        result = call();
    return result;
}

template <class Write>
bool writeAll(std::string_view bytes, Write writeSome) {
    while (!bytes.empty()) {
        const ssize_t written = retrying([&] { return writeSome(bytes); });
        if (written < 0)
            return false;
        bytes.remove_prefix(static_cast<size_t>(written));
    }
    return true;
}

/// Closes `descriptor`. Returns the error number, or 0.
int writeAndClose(int descriptor, std::span<const std::string_view> pieces) {
    int error = 0;
    const auto writeSome = [&](std::string_view rest) { return write(descriptor, rest.data(), rest.size()); };
    if (descriptor < 0 || !std::ranges::all_of(pieces, [&](auto piece) { return writeAll(piece, writeSome); }))
        error = errno;
    if (descriptor >= 0 && close(descriptor) != 0 && error == 0)
        error = errno;
    return error;
}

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

} // namespace

void runOnLargeStacks(unsigned count, const std::function<void()>& work) {
    // A thread's heap otherwise grows by one system call for every few pages.
    mallopt(M_TOP_PAD, heapGrowthBytes);
    // That also freezes these two at small values, which would cost page faults for each copy of a large text.
    mallopt(M_MMAP_THRESHOLD, ownMappingBytes);
    mallopt(M_TRIM_THRESHOLD, keptHeapBytes);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, largeStackBytes);
    const auto start = [](void* function) -> void* {
        (*static_cast<const std::function<void()>*>(function))();
        return nullptr;
    };
    std::vector<pthread_t> threads;
    for (pthread_t thread{}; threads.size() < count; threads.push_back(thread))
        if (pthread_create(&thread, &attributes, start, const_cast<std::function<void()>*>(&work)) != 0)
            break;
    pthread_attr_destroy(&attributes);
    if (threads.empty())
        work();
    for (const pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

void exitNow(int status) {
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
        std::perror("slanglens: cannot write the output");
        status = std::max(status, 1);
    }
    _exit(status);
}

uint64_t physicalMemoryBytes() {
    return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

bool isOutputTerminal() { return isatty(STDOUT_FILENO) != 0; }

size_t displayWidth(std::string_view text) {
    if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; }))
        return text.size();
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = uselocale(utf8);
    size_t width = 0;
    while (!text.empty()) {
        std::mbstate_t state{};
        wchar_t character = 0;
        const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
        const bool isValid = length != 0 && length <= text.size();
        const int columns = isValid ? wcwidth(character) : -1;
        width += columns < 0 ? 1 : static_cast<size_t>(columns);
        text.remove_prefix(isValid ? length : 1);
    }
    uselocale(previous);
    return width;
}

std::string replaceFile(const std::string& path, std::span<const std::string_view> pieces) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    int error = 0;
    if (exists && !S_ISREG(old.st_mode)) {
        error = writeAndClose(open(path.c_str(), O_WRONLY | O_CLOEXEC), pieces);
    } else if (exists && access(path.c_str(), W_OK) != 0) {
        error = errno;
    } else {
        // A symbolic link stays one, and the file keeps its permissions.
        std::error_code ignored;
        const std::string target = exists ? std::filesystem::canonical(path, ignored).string() : path;
        const std::string staged = concat(target, '.', getpid(), ".partial");
        error = writeAndClose(open(staged.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), pieces);
        if (error == 0 && exists)
            chmod(staged.c_str(), old.st_mode);
        if (error == 0 && std::rename(staged.c_str(), target.c_str()) != 0)
            error = errno;
        if (error != 0)
            unlink(staged.c_str());
    }
    return error == 0 ? "" : std::generic_category().message(error);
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

Channel Channel::toParent() {
    std::thread([] {
        // With no events asked for, this returns only when the parent's end has closed.
        pollfd watched{.fd = STDIN_FILENO};
        retrying([&] { return poll(&watched, 1, -1); });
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
