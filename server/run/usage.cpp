#include "run/usage.h"

#include "base/map.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace slanglens::run {

using ir::Op;
using ir::TypeKind;

namespace {

/// A call is walked once for each place that makes it, so the walk needs a bound.
constexpr uint64_t maxSteps = 2'000'000;
constexpr int64_t maxHint = 1024;
/// A larger one is a mistake, such as -1 made unsigned.
constexpr int64_t maxConstantIndex = 1 << 16;

enum class Place : uint8_t { None, Thread, Block, BlockSize, BlockStart, Global };

/// What is known of a value. A pointer has the fact of what it points to.
struct Fact {
    Input* input = nullptr;
    /// It lies within the elements of `input`.
    bool isElement = false;
    bool isGradient = false;
    bool isShared = false;
    std::vector<Fact> members;

    /// It is the number of dimensions of this tensor.
    Input* rankOf = nullptr;
    std::optional<Symbol> symbol;
    std::optional<int64_t> constant;
    std::optional<Product> product;
    Place place = Place::None;
    uint32_t axis = 0;
    /// For BlockStart, the block size if it is a constant.
    uint32_t blockSize = 0;
};

/// `x / 32`, `x % 32`, or the same by bits, for the thread index along x.
bool splitsIntoWarps(Op op, const Fact& left, const Fact& right) {
    return left.place == Place::Thread && left.axis == 0 &&
           (((op == Op::Divide || op == Op::Remainder) && right.constant == int64_t{waveSize}) ||
            (op == Op::And && right.constant == int64_t{waveSize - 1}) ||
            (op == Op::ShiftRight && right.constant == std::countr_zero(waveSize)));
}

class Analyzer {
public:
    explicit Analyzer(const ir::Module& module) : module_(module) {
        for (AxisUsage& axis : usage_.axes)
            axis = {.thread = newSymbol(true), .block = newSymbol(true), .global = newSymbol(true)};
    }

    Usage analyze(uint32_t entry) {
        std::vector<Fact> parameters;
        for (const Argument& argument : argumentsOf(module_, entry)) {
            Input* input = usage_.arguments.emplace_back(newInput(argument.type));
            if (argument.global)
                globals_.emplace(argument.global.index, input);
            else
                parameters.push_back(factOf(input));
        }
        call(module_.entries[entry].function, std::move(parameters));
        for (const auto& [model, copy] : copies_) {
            model->rank = std::max(model->rank, copy->rank);
            // Copying a shape asks for every size, whether or not it is there.
            model->askedRank = 0;
        }
        return std::move(usage_);
    }

private:
    struct Frame {
        const ir::Function& function;
        std::vector<Fact> arguments;
        std::vector<Fact> facts;
        /// Of the innermost loop, while its first comparison is still to come.
        uint32_t maxIterations = 0;

        Fact& operator[](ir::ValueId value) { return facts[value.index]; }
    };

    Symbol newSymbol(bool isAnchored = false) {
        usage_.classes.push_back({isAnchored});
        return usage_.parents.emplace_back(static_cast<Symbol>(usage_.parents.size()));
    }

    Symbol symbolOf(Fact& fact) { return fact.symbol ? *fact.symbol : fact.symbol.emplace(newSymbol()); }
    SymbolClass& classOf(Symbol symbol) { return usage_.classes[usage_.representative(symbol)]; }

    void unite(Symbol first, Symbol second) {
        const SymbolClass a = classOf(first);
        const SymbolClass b = classOf(second);
        const auto [root, merged] = std::minmax({usage_.representative(first), usage_.representative(second)});
        usage_.parents[merged] = root;
        usage_.classes[root] = {a.isAnchored || b.isAnchored, std::max(a.atLeast, b.atLeast),
                                std::min(a.atMost, b.atMost), std::max(a.hint, b.hint)};
    }

    void limit(Fact& index, uint64_t length) {
        SymbolClass& found = classOf(symbolOf(index));
        found.atMost = std::min(found.atMost, length);
    }

