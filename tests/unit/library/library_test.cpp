#include "library/library.h"

#include <algorithm>
#include <doctest/doctest.h>
#include <thread>

using namespace slanglens;
using syntax::Decl;
using syntax::DeclKind;

namespace {

void collectUndocumented(syntax::List<Decl> declarations, std::string& names) {
    for (const Decl* decl : declarations) {
        const bool isSpecial = decl->kind == DeclKind::Constructor || decl->kind == DeclKind::Subscript;
        if (decl->name.text().starts_with("__") && !isSpecial)
            continue;
        if (decl->kind != DeclKind::Extension && syntax::documentation(decl->span).empty())
            names.append(decl->name.text()).append(" ");
        if (decl->kind == DeclKind::Struct || decl->kind == DeclKind::Interface || decl->kind == DeclKind::Extension)
            collectUndocumented(decl->members, names);
    }
}

} // namespace

TEST_CASE("a name gives its overloads, and an unknown name nothing") {
    const auto overloads = library::declarationsNamed(Name("sin"));
    REQUIRE(overloads.size() == 3);
    for (const Decl* decl : overloads)
        CHECK(decl->name == "sin");
    CHECK(library::declarationsNamed(Name("sine")).empty());
    CHECK(library::declarationsNamed(Name()).empty());
    CHECK(std::ranges::is_sorted(library::allNames()));
}

TEST_CASE("extensions are found by the leading name of their target") {
    for (const char* target : {"float", "vector", "Array", "TensorView"}) {
        const auto extensions = library::extensionsOf(Name(target));
        REQUIRE_FALSE(extensions.empty());
        CHECK(extensions[0]->kind == DeclKind::Extension);
    }
}

TEST_CASE("a declaration lies in a library file, which no file of the user's can pass for") {
    const SourceRange range = syntax::locate(library::declarationsNamed(Name("TensorView"))[0]->nameSpan);
    CHECK(range.text() == "TensorView");
    CHECK(library::isLibraryFile(*range.file));
    CHECK_FALSE(library::isLibraryFile(SourceFile(range.file->path(), range.file->text())));
}

TEST_CASE("threads that ask at once get one tree") {
    const Decl* other = nullptr;
    std::thread thread([&] { other = library::declarationsNamed(Name("HitObject"))[0]; });
    const Decl* own = library::declarationsNamed(Name("HitObject"))[0];
    thread.join();
    CHECK(own == other);
}

TEST_CASE("every public declaration has docs") {
    std::string undocumented;
    for (const std::string_view name : library::allNames())
        collectUndocumented(library::declarationsNamed(Name(name)), undocumented);
    for (const std::string_view name : library::allExtensionTargets())
        collectUndocumented(library::extensionsOf(Name(name)), undocumented);
    CHECK(undocumented == "");
}

TEST_CASE("each declaration that a macro makes has the docs of that use") {
    for (const Decl* decl : library::declarationsNamed(Name("normalize")))
        CHECK(syntax::documentation(decl->span).starts_with("`x` divided by its"));
    for (const Decl* decl : library::declarationsNamed(Name("WavePrefixSum")))
        CHECK(syntax::documentation(decl->span) == "The sum of the values of the lanes before this one.");
}
