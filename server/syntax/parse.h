#pragma once

// A unit's fragments, and how they follow an edit. The result is always that of a fresh parse.

#include "syntax/braces.h"
#include "syntax/fragment.h"
#include "syntax/unit.h"

namespace slanglens::syntax {

/// A top-level declaration, and the bytes of the main file that it spans.
struct Item {
    std::unique_ptr<Fragment> fragment;
    uint32_t begin = never;
    uint32_t end = 0;
    /// It holds a brace that was put in to mend the file.
    bool isMended = false;
    /// All its bodies are parsed, and the parser has found nothing in it.
    bool isSound = false;
};

class Parse {
public:
    Parse(SourcePointer file, ParseOptions options);

    /// Reads again the body around the edit, or else the declarations around it, or else the whole file.
    Change update(SourcePointer file);
    /// Reads the whole file again, and keeps the fragments whose tokens are as they were.
    Change rebuild(SourcePointer file);
    /// The outermost body that holds the bytes, and its item; or nulls.
    std::pair<Item*, Body*> findBody(uint32_t begin, uint32_t end);

    Record record;
    std::vector<SourcePointer> includedFiles;
    std::vector<Item> items;
    std::vector<const Decl*> declarations;

private:
    struct Rereading;

    bool mayReadPart(const SourceFile& file, Splice splice) const;
    std::optional<Change> editBody(const SourcePointer& file, Splice splice);
    std::optional<Change> editItems(const SourcePointer& file, Splice splice);
    std::optional<Rereading> reread(const SourcePointer& file, Splice splice, uint32_t begin, uint32_t oldEnd) const;
    void adopt(const SourcePointer& file, Splice splice, const Rereading& rereading);
    void pairBraces(std::vector<Token>& tokens);
    void moveItems(size_t first, Splice splice);
    Change replaceItems(size_t first, size_t end, std::span<const Tokens> pieces);

    ParseOptions options_;
    /// What it took to make the braces pair up.
    Repair repair_ = Repair::None;
    /// How many of the record's problems, the last ones, are about that.
    size_t braceProblems_ = 0;
};

} // namespace slanglens::syntax
