#include "run/sweep.h"

#include <tuple>

namespace slanglens::run {
namespace {

using Clock = std::chrono::steady_clock;

/// An input with over twice as many elements is moved in this many groups, and a group that disagrees is split.
constexpr uint64_t groupCount = 8;
constexpr size_t maxProbes = 1000;
constexpr uint64_t maxWrongElements = 16;

/// Follows the worse half of the worst group down to one element.
void narrowWorst(Differences& differences, Derivative& derivative, Tally& tally, Clock::time_point deadline) {
    while (tally.agreed != 0 && !tally.worstProbe.isSingle() && Clock::now() < deadline) {
        Tally halves;
        for (const Probe& half : tally.worstProbe.halves())
            if (const Verdict verdict = differences.judge(half, derivative.slope(half));
                verdict.agreement == Agreement::Agrees)
                halves.add(half, verdict);
        if (halves.agreed == 0)
            return;
        tally.worst = halves.worst;
        tally.worstProbe = halves.worstProbe;
    }
}

} // namespace

void Tally::add(const Probe& probe, const Verdict& verdict) {
    const Agreement agreement = verdict.agreement;
    (agreement == Agreement::Agrees    ? agreed
     : agreement == Agreement::Differs ? wrong
                                       : setAside) += probe.end - probe.begin;
    hasSlope |= verdict.numeric != 0 || verdict.analytic != 0;
    const auto rank = [](const Verdict& each) {
        return std::tuple(each.agreement == Agreement::Differs, each.error, each.numeric != 0);
    };
    if (agreement != Agreement::Unclear && rank(verdict) > rank(worst)) {
        worst = verdict;
        worstProbe = probe;
    }
}

Tally sweep(Differences& differences, Derivative& derivative, size_t input, Clock::time_point deadline) {
    const uint64_t count = differences.before()[input].view.count();
    const uint64_t groups = count <= 2 * groupCount ? count : groupCount;
    std::vector<Probe> pending;
    for (uint64_t group = groups; group-- > 0;)
        pending.push_back({input, count * group / groups, count * (group + 1) / groups});
    Tally tally;
    for (size_t probes = 0; !pending.empty() && probes < maxProbes && tally.wrong < maxWrongElements; ++probes) {
        if (probes != 0 && Clock::now() > deadline)
            break;
        const Probe probe = pending.back();
        pending.pop_back();
        const Verdict verdict = differences.judge(probe, derivative.slope(probe));
        if (verdict.agreement == Agreement::Agrees || probe.isSingle()) {
            tally.add(probe, verdict);
            continue;
        }
        const std::array halves = probe.halves();
        pending.insert(pending.end(), halves.rbegin(), halves.rend());
    }
    narrowWorst(differences, derivative, tally, deadline);
    return tally;
}

} // namespace slanglens::run
