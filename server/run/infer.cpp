// The IR says which sizes go together. Trial runs then enlarge what computed indices outgrow, and try plainer values
// while the kernel still faults.

#include "run/infer.h"

#include "run/failure.h"
#include "run/reach.h"
#include "run/sizing.h"
#include "run/tensor_files.h"

#include <algorithm>
#include <utility>

namespace slanglens::run {

using ir::TypeKind;

namespace {

/// What made-up integer tensors hold.
enum class Integers : uint8_t {
    Indices,
    Zeros,
    MinusOnes, ///< where a tree or a list usually ends
};

struct Strategy {
    uint64_t usualLength;
    uint32_t maxThreads;
    Integers integers;
};

constexpr Strategy strategies[] = {
    {8, 256, Integers::Indices}, {4, 64, Integers::MinusOnes}, {4, 64, Integers::Zeros}, {2, 32, Integers::Indices}};
constexpr int maxGrowthRounds = 6;
constexpr uint64_t largeGridBlocks = 64;
constexpr uint64_t maxGrownElements = 1 << 22;

using Shapes = Map<std::string, Shape>;

bool isNamedAsOutput(std::string_view name) {
    const std::string_view last = name.substr(name.rfind('.') + 1);
    return last.starts_with("out") || last.starts_with("result") || last.ends_with("_out");
}

/// The launch's values, with what its bundle holds.
class GivenValues {
public:
    GivenValues(const LaunchSyntax& written, const ValueContext& context) : bundle_(written.bundle) {
        if (!bundle_)
            return;
        if (bundle_->items[0].kind != ValueKind::String)
            failLaunch(bundle_->range, "write load(\"file.npz\"), with the path in quotes");
        names_ = tensorNames(context.resolve(bundle_->items[0]), bundle_->range);
    }

    /// The bundle's value for a name, where `written` is null.
    const Value* orBundled(const Value* written, const std::string& name) const {
        return written || std::ranges::find(names_, name) == names_.end() ? written : &*bundle_;
    }

private:
    const std::optional<Value>& bundle_;
    std::vector<std::string> names_;
};

/// One completion of the launch.
class Completer {
public:
    Completer(const ir::Module& module, uint32_t entry, const LaunchSyntax& written, const ValueContext& context)
        : module_(module), entry_(module.entries[entry]), arguments_(argumentsOf(module, entry)),
          usage_(analyzeUsage(module, entry)), written_(written), context_(context), given_(written, context) {}

    /// `shapes` has those that trials have enlarged, and receives the others.
    Inference complete(const Strategy& strategy, Shapes& shapes) {
        strategy_ = &strategy;
        shapes_ = &shapes;
        result_ = {.launch = written_, .usesWaves = usage_.usesWaves};
        result_.launch.bundle.reset();
        // The first pass only notes what the user gave, since that decides the sizes of the rest.
        sizing_.emplace(usage_, strategy.usualLength);
        isNoting_ = true;
        completeArguments();
        isNoting_ = false;
        if (!result_.isInferred && !needsGeometry())
            return finish();
        for (const GivenPart& part : std::exchange(givenParts_, {}))
            noteSizes(part);
        chooseGeometry();
        return finish();
    }

    /// Enlarges the shapes to what a trial reached, and says whether any changed.
    bool grow(Shapes& shapes, const Trial& trial) const {
        bool hasGrown = false;
        for (auto& [name, shape] : shapes) {
            const auto reach = trial.reaches.find(name);
            if (reach == trial.reaches.end())
                continue;
            Shape grown = shape;
            for (size_t axis = 0; axis < grown.size(); ++axis)
                grown[axis] = std::max(grown[axis], reach->second.lengths[axis]);
            const uint64_t rowBytes =
                std::max<uint64_t>(elementCount(std::span(grown).subspan(1)) * elementSizes_.at(name), 1);
            grown[0] = std::max(grown[0], (reach->second.bytes + rowBytes - 1) / rowBytes);
            if (grown != shape && elementCount(grown) <= maxGrownElements) {
                shape = std::move(grown);
                hasGrown = true;
            }
        }
        return hasGrown;
    }

