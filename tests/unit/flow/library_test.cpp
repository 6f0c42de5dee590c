#include "base/text.h"
#include "library/library.h"
#include "sema/declarations.h"
#include "sema/program.h"
#include "syntax/unit.h"

#include <doctest/doctest.h>

using namespace slanglens;

TEST_CASE("every declaration and body of the library checks cleanly") {
    const syntax::Unit empty(std::make_shared<const SourceFile>("empty.slang", ""), {});
    const auto program =
        sema::makeProgram(empty, [](const syntax::Decl&, const syntax::Unit&, std::string&) { return nullptr; });
    for (const std::string_view name : library::allNames())
        REQUIRE_FALSE(sema::libraryDecls(*program, Name(name)).empty());
    for (const std::string_view name : library::allExtensionTargets())
        REQUIRE_FALSE(sema::libraryExtensions(*program, Name(name)).empty());

    std::string found;
    for (const Diagnostic& problem : sema::check(*program, *sema::libraryDecl(*program, Name("sin"))->module))
        append(found, '\n', problem.range.file->path(), ": ", problem.message, "\n    ",
               problem.range.file->lineText(problem.range.start().line));
    CHECK(found == "");
}
