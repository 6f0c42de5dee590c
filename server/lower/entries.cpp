// The functions that launches run, each of which wraps one of the user's.

#include "lower/module.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

using sema::Direction;

constexpr uint32_t warpSize = 32;

/// From `[shader("compute")]`.
Name stageOf(const sema::Decl& function) {
    const syntax::Attribute* attribute = function.attribute(NAME("shader"));
    attribute = attribute ? attribute : function.attribute(NAME("Shader"));
    return attribute && !attribute->arguments.empty() ? attribute->arguments[0]->name : Name();
}

/// In lower case, or empty if the declaration's semantic is not a system value.
std::string systemValueOf(const sema::Decl& decl) {
    const std::string semantic = sema::semanticOf(decl);
    return semantic.starts_with("sv_") ? semantic : "";
}

/// Builds one entry's function.
class EntryWrapper {
public:
    EntryWrapper(ModuleLowering& lowering, ir::Entry& entry) : lowering_(lowering), entry_(entry) {}

    /// Gives the wrapper those parameters of `callee` that a launch supplies.
    void declare(const Callee& callee, ir::Function& wrapper) {
        const bool isPlain = entry_.kind == ir::EntryKind::Function || entry_.kind == ir::EntryKind::Host;
        if (!isPlain && callee.signature.hasThis)
            unsupported("'", callee.decl->name, "' is a method, so it cannot be a kernel; make it 'static'");
        for (const sema::SignatureParameter& parameter : callee.signature.parameters) {
            const sema::Decl* decl =
                isPlain || !callee.derivatives.empty() ? nullptr : callee.decl->parameters[inputs_.size()];
            Input& input = inputs_.emplace_back(Input{decl, parameter.type});
            if (decl && takesSystemValue(*decl, parameter.type))
                continue;
            if (parameter.type->isUnsizedArray() || parameter.type->is(sema::TypeKind::Function))
                unsupported("a launch cannot give '", parameter.name, "' a value of type '", sema::show(parameter.type),
                            "'");
            lowering_.types.receive(parameter.type);
            input.value = {static_cast<uint32_t>(wrapper.parameters.size())};
            input.isPointer =
                isPlain && parameter.direction != Direction::In && parameter.direction != Direction::ConstRef;
            const TypeId type = lowering_.types.stored(parameter.type);
            wrapper.parameters.push_back({std::string(parameter.name.text()),
                                          input.isPointer ? lowering_.module.pointerTo(type) : type,
                                          !input.isPointer                        ? ir::Direction::In
                                          : parameter.direction == Direction::Out ? ir::Direction::Out
                                                                                  : ir::Direction::InOut});
        }
        const TypeId result = lowering_.types.lower(callee.signature.result);
        returns_ = isPlain && result != voidType;
        if (returns_)
            wrapper.parameters.push_back({"return", lowering_.module.pointerTo(result), ir::Direction::Out});
    }

    /// Where `callee` is a kernel's derivative, a parameter that takes a pair is given a zero derivative.
    void define(FunctionId callee) {
        Emitter out(lowering_.module, entry_.function);
        const std::vector<ir::Parameter> parameters = lowering_.module[callee].parameters;
        if (parameters.size() != inputs_.size())
            unsupported("'", entry_.name,
                        "' cannot be launched, since it throws or is a kernel with outputs to differentiate");
        Values arguments;
        for (const Input& input : inputs_) {
            const ir::Parameter& parameter = parameters[arguments.size()];
            ValueId value = input.value ? input.value : systemValue(out, *input.decl, input.type);
            const bool needsAddress = parameter.direction != ir::Direction::In && !input.isPointer;
            const TypeId type = needsAddress ? lowering_.module[parameter.type].element : parameter.type;
            if (out.typeOf(value) != type)
                value = out.construct(type, {value});
            arguments.push_back(needsAddress ? out.spill(value) : value);
        }
        const ValueId result = out.call(callee, std::move(arguments));
        if (returns_)
            out.store({static_cast<uint32_t>(out.function().parameters.size() - 1)}, result);
        out.returnValue({});
    }

private:
    struct Input {
        const sema::Decl* decl;
        SemaType type;
        /// The wrapper's parameter; none for a system value.
        ValueId value;
        bool isPointer = false;
    };

    bool takesSystemValue(const sema::Decl& decl, SemaType type) {
        if (!systemValueOf(decl).empty())
            return true;
        if (!becomesStruct(type) || decl.has(sema::Modifier::Uniform))
            return false;
        const std::vector<SemaType>& members = lowering_.types.membersOf(type);
        for (size_t index = 0; index < members.size(); ++index)
            if (takesSystemValue(*sema::fieldsOf(lowering_.program, type->decl)[index], members[index]))
                return true;
        return false;
    }

    ValueId systemValue(Emitter& out, const sema::Decl& decl, SemaType type) {
        const TypeId lowered = lowering_.types.stored(type);
        if (const std::string name = systemValueOf(decl); !name.empty()) {
            const Values components = componentsOf(out, name);
            if (components.empty())
                unsupported("the system value '", decl.syntax->semantic, "' is not supported in a run");
            return out.assemble(lowered, components);
        }
        if (!takesSystemValue(decl, type))
            unsupported("'", decl.name, "' needs a system value's semantic, as the other fields of its struct have");
        Values fields;
        for (const SemaType member : lowering_.types.membersOf(type))
            fields.push_back(systemValue(out, *sema::fieldsOf(lowering_.program, type->decl)[fields.size()], member));
        return out.construct(lowered, std::move(fields));
    }

