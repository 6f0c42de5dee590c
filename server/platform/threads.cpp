#include "platform/threads.h"

#include <algorithm>
#include <exception>
#include <mutex>
#include <vector>

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

namespace slanglens::platform {
namespace {

constexpr size_t largeStackBytes = size_t{256} << 20;
constexpr int heapGrowthBytes = 8 << 20;
constexpr int ownMappingBytes = 16 << 20;
constexpr int keptHeapBytes = 64 << 20;

struct Team {
    const std::function<void()>& work;
    std::once_flag hasFailed;
    std::exception_ptr failure;

    void join() {
        try {
            work();
        } catch (...) {
            std::call_once(hasFailed, [&] { failure = std::current_exception(); });
        }
    }
};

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
    Team team{work};
    const auto start = [](void* shared) -> void* {
        static_cast<Team*>(shared)->join();
        return nullptr;
    };
    std::vector<pthread_t> threads;
    for (pthread_t thread{}; threads.size() < count; threads.push_back(thread))
        if (pthread_create(&thread, &attributes, start, &team) != 0)
            break;
    pthread_attr_destroy(&attributes);
    if (threads.empty())
        work();
    for (const pthread_t thread : threads)
        pthread_join(thread, nullptr);
    if (team.failure)
        std::rethrow_exception(team.failure);
}

} // namespace slanglens::platform
