#pragma once

// From a name to the other places that have to do with it.

#include "ide/occurrences.h"
#include "ide/symbols.h"

namespace slanglens::ide {

/// Tells a declaration from all others, in any Program. A prototype and its definition have one identity, as do a
/// requirement and what implements it.
struct Identity {
    SourceRange place;
    Name name;
    bool isLibrary = false;
    /// Only its own function can name it.
    bool isLocal = false;
    bool operator==(const Identity&) const = default;
};

Identity identityOf(sema::Program& program, sema::Decl* decl);
/// The part of the view's file that can name it.
SourceRange scopeOf(const View& view, const Identity& identity);

/// Keeps the occurrences of its name that mean it.
std::vector<Occurrence> only(const Identity& identity, sema::Program& program, std::vector<Occurrence> occurrences);

/// Visits each of the session's files that may name it. The file at `path` comes first.
void forEachFileNaming(Session& session, const std::string& path, const Identity& identity,
                       const std::function<void(const View&)>& visit);
/// Visits each occurrence in the session's files once.
void forEachOccurrence(Session& session, const std::string& path, const Identity& identity,
                       const std::function<void(const View&, const Occurrence&)>& visit);

/// Of a name, a macro, or the file that a directive names. The range has no file if there is none.
SourceRange definition(const View& view, uint32_t offset);
SourceRange typeDefinition(const View& view, uint32_t offset);
/// In this file alone, with the declaration.
std::vector<SourceRange> highlights(Session& session, const std::string& path, uint32_t offset);
std::vector<SourceRange> references(Session& session, const std::string& path, uint32_t offset, bool withDeclarations);
/// The types that conform to an interface, or the members that implement a requirement.
std::vector<SourceRange> implementations(Session& session, const std::string& path, uint32_t offset);

} // namespace slanglens::ide
