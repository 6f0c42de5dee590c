// A Slang file: through the formatter and the checker, and if it has no error, on to CUDA.

#include "cuda/emit.h"
#include "fuzz.h"
#include "ir/passes.h"
#include "run/comments.h"
#include "run/emit.h"
#include "run/failure.h"
#include "run/runner.h"
#include "syntax/format.h"

namespace slanglens::fuzz {
namespace {

std::string withoutSpace(std::string text) {
    std::erase_if(text, [](unsigned char byte) { return std::isspace(byte); });
    return text;
}

void format(const std::string& text) {
    const std::string formatted = syntax::format(text);
    require(withoutSpace(formatted) == withoutSpace(text), "formatting changes only white space");
    require(syntax::format(formatted) == formatted, "formatting again changes nothing");
}

void requireWellFormed(const ir::Module& module) {
    const std::string flaws = ir::verify(module);
    require(flaws.empty(), "the IR is well formed", flaws);
}

void compile(run::CheckedFile& file) {
    run::EmitOptions options;
    for (const run::RunComment& comment : run::findRunComments(file.source()))
        if (std::ranges::find(options.entries, comment.target()) == options.entries.end())
            options.entries.emplace_back(comment.target());
    ir::Module module = file.compile(run::entriesOf(file, options), lower::Target::Cuda);
    requireWellFormed(module);
    module = run::withChecks(std::move(module));
    requireWellFormed(module);
    cuda::emit(module);
}

} // namespace

void tryInput(std::string_view bytes) {
    const auto source = std::make_shared<SourceFile>("/fuzz/input.slang", std::string(bytes));
    format(source->text());
    try {
        run::CheckedFile file({.path = source->path(), .unsaved = {source}});
        requireWellFormed(file.warnings());
        compile(file);
    } catch (const run::Failure& failure) {
        requireWellFormed(failure.diagnostics);
    }
}

} // namespace slanglens::fuzz
