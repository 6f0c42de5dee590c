#include "run/trace.h"

#include "ir/faults.h"
#include "ir/passes.h"
#include "ir/probes.h"
#include "run/array_text.h"
#include "run/device.h"
#include "run/failure.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <tuple>

namespace slanglens::run {
namespace {

/// At the end of a line, a number has at most this many digits.
constexpr int briefDigits = 5;

enum class Detail : uint8_t { Brief, Exact };

std::string showScalar(Scalar scalar, uint64_t key, Detail detail) {
    uint64_t bits = ir::decodeKey(scalar, key);
    if (isFloat(scalar)) {
        const auto value = std::bit_cast<double>(bits);
        if (detail == Detail::Brief && (value != std::trunc(value) || std::abs(value) >= 1e7))
            return printReal(value, briefDigits);
        bits = encodeFloat(scalar, value);
    }
    return printElement({.scalar = scalar, .data = reinterpret_cast<std::byte*>(&bits)}, 0);
}

/// A site with what the launch logged there.
struct Visited {
    /// The site's pattern, with `show(scalar, log)` in each placeholder.
    template <class Show>
    std::string fill(Show show) const {
        std::string text;
        size_t next = 0;
        for (const char character : site->pattern) {
            if (character != ir::ProbeSite::placeholder) {
                text += character;
                continue;
            }
            text += show(site->scalars[next], log.scalars[next]);
            ++next;
        }
        return text;
    }

    std::string value(uint64_t ir::ScalarLog::* which, Detail detail) const {
        return fill([&](Scalar scalar, const ir::ScalarLog& each) { return showScalar(scalar, each.*which, detail); });
    }

    /// "3", or "sum = 1 … 10".
    std::string course() const {
        const std::string first = value(&ir::ScalarLog::first, Detail::Brief);
        const std::string last = value(&ir::ScalarLog::last, Detail::Brief);
        return concat(site->name, site->name.empty() ? "" : " = ", first, first == last ? "" : " … " + last);
    }

    std::string spread() const {
        bool isConstant = true;
        const std::string text = fill([&](Scalar scalar, const ir::ScalarLog& each) -> std::string {
            const uint64_t lowest = ~each.invertedLowest;
            if (lowest > each.highest)
                return "NaN";
            isConstant &= lowest == each.highest && !each.hasNan;
            const std::string_view link = scalar == Scalar::Bool ? " or " : " to ";
            return concat(showScalar(scalar, lowest, Detail::Exact),
                          lowest == each.highest ? "" : concat(link, showScalar(scalar, each.highest, Detail::Exact)),
                          each.hasNan ? " or NaN" : "");
        });
        return isConstant ? "always " + text : text;
    }

    ProbeReport report() const {
        ProbeReport probe{.kind = site->kind,
                          .range = site->range,
                          .name = site->name,
                          .count = log.count,
                          .isSkipped = log.count == 0,
                          .threadsReached = log.threads};
        if (site->scalars.empty() || log.threads == 0)
            return probe;
        probe.spread = spread();
        if (probe.isSkipped)
            return probe;
        probe.first = value(&ir::ScalarLog::first, Detail::Exact);
        probe.last = value(&ir::ScalarLog::last, Detail::Exact);
        probe.text = concat(site->kind == ProbeKind::Return ? "returns " : "", course(),
                            log.count > 1 && site->kind != ProbeKind::Loop ? concat(" (×", log.count, ')') : "");
        return probe;
    }

