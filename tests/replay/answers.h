#pragma once

// Each editor feature's answer as text, so that two sessions can be compared.

#include "ide/highlighting.h"
#include "ide/source_text.h"

#include <span>

namespace slanglens::replay {

/// What a server keeps from one edit to the next.
struct Editor {
    ide::Session session;
    ide::SymbolIndex symbols;
    Map<std::string, ide::FileHighlights> highlights;
};

struct Cursor {
    Editor& editor;
    const std::string& path;
    uint32_t offset = 0;
    ide::Session& session = editor.session;

    ide::View view() const { return session.view(path); }
    SourceRange whole() const { return ide::wholeOf(session.text(path)); }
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
