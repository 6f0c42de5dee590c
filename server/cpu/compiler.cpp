#include "cpu/compiler.h"

#include "base/text.h"
#include "cpu/function_compiler.h"
#include "ir/analysis.h"

namespace slanglens::cpu {
namespace {

using ir::Op;

constexpr uint32_t maxBlockThreads = maxWarps * warpSize;
/// Enough to make a step's dispatch cheap, and few enough to keep registers in the first-level cache.
constexpr uint32_t preferredLanes = 256;
constexpr uint64_t maxValueLeaves = 1U << 20;
constexpr uint64_t maxSharedBytes = 16U << 20;

Cooperation cooperationOf(const ir::Module& module, ir::FunctionId entry) {
    Cooperation found;
    for (const ir::FunctionId id : calleesFirst(module, {{entry}})) {
        forEachInstruction(module[id], module[id].body, [&](ir::ValueId, const ir::Instruction& instruction) {
            found.usesBarriers |= instruction.op == Op::Barrier;
            found.usesFences |= instruction.op == Op::Fence;
            found.usesWaves |= opGroup(instruction.op) == ir::OpGroup::Cooperative && instruction.op != Op::Barrier;
            found.usesBlock |= instruction.op == Op::Barrier || instruction.op == Op::Fence ||
                               (instruction.op == Op::GlobalAddress &&
                                module.globals[instruction.immediate].storage == ir::Storage::Shared);
        });
    }
    return found;
}

double volumeOf(const ir::Dim3& extent) { return static_cast<double>(extent[0]) * extent[1] * extent[2]; }

GangShape shapeOf(const Cooperation& cooperation, const ir::Launch& launch, const ir::LaunchOptions& options) {
    if (volumeOf(launch.block) == 0 || volumeOf(launch.block) > maxBlockThreads)
        throw Refusal{{Code::InvalidLaunch,
                       {},
                       concat("a block has from 1 to ", maxBlockThreads, " threads, but this one is ", launch.block[0],
                              " x ", launch.block[1], " x ", launch.block[2])}};
    if (volumeOf(launch.grid) > 0x1p53)
        throw Refusal{{Code::InvalidLaunch, {}, "the grid has too many blocks to count"}};
    GangShape shape;
    shape.blockCount = static_cast<uint64_t>(volumeOf(launch.grid));
    shape.threadsPerBlock = static_cast<uint32_t>(volumeOf(launch.block));
    const uint32_t unit = cooperation.usesWaves || cooperation.usesBarriers || options.measureCosts ? warpSize : 1;
    shape.lanesPerBlock = (shape.threadsPerBlock + unit - 1) / unit * unit;
    if (!cooperation.usesBlock)
        shape.blocksPerGang = static_cast<uint32_t>(
            std::max<uint64_t>(std::min<uint64_t>(preferredLanes / shape.lanesPerBlock, shape.blockCount), 1));
    return shape;
}

/// Appends whether each leaf of the type belongs to a tensor or a buffer.
void findViewLeaves(const ir::Module& module, ir::TypeId type, std::vector<bool>& isView) {
    const ir::TypeKind kind = module[type].kind;
    if (kind != ir::TypeKind::Struct && kind != ir::TypeKind::Array) {
        isView.insert(isView.end(), registerCount(module, type),
                      kind == ir::TypeKind::Tensor || kind == ir::TypeKind::Buffer);
        return;
    }
    for (uint32_t member = 0; member < module.memberCount(type); ++member)
        findViewLeaves(module, module.memberType(type, member), isView);
}

} // namespace

ProgramCompiler::ProgramCompiler(const ir::Module& module, const ir::Launch& launch, const ir::LaunchOptions& options,
                                 Program& program)
    : module(module), options(options), program(program), linker(program),
      laneIndex(linker.pinned(Width::Word, Spread::Varying)), launch_(launch), globals_(module.globals.size()),
      leaves_(module.types.size()) {
    program.laneIndex = *linker[laneIndex].place;
    for (size_t axis = 0; axis < 3; ++axis) {
        threadIndex_[axis] = linker.pinned(Width::Word, Spread::Varying);
        program.threadIndex[axis] = *linker[threadIndex_[axis]].place;
        blockIndex_[axis] =
            linker.pinned(Width::Word, program.shape.blocksPerGang > 1 ? Spread::Varying : Spread::Uniform);
        program.blockIndex[axis] = *linker[blockIndex_[axis]].place;
    }
    addLocal({}); // guardedRegion
}

void ProgramCompiler::compileEntry() {
    const ir::Function& entry = module[module.entries[launch_.entry].function];
    Routine routine{.start = linker.newLabel()};
    for (size_t index = 0; index < entry.parameters.size(); ++index)
        routine.parameters.push_back(constantsFrom(launch_.arguments[index], entry.parameters[index].type));
    FunctionCompiler(*this, entry, routine).compile(true);
    linker.finish(routine.start);
}

const Routine& ProgramCompiler::routineFor(ir::FunctionId id, const std::vector<Registers>& arguments) {
    const ir::Function& function = module[id];
    // A program has few tensors, so a copy of the function for each is cheap. Other constants would make too many.
    std::vector<bool> isView;
    for (const ir::Parameter& parameter : function.parameters)
        findViewLeaves(module, parameter.type, isView);
    std::vector<RegisterInfo> leaves;
    std::vector<uint64_t> key = {id.index};
    for (const Registers& argument : arguments) {
        for (const Register value : argument) {
            const RegisterInfo& given = linker[value];
            RegisterInfo leaf{.width = given.width, .spread = std::max(given.spread, Spread::Uniform)};
            if (given.spread == Spread::Constant && isView[leaves.size()])
                leaf = given;
            // The sanitizer ignores private memory, so one copy serves for all of it.
            const Local* local = program.localAt(given.region);
            leaf.region = local && local->storage == ir::Storage::Private ? guardedRegion : given.region;
            key.insert(key.end(), {static_cast<uint64_t>(leaf.spread), leaf.bits, leaf.region});
            leaves.push_back(leaf);
        }
    }
    const auto [known, isNew] = routines_.try_emplace(std::move(key));
    Routine& routine = known->second;
    if (!isNew)
        return routine;
    routine.start = linker.newLabel();
    auto leaf = leaves.begin();
    for (const Registers& argument : arguments) {
        for (Register& value : routine.parameters.emplace_back(argument.size())) {
            if (leaf->spread == Spread::Constant) {
                value = linker.constant(leaf->width, leaf->bits);
            } else {
                value = linker.pinned(leaf->width, leaf->spread);
                linker[value].region = leaf->region;
            }
            ++leaf;
        }
    }
    for (const Leaf result : this->leaves(function.result))
        routine.result.push_back(linker.pinned(widthOf(result.scalar), Spread::Varying));
    FunctionCompiler(*this, function, routine).compile(false);
    return routine;
}

Register ProgramCompiler::addLocal(const Local& local) {
    program.locals.push_back(local);
    return linker.constant(Width::Wide, addressOf(firstLocalRegion + static_cast<RegionId>(program.locals.size() - 1)));
}

Register ProgramCompiler::newPrivate(ir::TypeId type, std::string_view name) {
    const uint64_t words = (uint64_t{module[type].size} + 3) / 4;
    return addLocal({ir::Storage::Private, name, type, linker.reserve(words * program.shape.warps() * sizeof(Row))});
}

Register ProgramCompiler::global(uint32_t index) {
    if (globals_[index])
        return globals_[index];
    const ir::Global& global = module.globals[index];
    if (global.storage == ir::Storage::Private)
        return globals_[index] = newPrivate(global.type, global.name);
    Local local{global.storage, global.name, global.type, program.sharedBytes, global.bytes};
    if (global.storage == ir::Storage::Uniform && index < launch_.uniforms.size())
        local.bytes = launch_.uniforms[index];
    if (global.storage == ir::Storage::Shared) {
        const uint64_t end = (uint64_t{program.sharedBytes} + module[global.type].size + 15) / 16 * 16;
        if (end > maxSharedBytes)
            throw Refusal{{Code::LimitExceeded, module.userRange(global.origin),
                           concat("a block can have at most ", maxSharedBytes >> 20, " MiB of shared memory")}};
        program.sharedBytes = static_cast<uint32_t>(end);
    }
    return globals_[index] = addLocal(local);
}

Register ProgramCompiler::place(Op op, size_t axis) {
    const uint32_t extent = (op == Op::ThreadIndex || op == Op::BlockSize ? launch_.block : launch_.grid)[axis];
    if (op == Op::BlockSize || op == Op::GridSize)
        return linker.constant(Width::Word, extent);
    if (extent == 1)
        return linker.constant(Width::Word, 0);
    return op == Op::ThreadIndex ? threadIndex_[axis] : blockIndex_[axis];
}

Registers ProgramCompiler::constantsFrom(std::span<const std::byte> bytes, ir::TypeId type) {
    Registers constants;
    for (const Leaf leaf : leaves(type)) {
        const bool isGiven = leaf.offset + byteSize(leaf.scalar) <= bytes.size();
        const uint64_t bits = isGiven ? loadBits(&bytes[leaf.offset], leaf.scalar) : 0;
        constants.push_back(linker.constant(widthOf(leaf.scalar), leaf.scalar == Scalar::Bool ? bits != 0 : bits));
    }
    return constants;
}

const std::vector<Leaf>& ProgramCompiler::leaves(ir::TypeId type) {
    std::vector<Leaf>& known = leaves_[type.index];
    if (known.empty()) {
        if (registerCount(module, type) > maxValueLeaves)
            throw Refusal{{Code::LimitExceeded,
                           {},
                           concat("a value with more than ", maxValueLeaves, " scalars is copied as a whole")}};
        known = leavesOf(module, type);
    }
    return known;
}

Program compile(const ir::Module& module, const ir::Launch& launch, const ir::LaunchOptions& options) {
    const ir::Function& entry = module[module.entries[launch.entry].function];
    Program program{cooperationOf(module, module.entries[launch.entry].function)};
    try {
        program.shape = shapeOf(program.cooperation, launch, options);
        ProgramCompiler(module, launch, options, program).compileEntry();
    } catch (Refusal& refusal) {
        if (!refusal.reason.range.file)
            refusal.reason.range = module.userRange(entry.origin);
        throw;
    }
    return program;
}

} // namespace slanglens::cpu
