#pragma once

// Call and type hierarchies. Each question is about the name at an offset.

#include "ide/symbols.h"

namespace slanglens::ide {

std::optional<Symbol> functionAt(const View& view, uint32_t offset);
std::optional<Symbol> typeAt(const View& view, uint32_t offset);

struct Calls {
    /// The caller, or the callee.
    Symbol function;
    std::vector<SourceRange> sites;
};

std::vector<Calls> incomingCalls(Session& session, const std::string& path, uint32_t offset);
/// Without calls into the library.
std::vector<Calls> outgoingCalls(const View& view, uint32_t offset);

std::vector<Symbol> supertypes(const View& view, uint32_t offset);
std::vector<Symbol> subtypes(Session& session, const std::string& path, uint32_t offset);

} // namespace slanglens::ide
