#pragma once

// A few dozen edits of one file, each followed by every question. The seed and the episode's number decide them all.

#include "answers.h"

#include <cstdint>

namespace slanglens::replay {

struct Subject {
    std::string path;
    workspace::Options options;
};

struct Plan {
    std::vector<Subject> subjects;
    uint64_t seed = 1;
    /// One state in this many is also asked what takes a search of the workspace.
    uint32_t wideEvery = 25;
    /// Prints each deletion that gives several errors, or harms another function.
    bool isVerbose = false;
    /// Where to write the text of the first state of an episode that fails.
    std::string keepFolder;
};

struct Deletions {
    uint64_t count = 0;
    uint64_t withNoError = 0;
    uint64_t withOneError = 0;
};

/// Plain numbers, since it lives in memory that outlasts a crash.
struct Tally {
    uint64_t episodes = 0;
    uint64_t states = 0;
    uint64_t differences = 0;
    /// Of one token, from a file that had no errors.
    Deletions deletions;
    Deletions closingBraces;
    /// After how many deletions another function was asked, and how often its hover and completion still worked.
    uint64_t probes = 0;
    uint64_t survivors = 0;
    /// What is being done, for the report of a crash.
    char doing[512] = {};
};

/// Plays episode `tally.episodes`, and leaves the editor with no file open.
void playEpisode(const Plan& plan, Editor& editor, Tally& tally);

} // namespace slanglens::replay
