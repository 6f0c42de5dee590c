#pragma once

#include "run/comments.h"
#include "run/job.h"
#include "workspace/workspace.h"

namespace slanglens::run {

/// What has been worked out from a job's file. It serves the next job on that file, which redoes only what has changed.
class KeptWorkspace {
public:
    /// With the job's buffers, and the files as they are on disk now.
    std::shared_ptr<workspace::Workspace> prepare(const Job& job);
    /// Of the file of the job that was prepared last.
    const Diagnostics& diagnostics();
    const std::vector<RunComment>& commentsOf(const SourcePointer& file);

private:
    Job previous_;
    std::shared_ptr<workspace::Workspace> workspace_;
    /// 0 if `diagnostics_` must be worked out again.
    uint64_t revision_ = 0;
    Diagnostics diagnostics_;
    SourcePointer scanned_;
    std::vector<RunComment> comments_;
};

} // namespace slanglens::run