    Values componentsOf(Emitter& out, std::string_view name) const {
        const auto number = [&](uint32_t value) { return out.integer(Scalar::U32, value); };
        const auto along = [&](Op op, uint32_t axis) { return out.emit(op, uintType, {number(axis)}); };
        const auto size = [&](uint32_t axis) {
            return entry_.blockSize[axis] ? number(entry_.blockSize[axis]) : along(Op::BlockSize, axis);
        };
        const auto step = [&](ValueId outer, uint32_t axis) {
            return out.binary(Op::Add, out.binary(Op::Multiply, outer, size(axis)), along(Op::ThreadIndex, axis));
        };
        const auto inGroup = [&] { return step(step(along(Op::ThreadIndex, 2), 1), 0); };
        const auto eachAxis = [](auto component) { return Values{component(0), component(1), component(2)}; };
        if (name == "sv_dispatchthreadid")
            return eachAxis([&](uint32_t axis) { return step(along(Op::BlockIndex, axis), axis); });
        if (name == "sv_groupid" || name == "sv_groupthreadid")
            return eachAxis(
                [&](uint32_t axis) { return along(name == "sv_groupid" ? Op::BlockIndex : Op::ThreadIndex, axis); });
        if (name == "sv_groupindex")
            return {inGroup()};
        if (name == "sv_waveindex")
            return {out.binary(Op::Divide, inGroup(), number(warpSize))};
        if (name == "sv_wavelaneindex")
            return {out.emit(Op::LaneIndex, uintType)};
        if (name == "sv_wavelanecount")
            return {number(warpSize)};
        return {};
    }

    ModuleLowering& lowering_;
    ir::Entry& entry_;
    std::vector<Input> inputs_;
    bool returns_ = false;
};

ir::Dim3 blockSizeOf(sema::Program& program, sema::Decl* function) {
    ir::Dim3 size = {1, 1, 1};
    const syntax::Attribute* counts = threadCountsOf(*function);
    for (size_t axis = 0; counts && axis < std::min(counts->arguments.size(), size.size()); ++axis) {
        const SemaType count = sema::attributeInteger(program, function, *counts, axis);
        if (!count || !count->is(sema::TypeKind::Integer) || count->value < 1 || count->value > INT32_MAX)
            unsupported("each size in [numthreads] must be a positive constant for '", function->name, "' to run");
        size[axis] = static_cast<uint32_t>(count->value);
    }
    return size;
}

bool hasSameParameters(const Callee& left, const Callee& right) {
    return std::ranges::equal(left.signature.parameters, right.signature.parameters, {},
                              &sema::SignatureParameter::type, &sema::SignatureParameter::type);
}

} // namespace

ir::EntryKind entryKindOf(const sema::Decl& function) {
    if (sema::isCudaKernel(function))
        return ir::EntryKind::Kernel;
    if (sema::isHostEntry(function))
        return ir::EntryKind::Host;
    const bool isCompute = threadCountsOf(function) || stageOf(function) == NAME("compute");
    return isCompute ? ir::EntryKind::Compute : ir::EntryKind::Function;
}

/// An entry that takes the parameters of `shape`, and runs `callee`.
uint32_t ModuleLowering::addEntry(ir::EntryKind kind, const Callee& shape, const Callee& callee) {
    ir::Entry entry{.name = concat(callee.decl->name), .kind = kind};
    for (const sema::Derivative derivative : callee.derivatives)
        entry.name += derivative == sema::Derivative::Forward ? "_fwd_diff" : "_bwd_diff";
    if (!entryNames_.insert(entry.name).second)
        append(entry.name, '_', module.entries.size());
    if (entryKindOf(*callee.decl) == ir::EntryKind::Compute)
        entry.blockSize = blockSizeOf(program, callee.decl);

    ir::Function function{.name = entry.name, .origin = originOf(callee.decl->span), .result = voidType};
    EntryWrapper wrapper(*this, entry);
    wrapper.declare(shape, function);
    entry.function = module.addFunction(std::move(function));
    wrapper.define(instanceOf(callee));
    const auto index = static_cast<uint32_t>(module.entries.size());
    module.entries.push_back(std::move(entry));
    if (kind == ir::EntryKind::Kernel && hasSameParameters(shape, callee))
        kernelEntries_[&callee] = index;
    return index;
}

void ModuleLowering::addEntry(const EntryRequest& request) {
    sema::Decl* function = sema::resolve(program, request.function);
    site = originOf(function->span);
    if (!function->generics.empty())
        unsupported("'", function->name, "' is generic; launch a function that calls it with its generic arguments");
    if (const Name stage = stageOf(*function); stage && stage != NAME("compute"))
        unsupported("running a ", stage, " shader is not supported");
    const ir::EntryKind kind = entryKindOf(*function);
    const Callee& primal = calleeOf({function});
    if (!request.derivative) {
        addEntry(kind, primal, primal);
        return;
    }
    if (!primal.isDifferentiable)
        unsupported("'", function->name, "' has no derivative to launch; mark it [Differentiable]");
    const sema::Derivative derivative[] = {*request.derivative == ir::Mode::Forward ? sema::Derivative::Forward
                                                                                    : sema::Derivative::Backward};
    const Callee& derived = calleeOf({function}, derivative);
    addEntry(kind, kind == ir::EntryKind::Kernel || kind == ir::EntryKind::Compute ? primal : derived, derived);
}

uint32_t ModuleLowering::dispatchedEntry(const Callee& kernel) {
    const auto known = kernelEntries_.find(&kernel);
    return known != kernelEntries_.end() ? known->second : addEntry(ir::EntryKind::Kernel, kernel, kernel);
}

} // namespace slanglens::lower
