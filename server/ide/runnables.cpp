#include "ide/runnables.h"

#include "base/text.h"
#include "ide/occurrences.h"
#include "ide/source_text.h"
#include "run/program.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

using sema::Decl;

constexpr const char* gradientTitle = "Check gradients";

bool isKernel(const Decl& function) { return isEntryPoint(function) && !sema::isHostEntry(function); }

bool isDifferentiable(const View& view, Decl* function) {
    const sema::DerivativeInfo info = sema::derivativeInfoOf(view.program(), function);
    return info.isForward || info.isBackward;
}

SourceRange headOf(const Decl& function) {
    SourceRange head = syntax::locate(function.span);
    head.begin = syntax::locate(function.syntax->span).begin;
    return head;
}

void addGradientCheck(const View& view, Decl* function, std::vector<Runnable>& found) {
    const std::string name = launchNameOf(*function);
    if (!name.empty() && isDifferentiable(view, function))
        found.push_back(
            {headOf(*function), gradientTitle, concat(gradientTitle, " of ", name), run::Task::Gradcheck, {}, name});
}

void addFunction(const View& view, Decl* function, std::vector<Runnable>& found) {
    const std::string name = launchNameOf(*function);
    if (name.empty())
        return;
    const SourceRange head = headOf(*function);
    const sema::DerivativeInfo info = sema::derivativeInfoOf(view.program(), function);
    const auto add = [&](std::string_view suffix) {
        const std::string launch = concat(name, suffix);
        found.push_back({head,
                         concat("Run", suffix.empty() ? "" : " ", suffix),
                         "Run " + launch,
                         run::Task::Run,
                         {},
                         launch,
                         isKernel(*function)});
    };
    add("");
    if (info.isForward)
        add(".fwd");
    if (info.isBackward)
        add(".bwd");
    addGradientCheck(view, function, found);
}

/// As it is written, without ".fwd" or ".bwd".
std::string_view functionOf(const run::RunComment& comment) {
    std::string_view target = comment.target();
    if (target.ends_with(".fwd") || target.ends_with(".bwd"))
        target.remove_suffix(4);
    return target;
}

bool launches(const run::RunComment& comment, const Decl& function) {
    if (!functionOf(comment).ends_with(function.name.text()))
        return false;
    const std::string target = replaced(functionOf(comment), "::", ".");
    return !target.empty() && target == launchNameOf(function);
}

void addComment(const View& view, const run::RunComment& comment, std::vector<Runnable>& found) {
    const std::string_view target = functionOf(comment);
    const Name name(target.substr(target.find_last_of(".:") + 1));
    const std::span<Decl* const> functions = sema::functionsNamed(view.module(), name);
    const uint32_t line = comment.launch.start().line;
    const std::string subject = concat(comment.target(), " as on line ", line + 1);
    const auto isKernelTarget = [&](const Decl* function) {
        return launches(comment, *function) && isKernel(*function);
    };
    found.push_back({comment.launch, "Run", "Run " + subject, run::Task::Run, line, "",
                     std::ranges::any_of(functions, isKernelTarget)});
    const auto isDifferentiableTarget = [&](Decl* function) {
        return launches(comment, *function) && isDifferentiable(view, function);
    };
    if (std::ranges::any_of(functions, isDifferentiableTarget))
        found.push_back(
            {comment.launch, gradientTitle, concat(gradientTitle, " of ", subject), run::Task::Gradcheck, line});
}

} // namespace

std::string launchNameOf(const Decl& function) {
    const bool isDefined = function.kind == sema::DeclKind::Function && function.syntax && function.syntax->body;
    if (!isDefined || function.isRequirement())
        return {};
    for (const Decl* holder = &function; holder; holder = holder->parent)
        if (holder->isCallable() != (holder == &function) ||
            (holder->syntax && !holder->syntax->genericParameters.empty()))
            return {};
    return run::qualifiedName(function);
}

std::vector<SourceRange> argumentsNamed(const run::RunComment& comment, Name name) {
    SourceRange text = comment.launch;
    text.begin += static_cast<uint32_t>(comment.target().size());
    std::vector<SourceRange> found;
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
    return found;
}

std::vector<SourceRange> mentionsInLaunches(const View& view, const Decl& decl) {
    const bool isParameter = decl.kind == sema::DeclKind::Parameter;
    const bool isGlobal = decl.kind == sema::DeclKind::Variable && decl.storage == sema::Storage::Uniform;
    std::vector<SourceRange> found;
    for (const run::RunComment& comment : view.launches().comments) {
        if (decl.kind == sema::DeclKind::Function && launches(comment, decl)) {
            const auto name = static_cast<uint32_t>(comment.launch.begin + functionOf(comment).size());
            found.push_back(wordAt(view.file, name));
        } else if (isGlobal || (isParameter && launches(comment, *decl.parent))) {
            std::ranges::copy(argumentsNamed(comment, decl.name), std::back_inserter(found));
            for (const SourceRange& expectation : comment.expectations)
                if (const SourceRange word = wordAt(view.file, expectation.begin); decl.name == word.text())
                    found.push_back(word);
        }
    }
    return found;
}

bool isEntryPoint(const Decl& function) {
    return sema::isCudaKernel(function) || sema::threadCountsOf(function) || sema::isHostEntry(function);
}

std::vector<Runnable> runnables(const View& view, const SourceRange& part) {
    std::vector<Runnable> found;
    if (view.isIncluded())
        return found;
    const std::vector<run::RunComment>& comments = view.launches().comments;
    const auto start = [](const run::RunComment& comment) { return comment.launch.begin; };
    for (auto at = std::ranges::lower_bound(comments, part.begin, {}, start);
         at != comments.end() && beginsIn(at->launch, part); ++at)
        addComment(view, *at, found);
    for (Decl* function : functionsIn(view, part.begin, part.end))
        if (isEntryPoint(*function))
            addFunction(view, function, found);
        else
            addGradientCheck(view, function, found);
    std::erase_if(found, [&](const Runnable& runnable) { return !beginsIn(runnable.range, part); });
    std::ranges::stable_sort(found, {}, [](const Runnable& runnable) { return runnable.range.begin; });
    return found;
}

std::vector<Runnable> runnablesAt(const View& view, uint32_t offset) {
    std::vector<Runnable> found;
    if (view.isIncluded())
        return found;
    const uint32_t line = view.file->position(offset).line;
    const SourceRange cursorLine{view.file, view.file->lineStart(line), lineEnd(*view.file, line)};
    const std::vector<Decl*> here = functionsIn(view, cursorLine.begin, cursorLine.end);
    for (const run::RunComment& comment : view.launches().comments) {
        const uint32_t end = comment.expectations.empty() ? comment.launch.end : comment.expectations.back().end;
        const bool isAtCursor = comment.launch.begin <= cursorLine.end && cursorLine.begin <= end;
        if (isAtCursor || (!here.empty() && launches(comment, *here.front())))
            addComment(view, comment, found);
    }
    if (!here.empty())
        addFunction(view, here.front(), found);
    return found;
}

} // namespace slanglens::ide
