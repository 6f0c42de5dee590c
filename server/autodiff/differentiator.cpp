#include "autodiff/differentiator.h"

#include "autodiff/companions.h"
#include "autodiff/forward.h"
#include "autodiff/prepare.h"
#include "autodiff/reverse.h"

#include "ir/analysis.h"
#include "ir/simplify.h"

#include <algorithm>

namespace slanglens::autodiff {
namespace {

/// Custom derivatives can bring in recursion that the source does not show: one may call the derivative it defines.
void reportRecursion(Differentiator& differentiator, std::span<const FunctionId> derivatives) {
    const Module& module = differentiator.module;
    std::vector<bool> isDefined(module.functions.size());
    for (const FunctionId id : calleesFirst(module, derivatives)) {
        forEachInstruction(module[id], module[id].body, [&](ValueId, const Instruction& call) {
            if (call.op == Op::Call && !isDefined[call.immediate])
                differentiator.report(Code::Unsupported, call.origin ? call.origin : module[id].origin,
                                      "this derivative calls itself, and recursion cannot run");
        });
        isDefined[id.index] = true;
    }
}

} // namespace

Differentiator::Differentiator(Module& module, const Options& options) : module(module), options_(options) {
    for (const Function& function : module.functions)
        customDerivatives_.insert({function.customForward.index, function.customBackward.index});
}

void Differentiator::report(Code code, OriginId origin, std::string message) {
    diagnostics.emplace_back(code, module.userRange(origin), std::move(message));
}

FunctionId Differentiator::substituted(FunctionId function) const {
    for (size_t steps = 0; module[function].primalSubstitute && steps < module.functions.size(); ++steps)
        function = module[function].primalSubstitute;
    return function;
}

FunctionId Differentiator::customDerivative(FunctionId function, Mode mode) const {
    if (std::ranges::find(options_.ignoredCustom, function) != options_.ignoredCustom.end())
        return {};
    return mode == Mode::Forward ? module[function].customForward : module[function].customBackward;
}

bool Differentiator::derivesAllCallees(FunctionId id) const {
    const Function& function = module[id];
    return function.differentiability == Differentiability::None || function.derivativeOf || function.customForward ||
           function.customBackward || customDerivatives_.contains(id.index);
}

const Signature& Differentiator::signatureOf(FunctionId function) {
    return signatures_.try_emplace(function.index, module, function).first->second;
}

FunctionId Differentiator::flat(FunctionId function) {
    const auto [entry, isNew] = flats_.try_emplace(function.index);
    if (isNew) {
        entry->second = signatureOf(function).declareFlat(module);
        Builder out(module, entry->second);
        out.origin = {};
        signatureOf(function).emitFlatBody(out);
    }
    return entry->second;
}

FunctionId Differentiator::customCallee(FunctionId function) {
    const FunctionId callee = prepared(flat(function), Purpose::Plain);
    if (customCalls_.contains(callee.index))
        return callee;
    const Signature& signature = signatureOf(function);
    const bool isLibrary = module.isLibrary(module[function].origin);
    const bool hasDerivativeOutput = std::ranges::any_of(
        signature.slots(), [](const Slot& slot) { return slot.kind == Slot::Differentiable && slot.isOutput(); });
    customCalls_.emplace(callee.index, CustomCall{signature, module[function].customForward,
                                                  module[function].customBackward, !isLibrary || !hasDerivativeOutput});
    return callee;
}

FunctionId Differentiator::prepared(FunctionId function, Purpose purpose) {
    const uint64_t key = uint64_t{function.index} << 8 | static_cast<uint8_t>(purpose);
    if (const auto found = prepared_.find(key); found != prepared_.end())
        return found->second;
    generate(function);
    const Function source = module[function];
    Function copy{
        .name = source.name, .origin = source.origin, .parameters = source.parameters, .result = source.result};
    copy.differentiability = Differentiability::AsZero;
    copy.isNoInline = source.isNoInline;
    for (Parameter& companion : Companions::parametersFor(module, source.parameters))
        copy.parameters.push_back(std::move(companion));
    const FunctionId result = prepared_[key] = module.addFunction(std::move(copy));
    unfinished_.insert(result.index);
    Builder out(module, result);
    emitPrepared(*this, out, source, purpose, derivesAllCallees(function));
    simplifyBody(module, result, purpose == Purpose::Plain ? Stage::Final : Stage::BeforeDerivatives);
    if (!source.derivativeOf || !unfinished_.contains(function.index))
        unfinished_.erase(result.index);
    return result;
}

void Differentiator::generate(FunctionId derivative) {
    if (!module[derivative].derivativeOf || !module[derivative].body.empty() || unfinished_.contains(derivative.index))
        return;
    const FunctionId primal = substituted(module[derivative].derivativeOf);
    const Mode mode = module[derivative].mode;
    const FunctionId custom = customDerivative(primal, mode);
    if (!custom)
        return derive(derivative, primal, mode);
    Builder out(module, derivative);
    out.origin = {};
    const ValueId result = out.call(custom, Region(module[derivative].body));
    if (module[derivative].result != Module::voidType())
        out.emit(Op::Return, Module::voidType(), {result});
}

void Differentiator::derive(FunctionId derivative, FunctionId primal, Mode mode) {
    unfinished_.insert(derivative.index);
    const Function function =
        module[prepared(flat(primal), mode == Mode::Forward ? Purpose::Forward : Purpose::Backward)];
    unfinished_.erase(derivative.index);
    const ActiveFunction active(module, function, customCalls_);
    Builder out(module, derivative);
    if (mode == Mode::Forward)
        signatureOf(primal).emitForward(out, [&](auto inputs) { return emitForwardMode(out, active, inputs); });
    else
        signatureOf(primal).emitBackward(out, [&](auto inputs, ValueId outputAdjoints) {
            return emitReverseMode(out, active, inputs, outputAdjoints, diagnostics);
        });
}

Diagnostics differentiate(Module& module, const Options& options) {
    std::vector<FunctionId> derivatives;
    for (uint32_t index = 0; index < module.functions.size(); ++index)
        if (module.functions[index].derivativeOf)
            derivatives.push_back({index});
    Differentiator differentiator(module, options);
    for (const FunctionId derivative : derivatives)
        differentiator.generate(derivative);
    reportRecursion(differentiator, derivatives);
    sortDiagnostics(differentiator.diagnostics);
    return std::move(differentiator.diagnostics);
}

} // namespace slanglens::autodiff
