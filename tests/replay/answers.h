#pragma once

// Each editor feature's answer as text, so that two sessions can be compared.

#include "ide/session.h"

#include <span>

namespace slanglens::replay {

struct Cursor {
    ide::Session& session;
    const std::string& path;
    uint32_t offset = 0;

    ide::View view() const { return session.view(path); }
    SourceRange whole() const;
};

struct Feature {
    std::string_view name;
    void (*write)(const Cursor& cursor, std::string& out);
    /// It reads other files of the workspace, which takes many times as long.
    bool isWide = false;

    /// A Refusal is an answer too.
    std::string ask(const Cursor& cursor) const;
};

/// Diagnostics come first.
std::span<const Feature> features();

} // namespace slanglens::replay
