// Stands in for libFuzzer: gives each file to the target once.

#include "platform/files.h"
#include "platform/threads.h"

#include <cstdio>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
extern "C" size_t LLVMFuzzerMutate(uint8_t*, size_t, size_t) { std::abort(); }

int main(int count, char** words) {
    using namespace slanglens::platform;
    for (const char* path : std::span(words, count).subspan(1)) {
        std::string problem;
        const std::optional<std::string> bytes = readFile(path, problem);
        std::fprintf(stderr, "%s %s\n", path, problem.c_str());
        if (!bytes)
            return 1;
        runOnLargeStacks(
            1, [&] { LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size()); });
    }
}
