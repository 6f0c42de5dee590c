#include "run/runner.h"

#include "run/array_text.h"
#include "run/bench.h"
#include "run/comments.h"
#include "run/device.h"
#include "run/expect.h"
#include "run/failure.h"
#include "run/gradcheck.h"
#include "run/infer.h"
#include "run/tensor_files.h"
#include "run/trace.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::run {
namespace {

/// A parameter that is left out takes its default, where that is a plain number.
void addDefaults(LaunchSyntax& launch, const sema::Decl& function) {
    for (const sema::Decl* parameter : function.parameters) {
        const std::string name(parameter->name.text());
        if (launch.bundle || launch.arguments.find(name) || !parameter->hasWrittenValue() ||
            !parameter->type->is(sema::TypeKind::Scalar))
            continue;
        if (std::optional<Value> number = parseNumber(syntax::spell(parameter->syntax->value->span))) {
            number->range = syntax::locate(parameter->syntax->value->span);
            launch.arguments.set(name, std::move(*number));
        }
    }
}

Request requestFromComment(const CheckedFile& file, const RunComment& comment) {
    LaunchSyntax launch = parseLaunch(comment.launch);
    const lower::EntryRequest entry = file.resolve(launch);
    addDefaults(launch, *entry.function);
    return {
        std::move(launch), entry, comment.expectations, {workspace::folderOf(file.source()->path())}, comment.launch};
}

Request requestForOnlyKernel(const CheckedFile& file, Task task) {
    std::vector<sema::Decl*> candidates = file.entryPoints();
    const auto isFlat = [&](sema::Decl* each) { return !file.isDifferentiable(each); };
    if (task == Task::Gradcheck && !std::ranges::all_of(candidates, isFlat))
        std::erase_if(candidates, isFlat);
    if (candidates.size() == 1)
        return requestFromText(file, qualifiedName(*candidates[0]));
    const std::string names = join(candidates, ", ", [](const sema::Decl* each) { return qualifiedName(*each); });
    failLaunch({file.source()}, "the file has no '@run' line",
               task == Task::Gradcheck ? " of a differentiable function" : "", " and ",
               candidates.empty() ? "no kernel; name a function to run" : "several kernels; name one of " + names);
}

Request requestOf(const CheckedFile& file, const Job& job, KeptWorkspace& kept) {
    if (!job.commentLine && !job.launch.empty())
        return requestFromText(file, job.launch);
    const bool takesFirst = !job.commentLine && (job.task != Task::Gradcheck || !job.backwardLaunch.empty());
    for (const RunComment& comment : kept.commentsOf(file.source()))
        if (takesFirst || comment.launch.start().line == job.commentLine)
            return requestFromComment(file, comment);
    if (job.commentLine)
        failLaunch({file.source()}, "line ", *job.commentLine + 1, " has no '@run'");
    return requestForOnlyKernel(file, job.task);
}

std::vector<uint64_t> fingerprints(const ir::Memory& memory) {
    std::vector<uint64_t> hashes;
    for (const ir::Allocation& allocation : memory)
        hashes.push_back(ankerl::unordered_dense::hash<std::string_view>()(
            {reinterpret_cast<const char*>(allocation.bytes.data()), allocation.bytes.size()}));
    return hashes;
}

void makeFolder(const std::filesystem::path& folder, const SourceRange& range) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        fail(Code::UnwritableFile, range, "cannot make the folder '", folder.string(), "': ", error.message());
}

void save(std::span<const NamedView> views, const std::filesystem::path& folder, const SourceRange& range) {
    makeFolder(folder, range);
    for (const NamedView& named : views)
        writeNpy((folder / (named.name + ".npy")).string(), named.view, range);
}

class Runner {
public:
    Runner(const Job& job, CheckedFile& file, const Request& request, const StageListener& onStage,
           const ProgressListener& onProgress, Report& report)
        : job_(job), file_(file), request_(request), onStage_(onStage), onProgress_(onProgress), report_(report) {}

