#pragma once

// From a launch as written to bytes that a back end can run, and back to named values.

#include "base/map.h"
#include "ir/launch.h"
#include "run/layout.h"
#include "run/values.h"

namespace slanglens::run {

struct Binding {
    ir::Launch launch;
    ir::Memory memory;
    /// By allocation: the type and shape in which a buffer was given, where its own type does not say.
    Map<size_t, std::pair<Scalar, Shape>> givenForms;
    /// The allocations of gradients that the launch did not mention.
    Set<size_t> unmentioned;
};

/// Whatever the launch leaves out is zero, so infer that first. What does not fit is a Failure.
Binding bind(const ir::Module& module, uint32_t entry, const LaunchSyntax& syntax, const ValueContext& context);

/// The shape of the elements that `value` gives a tensor, buffer or pointer, without the dimensions of an element.
Shape containerShape(const ir::Module& module, ir::TypeId container, const Value& value, const std::string& name,
                     const ValueContext& context);

/// Fails for a label in `given` that is none of `known`. `owner` and `noun` are as in "'f' has no argument 'y'".
void requireKnownLabels(const Value& given, std::span<const std::string> known, std::string_view owner,
                        std::string_view noun);

/// Why CUDA would refuse to launch this; empty if it would not.
std::string geometryProblem(const ir::Dim3& grid, const ir::Dim3& block);

struct NamedView {
    /// "x", "x.grad", "model.weights", "return".
    std::string name;
    /// The parameter or global that it is part of.
    std::string argument;
    View view;
    /// None for what is passed by value.
    std::optional<size_t> allocation;
    bool isGradient = false;
};

/// Every number that the arguments now hold or reach. The views point into the binding.
std::vector<NamedView> viewsOf(const ir::Module& module, Binding& binding);
const NamedView* findView(std::span<const NamedView> views, std::string_view name);

} // namespace slanglens::run
