#pragma once

// The two halves of the compiler: one for the whole program, and one for each function in it.

#include "cpu/layout.h"
#include "cpu/scalars.h"
#include "cpu/uniformity.h"

#include <map>

namespace slanglens::cpu {

/// A register for each leaf of a value.
using Registers = std::vector<Register>;

/// A function, compiled for one pattern of constant, uniform and varying arguments.
struct Routine {
    Label start;
    std::vector<Registers> parameters;
    Registers result;
};

class ProgramCompiler {
public:
    ProgramCompiler(const ir::Module& module, const ir::Launch& launch, const ir::LaunchOptions& options,
                    Program& program);

    void compileEntry();
    const Routine& routineFor(ir::FunctionId function, const std::vector<Registers>& arguments);

    /// These give the address of the memory.
    Register global(uint32_t index);
    Register newPrivate(ir::TypeId type, std::string_view name = {});

    /// ThreadIndex, BlockIndex, BlockSize or GridSize.
    Register place(ir::Op op, size_t axis);
    /// Leaves that `bytes` is too short for are zero.
    Registers constantsFrom(std::span<const std::byte> bytes, ir::TypeId type);
    const std::vector<Leaf>& leaves(ir::TypeId type);

    const ir::Module& module;
    const ir::LaunchOptions& options;
    Program& program;
    Linker linker;
    Register laneIndex;

private:
    Register addLocal(const Local& local);

    const ir::Launch& launch_;
    std::array<Register, 3> threadIndex_;
    std::array<Register, 3> blockIndex_;
    std::vector<Register> globals_;
    std::vector<std::vector<Leaf>> leaves_;
    std::map<std::vector<uint64_t>, Routine> routines_;
};

class FunctionCompiler {
public:
    FunctionCompiler(ProgramCompiler& owner, const ir::Function& function, const Routine& routine);

    /// The entry ends its threads where any other function returns.
    void compile(bool isEntry);

private:
    /// A pointer whose parts are not yet added up, since a step that accesses memory does that for nothing.
    struct Address {
        Register base;
        Register lanePart;
        Register guard;
        uint64_t offset = 0;
        RegionId region = 0;
    };

    /// For a pointer into a variable that lives in registers, these are the pointee's.
    struct Value {
        Registers leaves;
        std::optional<Address> address;
    };

    // Control flow
    void compileRegion(const ir::Region& region);
    void compileInstruction(ir::ValueId id);
    void compileIf(const ir::Instruction& instruction);
    void compileDivergentIf(Draft test, const ir::Region& first, const ir::Region& second);
    void compileBlock(ir::ValueId id);
    /// The frame in which the lanes of a Break or Return go to wait.
    uint32_t frameLeftBy(const ir::Instruction& exit) const;
    void compileExit(const ir::Instruction& exit);
    Registers compileCall(const ir::Instruction& call);
    uint32_t openFrame(Label whenIdle);
    void closeFrame(uint32_t frame);
    /// A step that may leave no lane active.
    void emitControl(Step step, Registers inputs = {});
    bool hasBarrier(const ir::Region& region) const;

    // Values
    Registers compileValue(const ir::Instruction& instruction);
    Registers compileArithmetic(const ir::Instruction& instruction);
    Register compileBitCast(const ir::Instruction& instruction);
    Registers compileWave(const ir::Instruction& instruction);
    Registers compileEffect(const ir::Instruction& instruction);
    void compileProbe(const ir::Instruction& probe);
    Registers compileAllocation(const ir::Instruction& instruction);
    Register pick(std::span<const Register> choices, ir::ValueId index, Scalar scalar);
    Registers registersOf(ir::ValueId value);
    Register registerOf(ir::ValueId value) { return registersOf(value)[0]; }
    Registers operandRegisters(const ir::Instruction& instruction);
    Registers memberOf(const Registers& aggregate, ir::TypeId type, uint64_t member) const;
    Scalar scalarOf(ir::ValueId value) const { return cpu::scalarOf(module_, function_[value].type); }
    ir::TypeId pointeeOf(ir::ValueId pointer) const { return module_[function_[pointer].type].element; }
    uint32_t newSite(const ir::Instruction& instruction);

    // Memory
    Value compileAddress(ir::ValueId id);
    Address compileIndexing(const ir::Instruction& instruction);
    Address addressOf(ir::ValueId pointer);
    Address addressIn(Register pointer);
    void addIndex(Address& address, ir::ValueId index, Register stride);
    Register sumOf(const Address& address);
    Draft accessDraft(Handler handler, const Address& address, Leaf leaf, uint32_t site, bool writes);
    void measureAccess(const ir::Instruction& access);
    Registers compileLoad(ir::ValueId id);
    void compileStore(const ir::Instruction& store);
    Register compileAtomic(const ir::Instruction& atomic);
    void compileUseOnce(const ir::Instruction& use);
    void clearPrivate(Register address);

    ProgramCompiler& owner_;
    const ir::Module& module_;
    const ir::Function& function_;
    const Routine& routine_;
    Linker& linker_;
    Uniformity uniformity_;
    Assembler code_;
    ScalarCode scalars_;
    std::vector<Value> values_;

    /// For each depth of nesting so far.
    std::vector<uint32_t> frames_;
    /// For each open frame, where to go when no lane is active.
    std::vector<Label> whenIdle_;
    Map<uint32_t, uint32_t> frameOfBlock_;
};

} // namespace slanglens::cpu
