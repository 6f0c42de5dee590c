#include "ide/launch_lines.h"

#include "base/text.h"
#include "ide/occurrences.h"
#include "ide/runnables.h"
#include "ide/source_text.h"
#include "run/bind.h"
#include "run/comments.h"
#include "run/failure.h"
#include "run/program.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace slanglens::ide {
namespace {

using sema::Decl;
using Candidates = std::vector<Candidate>;

struct ValueHelp {
    std::string_view usage;
    std::string_view summary;
};

constexpr ValueHelp valueFunctions[] = {
    {"zeros(shape)", "Zero throughout."},
    {"ones(shape)", "One throughout."},
    {"full(shape, value)", "One value throughout."},
    {"empty(shape)", "Memory that the kernel must write before it reads, and must write in full."},
    {"arange(start, stop, step)", "Evenly spaced numbers. `arange(n)` counts from 0."},
    {"rand(shape)", "Uniform in [0, 1)."},
    {"randn(shape)", "Standard normal."},
    {"randint(low, high, shape)", "Integers from `low` to `high - 1`."},
    {"load(path, name)", "A tensor from a .npy, .npz or .safetensors file. The name may be left out."},
};
constexpr ValueHelp valueMethods[] = {
    {"reshape(shape)", "The same elements in another shape. One size may be -1."},
    {"transpose(first, second)", "A strided view, with two dimensions exchanged."},
};

Candidates candidatesOf(std::span<const ValueHelp> table) {
    Candidates candidates;
    for (const auto& [usage, summary] : table)
        candidates.push_back({std::string(usage.substr(0, usage.find('('))),
                              Kind::Function,
                              0,
                              {std::string(usage), std::string(summary)}});
    return candidates;
}

void addUniforms(const Decl& holder, std::vector<Decl*>& found) {
    for (Decl* member : holder.members) {
        if (member->kind == sema::DeclKind::Variable && member->storage == sema::Storage::Uniform)
            found.push_back(member);
        if (!member->isCallable())
            addUniforms(*member, found);
    }
}

/// The globals that a launch may bind.
std::vector<Decl*> uniformsOf(const View& view) {
    std::vector<Decl*> found;
    for (const sema::Module* module : sema::modulesOf(view.program()))
        if (!module->isLibrary)
            addUniforms(*module->root, found);
    return found;
}

std::vector<Decl*> argumentsOf(const Decl& function, std::span<Decl* const> uniforms) {
    std::vector<Decl*> found = function.parameters;
    found.insert(found.end(), uniforms.begin(), uniforms.end());
    return found;
}

/// Only the part of the label before a dot is checked: what follows depends on how the value is laid out.
void requireKnownRoot(const View& view, const Decl& function, std::span<Decl* const> uniforms,
                      const run::Value& labelled, std::string_view noun) {
    run::Value given;
    given.items.push_back({.label = labelled.label.substr(0, labelled.label.find('.')),
                           .labelRange = wordAt(view.file, labelled.labelRange.begin)});
    const std::string& root = given.items[0].label;
    if (root == "return" || root == "this" || root == "global" ||
        std::ranges::count(function.parameters, Name(root), &Decl::name) > 0)
        return;
    std::vector<std::string> known;
    for (const Decl* argument : argumentsOf(function, uniforms))
        known.emplace_back(argument->name.text());
    run::requireKnownLabels(given, known, function.name.text(), noun);
}

/// What is malformed gives nothing, since checkRunComments() reports it.
template <class Syntax>
std::optional<Syntax> tryParsing(Syntax (*parse)(const SourceRange&), const SourceRange& text) {
    try {
        return parse(text);
    } catch (const run::Failure&) {
        return std::nullopt;
    }
}

void checkComment(const View& view, const run::RunComment& comment, std::span<Decl* const> uniforms,
                  Diagnostics& found) {
    const auto attempt = [&](const std::function<void()>& check) {
        try {
            check();
        } catch (const run::Failure& failure) {
            found.push_back(failure.diagnostics.front());
            found.back().severity = Severity::Warning;
        }
    };
    const auto launch = tryParsing(run::parseLaunch, comment.launch);
    const Decl* function = nullptr;
    if (launch)
        attempt([&] { function = run::resolveLaunch(view.program(), *launch).function; });
    if (!launch || !function)
        return;
    for (const run::Value& argument : launch->arguments.items)
        attempt([&] { requireKnownRoot(view, *function, uniforms, argument, "argument"); });
    for (const SourceRange& line : comment.expectations)
        if (const auto expectation = tryParsing(run::parseExpectation, line))
            attempt([&] { requireKnownRoot(view, *function, uniforms, *expectation, "result"); });
}

/// Null if there is none. The rest of the line may be unfinished.
Decl* targetOf(const View& view, const run::RunComment& comment) {
    const auto end = static_cast<uint32_t>(comment.launch.begin + comment.target().size());
    try {
        return run::resolveLaunch(view.program(), run::parseLaunch({view.file, comment.launch.begin, end})).function;
    } catch (const run::Failure&) {
        return nullptr;
    }
}

Candidate candidateOf(const View& view, Decl* decl, std::string name, uint8_t rank) {
    return {std::move(name),
            kindOf(*decl),
            rank,
            {sema::show(view.program(), {sema::resolve(view.program(), decl)}), documentationOf(decl->syntax)}};
}

/// `typed` is empty, or ends in a dot.
Candidates completeTarget(const View& view, std::string_view typed) {
    Candidates candidates;
    Set<std::string> seen;
    for (Decl* function : functionsIn(view, 0, wholeOf(view.file).end)) {
        const std::string name = launchNameOf(*function);
        if (name.empty() || !seen.insert(name).second)
            continue;
        if (name.starts_with(typed))
            candidates.push_back(candidateOf(view, function, name.substr(typed.size()), !isEntryPoint(*function)));
        if (name + '.' != typed)
            continue;
        const sema::DerivativeInfo info = sema::derivativeInfoOf(view.program(), function);
        if (info.isForward)
            candidates.push_back({"fwd", Kind::Method, 0, {"", "The forward derivative."}});
        if (info.isBackward)
            candidates.push_back({"bwd", Kind::Method, 0, {"", "The backward derivative."}});
    }
    return candidates;
}

Candidates completeLabel(const View& view, const run::RunComment& comment, const SourceRange& word) {
    Decl* function = targetOf(view, comment);
    if (!function)
        return {};
    const bool isResult = word.begin > comment.launch.end && !comment.expectations.empty() &&
                          word.begin >= comment.expectations.front().begin;
    Candidates candidates;
    for (Decl* argument : argumentsOf(*function, uniformsOf(view))) {
        const std::vector<SourceRange> given = argumentsNamed(comment, argument->name);
        if (isResult || std::ranges::all_of(given, [&](const SourceRange& name) { return name.begin == word.begin; }))
            candidates.push_back(candidateOf(view, argument, std::string(argument->name.text()),
                                             argument->kind != sema::DeclKind::Parameter));
    }
    if (isResult && !function->type->is(sema::TypeKind::Void))
        candidates.push_back({"return", Kind::Keyword});
    return candidates;
}

/// `typed` is all of the launch or expectation that comes before the word.
Candidates completeInside(const View& view, const run::RunComment& comment, std::string_view typed, bool isLaunch,
                          const SourceRange& word) {
    if (isLaunch && typed.find_first_of("<( \t") == std::string_view::npos)
        return completeTarget(view, typed);
    int depth = 0;
    for (const char character : typed)
        depth += (std::strchr("([{<", character) != nullptr) - (std::strchr(")]}>", character) != nullptr);
    // Slashes start the lines that continue a launch.
    typed = typed.substr(0, typed.find_last_not_of(" \t\r\n/") + 1);
    const bool isInGeometry = std::ranges::count(typed, '<') > std::ranges::count(typed, '>');
    if (isInGeometry || std::ranges::count(typed, '"') % 2 != 0)
        return {};
    if (typed.empty() || (isLaunch && depth == 1 && (typed.ends_with('(') || typed.ends_with(','))))
        return completeLabel(view, comment, word);
    if (typed.ends_with(").") || typed.ends_with("]."))
        return candidatesOf(valueMethods);
    if (typed.ends_with('.') && depth == static_cast<int>(isLaunch) &&
        typed.substr(typed.find_last_of("(,") + 1).find('=') == std::string_view::npos)
        return {{"grad", Kind::Field, 0, {"", "Its gradient."}}};
    const bool startsValue = typed.ends_with('=') || typed.ends_with('(') || typed.ends_with(',');
    return startsValue ? candidatesOf(valueFunctions) : Candidates();
}

} // namespace

