#pragma once

#include "ir/launch.h"

namespace slanglens::ir {

/// Whether both start on one line of one file.
bool shareLine(const SourceRange& a, const SourceRange& b);

/// Whether the launch did not come to its end, so that its results mean nothing.
bool endsTheRun(const Diagnostic& finding);

/// A Fault's immediate holds its kind in the low byte. Above that is the name of what was indexed, if it has one.
uint64_t faultImmediate(Module& module, FaultKind kind, std::string_view subject);

/// Gathers a launch's findings, and gives one for each code and line.
class FindingLog {
public:
    /// Of the findings that share a code and a line, the one with the lowest `order` is shown. Gives a handle.
    size_t add(Diagnostic finding, uint64_t count = 1, std::optional<ThreadPlace> thread = {}, uint64_t order = 0);
    void repeat(size_t handle, uint64_t count) { entries_[handle].count += count; }
    void absorb(FindingLog other);
    /// The findings and their culprits. Each message says how often its line had the finding.
    LaunchResult take();

private:
    struct Entry {
        Diagnostic finding;
        uint64_t count;
        std::optional<ThreadPlace> thread;
        uint64_t order;
    };
    std::vector<Entry> entries_;
};

} // namespace slanglens::ir