    const ir::ProbeSite* site = nullptr;
    ir::SiteLog log;
};

bool contains(const SourceRange& outer, const SourceRange& inner) {
    return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

bool isSamePlace(const ProbeReport& a, const ProbeReport& b) {
    return contains(a.range, b.range) && contains(b.range, a.range);
}

/// A loop has one site for its start and one for its iterations. It may be reached and yet run no iteration.
void describeLoop(ProbeReport& loop, const ProbeReport& start) {
    loop.isSkipped = start.isSkipped;
    loop.threadsReached = start.threadsReached;
    if (!loop.isSkipped)
        loop.text =
            concat(counted(loop.count, "iteration"), start.count > 1 ? concat(" in ", start.count, " runs") : "",
                   loop.text.empty() ? "" : ", ", loop.text);
}

/// Whether `other` makes `probe` needless or misleading. Each instance of a generic function may have its own site.
bool isCoveredBy(const ProbeReport& probe, const ProbeReport& other) {
    if (other.kind == ProbeKind::Loop && probe.kind != ProbeKind::Loop && contains(other.range, probe.range))
        return isSamePlace(probe, other) ? probe.kind == ProbeKind::Statement : probe.name == other.name;
    return isSamePlace(probe, other) && probe.isSkipped &&
           (!other.isSkipped || probe.threadsReached < other.threadsReached);
}

std::vector<ProbeReport> describeProbes(const ir::ProbeSites& sites, std::vector<ir::SiteLog> logs) {
    std::vector<ProbeReport> probes;
    for (size_t index = 0; index < sites.size(); ++index)
        if (sites[index].range.file)
            probes.push_back(Visited{&sites[index], std::move(logs[index])}.report());
    for (auto loop = probes.rbegin(); loop != probes.rend(); ++loop) {
        if (loop->kind != ProbeKind::Loop)
            continue;
        // The nearest before it, since all the statements of a macro have one place.
        const auto start = std::find_if(loop, probes.rend(), [&](const ProbeReport& each) {
            return each.kind == ProbeKind::Statement && isSamePlace(each, *loop);
        });
        if (start != probes.rend())
            describeLoop(*loop, *start);
    }
    std::vector<ProbeReport> shown;
    for (const ProbeReport& probe : probes)
        if (std::ranges::none_of(probes, [&](const ProbeReport& other) { return isCoveredBy(probe, other); }))
            shown.push_back(probe);
    std::ranges::stable_sort(shown, {}, [](const ProbeReport& probe) {
        return std::tuple(std::string_view(probe.range.file->path()), probe.range.begin);
    });
    return shown;
}

ThreadPlace nearestInside(ThreadPlace place, const ir::Launch& launch) {
    for (size_t axis = 0; axis < place.block.size(); ++axis) {
        place.block[axis] = std::min(place.block[axis], launch.grid[axis] - 1);
        place.thread[axis] = std::min(place.thread[axis], launch.block[axis] - 1);
    }
    return place;
}

bool hasAtomics(const ir::Module& module) {
    const auto isAtomic = [](const ir::Instruction& each) { return ir::opGroup(each.op) == ir::OpGroup::Atomic; };
    return std::ranges::any_of(
        module.functions, [&](const ir::Function& each) { return std::ranges::any_of(each.instructions, isAtomic); });
}

/// Adds the memory in which code with expanded probes keeps its log.
const ir::Allocation& bindLog(Binding& binding, ir::GlobalId uniform, ir::Bytes blank) {
    const auto address =
        std::bit_cast<std::array<std::byte, sizeof(uint64_t)>>(ir::portableAddress(binding.memory.size(), 0));
    binding.launch.uniforms[uniform.index].assign(address.begin(), address.end());
    return binding.memory.emplace_back("the values of lines", std::move(blank));
}

} // namespace

Trace traceLaunch(const Job& job, CheckedFile& file, const Request& request, const LaunchSyntax& launch,
                  bool isRaceFree, const StageListener& onStage, const ProgressListener& onProgress) {
    Device device = chooseDevice(job.device, request.anchor);
    ir::ProbeSites sites;
    ir::Module module =
        file.compile({&request.entry, 1}, device.gpu ? lower::Target::Cuda : lower::Target::Cpu, &sites);
    ir::addChecks(module);
    const ir::GlobalId logAddress = device.gpu ? ir::expandProbes(module, sites) : ir::GlobalId{};
    ir::simplify(module);
    const RunClock clock{job, request, onStage};
    if (device.gpu)
        device.executable = cuda::build(module, {*device.gpu, file.searchPaths(), job.fastMath, clock});

    Binding binding = bind(module, 0, launch, request.context);
    // Only a host function knows the sizes of the launches that it makes.
    const bool isHost = module.entries[0].kind == ir::EntryKind::Host;
    ir::ProbeLog log(sites, isHost ? job.thread : nearestInside(job.thread, binding.launch));
    const ir::Allocation* logInMemory =
        logAddress ? &bindLog(binding, logAddress, ir::blankLog(sites, log.chosen)) : nullptr;

    clock.start();
    ir::LaunchResult result = execute(module, binding, device,
                                      {.seconds = job.timeLimitSeconds,
                                       .sanitize = false,
                                       .isOrdered = !isRaceFree || hasAtomics(module),
                                       .probes = logInMemory ? nullptr : &log,
                                       .onProgress = onProgress});
    clock.pause();
    // Its other findings are those of the run itself.
    std::erase_if(result.findings, std::not_fn(ir::endsTheRun));
    if (!result.findings.empty())
        throw Failure{std::move(result.findings)};
    if (logInMemory)
        ir::readLog(logInMemory->bytes, log);
    return {log.chosen, binding.launch.grid, binding.launch.block, describeProbes(sites, std::move(log.sites))};
}

} // namespace slanglens::run
