#include "platform/platform.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cwchar>

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace slanglens::platform {
namespace {

constexpr size_t largeStackBytes = size_t{256} << 20;
constexpr int heapGrowthBytes = 8 << 20;
constexpr int ownMappingBytes = 16 << 20;
constexpr int keptHeapBytes = 64 << 20;

} // namespace

void runOnLargeStacks(unsigned count, const std::function<void()>& work) {
    // A thread's heap otherwise grows by one system call for every few pages.
    mallopt(M_TOP_PAD, heapGrowthBytes);
    // That also freezes these two at small values, which would cost page faults for each copy of a large text.
    mallopt(M_MMAP_THRESHOLD, ownMappingBytes);
    mallopt(M_TRIM_THRESHOLD, keptHeapBytes);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    // Under a tight limit on address space, a stack must leave room for the work.
    rlimit space{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    pthread_attr_setstacksize(&attributes, std::min<size_t>(largeStackBytes, space.rlim_cur / 4));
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

} // namespace slanglens::platform