    /// A trial of a large launch takes long, and could change nothing where each thread has its own elements.
    bool needsTrial(const LaunchSyntax& launch) const {
        const ir::Dim3 grid = launch.grid.value_or(ir::Dim3{});
        const bool isLarge = elementCount(Shape(grid.begin(), grid.end())) > largeGridBlocks;
        return inventsArguments_ && (!isLarge || inventsIrregularTensors_);
    }

private:
    struct GivenPart {
        const Input& input;
        const Value& value;
        std::string name;
    };

    bool needsGeometry() const {
        return entry_.kind == ir::EntryKind::Kernel ? !written_.block
                                                    : entry_.kind == ir::EntryKind::Compute && !written_.grid;
    }

    void chooseGeometry() {
        LaunchSyntax& launch = result_.launch;
        if (entry_.kind == ir::EntryKind::Kernel) {
            sizing_->chooseGeometry(launch.grid, launch.block, strategy_->maxThreads);
        } else if (entry_.kind == ir::EntryKind::Compute) {
            std::optional<ir::Dim3> block = entry_.blockSize;
            sizing_->chooseGeometry(launch.grid, block, strategy_->maxThreads);
        }
        result_.isInferred = true;
    }

    Inference finish() {
        result_.launch.arguments.items = completeArguments();
        givenParts_.clear();
        return std::move(result_);
    }

    std::vector<Value> completeArguments() {
        std::vector<Value> values;

        for (size_t i = 0; i < arguments_.size(); ++i) {
            const Argument& argument = arguments_[i];
            const Value* written = written_.arguments.find(argument.name);

            const bool isNeeded = argument.global
                                      ? usage_.arguments[i]->isUsed
                                      : argument.direction != ir::Direction::Out && argument.name != resultName;
            if (!isNeeded && !written)
                continue;
            if (std::optional<Value> value = complete(*usage_.arguments[i], written, argument.name)) {
                value->label = argument.name;
                values.push_back(std::move(*value));
            }
        }
        return values;
    }

    /// Nothing for a type that a launch cannot supply.
    std::optional<Value> complete(const Input& input, const Value* written, const std::string& name) {
        const ir::Type& type = module_[input.type];
        if (unwrapped(module_, input.type) != input.type)
            return complete(*input.members[0], written, name);
        if (type.role != ir::StructRole::Plain)
            return completePair(input, written, name);
        if (type.kind == TypeKind::Struct && (!written || written->kind == ValueKind::Struct))
            return completeStruct(input, written, name);
        return completeWhole(input, written, name);
    }

    /// For what is given or made up in one piece: numbers, an array, a tensor or buffer.
    std::optional<Value> completeWhole(const Input& input, const Value* written, const std::string& name) {
        const ir::Type& type = module_[containerOf(input)];
        if (const Value* given = given_.orBundled(written, name)) {
            givenParts_.push_back({input, *given, name});
            return *given;
        }
        if (type.kind == TypeKind::String)
            return std::nullopt;
        result_.isInferred = inventsArguments_ = true;
        if (isNoting_)
            return Value{};
        return isContainer(type) ? inventContainer(input, name) : inventData(input, name);
    }

    Value completeStruct(const Input& input, const Value* written, const std::string& name) {
        const ir::Type& type = module_[input.type];
        Value value = written ? *written : Value{.kind = ValueKind::Struct, .range = written_.range};
        for (size_t i = 0; i < type.fields.size(); ++i) {
            const std::string& field = type.fields[i].name;
            if (std::optional<Value> member =
                    complete(*input.members[i], written ? written->find(field) : nullptr, concat(name, '.', field)))
                value.set(field, std::move(*member));
        }
        return value;
    }