const Diagnostics& checkLaunchNames(const View& view) {
    LaunchIndex& index = view.launches();
    if (std::exchange(index.namesRevision, view.root.declarationsRevision()) == view.root.declarationsRevision())
        return index.missingNames;
    index.missingNames.clear();
    if (view.isIncluded() || index.comments.empty())
        return index.missingNames;
    const std::vector<Decl*> uniforms = uniformsOf(view);
    for (const run::RunComment& comment : index.comments)
        checkComment(view, comment, uniforms, index.missingNames);
    return index.missingNames;
}

std::optional<Candidates> completeLaunch(Session& session, const SourceRange& word) {
    const std::string_view before = trimmed(textBefore(word));
    if (before.find("//") == std::string_view::npos)
        return std::nullopt;
    if (before.ends_with('@') && before.find_first_not_of("/ \t") == before.size() - 1)
        return Candidates{{"run", Kind::Keyword, 0, {"@run f<<<grid, block>>>(name = value)", "A launch."}},
                          {"expect", Kind::Keyword, 0, {"@expect name = value", "A result of the launch above."}}};
    const uint32_t line = word.start().line;
    // The blanks that end a line are no part of its range.
    const auto typedOf = [&](const SourceRange& text) -> std::optional<std::string_view> {
        if (word.begin < text.begin || line > word.file->position(text.end).line)
            return std::nullopt;
        const std::string_view typed = SourceRange{word.file, text.begin, word.begin}.text();
        return trimmed(typed).empty() ? "" : typed;
    };
    const View view = session.view(word.file->path());
    for (const run::RunComment& comment : view.launches().comments) {
        if (const auto typed = typedOf(comment.launch))
            return completeInside(view, comment, *typed, true, word);
        for (const SourceRange& expectation : comment.expectations)
            if (const auto typed = typedOf(expectation))
                return completeInside(view, comment, *typed, false, word);
    }
    return std::nullopt;
}

