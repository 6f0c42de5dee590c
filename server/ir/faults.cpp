#include "ir/faults.h"

#include "base/text.h"

#include <algorithm>

namespace slanglens::ir {
namespace {

constexpr uint32_t subjectShift = 8;

std::string describePosition(const Dim3& position) {
    if (position[1] == 0 && position[2] == 0)
        return std::to_string(position[0]);
    return concat('(', position[0], ", ", position[1], ", ", position[2], ')');
}

std::string describeSubject(const Module& module, const Instruction& fault, std::string_view unnamed) {
    const uint64_t name = fault.immediate >> subjectShift;
    return name == 0 ? std::string(unnamed) : concat('\'', module.strings[name - 1], '\'');
}

/// An unsigned index this large nearly always comes from a subtraction that went below zero.
std::string describeIndex(int64_t index) {
    if (index > INT32_MAX && index <= UINT32_MAX)
        return concat("index ", index, " (", static_cast<int32_t>(index), " as an int)");
    return concat("index ", index);
}

std::string describeRepeats(uint64_t count) { return count > 1 ? concat(" (", count, " times on this line)") : ""; }

} // namespace

bool shareLine(const SourceRange& a, const SourceRange& b) {
    return a.file == b.file && (!a.file || a.start().line == b.start().line);
}

bool endsTheRun(const Diagnostic& finding) {
    constexpr Code fatal[] = {Code::TimeLimit, Code::DeviceError, Code::Unsupported, Code::LimitExceeded,
                              Code::InvalidLaunch};
    return finding.severity == Severity::Error && std::ranges::find(fatal, finding.code) != std::end(fatal);
}

uint64_t faultImmediate(Module& module, FaultKind kind, std::string_view subject) {
    const uint64_t name = subject.empty() ? 0 : uint64_t{module.addString(subject)} + 1;
    return static_cast<uint64_t>(kind) | name << subjectShift;
}

std::string describeThread(const ThreadPlace& place) {
    return concat("thread ", describePosition(place.thread), " of block ", describePosition(place.block));
}

Diagnostic describeFault(const Module& module, const Instruction& fault, std::span<const int64_t> operands,
                         const ThreadPlace& first, uint64_t count) {
    const auto finding = [&](Code code, const auto&... pieces) {
        return Diagnostic(code, module.userRange(fault.origin),
                          concat(pieces..., ", in ", describeThread(first), describeRepeats(count)));
    };
    const auto amount = [&](size_t operand) { return static_cast<size_t>(operands[operand]); };
    switch (static_cast<FaultKind>(fault.immediate & 0xFF)) {
    case FaultKind::TensorIndex:
        return finding(Code::OutOfBounds, describeIndex(operands[0]), " is outside dimension ", operands[2], " of ",
                       describeSubject(module, fault, "the tensor"), ", which has size ", operands[1]);
    case FaultKind::BufferIndex:
        if (operands.size() > 2)
            return finding(Code::OutOfBounds, "an access of ", counted(amount(2), "byte"), " at offset ", operands[0],
                           " is outside ", describeSubject(module, fault, "the buffer"), ", which has ",
                           counted(amount(1), "byte"));
        return finding(Code::OutOfBounds, describeIndex(operands[0]), " is outside ",
                       describeSubject(module, fault, "the buffer"), ", which has ", counted(amount(1), "element"));
    case FaultKind::ArrayIndex:
        return finding(Code::OutOfBounds, describeIndex(operands[0]), " is outside ",
                       describeSubject(module, fault, "the array"), ", which has ", counted(amount(1), "element"));
    case FaultKind::Rank:
        return finding(Code::RankMismatch, describeSubject(module, fault, "the tensor"), " has ",
                       counted(amount(1), "dimension"),
                       operands.size() > 2 && operands[2] != 0 ? " besides that of its vectors" : "", " but is given ",
                       counted(amount(0), "index", "indices"));
    case FaultKind::MaxIters: break;
    }
    return finding(Code::MaxItersExceeded, "the loop runs more than the ", counted(amount(0), "time"),
                   " that its [MaxIters] allows, so its gradients are wrong");
}

size_t FindingLog::add(Diagnostic finding, uint64_t count, std::optional<ThreadPlace> thread, uint64_t order) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.finding.code == finding.code && shareLine(entry.finding.range, finding.range);
    });
    if (found == entries_.end()) {
        entries_.push_back({std::move(finding), count, thread, order});
        return entries_.size() - 1;
    }
    found->count += count;
    if (order < found->order) {
        found->finding = std::move(finding);
        found->thread = thread;
        found->order = order;
    }
    return static_cast<size_t>(found - entries_.begin());
}

void FindingLog::absorb(FindingLog other) {
    for (Entry& entry : other.entries_)
        add(std::move(entry.finding), entry.count, entry.thread, entry.order);
}

LaunchResult FindingLog::take() {
    LaunchResult result;
    for (Entry& entry : entries_) {
        entry.finding.message += describeRepeats(entry.count);
        if (entry.thread)
            result.culprits.push_back({entry.finding.code, entry.finding.range, *entry.thread});
        result.findings.push_back(std::move(entry.finding));
    }
    entries_.clear();
    sortDiagnostics(result.findings);
    return result;
}

} // namespace slanglens::ir
