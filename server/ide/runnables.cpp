#include "ide/runnables.h"

#include "base/text.h"
#include "ide/occurrences.h"
#include "ide/source_text.h"
#include "run/comments.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using sema::Decl;

constexpr const char* gradientTitle = "Check gradients";

/// Empty for what a launch cannot name.
std::string launchNameOf(const Decl& function) {
    if (function.kind != sema::DeclKind::Function || !function.syntax->genericParameters.empty())
        return {};
    std::string name(function.name.text());
    for (const Decl* holder = function.parent; holder->parent; holder = holder->parent) {
        if (holder->kind != sema::DeclKind::Namespace)
            return {};
        name = concat(holder->name, "::", name);
    }
    return name;
}

std::vector<Decl*> allFunctions(const View& view) {
    return functionsIn(view, 0, static_cast<uint32_t>(view.file->text().size()));
}

void addFunction(const View& view, Decl* function, std::vector<Runnable>& found) {
    const std::string name = launchNameOf(*function);
    if (name.empty() || !function->syntax->body)
        return;
    SourceRange head = syntax::locate(function->span);
    head.begin = syntax::locate(function->syntax->span).begin;
    const sema::DerivativeInfo info = sema::derivativeInfoOf(view.program(), function);
    const auto add = [&](std::string_view suffix) {
        const std::string launch = concat(name, suffix);
        found.push_back(
            {head, concat("Run", suffix.empty() ? "" : " ", suffix), "Run " + launch, run::Task::Run, {}, launch});
    };
    add("");
    if (info.isForward)
        add(".fwd");
    if (info.isBackward) {
        add(".bwd");
        found.push_back({head, gradientTitle, concat(gradientTitle, " of ", name), run::Task::Gradcheck, {}, name});
    }
}

bool launches(const run::RunComment& comment, const Decl& function) {
    std::string_view target = comment.target();
    if (target.ends_with(".fwd") || target.ends_with(".bwd"))
        target.remove_suffix(4);
    return target.ends_with(function.name.text()) && target == launchNameOf(function);
}

void addComment(const View& view, const run::RunComment& comment, const std::vector<Decl*>& functions,
                std::vector<Runnable>& found) {
    const uint32_t line = comment.launch.start().line;
    const std::string subject = concat(comment.target(), " as on line ", line + 1);
    found.push_back({comment.launch, "Run", "Run " + subject, run::Task::Run, line});
    const auto isDifferentiableTarget = [&](Decl* function) {
        return launches(comment, *function) && sema::derivativeInfoOf(view.program(), function).isBackward;
    };
    if (std::ranges::any_of(functions, isDifferentiableTarget))
        found.push_back(
            {comment.launch, gradientTitle, concat(gradientTitle, " of ", subject), run::Task::Gradcheck, line});
}

/// Each `name` that is given a value, as in `f(name = 1)`, other than a field.
void addArgumentNames(const SourceRange& text, Name name, std::vector<SourceRange>& found) {
    int braces = 0;
    for (uint32_t at = text.begin; at < text.end; ++at) {
        const std::string_view rest = SourceRange{text.file, at, text.end}.text();
        braces += (rest[0] == '{') - (rest[0] == '}');
        if (rest[0] == '"')
            at += static_cast<uint32_t>(std::min(rest.find('"', 1), rest.size()));
        if (braces > 0 || !isNameCharacter(rest[0]))
            continue;
        const SourceRange word = wordAt(text.file, at);
        if (name == word.text() && trimmed(rest.substr(word.text().size())).starts_with('='))
            found.push_back(word);
        at = word.end - 1;
    }
}

} // namespace

std::vector<SourceRange> mentionsInLaunches(const View& view, const Decl& decl) {
    const bool isParameter = decl.kind == sema::DeclKind::Parameter;
    const bool isGlobal = decl.kind == sema::DeclKind::Variable && decl.storage == sema::Storage::Uniform;
    std::vector<SourceRange> found;
    for (const run::RunComment& comment : run::findRunComments(view.file)) {
        const auto arguments = static_cast<uint32_t>(comment.launch.begin + comment.target().size());
        if (decl.kind == sema::DeclKind::Function && launches(comment, decl)) {
            const auto name = static_cast<uint32_t>(comment.launch.begin + launchNameOf(decl).size());
            found.push_back(wordAt(view.file, name));
        } else if (isGlobal || (isParameter && launches(comment, *decl.parent))) {
            addArgumentNames({view.file, arguments, comment.launch.end}, decl.name, found);
            for (const SourceRange& expectation : comment.expectations)
                if (const SourceRange word = wordAt(view.file, expectation.begin); decl.name == word.text())
                    found.push_back(word);
        }
    }
    return found;
}

bool isEntryPoint(const Decl& function) {
    return sema::isCudaKernel(function) || function.attribute(NAME("numthreads")) ||
           function.attribute(NAME("NumThreads")) || function.attribute(NAME("TorchEntryPoint"));
}

std::vector<Runnable> runnables(const View& view) {
    std::vector<Runnable> found;
    if (view.isIncluded())
        return found;
    const std::vector<Decl*> functions = allFunctions(view);
    for (const run::RunComment& comment : run::findRunComments(view.file))
        addComment(view, comment, functions, found);
    for (Decl* function : functions)
        if (isEntryPoint(*function))
            addFunction(view, function, found);
    std::ranges::stable_sort(found, {}, [](const Runnable& runnable) { return runnable.range.begin; });
    return found;
}

std::vector<Runnable> runnablesAt(const View& view, uint32_t offset) {
    std::vector<Runnable> found;
    if (view.isIncluded())
        return found;
    const uint32_t line = view.file->position(offset).line;
    const std::vector<Decl*> here = functionsIn(view, view.file->lineStart(line), lineEnd(*view.file, line));
    for (const run::RunComment& comment : run::findRunComments(view.file)) {
        const uint32_t end = comment.expectations.empty() ? comment.launch.end : comment.expectations.back().end;
        const bool isAtCursor = comment.launch.start().line <= line && line <= view.file->position(end).line;
        if (isAtCursor || (!here.empty() && launches(comment, *here.front())))
            addComment(view, comment, allFunctions(view), found);
    }
    if (!here.empty())
        addFunction(view, here.front(), found);
    return found;
}

} // namespace slanglens::ide