    bool isIntegerType(ir::TypeId type) const {
        return module_[type].kind == TypeKind::Scalar && isInteger(module_[type].scalar);
    }

    Input* newInput(ir::TypeId id) {
        const ir::Type& type = module_[id];
        Input& input = usage_.inputs.emplace_back(Input{.type = id, .value = newSymbol(true)});
        for (Symbol& dimension : input.dimensions)
            dimension = newSymbol();
        if (type.role != ir::StructRole::DiffTensor)
            for (uint32_t i = 0; i < (type.kind == TypeKind::Array ? 1 : module_.memberCount(id)); ++i)
                input.members.push_back(newInput(module_.memberType(id, i)));
        return &input;
    }

    Fact factOf(Input* input) const {
        if (!isIntegerType(input->type))
            return {.input = input, .isElement = module_[input->type].kind == TypeKind::Pointer};
        return {.input = input, .symbol = input->value, .product = Product{{input->value}}};
    }

    Fact member(const Fact& whole, ir::TypeId type, uint64_t index) const {
        if (index < whole.members.size())
            return whole.members[index];
        if (!whole.input)
            return {.isShared = whole.isShared};
        if (!whole.isElement && !whole.input->members.empty())
            return factOf(whole.input->members[std::min<size_t>(index, whole.input->members.size() - 1)]);
        const ir::Type& aggregate = module_[module_[type].kind == TypeKind::Pointer ? module_[type].element : type];
        Fact part = whole;
        part.isGradient |= aggregate.role == ir::StructRole::DiffTensor && index == 1;
        return part;
    }

    Fact call(ir::FunctionId callee, std::vector<Fact> arguments) {
        if (steps_ > maxSteps)
            return {};
        const ir::Function& function = module_[callee];
        Frame frame{function, std::move(arguments), std::vector<Fact>(function.instructions.size())};
        walk(frame, function.body);
        const bool returnsValue = !function.body.empty() && function[function.body.back()].op == Op::Return;
        return returnsValue ? frame[function.body.back()] : Fact{};
    }

    void walk(Frame& frame, const ir::Region& region) {
        for (const ir::ValueId value : region) {
            const ir::Instruction& instruction = frame.function[value];
            ++steps_;
            frame[value] = visit(frame, instruction);
            for (const ir::Region& inner : instruction.regions)
                walk(frame, inner);
        }
    }

    static std::vector<Fact> factsOf(Frame& frame, std::span<const ir::ValueId> values) {
        std::vector<Fact> facts;
        for (const ir::ValueId value : values)
            facts.push_back(frame[value]);
        return facts;
    }

