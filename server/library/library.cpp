#include "library/library.h"

#include "library/index.h"
#include "syntax/outline.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace slanglens::library {
namespace {

/// A value that the first thread to ask for it makes.
template <class Value>
struct Lazy {
    std::once_flag once;
    Value value;
};

using Declarations = Lazy<std::vector<const syntax::Decl*>>;

/// Never freed, as other threads may still read the trees while the process ends.
template <class Value>
Value* makeSlots(size_t count) {
    return new Value[count];
}

const SourcePointer& sourceOf(uint32_t file) {
    static auto* const sources = makeSlots<Lazy<SourcePointer>>(indexedFiles.size());
    Lazy<SourcePointer>& source = sources[file];
    std::call_once(source.once, [&] {
        const IndexedFile& indexed = indexedFiles[file];
        source.value = std::make_shared<const SourceFile>(std::string(indexed.path), std::string(indexed.text));
    });
    return source.value;
}

syntax::List<syntax::Decl> lookUp(const Table& table, Declarations* slots, Name name) {
    const std::string_view text = name.text();
    const auto found = std::lower_bound(table.names.begin(), table.names.end(), text);
    if (found == table.names.end() || *found != text)
        return {};
    const auto position = static_cast<size_t>(found - table.names.begin());
    Declarations& slot = slots[position];
    std::call_once(slot.once, [&] {
        for (uint32_t i = table.starts[position]; i < table.starts[position + 1]; i++) {
            const Piece& piece = table.pieces[i];
            slot.value.push_back(syntax::parseRange(sourceOf(piece.file), piece.begin, piece.end).front());
        }
    });
    return slot.value;
}

} // namespace

syntax::List<syntax::Decl> declarationsNamed(Name name) {
    static auto* const slots = makeSlots<Declarations>(declarationTable.names.size());
    return lookUp(declarationTable, slots, name);
}

syntax::List<syntax::Decl> extensionsOf(Name target) {
    static auto* const slots = makeSlots<Declarations>(extensionTable.names.size());
    return lookUp(extensionTable, slots, target);
}

std::span<const std::string_view> allNames() { return declarationTable.names; }

std::span<const std::string_view> allExtensionTargets() { return extensionTable.names; }

bool isLibraryFile(const SourceFile& file) {
    for (uint32_t i = 0; i < indexedFiles.size(); i++)
        if (indexedFiles[i].path == file.path())
            return sourceOf(i).get() == &file;
    return false;
}

} // namespace slanglens::library
