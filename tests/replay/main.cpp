// Replays half-typed code. The episodes run in a child process, so that a crash or a hang is counted and the rest go
// on.

#include "episode.h"
#include "platform/process.h"
#include "platform/threads.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace slanglens::replay {
namespace {

/// Of the processor's time, so that a loaded machine makes no hang.
constexpr time_t secondsPerEpisode = 60;
constexpr uint64_t memorySamples = 10;

struct Progress {
    Tally tally;
    double resident[memorySamples] = {};
    /// Without what the allocator keeps for later.
    double allocated[memorySamples] = {};
};

double residentMebibytes() {
    double total = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident * getpagesize() / (1 << 20);
}

[[noreturn]] void playOn(const Plan& plan, uint64_t states, Progress& progress) {
    platform::runOnLargeStacks(1, [&] {
        Editor editor;
        for (Tally& tally = progress.tally; tally.states < states; ++tally.episodes) {
            const itimerval limit{.it_value = {.tv_sec = secondsPerEpisode}};
            setitimer(ITIMER_VIRTUAL, &limit, nullptr);
            const uint64_t sample = tally.states * memorySamples / states;
            playEpisode(plan, editor, tally);
            progress.resident[sample] = residentMebibytes();
            progress.allocated[sample] = static_cast<double>(mallinfo().uordblks) / (1 << 20);
        }
    });
    platform::exitNow(0);
}

void printShare(const char* what, const Deletions& deletions) {
    const uint64_t noticed = deletions.count - deletions.withNoError;
    if (noticed > 0)
        std::printf("%s: %lu, of which %lu leave valid code; exactly one error in %.1f%% of the rest, %.1f%% of all\n",
                    what, deletions.count, deletions.withNoError, 100.0 * deletions.withOneError / noticed,
                    100.0 * deletions.withOneError / deletions.count);
}

void printMemory(const char* what, std::span<const double> samples) {
    std::printf("%s MiB, after each tenth:", what);
    for (const double mebibytes : samples)
        std::printf(" %.1f", mebibytes);
    std::printf("\n");
}

int replay(const Plan& plan, uint64_t states, uint64_t firstEpisode) {
    void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Progress& progress = *new (shared) Progress{{.episodes = firstEpisode}};
    Tally& tally = progress.tally;
    uint64_t crashes = 0;
    uint64_t hangs = 0;
    while (tally.states < states) {
        if (fork() == 0)
            playOn(plan, states, progress);
        int status = -1;
        wait(&status);
        if (status == 0)
            break;
        const bool isHang = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
        ++(isHang ? hangs : crashes);
        std::printf("%s in %s\n", isHang ? "HANG" : "CRASH", tally.doing);
        ++tally.episodes;
        ++tally.states;
    }
    std::printf("states: %lu, crashes: %lu, hangs: %lu, differences: %lu\n", tally.states, crashes, hangs,
                tally.differences);
    printShare("tokens deleted", tally.deletions);
    printShare("'}' deleted", tally.closingBraces);
    std::printf("another function kept its hover and completion: %lu of %lu\n", tally.survivors, tally.probes);
    printMemory("resident", progress.resident);
    printMemory("allocated", progress.allocated);
    return crashes + hangs + tally.differences > 0;
}

/// Each -D and -I belongs to the file before it.
std::vector<Subject> readSubjects(const std::vector<std::string>& words) {
    std::vector<Subject> subjects;
    for (const std::string& word : words) {
        if (word.starts_with("-D") && !subjects.empty())
            subjects.back().options.macros.push_back(workspace::parseMacro(word.substr(2)));
        else if (word.starts_with("-I") && !subjects.empty())
            subjects.back().options.searchPaths.push_back(word.substr(2));
        else if (std::ifstream(word))
            subjects.push_back({word});
        else
            throw CLI::FileError::Missing(word);
    }
    if (subjects.empty())
        throw CLI::RequiredError("A file");
    return subjects;
}

} // namespace
} // namespace slanglens::replay

int main(int count, char** words) {
    using namespace slanglens::replay;
    Plan plan;
    uint64_t states = 3000;
    uint64_t firstEpisode = 0;
    CLI::App app("Types files token by token, deletes tokens, and compares every answer with that of a cold start.");
    app.usage("replay [OPTIONS] FILE [-DNAME[=VALUE]]... [-IFOLDER]... FILE...");
    app.prefix_command();
    app.add_option("--states", states, "How many states to compare")->capture_default_str();
    app.add_option("--seed", plan.seed)->capture_default_str();
    app.add_option("--episode", firstEpisode, "Start at this episode, to repeat a failure with the same files");
    app.add_option("--wide-every", plan.wideEvery, "Ask what searches the workspace in one state of this many")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    app.add_option("--keep", plan.keepFolder, "Write the text of each failure here")->check(CLI::ExistingDirectory);
    app.add_flag("--verbose", plan.isVerbose, "List the deletions that give several errors or harm another function");
    try {
        app.parse(count, words);
        plan.subjects = readSubjects(app.remaining());
    } catch (const CLI::ParseError& error) {
        return app.exit(error);
    }
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    return replay(plan, states, firstEpisode);
}