    Fact visit(Frame& frame, const ir::Instruction& instruction) {
        const std::span operands(instruction.operands);
        usage_.countsWarpsAlongX |=
            operands.size() == 2 && splitsIntoWarps(instruction.op, frame[operands[0]], frame[operands[1]]);
        switch (instruction.op) {
        case Op::Parameter: return frame.arguments[instruction.immediate];
        case Op::Constant:
        case Op::Zero: return constant(instruction);
        case Op::GlobalAddress: return global({static_cast<uint32_t>(instruction.immediate)});
        case Op::Variable: return {.symbol = newSymbol()};
        case Op::Construct: return {.members = factsOf(frame, operands)};
        case Op::Extract:
        case Op::MemberAddress:
            return member(frame[operands[0]], frame.function[operands[0]].type, instruction.immediate);
        case Op::ElementAddress: return element(frame, instruction);
        case Op::Select: return isPlainData(module_, instruction.type) ? Fact{} : frame[operands[1]];
        case Op::Convert: return isIntegerType(instruction.type) ? sameAs(frame[operands[0]]) : Fact{};
        case Op::Detach:
        case Op::BitCast: return sameAs(frame[operands[0]]);
        case Op::Return: return operands.empty() ? Fact{} : frame[operands[0]];
        case Op::Offset:
        case Op::TensorData:
        case Op::TensorAddress:
        case Op::BufferAddress: return address(frame, instruction);
        case Op::TensorSize:
        case Op::TensorStride:
        case Op::BufferCount: return size(frame, instruction);
        case Op::TensorRank: return {.rankOf = frame[operands[0]].input};
        case Op::AllocateTensor: return allocation(frame, instruction);
        case Op::Load: return load(frame[operands[0]], instruction.type);
        case Op::Store: store(frame, operands[0], frame[operands[1]]); return {};
        case Op::Less:
        case Op::LessEqual: order(frame, instruction); return {};
        case Op::Equal:
        case Op::NotEqual: equate(frame[operands[0]], frame[operands[1]]); return {};
        case Op::Add: return sum(frame[operands[0]], frame[operands[1]]);
        case Op::Multiply: return multiple(frame[operands[0]], frame[operands[1]]);
        case Op::Divide: return quotient(frame[operands[0]], frame[operands[1]]);
        case Op::ThreadIndex:
        case Op::BlockIndex:
        case Op::BlockSize: return place(instruction.op, frame[operands[0]]);
        case Op::Loop:
            frame.maxIterations = std::bit_cast<ir::LoopHints>(instruction.immediate).maxIterations;
            return {};
        case Op::Call: return call({static_cast<uint32_t>(instruction.immediate)}, factsOf(frame, operands));
        case Op::Dispatch:
            // The library's own kernels, such as that of fillZero, take any shape and so say nothing of it.
            if (module_[instruction.origin].isLibrary)
                return {};
            return call(module_.entries[instruction.immediate].function, factsOf(frame, operands.subspan(6)));
        default: return other(frame, instruction);
        }
    }

    Fact other(Frame& frame, const ir::Instruction& instruction) {
        const ir::OpGroup group = ir::opGroup(instruction.op);
        usage_.usesWaves |=
            instruction.op == Op::LaneIndex || (group == ir::OpGroup::Cooperative && instruction.op != Op::Barrier);
        if (group == ir::OpGroup::Atomic)
            if (const Fact& target = frame[instruction.operands[0]]; target.isElement && !target.isGradient)
                target.input->isAccumulated = true;
        // A rank stays one when a vector's dimension is taken from it.
        return {.rankOf = group == ir::OpGroup::Arithmetic ? frame[instruction.operands[0]].rankOf : nullptr};
    }

    Fact sameAs(Fact& fact) {
        symbolOf(fact);
        return fact;
    }

    Fact constant(const ir::Instruction& instruction) const {
        if (!isIntegerType(instruction.type))
            return {};
        return {.constant = wrapInteger(module_[instruction.type].scalar, static_cast<int64_t>(instruction.immediate))};
    }

    Fact global(ir::GlobalId id) {
        const auto found = globals_.find(id.index);
        if (found == globals_.end())
            return {.isShared = module_[id].storage == ir::Storage::Shared};
        found->second->isUsed = true;
        return factOf(found->second);
    }

    static bool isArgument(const Fact& fact) { return fact.input && fact.product; }

    Fact element(Frame& frame, const ir::Instruction& instruction) {
        const ir::TypeId pointer = frame.function[instruction.operands[0]].type;
        const uint32_t length = module_[module_[pointer].element].count;
        const Fact& array = frame[instruction.operands[0]];
        Fact& index = frame[instruction.operands[1]];
        if (isArgument(index))
            index.input->isIndex = true;
        else if (!index.constant)
            limit(index, length);
        if (array.isShared && !index.constant)
            usage_.sharedLength = std::max(usage_.sharedLength, length);
        return member(array, pointer, 0);
    }

