#include "run/emit.h"

#include "cuda/compile.h"
#include "cuda/system.h"
#include "ir/passes.h"
#include "run/failure.h"
#include "run/runner.h"

namespace slanglens::run {

std::vector<lower::EntryRequest> entriesOf(const CheckedFile& file, const EmitOptions& options) {
    std::vector<lower::EntryRequest> entries;
    for (const std::string& name : options.entries)
        entries.push_back(requestFromText(file, name).entry);
    if (!entries.empty())
        return entries;
    for (sema::Decl* function : file.entryPoints(true)) {
        entries.push_back({function});
        // As in slangtorch.
        if (function->attribute(NAME("AutoPyBindCUDA")) && file.isDifferentiable(function)) {
            const sema::DerivativeInfo& info = sema::derivativeInfoOf(file.program(), function);
            if (info.isForward)
                entries.push_back({function, ir::Mode::Forward});
            if (info.isBackward)
                entries.push_back({function, ir::Mode::Backward});
        }
    }
    if (entries.empty())
        failLaunch({file.source()}, "the file has no kernel or entry point; name a function with '--entry'");
    return entries;
}

std::string architectureOf(const EmitOptions& options) {
    if (!options.architecture.empty())
        return options.architecture;
    return cuda::driverStatus().gpus.empty() ? "sm_75" : cuda::driverStatus().gpus[0].architecture;
}

namespace {

std::string generate(CheckedFile& file, const Job& job, const EmitOptions& options) {
    const ir::Module module = file.compile(entriesOf(file, options), lower::Target::Cuda);
    if (options.target == EmitTarget::Ir)
        return ir::print(module) + ir::verify(module);
    cuda::Source source = cuda::emit(module);
    if (options.target == EmitTarget::Cuda)
        return std::move(source.text);
    const cuda::Target target = options.target == EmitTarget::Ptx ? cuda::Target::Ptx : cuda::Target::Cubin;
    cuda::Compiled compiled =
        cuda::compile(module, source, {target, architectureOf(options), file.searchPaths(), job.fastMath});
    file.accept(compiled.diagnostics);
    return std::move(compiled.image);
}

} // namespace

Emitted emit(const Job& job, const EmitOptions& options) {
    try {
        CheckedFile file(job);
        std::string code = generate(file, job, options);
        return {std::move(code), file.warnings()};
    } catch (Failure& failure) {
        return {.diagnostics = std::move(failure.diagnostics)};
    }
}

} // namespace slanglens::run
