#include "ide/attributes.h"

#include "ide/source_text.h"

#include <algorithm>

namespace slanglens::ide {
namespace {

constexpr AttributeHelp attributes[] = {
    {"CUDAKernel", "", "A kernel that the host launches with a grid and a block. It returns void."},
    {"AutoPyBindCUDA", "", "Has slangtorch generate the Python binding of this kernel."},
    {"TorchEntryPoint", "", "A host function that Python calls. It may allocate tensors and launch kernels."},
    {"CudaDeviceExport", "", "Emits the function as a __device__ function under its own name."},
    {"CudaHost", "", "Emits the function as a __host__ function."},
    {"numthreads", "(x, y, z)", "A compute entry point, with this many threads in each block."},
    {"shader", "(stage)", "An entry point of this stage, such as \"compute\"."},
    {"Differentiable", "", "The function has a forward and a backward derivative."},
    {"ForwardDifferentiable", "", "The function has a forward derivative only."},
    {"BackwardDifferentiable", "", "The same as Differentiable."},
    {"ForwardDerivative", "(function)", "Names a hand-written forward derivative of this function."},
    {"BackwardDerivative", "(function)", "Names a hand-written backward derivative of this function."},
    {"ForwardDerivativeOf", "(function)", "This is the forward derivative of the named function."},
    {"BackwardDerivativeOf", "(function)", "This is the backward derivative of the named function."},
    {"PrimalSubstitute", "(function)", "Derivatives differentiate the named function in place of this one."},
    {"PrimalSubstituteOf", "(function)", "Derivatives differentiate this function in place of the named one."},
    {"TreatAsDifferentiable", "", "Differentiable code may call the function, and its derivative is zero."},
    {"NoDiffThis", "", "No derivative flows through `this`."},
    {"DerivativeMember", "(member)", "Names the member of the Differential type that holds this field's derivative."},
    {"PreferRecompute", "", "A backward pass computes the result again, and does not store it."},
    {"PreferCheckpoint", "", "A backward pass stores the result, and does not compute it again."},
    {"MaxIters", "(count)", "The most rounds that this loop makes. A backward pass stores as many."},
    {"ForceUnroll", "", "Unrolls the loop, whose count must be known at compile time."},
    {"unroll", "", "Asks the target's compiler to unroll the loop."},
    {"loop", "", "Asks the target's compiler not to unroll the loop."},
    {"ForceInline", "", "Inlines every call of the function."},
    {"noinline", "", "Asks that calls of the function not be inlined."},
    {"mutating", "", "The method may change `this`."},
    {"nonmutating", "", "The accessor does not change `this`."},
    {"Flags", "", "The enum's cases count in powers of two."},
    {"UnscopedEnum", "", "The enum's cases can be named without the enum."},
    {"anyValueSize", "(bytes)", "The most that a type which conforms to this interface may take."},
    {"deprecated", "(message)", "Each use of the declaration gets this warning."},
};

} // namespace

std::span<const AttributeHelp> attributeHelp() { return attributes; }

bool startsAttribute(std::string_view before) {
    before = trimmed(before);
    const auto unclosed = [&](char open, char close) {
        return std::ranges::count(before, open) - std::ranges::count(before, close);
    };
    if (!before.starts_with('[') || unclosed('[', ']') != 1 || unclosed('(', ')') != 0)
        return false;
    const std::string_view lead = trimmed(before.substr(0, before.rfind('[')));
    return (lead.empty() || lead.ends_with(']')) && (before.ends_with('[') || before.ends_with(','));
}

} // namespace slanglens::ide
