#pragma once

#include "ide/runnables.h"

#include <list>

namespace slanglens::ide {

/// A result, to be shown at the end of a line.
struct ResultLine {
    enum class Tone : uint8_t { Value, Success, Failure, Stale };

    uint32_t line = 0;
    Tone tone = Tone::Value;
    std::string label;
    /// Shown on hover, in a fixed-width font.
    std::string details;
    bool operator==(const ResultLine&) const = default;
};

/// What to run, and how.
struct Order {
    Runnable runnable;
    /// Empty for that of the settings.
    std::string device;
    run::ThreadPlace thread;
    bool measuresCosts = false;
};

/// An offer to repeat a run in another way.
struct Repeat {
    std::string title;
    uint64_t number = 0;
    run::ThreadPlace thread;
    std::string device;
};

/// The results of the runs of one file. They lie in it and in the files that it uses, follow their lines through edits,
/// and are stale while any file that they came from differs from what ran.
class Results {
public:
    /// Notes what is about to run. No other run may have its number.
    void start(uint64_t number, const View& view, const Order& order);
    /// Replaces an earlier run of the same line. Returns false if the run is no longer wanted.
    bool finish(uint64_t number, run::Report report);
    /// Forgets a run that has not finished.
    void abandon(uint64_t number);
    /// Drops values where those of the latest run of `newer` lie: two launches, side by side in one function, would
    /// read as one.
    void giveWayTo(const Results& newer);
    /// Of any file.
    void follow(const TextEdit& edit);
    bool empty() const { return runs_.empty(); }

    std::vector<ResultLine> lines(workspace::FileStore& files, const SourceFile& file) const;
    /// The lines that the chosen thread did not run.
    std::vector<uint32_t> skippedLines(workspace::FileStore& files, const SourceFile& file) const;
    /// What all the threads did in the statement at the offset; empty if that is not known.
    std::string describeStatement(workspace::FileStore& files, const SourceFile& file, uint32_t offset) const;
    /// The findings of the runs that are not stale, in terms of the files as they are now.
    Diagnostics diagnostics(workspace::FileStore& files) const;

    /// Of the run that finished last, or null.
    const run::Report* latestReport() const;
    bool isLatestStale(workspace::FileStore& files) const;
    /// What would repeat a run, by default the latest. Throws a Refusal if nothing would.
    Order orderOf(const SourceFile& file, std::optional<uint64_t> number = {}) const;
    /// For the thread of each finding on the line, and for the CPU after a GPU.
    std::vector<Repeat> repeats(workspace::FileStore& files, uint32_t line) const;

    /// An edit that writes down, as an `@run` line, the launch that was inferred for the function on this line.
    std::optional<TextEdit> keepInferredLaunch(const SourcePointer& file, uint32_t line) const;
    /// Edits that write down, as `@expect` lines, what the latest run of one of these launches changed.
    std::vector<TextEdit> keepValues(workspace::FileStore& files, const SourcePointer& file,
                                     std::span<const Runnable> launches) const;

    /// At most one launch is live. It ends when its `@run` line is deleted.
    void makeLive(const View& view, const Order& order);
    void endLive() { live_.reset(); }
    std::optional<Order> liveOrder(const SourceFile& file) const;
    bool isLive(const SourceFile& file, const Runnable& runnable) const;
    /// The files have changed since the live launch was last started.
    bool isLiveDue(workspace::FileStore& files) const { return live_ && live_->isStale(files); }

private:
    struct Replacement {
        std::string path;
        uint32_t begin, end, length;

        /// The offset is none once its text is deleted.
        void move(std::optional<uint32_t>& offset) const;
    };
    struct Mark {
        std::optional<uint32_t> offset;
        /// If it is empty, the mark only claims its place for the run.
        std::string label;
        std::string details;
        /// It is shown only on a line that has nothing else to show.
        bool isMinor = false;
        ResultLine::Tone tone = ResultLine::Tone::Value;
    };
    struct Launch {
        Launch(const View& view, Order order);

        /// The file itself comes first.
        std::vector<SourcePointer> inputs;
        Order order;
        /// Where its `@run` keyword now is.
        std::optional<uint32_t> keyword;

        bool isStale(workspace::FileStore& files) const;
        const std::string& path() const { return inputs[0]->path(); }
        bool isInFile(const SourceRange& range) const;
        /// For the file as it is now. None if its `@run` line is gone.
        std::optional<Order> currentOrder(const SourceFile& file) const;
        bool launches(const SourceFile& file, const Runnable& runnable) const;
    };
    struct Run {
        uint64_t number = 0;
        Launch launch;
        bool isFinished = false;
        /// The edits made while it ran.
        std::vector<Replacement> missed;
        run::Report report;
        Mark status;
        /// By path.
        Map<std::string, std::vector<Mark>> values;
        /// Empty unless it had no `@run` line.
        std::string inferredLaunch;

        void take(run::Report finished);
        void follow(const Replacement& replacement);
        /// Null if it has no values in the file, or another run's have taken their place.
        const run::Trace* currentTrace(workspace::FileStore& files, const SourceFile& file) const;
    };

    const Run* latest() const;

    /// Those that have finished are in the order in which they did.
    std::list<Run> runs_;
    std::optional<Launch> live_;
};

} // namespace slanglens::ide