std::vector<TextEdit> writeExpectations(const SourcePointer& file, std::optional<uint32_t> commentLine,
                                        const run::Report& report) {
    std::vector<SourceRange> written;
    uint32_t line = firstAttributeLine(*file, report.anchor.start().line);
    for (const run::RunComment& comment : run::findRunComments(file))
        if (comment.launch.start().line == commentLine) {
            written = comment.expectations;
            line = file->position((written.empty() ? comment.launch : written.back()).end).line + 1;
        }
    std::vector<TextEdit> edits;
    std::vector<std::string> added;
    for (const run::ValueReport& value : report.values) {
        if (value.literal.empty())
            continue;
        const auto old = std::ranges::find_if(written, [&](const SourceRange& expectation) {
            return trimmed(expectation.text().substr(0, expectation.text().find('='))) == value.name;
        });
        const std::string text = concat(value.name, " = ", value.literal);
        const auto isMissed = [&](const Diagnostic& finding) {
            return finding.code == Code::ExpectationFailed && finding.range.file &&
                   finding.range.file->path() == file->path() && touches(*old, file, finding.range.begin);
        };
        // One that is met stays as the user wrote it.
        if (old == written.end() && value.isChanged)
            added.push_back("// @expect " + text);
        else if (old != written.end() && std::ranges::any_of(report.diagnostics, isMissed))
            edits.push_back({*old, text});
    }
    if (added.empty())
        return edits;
    if (!commentLine)
        added.insert(added.begin(), "// @run " + report.launch);
    edits.push_back(insertLine(file, line, added[0]));
    for (const std::string& text : std::span(added).subspan(1)) {
        // Only the first needs to end a last line that has no ending.
        const std::string more = insertLine(file, line, text).replacement;
        edits.back().replacement += more.substr(more.find_first_not_of("\r\n"));
    }
    return edits;
}

} // namespace slanglens::ide
