#pragma once

// Names in a file and what they mean. Most features start here.

#include "ide/session.h"

namespace slanglens::ide {

struct Occurrence {
    SourceRange range;
    sema::Reference reference;
    /// The function in whose body it is, or null.
    sema::Decl* user = nullptr;
    /// A macro's body spells it, and `range` is that macro's use.
    bool isFromMacro = false;

    /// The declaration that the text names: for `S(1)`, the type rather than its constructor. Null for a swizzle.
    sema::Decl* named() const;
};

/// Those that touch the range, in order.
std::vector<Occurrence> occurrencesIn(const View& view, uint32_t begin, uint32_t end);
/// Those of them whose declaration has this name.
std::vector<Occurrence> occurrencesIn(const View& view, uint32_t begin, uint32_t end, Name name);
/// Those in the whole module, included files too, whose declaration has this name.
std::vector<Occurrence> occurrencesNamed(const View& view, Name name);
/// The one that is written at the offset, or ends there.
std::optional<Occurrence> occurrenceAt(const View& view, uint32_t offset);

/// The functions of the file that have a body and touch the range.
std::vector<sema::Decl*> functionsIn(const View& view, uint32_t begin, uint32_t end);
/// The function's own body, not that of its definition elsewhere; or null.
const sema::Body* writtenBodyOf(sema::Program& program, sema::Decl* function);

/// For an extension, the declaration of the type that it extends, if there is one; otherwise the argument.
sema::Decl* extendedBy(sema::Decl* decl);

} // namespace slanglens::ide
