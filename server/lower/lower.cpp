#include "lower/lower.h"

#include "library/library.h"
#include "lower/module.h"

#include <algorithm>

namespace slanglens::lower {

OriginId ModuleLowering::originOf(syntax::Span span) {
    constexpr size_t maxOrigins = 4'000'000;
    if (module.origins.size() == maxOrigins)
        pastLimit("with its generics and '$for' loops expanded, this program has more than ", maxOrigins,
                  " statements and expressions");
    SourceRange range = syntax::locate(span);
    const bool isLibrary = !range.file || library::isLibraryFile(*range.file);
    return module.addOrigin({std::move(range), {}, isLibrary});
}

const Usage& ModuleLowering::usageOf(const sema::Body& body) {
    std::unique_ptr<Usage>& usage = usages_[&body];
    if (!usage)
        usage = std::make_unique<Usage>(lower::usageOf(program, *body.root));
    return *usage;
}

bool ModuleLowering::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Failure& failure) {
        diagnostics.emplace_back(failure.code, module.userRange(site), failure.message);
        // Whatever else is pending may be as endless.
        if (failure.code == Code::LimitExceeded)
            pending_.clear();
        return false;
    }
}

void ModuleLowering::run(std::span<const EntryRequest> requests) {
    for (const EntryRequest& request : requests)
        attempt([&] { addEntry(request); });
    if (!diagnostics.empty())
        return;
    lowerPendingBodies();
    if (diagnostics.empty())
        prepareDerivatives();
    if (diagnostics.empty() && !types.isStale())
        reportRecursion();
    if (!diagnostics.empty() || types.isStale())
        return;
    for (const ir::Entry& entry : module.entries)
        initializeStatics(entry.function);
    for (const sema::Module* source : sema::modulesOf(program))
        declareUniforms(*source->root);
}

ir::Module lower(sema::Program& program, std::span<const EntryRequest> entries, Diagnostics& diagnostics, Target target,
                 ir::ProbeSites* probes) {
    // An interface value's layout depends on the types that reach it, which lowering itself finds.
    constexpr int maxAttempts = 48;
    ConformerTable conformers;
    for (int attempt = 1;; ++attempt) {
        ModuleLowering lowering(program, target, conformers);
        if (probes)
            lowering.probes = std::make_unique<ProbeTable>();
        lowering.run(entries);
        if (lowering.types.isStale() && attempt < maxAttempts)
            continue;
        if (lowering.types.isStale() && lowering.diagnostics.empty())
            lowering.diagnostics.emplace_back(Code::LimitExceeded, syntax::locate(entries[0].function->span),
                                              "ever more types are converted to an interface type, without end");
        sortDiagnostics(lowering.diagnostics);
        std::ranges::move(lowering.diagnostics, std::back_inserter(diagnostics));
        if (probes)
            *probes = std::move(lowering.probes->sites);
        return std::move(lowering.module);
    }
}

} // namespace slanglens::lower