    void run() {
        Device device = chooseDevice(job_.device, request_.anchor);
        ir::Module module = file_.compile({&request_.entry, 1}, device.gpu ? lower::Target::Cuda : lower::Target::Cpu);
        requireFit(module, 0, request_.launch);
        const Inference inference = infer(module, 0, request_.launch, request_.context, job_.timeLimitSeconds);
        isChecked_ = job_.sanitize && !device.gpu;
        // The launch with probes starts only once the memory of this one is free.
        if (runLaunch(withChecks(std::move(module)), inference, device) && job_.wantsValues)
            trace(inference.launch);
    }

private:
    /// Gives whether it came to its end.
    bool runLaunch(const ir::Module& module, const Inference& inference, Device& device) {
        Binding binding = bind(module, 0, inference.launch, request_.context);
        const std::vector<uint64_t> before = fingerprints(binding.memory);
        const RunClock clock{job_, request_, onStage_};
        if (device.gpu)
            device.executable = cuda::build(module, {*device.gpu, file_.searchPaths(), job_.fastMath, clock});

        clock.start();
        ir::LaunchResult result = execute(module, binding, device,
                                          {.seconds = job_.timeLimitSeconds,
                                           .sanitize = job_.sanitize,
                                           .measureCosts = job_.measureCosts,
                                           .onProgress = progressOfLaunch(0)});
        clock.pause();
        noteResult(result, inference, device);
        if (!isFinished(result.findings))
            return false;

        std::vector<NamedView> views = viewsOf(module, binding);
        std::erase_if(views, [](const NamedView& named) { return !named.allocation; });
        describe(views, before, fingerprints(binding.memory));
        if (isChecked_)
            add(findUnwritten(views, binding.memory, request_.launch.range));
        forViewer([&] { writeForViewer(views, binding.memory); });
        compareExpectations(views);
        if (!job_.saveFolder.empty())
            save(views, job_.saveFolder, request_.anchor);
        return true;
    }

    /// A job that wants values has two launches.
    ProgressListener progressOfLaunch(int position) const {
        if (!onProgress_)
            return {};
        return [this, position](double part) { onProgress_((position + part) / (job_.wantsValues ? 2 : 1)); };
    }

    void add(const Diagnostics& more) {
        report_.diagnostics.insert(report_.diagnostics.end(), more.begin(), more.end());
    }

    /// The run itself has ended well, so what stops this work is only a warning. Gives whether nothing did.
    template <class Work>
    bool attempt(std::string_view otherwise, Work work) {
        Diagnostics problems;
        try {
            work();
            return true;
        } catch (Failure& failure) {
            problems = std::move(failure.diagnostics);
        } catch (const std::bad_alloc&) {
            problems.emplace_back(Code::LimitExceeded, request_.anchor, "there is not enough memory");
        }
        std::erase_if(problems, [](const Diagnostic& each) { return each.severity != Severity::Error; });
        for (Diagnostic& problem : problems) {
            problem.severity = Severity::Warning;
            problem.message = concat(otherwise, ": ", problem.message);
        }
        add(problems);
        return false;
    }

    template <class Write>
    void forViewer(Write write) {
        feedsViewer_ = feedsViewer_ && attempt("the viewer cannot show every tensor", write);
    }

    void noteResult(ir::LaunchResult& result, const Inference& inference, const Device& device) {
        report_.launch = show(inference.launch);
        report_.isInferred = inference.isInferred;
        report_.device = device.name();
        report_.milliseconds = result.milliseconds;
        for (ir::Printed& printed : result.printed)
            report_.printed.push_back({printed.range, std::move(printed.text)});
        qualify(result.findings, inference);
        add(result.findings);
        report_.culprits = std::move(result.culprits);
    }

    void describe(std::span<const NamedView> views, std::span<const uint64_t> before, std::span<const uint64_t> after) {
        for (const NamedView& named : views) {
            const View& view = named.view;
            const size_t allocation = *named.allocation;
            report_.values.push_back(
                {named.name, concat(dtypeName(view.scalar), view.shape.empty() ? "" : showShape(view.shape)),
                 printBriefly(view), printArray(view), printStatistics(view),
                 file_.declarationOf(*request_.entry.function, named.argument),
                 named.argument == resultName || allocation >= before.size() || before[allocation] != after[allocation],
                 printLiteral(view)});
        }
    }

    /// Files are named by position, since the name of a result may not suit a file system.
    std::string writeViewFile(size_t position, std::string_view suffix, const View& view) const {
        std::string path = (std::filesystem::path(job_.viewFolder) / concat(position, suffix, ".npy")).string();
        writeNpy(path, view, request_.anchor);
        return path;
    }

