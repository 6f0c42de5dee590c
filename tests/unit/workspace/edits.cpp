// What an edit costs, and what it invalidates.

#include "base/text.h"
#include "workspace/workspace.h"

#include <doctest/doctest.h>

namespace slanglens::workspace {
namespace {

const std::string mainPath = "/slanglens-fixture/main.slang";
const std::string libraryPath = "/slanglens-fixture/lib.slang";

std::string codesOf(Workspace& workspace) {
    return join(workspace.diagnostics(mainPath), " ",
                [](const Diagnostic& found) { return codeInfo(found.code).name; });
}

/// How many bodies the checker goes through to give the main file's diagnostics after an edit.
uint64_t costOfEdit(Workspace& workspace, const std::string& path, const std::string& text) {
    workspace.diagnostics(mainPath);
    const uint64_t before = sema::checkedBodyCount(workspace.open(mainPath)->program());
    workspace.files().setBuffer(path, text);
    workspace.diagnostics(mainPath);
    return sema::checkedBodyCount(workspace.open(mainPath)->program()) - before;
}

} // namespace

TEST_CASE("an edit in a body checks that body alone") {
    const auto mainText = [](std::string_view value) {
        return concat("import lib;\nint a() { return one(); }\nint b() { return ", value,
                      "; }\nint c() { return b(); }\n");
    };
    Workspace workspace;
    workspace.files().setBuffer(libraryPath, "int one() { return 1; }\nint two() { return 2; }\n");
    workspace.files().setBuffer(mainPath, mainText("a()"));
    CHECK_EQ(costOfEdit(workspace, mainPath, mainText("a() +\n missing")), 1);
    CHECK_EQ(codesOf(workspace), "undefined-name");
    CHECK_EQ(costOfEdit(workspace, mainPath, mainText("2")), 1);
    CHECK_EQ(costOfEdit(workspace, libraryPath, "int one() { return 0 + 1; }\nint two() { return 2; }\n"), 1);
    CHECK_EQ(codesOf(workspace), "");
}

TEST_CASE("an edit in a body of an included file checks that body alone") {
    Workspace workspace;
    workspace.files().setBuffer(libraryPath, "int one() { return 1; }\nint two() { return 2; }\n");
    workspace.files().setBuffer(mainPath, "#include \"lib.slang\"\nint a() { return one(); }\n");
    CHECK_EQ(costOfEdit(workspace, libraryPath, "int one() { return nothing; }\nint two() { return 2; }\n"), 1);
    CHECK_EQ(codesOf(workspace), "undefined-name");
}

TEST_CASE("the types that edited bodies declared do not pile up") {
    Workspace workspace;
    const auto revisionAfterEdit = [&](int step) {
        std::string fields;
        for (int field = 0; field < 500; ++field)
            append(fields, "int field", field, ';');
        workspace.files().setBuffer(mainPath, concat("int f() { struct Local { ", fields, " }; return ", step, "; }"));
        CHECK_EQ(codesOf(workspace), "");
        return workspace.open(mainPath)->declarationsRevision();
    };
    const uint64_t first = revisionAfterEdit(0);
    CHECK_EQ(revisionAfterEdit(1), first);
    for (int step = 2; step < 40; ++step)
        revisionAfterEdit(step);
    CHECK_NE(revisionAfterEdit(40), first);
}

TEST_CASE("a file that appears, changes or goes is noticed by its users") {
    for (const char* directive : {"import lib;", "#include \"lib.slang\""}) {
        Workspace workspace;
        workspace.files().setBuffer(mainPath, concat(directive, "\nint f() { return one(); }\n"));
        const std::string whenMissing = codesOf(workspace);
        CHECK_NE(whenMissing, "");
        workspace.files().setBuffer(libraryPath, "int one() { return 1; }");
        CHECK_EQ(codesOf(workspace), "");
        workspace.files().setBuffer(libraryPath, "int two() { return 1; }");
        CHECK_EQ(codesOf(workspace), "undefined-name");
        workspace.files().closeBuffer(libraryPath);
        CHECK_EQ(codesOf(workspace), whenMissing);
    }
}

TEST_CASE("a revision changes with what the file reaches, and with nothing else") {
    Workspace workspace;
    workspace.files().setBuffer(mainPath, "import lib;");
    workspace.files().setBuffer(libraryPath, "int one() { return 1; }");
    const uint64_t revision = workspace.revisionOf(mainPath);
    workspace.files().setBuffer("/slanglens-fixture/other.slang", "int x;");
    CHECK_EQ(workspace.revisionOf(mainPath), revision);
    workspace.files().setBuffer(libraryPath, "int one() { return 2; }");
    CHECK_NE(workspace.revisionOf(mainPath), revision);
}

} // namespace slanglens::workspace
