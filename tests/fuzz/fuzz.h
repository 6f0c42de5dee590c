#pragma once

#include "base/diagnostic.h"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace slanglens::fuzz {

/// Each target defines this. It must end normally for any bytes.
void tryInput(std::string_view bytes);

/// Makes the input a finding unless the promise holds.
inline void require(bool holds, const char* promise, const std::string& detail = {}) {
    if (holds)
        return;
    std::fprintf(stderr, "SUMMARY: broken promise: %s\n%s\n", promise, detail.c_str());
    std::abort();
}

inline void requireInsideFile(const SourceRange& range) {
    require(!range.file || (range.begin <= range.end && range.end <= range.file->text().size()),
            "a range lies inside its file");
}

inline void requireWellFormed(const Diagnostics& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics) {
        require(!diagnostic.message.empty(), "a diagnostic has a message");
        requireInsideFile(diagnostic.range);
        for (const Note& note : diagnostic.notes)
            requireInsideFile(note.range);
        for (const Fix& fix : diagnostic.fixes)
            for (const TextEdit& edit : fix.edits)
                requireInsideFile(edit.range);
    }
}

} // namespace slanglens::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    slanglens::fuzz::tryInput({reinterpret_cast<const char*>(data), size});
    return 0;
}