    void writeForViewer(std::span<const NamedView> views, const ir::Memory& memory) {
        makeFolder(job_.viewFolder, request_.anchor);
        for (size_t i = 0; i < views.size(); ++i) {
            TensorFiles& files = report_.values[i].files;
            files.values = writeViewFile(i, "", views[i].view);
            if (const std::optional<Array> mask = isChecked_ ? unwrittenMask(views[i], memory) : std::nullopt)
                files.unwritten = writeViewFile(i, ".unwritten", *mask);
        }
    }

    void writeExpected(size_t position, const View& expected) {
        report_.values[position].files.expected =
            writeViewFile(position, ".expected", contiguousCopy(expected, Scalar::F64));
    }

    void trace(const LaunchSyntax& launch) {
        const bool isRaceFree =
            isChecked_ && std::ranges::count(report_.diagnostics, Code::DataRace, &Diagnostic::code) == 0;
        attempt("the values of lines could not be recorded", [&] {
            report_.trace = traceLaunch(job_, file_, request_, launch, isRaceFree, onStage_, progressOfLaunch(1));
        });
    }

    void compareExpectations(std::span<const NamedView> views) {
        const auto onExpected = [&](const NamedView& actual, const View& expected) {
            forViewer([&] { writeExpected(static_cast<size_t>(&actual - views.data()), expected); });
        };
        for (const SourceRange& line : request_.expectations) {
            const Diagnostics misses = checkExpectation(line, views, request_.context, onExpected);
            report_.expectationsMet += misses.empty();
            add(misses);
        }
    }

    const Job& job_;
    CheckedFile& file_;
    const Request& request_;
    const StageListener& onStage_;
    const ProgressListener& onProgress_;
    Report& report_;
    bool isChecked_ = false;
    bool feedsViewer_ = !job_.viewFolder.empty();
};

} // namespace

Request requestFromText(const CheckedFile& file, const std::string& text) {
    const auto source = std::make_shared<SourceFile>("<launch>", text);
    LaunchSyntax launch = parseLaunch({source, 0, static_cast<uint32_t>(text.size())});
    const lower::EntryRequest entry = file.resolve(launch);
    addDefaults(launch, *entry.function);
    const SourceRange anchor = syntax::locate(entry.function->span);
    // Findings about the launch as a whole belong in the file, where an editor can show them.
    launch.range = anchor;
    return {.launch = std::move(launch), .entry = entry, .anchor = anchor};
}

void requireFit(const ir::Module& module, uint32_t entry, const LaunchSyntax& launch) {
    std::vector<std::string> names;
    for (const Argument& argument : argumentsOf(module, entry))
        if (argument.name != resultName)
            names.push_back(argument.name);
    requireKnownLabels(launch.arguments, names, launch.function, "argument");
    const ir::Entry& launched = module.entries[entry];
    if (launched.kind == ir::EntryKind::Compute && launch.block && launch.block != launched.blockSize)
        failLaunch(launch.blockRange, "[numthreads] makes the block of '", launch.function, "' ",
                   show(launched.blockSize), ", so give the grid alone");
}

Report runJob(const Job& job, KeptWorkspace& kept, const StageListener& onStage, const ProgressListener& onProgress) {
    Report report;
    try {
        CheckedFile file(job, kept);
        report.diagnostics = file.warnings();
        const Request request = requestOf(file, job, kept);
        report.anchor = request.anchor;
        onStage({preparationSeconds + job.timeLimitSeconds, false, request.anchor});
        if (job.task == Task::Run)
            Runner(job, file, request, onStage, onProgress, report).run();
        else if (job.task == Task::Bench)
            benchmark(job, file, request, onStage, report);
        else if (!job.skipsUndifferentiable || file.isDifferentiable(request.entry.function))
            checkGradients(job, file, request, onStage, report);
        report.diagnostics.insert(report.diagnostics.end(), file.warnings().begin(), file.warnings().end());
    } catch (const Failure& failure) {
        report.diagnostics.insert(report.diagnostics.end(), failure.diagnostics.begin(), failure.diagnostics.end());
    } catch (const std::bad_alloc&) {
        kept = {};
        report.diagnostics.emplace_back(Code::LimitExceeded, report.anchor,
                                        "there is not enough memory for this run; try smaller tensors");
    }
    for (Diagnostic& diagnostic : report.diagnostics)
        if (!diagnostic.range.file)
            diagnostic.range = report.anchor;
    sortDiagnostics(report.diagnostics);
    return report;
}

} // namespace slanglens::run
