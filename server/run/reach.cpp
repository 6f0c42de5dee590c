#include "run/reach.h"

#include "run/device.h"
#include "run/program.h"

#include <algorithm>

namespace slanglens::run {

using ir::Op;
using ir::ValueId;

namespace {

constexpr std::string_view tableName = "$reach";
/// A row for each allocation, by the high bits of its addresses. The last row takes all other addresses.
constexpr uint64_t rowCount = 1024;
constexpr uint64_t byteColumn = ir::maxTensorRank;
constexpr uint64_t columnCount = byteColumn + 1;

constexpr ir::TypeId cellType = ir::Module::scalarType(Scalar::I32);
constexpr ir::TypeId addressType = ir::Module::scalarType(Scalar::U64);

/// After each indexing instruction, adds an atomic maximum into the table. A negative index counts for nothing.
class Recorder {
public:
    Recorder(ir::Module& module, ir::Function& function, ir::GlobalId table)
        : module_(module), function_(function), table_(table) {}

    ir::Region rewrite(const ir::Region& region) {
        ir::Region rewritten;
        for (const ValueId value : region) {
            for (size_t i = 0; i < function_[value].regions.size(); ++i) {
                ir::Region inner = rewrite(ir::Region(function_[value].regions[i]));
                function_[value].regions[i] = std::move(inner);
            }
            rewritten.push_back(value);
            region_ = &rewritten;
            record(value);
        }
        return rewritten;
    }

private:
    ValueId emit(Op op, ir::TypeId type, std::vector<ValueId> operands, uint64_t immediate = 0) {
        function_.instructions.push_back(
            {.op = op, .type = type, .origin = origin_, .immediate = immediate, .operands = std::move(operands)});
        return region_->emplace_back(static_cast<uint32_t>(function_.instructions.size() - 1));
    }

    ValueId apply(Op op, ValueId value, uint64_t constant) {
        const ir::TypeId type = function_[value].type;
        return emit(op, type, {value, emit(Op::Constant, type, {}, constant)});
    }

    void note(ValueId pointer, uint64_t column, ValueId start, uint64_t length) {
        const ValueId allocation =
            apply(Op::ShiftRight, emit(Op::Convert, addressType, {pointer}), ir::allocationShift);
        const ValueId row = apply(Op::Min, allocation, rowCount - 1);
        const ValueId cell = apply(Op::Add, apply(Op::Multiply, row, columnCount), column);
        const ir::TypeId tableType = module_[table_].type;
        const ValueId table =
            emit(Op::Load, tableType, {emit(Op::GlobalAddress, module_.pointerTo(tableType), {}, table_.index)});
        const ValueId address = emit(Op::BufferAddress, module_.pointerTo(cellType), {table, cell});
        emit(Op::AtomicMax, cellType, {address, apply(Op::Add, emit(Op::Convert, cellType, {start}), length)});
    }

    void record(ValueId value) {
        const Op op = function_[value].op;
        if (op != Op::TensorAddress && op != Op::BufferAddress && op != Op::Offset)
            return;
        const ir::Instruction address = function_[value];
        const uint32_t accessSize = module_[module_[address.type].element].size;
        origin_ = address.origin;
        if (op == Op::Offset)
            return note(value, byteColumn, emit(Op::Convert, addressType, {value}), accessSize);
        if (op == Op::BufferAddress) {
            const bool countsBytes = module_[module_[function_[address.operands[0]].type].element].size == 1;
            const ValueId first = emit(op, address.type, {address.operands[0], emit(Op::Constant, cellType, {})});
            return note(first, 0, address.operands[1], countsBytes ? accessSize : 1);
        }
        const ValueId data = emit(Op::TensorData, address.type, {address.operands[0]});
        for (size_t axis = 0; axis + 1 < address.operands.size(); ++axis)
            note(data, axis, address.operands[axis + 1], 1);
    }

    ir::Module& module_;
    ir::Function& function_;
    ir::GlobalId table_;
    ir::Region* region_ = nullptr;
    ir::OriginId origin_;
};

} // namespace

ReachMeter::ReachMeter(ir::Module module) : module_(withChecks(std::move(module))) {
    const ir::TypeId tableType = module_.derivedType(ir::TypeKind::Buffer, cellType);
    const ir::GlobalId table = module_.addGlobal({std::string(tableName), tableType, ir::Storage::Uniform});
    for (ir::Function& function : module_.functions)
        function.body = Recorder(module_, function, table).rewrite(function.body);
}

Trial ReachMeter::measure(uint32_t entry, LaunchSyntax launch, const ValueContext& context, double seconds) const {
    launch.arguments.set(std::string(tableName), callValue("zeros", Shape{rowCount * columnCount}, launch.range));
    Binding binding = bind(module_, entry, launch, context);
    const size_t bound = binding.memory.size() - 1;
    Trial trial{execute(module_, binding, {}, {.seconds = seconds}).findings};

    const View table{
        Scalar::I32, {rowCount * columnCount}, {byteSize(Scalar::I32)}, binding.memory[bound].bytes.data()};
    for (size_t allocation = 0; allocation < std::min<size_t>(bound, rowCount - 2); ++allocation) {
        const std::string& name = binding.memory[allocation].name;
        Reach& reach =
            trial.reaches[name.substr(0, name.size() - (name.ends_with(gradientSuffix) ? gradientSuffix.size() : 0))];
        for (uint64_t column = 0; column < columnCount; ++column) {
            uint64_t& length = column == byteColumn ? reach.bytes : reach.lengths[column];
            length = std::max<uint64_t>(length, table.integer((allocation + 1) * columnCount + column));
        }
    }
    return trial;
}

} // namespace slanglens::run
