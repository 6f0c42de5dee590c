#include "calls.h"

#include <cstdio>
#include <cstdlib>

namespace fake {

std::string setting(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value ? value : otherwise;
}

void log(const std::string& line) {
    if (std::FILE* file = std::fopen(setting("FAKE_CUDA_LOG").c_str(), "a")) {
        std::fprintf(file, "%s\n", line.c_str());
        std::fclose(file);
    }
}

} // namespace fake
