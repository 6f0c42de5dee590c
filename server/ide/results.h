#pragma once

#include "ide/session.h"
#include "run/job.h"

#include <list>

namespace slanglens::ide {

/// The report as a terminal would show it.
std::string reportText(const run::Report& report);

/// A result, to be shown at the end of a line.
struct ResultLine {
    enum class Tone : uint8_t { Value, Success, Failure, Stale };

    uint32_t line = 0;
    Tone tone = Tone::Value;
    std::string label;
    /// Shown on hover, in a fixed-width font.
    std::string details;
};

/// The results of the runs of one file. They follow their lines through edits, and are stale while any file that they
/// came from differs from what ran.
class Results {
public:
    /// Notes what is about to run. No other run may have its number.
    void start(uint64_t number, const View& view);
    /// Replaces the results of earlier runs at the same places.
    void finish(uint64_t number, run::Report report);
    void follow(const TextEdit& edit);
    void clear();
    bool empty() const { return runs_.empty(); }

    std::vector<ResultLine> lines(workspace::FileStore& files, const SourceFile& file) const;
    /// The findings of the runs that are not stale, in terms of the files as they are now.
    Diagnostics diagnostics(workspace::FileStore& files) const;
    /// An edit that writes down, as an `@run` line, the launch that was inferred for the function on this line.
    std::optional<TextEdit> keepInferredLaunch(const SourcePointer& file, uint32_t line) const;

private:
    struct Replacement {
        uint32_t begin, end, length;
    };
    struct Mark {
        /// None once its text is deleted.
        std::optional<uint32_t> offset;
        std::string label;
        std::string details;
        /// It is shown only on a line that has nothing else to show.
        bool isMinor = false;
        ResultLine::Tone tone = ResultLine::Tone::Value;

        void follow(const Replacement& replacement);
    };
    struct Run {
        uint64_t number = 0;
        /// The file itself comes first.
        std::vector<SourcePointer> inputs;
        bool isFinished = false;
        /// The edits made while it ran.
        std::vector<Replacement> missed;
        Mark status;
        std::vector<Mark> values;
        /// Empty unless it had no `@run` line.
        std::string inferredLaunch;
        Diagnostics findings;

        void take(run::Report report);
        void follow(const Replacement& replacement);
        bool isStale(workspace::FileStore& files) const;
    };

    std::list<Run> runs_;
};

} // namespace slanglens::ide