    std::optional<Value> completePair(const Input& input, const Value* written, const std::string& name) {
        const bool isTensor = module_[input.type].role == ir::StructRole::DiffTensor;
        const bool isWhole = written && written->kind == ValueKind::Tuple;
        if (isWhole && written->items.size() != 2)
            return *written;
        const Value* writtenPrimal = isWhole ? &written->items[0] : written;
        std::optional<Value> primal =
            isTensor ? completeWhole(input, writtenPrimal, name) : complete(*input.members[0], writtenPrimal, name);
        const Value* gradient = given_.orBundled(isWhole ? &written->items[1] : nullptr, concat(name, gradientSuffix));
        if (!primal || (!gradient && !written_.derivative))
            return primal;
        result_.isInferred |= !gradient;
        primal->label.clear();
        Value pair{.kind = ValueKind::Tuple, .range = written ? written->range : written_.range, .items = {*primal}};
        pair.items.push_back(gradient ? *gradient : isNoting_ ? Value{} : seed(input, *primal, name));
        return pair;
    }

    /// Ones where derivatives enter, and zeros where they come out.
    Value seed(const Input& input, const Value& primal, const std::string& name) {
        const bool isForward = written_.derivative == ir::Mode::Forward;
        if (module_[input.type].role == ir::StructRole::Pair)
            return filled(input.members[1]->type, isForward);
        const bool isOutput = input.isWritten || input.isAccumulated;
        const bool enters = isForward ? !isOutput || (input.isRead && !isNamedAsOutput(name)) : isOutput;
        const Shape shape = takesShape(primal) ? shapeArgument(primal, name) : givenShape({input, primal, name});
        return callValue(enters ? "ones" : "zeros", shape, written_.range);
    }

    Value filled(ir::TypeId id, bool isOne) const {
        const ir::Type& type = module_[id];
        if (type.kind == TypeKind::Scalar)
            return integerValue(isOne, written_.range);
        if (isNumeric(module_, id))
            return callValue(isOne ? "ones" : "zeros", leavesOf(module_, id)[0].shape, written_.range);
        Value value{.kind = type.kind == TypeKind::Struct ? ValueKind::Struct : ValueKind::List,
                    .range = written_.range};
        for (uint32_t i = 0; i < module_.memberCount(id); ++i)
            value.items.emplace_back(filled(module_.memberType(id, i), isOne)).label =
                type.fields.empty() ? "" : type.fields[i].name;
        return value;
    }

    ir::TypeId containerOf(const Input& input) const {
        return module_[input.type].role == ir::StructRole::DiffTensor ? diffTensorPart(module_, input.type, 0).second
                                                                      : input.type;
    }

    const Shape& givenShape(const GivenPart& part) {
        if (!givenShapes_.contains(part.name))
            givenShapes_[part.name] = containerShape(module_, containerOf(part.input), part.value, part.name, context_);
        return givenShapes_[part.name];
    }

    void noteSizes(const GivenPart& part) {
        const Input& input = part.input;
        if (isContainer(module_[containerOf(input)])) {
            const Shape& shape = givenShape(part);
            for (size_t axis = 0; axis < std::min<size_t>(shape.size(), ir::maxTensorRank); ++axis)
                sizing_->give(input.dimensions[axis], shape[axis]);
        } else if (part.value.kind == ValueKind::Integer && part.value.real >= 0) {
            sizing_->give(input.value, part.value.integer);
        } else if (module_[input.type].kind == TypeKind::Vector && part.value.items.size() == input.members.size()) {
            for (size_t i = 0; i < input.members.size(); ++i)
                noteSizes({*input.members[i], part.value.items[i], part.name});
        }
    }