    Fact address(Frame& frame, const ir::Instruction& instruction) {
        const Fact& container = frame[instruction.operands[0]];
        Input* input = container.input;
        if (!input)
            return {};
        const bool countsElements =
            instruction.op == Op::TensorAddress || (module_[input->type].kind != TypeKind::Tensor &&
                                                    module_[input->type].element == module_[instruction.type].element);
        for (uint32_t axis = 0; countsElements && axis + 1 < instruction.operands.size(); ++axis) {
            Fact& index = frame[instruction.operands[axis + 1]];
            input->rank = std::max(input->rank, axis + 1);
            SymbolClass& dimension = classOf(input->dimensions[axis]);
            if (index.constant)
                dimension.atLeast =
                    std::max<int64_t>(dimension.atLeast, *index.constant < maxConstantIndex ? *index.constant + 1 : 0);
            else if (isArgument(index))
                index.input->isIndex = true;
            else
                unite(input->dimensions[axis], symbolOf(index));
            input->isOnePerThread &= index.constant || index.place == Place::Global;
        }
        input->isOnePerThread &= countsElements;
        return {.input = input, .isElement = true, .isGradient = container.isGradient};
    }

    Fact size(Frame& frame, const ir::Instruction& instruction) {
        Input* input = frame[instruction.operands[0]].input;
        const int64_t axis =
            instruction.op == Op::BufferCount ? 0 : frame[instruction.operands[1]].constant.value_or(-1);
        if (!input || axis < 0 || axis >= ir::maxTensorRank)
            return {};
        const auto dimension = static_cast<uint32_t>(axis);
        input->askedRank = std::max(input->askedRank, dimension + 1);
        if (instruction.op == Op::TensorStride)
            return {};
        classOf(input->dimensions[dimension]).isAnchored = true;
        return {.symbol = input->dimensions[dimension], .product = Product{{input->dimensions[dimension]}}};
    }

    /// What a host function allocates is no argument, but ties together the sizes that it is made from.
    Fact allocation(Frame& frame, const ir::Instruction& instruction) {
        Input* tensor = newInput(instruction.type);
        for (uint32_t axis = 0; axis < ir::maxTensorRank; ++axis)
            if (Fact& size = frame[instruction.operands[axis + 1]]; size.product)
                unite(tensor->dimensions[axis], symbolOf(size));
        if (Input* model = frame[instruction.operands[0]].rankOf)
            copies_.emplace_back(model, tensor);
        return {.input = tensor};
    }

    Fact load(const Fact& pointer, ir::TypeId type) const {
        // Loading a pointer argument itself, as from a global, reads none of its elements.
        if (!pointer.isElement || (module_[type].kind == TypeKind::Pointer && type == pointer.input->type))
            return pointer;
        pointer.input->isRead |= !pointer.isGradient;
        return isIntegerType(type) ? Fact{.symbol = pointer.input->value} : Fact{};
    }

    /// The fact of a variable or of a member of one; null for other addresses.
    static Fact* variableAt(Frame& frame, ir::ValueId pointer) {
        const ir::Instruction& instruction = frame.function[pointer];
        if (instruction.op == Op::Variable)
            return &frame[pointer];
        Fact* whole = instruction.op == Op::MemberAddress ? variableAt(frame, instruction.operands[0]) : nullptr;
        if (!whole)
            return nullptr;
        whole->members.resize(std::max<size_t>(whole->members.size(), instruction.immediate + 1));
        return &whole->members[instruction.immediate];
    }

    void store(Frame& frame, ir::ValueId pointer, Fact value) const {
        if (const Fact& target = frame[pointer]; target.isElement)
            target.input->isWritten |= !target.isGradient;
        else if (!isPlainData(module_, module_[frame.function[pointer].type].element))
            if (Fact* variable = variableAt(frame, pointer))
                *variable = std::move(value);
    }

    void order(Frame& frame, const ir::Instruction& comparison) {
        if (!isIntegerType(frame.function[comparison.operands[0]].type))
            return;
        Fact& left = frame[comparison.operands[0]];
        Fact& right = frame[comparison.operands[1]];
        const uint32_t maxIterations = std::exchange(frame.maxIterations, 0);
        if (left.constant || right.constant) {
            Fact& index = left.constant ? right : left;
            const bool isInclusive = (comparison.op == Op::LessEqual) == right.constant.has_value();
            const int64_t length = std::min(left.constant ? *left.constant : *right.constant, maxHint) + isInclusive;
            if (!index.product && length > 1 && length <= maxHint)
                classOf(symbolOf(index)).hint = std::max<uint64_t>(classOf(symbolOf(index)).hint, length);
            return;
        }
        for (const auto& [index, bound] : {std::pair(&left, &right), std::pair(&right, &left)})
            if (index->place == Place::Global && bound->product && !usage_.axes[index->axis].bound)
                usage_.axes[index->axis].bound = bound->product;
        if (classOf(symbolOf(left)).isAnchored || classOf(symbolOf(right)).isAnchored)
            unite(symbolOf(left), symbolOf(right));
        if (maxIterations != 0)
            limit(left, maxIterations);
    }

