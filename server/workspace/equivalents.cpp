#include "workspace/equivalents.h"

#include "base/text.h"

#include <algorithm>
#include <optional>

namespace slanglens::workspace {
namespace {

constexpr std::string_view localVariable = "a local variable";

// clang-format off
constexpr Equivalent table[] = {
    {"a kernel", "[CUDAKernel]",
     {"__global__", "__global__", "__kernel", "parallel_for(...)", "@triton.jit", "@kernel"},
     "runs once for each thread of the grid"},
    {"the thread's index in its block", "cudaThreadIdx()",
     {"threadIdx", "threadIdx", "get_local_id(axis)", "item.get_local_id(axis)", "tl.arange(0, BLOCK)", "@index(Local)"},
     "threads fill warps by x, then y, then z"},
    {"the block's index in the grid", "cudaBlockIdx()",
     {"blockIdx", "blockIdx", "get_group_id(axis)", "item.get_group(axis)", "tl.program_id(axis)", "@index(Group)"},
     "blocks start in order"},
    {"the size of a block", "cudaBlockDim()",
     {"blockDim", "blockDim", "get_local_size(axis)", "item.get_local_range(axis)", "", "@groupsize()"},
     "at most 1,024 threads"},
    {"the thread's index in the grid", "(cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx())",
     {"blockIdx.x * blockDim.x + threadIdx.x", "blockIdx.x * blockDim.x + threadIdx.x", "get_global_id(axis)",
      "item.get_global_id(axis)", "tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)", "@index(Global)"},
     "as on a GPU"},
    {"memory that a block shares", "static groupshared",
     {"__shared__", "__shared__", "__local", "local_accessor", "", "@localmem"},
     "reading what nothing wrote is an error"},
    {"memory of one thread", localVariable,
     {localVariable, localVariable, "__private", "private_memory", "", "@private"},
     "each thread has its own"},
    {"a barrier for the block", "GroupMemoryBarrierWithGroupSync()",
     {"__syncthreads()", "__syncthreads()", "barrier(flags)", "group_barrier(group)", "tl.debug_barrier()", "@synchronize"},
     "a thread that has not finished and does not reach it is an error"},
    {"a barrier for the warp", "GroupMemoryBarrierWithWaveSync()",
     {"__syncwarp()", "__syncwarp()", "sub_group_barrier(flags)", "group_barrier(sub_group)", "", ""},
     "orders the accesses of the lanes that reach it"},
    {"a fence for the device", "DeviceMemoryBarrier()",
     {"__threadfence()", "__threadfence()", "atomic_work_item_fence(...)", "atomic_fence(...)", "", ""},
     "orders accesses, with a hand-over through an atomic"},
    {"the size of a warp", "WaveGetLaneCount()",
     {"warpSize", "warpSize", "get_sub_group_size()", "sub_group.get_local_range()", "", ""},
     "always 32"},
    {"the thread's index in its warp", "WaveGetLaneIndex()",
     {"threadIdx.x % warpSize", "__lane_id()", "get_sub_group_local_id()", "sub_group.get_local_id()", "", ""},
     "from 0 to 31"},
    {"another lane's value", "WaveReadLaneAt(value, lane)",
     {"__shfl_sync(...)", "__shfl(...)", "sub_group_shuffle(...)", "select_from_group(...)", "", ""},
     "a lane that is not there gives 0"},
    {"a bit for each lane", "WaveActiveBallot(condition)",
     {"__ballot_sync(...)", "__ballot(...)", "sub_group_ballot(...)", "", "", ""},
     "the bits are in x"},
    {"whether any lane agrees", "WaveActiveAnyTrue(condition)",
     {"__any_sync(...)", "__any(...)", "sub_group_any(...)", "any_of_group(...)", "", ""},
     "over the lanes that reach it"},
    {"whether every lane agrees", "WaveActiveAllTrue(condition)",
     {"__all_sync(...)", "__all(...)", "sub_group_all(...)", "all_of_group(...)", "", ""},
     "over the lanes that reach it"},
    {"a sum over the warp", "WaveActiveSum(value)",
     {"__reduce_add_sync(...)", "__reduce_add_sync(...)", "sub_group_reduce_add(...)", "reduce_over_group(...)", "tl.sum(...)", ""},
     "over the lanes that reach it"},
    {"an atomic sum", "InterlockedAdd(...)",
     {"atomicAdd(...)", "atomicAdd(...)", "atomic_add(...)", "atomic_ref::fetch_add(...)", "tl.atomic_add(...)", "@atomic"},
     "in a checked run, in the order of the threads"},
    {"an atomic minimum", "InterlockedMin(...)",
     {"atomicMin(...)", "atomicMin(...)", "atomic_min(...)", "atomic_ref::fetch_min(...)", "tl.atomic_min(...)", "@atomic"},
     "in a checked run, in the order of the threads"},
    {"an atomic maximum", "InterlockedMax(...)",
     {"atomicMax(...)", "atomicMax(...)", "atomic_max(...)", "atomic_ref::fetch_max(...)", "tl.atomic_max(...)", "@atomic"},
     "in a checked run, in the order of the threads"},
    {"an atomic exchange", "InterlockedExchange(...)",
     {"atomicExch(...)", "atomicExch(...)", "atomic_xchg(...)", "atomic_ref::exchange(...)", "tl.atomic_xchg(...)", "@atomicswap"},
     "in a checked run, in the order of the threads"},
    {"an atomic compare and swap", "InterlockedCompareExchange(...)",
     {"atomicCAS(...)", "atomicCAS(...)", "atomic_cmpxchg(...)", "atomic_ref::compare_exchange_strong(...)", "tl.atomic_cas(...)", "@atomicreplace"},
     "a loop that polls with it lets other threads run"},
};
// clang-format on

/// CUDA, HIP and OpenCL look enough like Slang to be typed into it by habit.
constexpr size_t lookalikeCount = 3;

std::string_view leadingWord(std::string_view spelling) { return spelling.substr(0, spelling.find('(')); }

/// An edit that turns the use of `foreign` at `word` into `slang`, if the arguments need no thought.
std::optional<TextEdit> translate(SourceRange word, std::string_view foreign, std::string_view slang) {
    // The table leaves out the arguments of those that take others in Slang.
    if (foreign.ends_with("(...)") || slang == localVariable)
        return std::nullopt;
    const std::string_view parameters = foreign.substr(word.text().size());
    if (parameters.empty())
        return TextEdit{word, std::string(slang)};
    const std::string_view rest =
        word.file->lineText(word.start().line).substr(word.start().column + word.text().size());
    const std::string_view arguments = rest.substr(0, rest.find(')') + 1);
    word.end += static_cast<uint32_t>(arguments.size());
    if (parameters == "(axis)" && arguments.size() == 3 && arguments[1] >= '0' && arguments[1] <= '2')
        return TextEdit{word, concat(slang, '.', "xyz"[arguments[1] - '0'])};
    if (arguments == "()" || (parameters == "(flags)" && arguments.starts_with("(CLK_")))
        return TextEdit{word, std::string(slang)};
    return std::nullopt;
}

/// Returns whether the error is about a foreign word.
bool explain(Diagnostic& error) {
    const std::string_view word = error.range.text();
    for (const Equivalent& row : table)
        for (size_t language = 0; language < lookalikeCount; ++language) {
            if (leadingWord(row.others[language]) != word)
                continue;
            error.message = concat("'", word, "' is ", otherLanguages[language], "; in Slang, ", row.meaning, " is '",
                                   row.slang, "'");
            error.fixes.clear();
            if (const std::optional<TextEdit> edit = translate(error.range, row.others[language], row.slang))
                error.fixes.push_back({concat("Change to '", edit->replacement, "'"), {*edit}});
            return true;
        }
    return false;
}

} // namespace

std::span<const Equivalent> equivalents() { return table; }

const Equivalent* equivalentOf(std::string_view word) {
    const auto* row = std::ranges::find_if(table, [&](const Equivalent& candidate) {
        const std::string_view name = leadingWord(candidate.slang);
        return name == word || name == concat("static ", word) || name == concat('[', word, ']');
    });
    return word.empty() || row == std::end(table) ? nullptr : row;
}

void offerSlangSpellings(Diagnostics& diagnostics) {
    Diagnostics kept;
    SourceRange call;
    for (Diagnostic& error : diagnostics) {
        // The arguments of a foreign call are part of the same mistake.
        if (error.range.file == call.file && call.begin < error.range.begin && error.range.end <= call.end)
            continue;
        const bool isAboutWord = error.code == Code::UndefinedName || error.code == Code::SyntaxError;
        if (isAboutWord && error.range.begin < error.range.end && explain(error) && !error.fixes.empty())
            call = error.fixes[0].edits[0].range;
        kept.push_back(std::move(error));
    }
    diagnostics = std::move(kept);
}

} // namespace slanglens::workspace