    Value inventData(const Input& input, const std::string& name) {
        const ir::Type& type = module_[input.type];
        if (name == concat(resultName, gradientSuffix))
            return filled(input.type, true);
        if (type.kind == TypeKind::Scalar)
            return inventScalar(input, name);
        if (isNumeric(module_, input.type)) {
            const Leaf leaf = leavesOf(module_, input.type)[0];
            if (isFloat(leaf.scalar))
                result_.madeUpReals.push_back(name);
            if (isFloat(leaf.scalar) || type.kind == TypeKind::Array)
                return callValue(isFloat(leaf.scalar) ? "rand" : "ones", leaf.shape, written_.range);
        }
        Value list{.kind = ValueKind::List, .range = written_.range};
        for (uint32_t i = 0; i < type.count; ++i)
            list.items.push_back(
                complete(*input.members[std::min<size_t>(i, input.members.size() - 1)], nullptr, concat(name, '.', i))
                    .value_or(Value{}));
        return list;
    }

    Value inventScalar(const Input& input, const std::string& name) {
        const Scalar scalar = module_[input.type].scalar;
        if (scalar == Scalar::Bool)
            return {.kind = ValueKind::Bool, .range = written_.range, .text = "false"};
        if (isFloat(scalar)) {
            result_.madeUpReals.push_back(name);
            return {.kind = ValueKind::Real, .range = written_.range, .text = "0.5", .real = 0.5};
        }
        const auto length = static_cast<int64_t>(std::min(sizing_->length(input.value), largestOf(scalar)));

        return integerValue(input.isIndex ? 0 : std::min(input.comparedWith.value_or(length), length), written_.range);
    }

    static uint64_t largestOf(Scalar scalar) { return (uint64_t{1} << (8 * byteSize(scalar) - 1)) - 1; }

    Shape inventShape(const Input& input, const ir::Type& container) {
        const bool hasVectors =
            container.kind == TypeKind::Tensor && module_[container.element].kind == TypeKind::Vector;
        const uint32_t asked = input.askedRank - (hasVectors && input.rank != 0 && input.askedRank > input.rank);
        Shape shape(std::clamp(std::max(input.rank, asked), 1U, ir::maxTensorRank - hasVectors));
        for (size_t axis = 0; axis < shape.size(); ++axis)
            shape[axis] = axis < input.rank || input.rank == 0 ? sizing_->length(input.dimensions[axis]) : 1;
        return shape;
    }

    Value inventContainer(const Input& input, const std::string& name) {
        const ir::Type& container = module_[containerOf(input)];
        inventsIrregularTensors_ |= !input.isOnePerThread;
        elementSizes_[name] = module_[container.element].size;
        Shape shape = shapes_->try_emplace(name, inventShape(input, container)).first->second;
        const bool holdsInput = input.isRead && !(isNamedAsOutput(name) && (input.isWritten || input.isAccumulated));
        if (!isNumeric(module_, container.element)) {
            if (holdsInput)
                result_.madeUpIndices.push_back(name);
            return callValue(holdsInput ? "rand" : "zeros", shape, written_.range);
        }
        const Leaf leaf = leavesOf(module_, container.element)[0];
        shape.insert(shape.end(), leaf.shape.begin(), leaf.shape.end());
        if (holdsInput)
            (isFloat(leaf.scalar) ? result_.madeUpReals : result_.madeUpIndices).push_back(name);
        if (holdsInput && isSignedInteger(leaf.scalar) && strategy_->integers == Integers::MinusOnes) {
            Value sizes = callValue("", shape, written_.range);
            sizes.kind = ValueKind::Tuple;
            return {
                ValueKind::Call, written_.range, "full", 0, 0, {std::move(sizes), integerValue(-1, written_.range)}};
        }
        if (!holdsInput || (isInteger(leaf.scalar) && strategy_->integers != Integers::Indices))
            return callValue("zeros", shape, written_.range);
        if (isFloat(leaf.scalar))
            return callValue("rand", shape, written_.range);
        const uint64_t range = leaf.scalar == Scalar::Bool
                                   ? 2
                                   : std::clamp<uint64_t>(sizing_->length(input.value), 1, largestOf(leaf.scalar));
        if (shape.size() == 1 && shape[0] <= range)
            return callValue("arange", shape, written_.range);
        shape.insert(shape.begin(), {0, range});
        return callValue("randint", shape, written_.range);
    }