    void equate(Fact& left, Fact& right) {
        if (left.product && right.product)
            unite(symbolOf(left), symbolOf(right));
        else if (isArgument(left) && !left.input->comparedWith && right.constant > 0)
            left.input->comparedWith = right.constant;
    }

    Fact place(Op op, const Fact& axisFact) {
        const auto index = static_cast<uint32_t>(std::clamp<int64_t>(axisFact.constant.value_or(0), 0, 2));
        AxisUsage& axis = usage_.axes[index];
        if (op == Op::BlockSize)
            return {.place = Place::BlockSize, .axis = index};
        const bool isThread = op == Op::ThreadIndex;
        (isThread ? axis.usesThread : axis.usesBlock) = true;
        return {.symbol = isThread ? axis.thread : axis.block,
                .place = isThread ? Place::Thread : Place::Block,
                .axis = index};
    }

    Fact sum(const Fact& left, const Fact& right) {
        const bool isThreadFirst = left.place == Place::Thread;
        const Fact& thread = isThreadFirst ? left : right;
        const Fact& start = isThreadFirst ? right : left;
        if (thread.place != Place::Thread || (start.place != Place::BlockStart && start.place != Place::Block) ||
            thread.axis != start.axis)
            return {};
        AxisUsage& axis = usage_.axes[thread.axis];
        axis.usesGlobal = true;
        axis.fixedBlock = start.place == Place::Block ? 1 : start.blockSize;
        return {.symbol = axis.global, .place = Place::Global, .axis = thread.axis};
    }

    static Fact multiple(const Fact& left, const Fact& right) {
        if (right.place == Place::Block && left.place != Place::Block)
            return multiple(right, left);
        const int64_t constant = left.constant.value_or(right.constant.value_or(0));
        if (left.place == Place::Block &&
            ((right.place == Place::BlockSize && left.axis == right.axis) || constant > 0))
            return {.place = Place::BlockStart,
                    .axis = left.axis,
                    .blockSize = static_cast<uint32_t>(std::min(constant, maxHint))};
        if (!(left.product && right.product) && !(constant > 0 && (left.product || right.product)))
            return {};
        Product product{.scale = constant > 0 ? static_cast<double>(constant) : 1};
        for (const Fact* side : {&left, &right}) {
            if (side->product) {
                product.factors.insert(product.factors.end(), side->product->factors.begin(),
                                       side->product->factors.end());
                product.scale *= side->product->scale;
            }
        }
        return product.factors.size() <= ir::maxTensorRank ? Fact{.product = std::move(product)} : Fact{};
    }

    static Fact quotient(const Fact& left, const Fact& right) {
        if (!left.product || right.constant.value_or(0) <= 0)
            return {};
        return {.product = Product{left.product->factors, left.product->scale / static_cast<double>(*right.constant)}};
    }

    const ir::Module& module_;
    Usage usage_;
    Map<uint32_t, Input*> globals_;
    /// Tensors allocated in the shape of another, each after its model.
    std::vector<std::pair<Input*, const Input*>> copies_;
    uint64_t steps_ = 0;
};

} // namespace

Symbol Usage::representative(Symbol symbol) const {
    while (parents[symbol] != symbol)
        symbol = parents[symbol];
    return symbol;
}

Usage analyzeUsage(const ir::Module& module, uint32_t entry) { return Analyzer(module).analyze(entry); }

} // namespace slanglens::run