    const ir::Module& module_;
    const ir::Entry& entry_;
    std::vector<Argument> arguments_;
    Usage usage_;
    const LaunchSyntax& written_;
    const ValueContext& context_;
    GivenValues given_;
    Shapes givenShapes_;
    Map<std::string, uint32_t> elementSizes_;
    bool inventsArguments_ = false;
    bool inventsIrregularTensors_ = false;

    const Strategy* strategy_ = nullptr;
    Shapes* shapes_ = nullptr;
    std::optional<Sizing> sizing_;
    std::vector<GivenPart> givenParts_;
    bool isNoting_ = false;
    Inference result_;
};

/// How much is wrong with a trial, where other values might do better.
size_t badness(const Diagnostics& findings) {
    size_t total = 0;
    for (const Diagnostic& finding : findings)
        if (finding.severity == Severity::Error && finding.code != Code::Unsupported)
            total |= finding.code == Code::TimeLimit     ? 8
                     : finding.code == Code::OutOfBounds ? 4
                     : finding.code == Code::NanProduced ? 1
                                                         : 2;
    return total;
}

std::string listed(std::span<const std::string> names) {
    constexpr size_t most = 6;
    return join(names.first(std::min(names.size(), most)), ", ",
                [](const std::string& name) { return concat('\'', name, '\''); }) +
           (names.size() > most ? concat(" and ", names.size() - most, " more") : "");
}

} // namespace

Inference infer(const ir::Module& module, uint32_t entry, const LaunchSyntax& written, const ValueContext& context,
                double seconds) {
    Completer completer(module, entry, written, context);
    std::optional<ReachMeter> meter;
    std::optional<Inference> best;
    size_t leastBadness = SIZE_MAX;
    Set<std::string> tried;
    for (const Strategy& strategy : strategies) {
        const auto start = std::chrono::steady_clock::now();
        Shapes shapes;
        for (int round = 0; round < maxGrowthRounds; ++round) {
            Inference candidate = completer.complete(strategy, shapes);
            if (!completer.needsTrial(candidate.launch))
                return candidate;
            if (!tried.insert(show(candidate.launch)).second)
                break;
            const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
            if (!meter)
                meter.emplace(module);
            const Trial trial =
                meter->measure(entry, candidate.launch, context, seconds / std::size(strategies) - spent.count());
            const size_t wrong = badness(trial.findings);
            // A fault that outlasts all growth is the kernel's own, and the smallest launch shows it best.
            if (wrong < leastBadness) {
                best = std::move(candidate);
                leastBadness = wrong;
            }
            if (wrong == 0)
                return std::move(*best);
            if (!completer.grow(shapes, trial))
                break;
        }
    }
    return std::move(*best);
}

void qualify(Diagnostics& findings, const Inference& inference) {
    for (Diagnostic& finding : findings) {
        constexpr Code steered[] = {Code::OutOfBounds,       Code::DataRace,   Code::UninitializedRead,
                                    Code::BarrierDivergence, Code::OnceReused, Code::MaxItersExceeded,
                                    Code::TimeLimit};
        const bool isNan = finding.code == Code::NanProduced;
        const std::vector<std::string>& madeUp =
            isNan && !inference.madeUpReals.empty() ? inference.madeUpReals : inference.madeUpIndices;
        const bool isSteered = isNan || std::ranges::find(steered, finding.code) != std::end(steered) ||
                               (finding.code == Code::WrongGradient && inference.usesWaves);
        if (madeUp.empty() || !isSteered)
            continue;
        if (finding.code != Code::TimeLimit)
            finding.severity = Severity::Warning;
        append(finding.message, "; the values of ", listed(madeUp),
               " were made up, so give real ones in an '@run' line");
    }
}

} // namespace slanglens::run
