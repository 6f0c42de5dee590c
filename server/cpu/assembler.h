#pragma once

// Builds steps over virtual registers. It folds constants, shares equal computations and moves them out of loops.

#include "cpu/arithmetic.h"
#include "cpu/strand.h"

#include <optional>

namespace slanglens::cpu {

using Register = ir::Id<struct RegisterInfo>;
using Label = ir::Id<struct LabelTag>;

/// How much a value differs between lanes and over time.
enum class Spread : uint8_t { Constant, Uniform, Varying };

struct RegisterInfo {
    Width width = Width::Word;
    Spread spread = Spread::Uniform;
    /// Of a constant.
    uint64_t bits = 0;
    /// The region that it points into, or 0 if that is not known.
    RegionId region = 0;
    /// How many loops are around the step that sets it.
    uint32_t loopDepth = 0;
    /// Set from the start for a register that outlives any one function's steps.
    std::optional<Operand> place;
};

/// A step before its registers and jumps have places.
struct Draft {
    enum class Role : uint8_t {
        Effect,
        Value,  ///< dropped if nothing uses `out`
        Read,   ///< a Value that copies a variable, and is dropped too if the variable will do instead
        Assign, ///< changes the variable `out`
        Label,
        LoopBegin,
        LoopEnd,
    };

    Step step;
    Role role = Role::Effect;
    Register out;
    std::vector<Register> in;
    /// Whether `in` goes to the step's Site.
    bool hasSiteOperands = false;
    Label label;
};

/// What the functions of a program share: the register file, and the steps made so far.
class Linker {
public:
    explicit Linker(Program& program);

    RegisterInfo& operator[](Register value) { return registers_[value.index]; }
    Program& program() const { return program_; }

    Register newRegister(Width width, Spread spread);
    /// A register with a place of its own.
    Register pinned(Width width, Spread spread);
    Register constant(Width width, uint64_t bits);
    /// The result of an operation on constants.
    Register fold(Operation operation, Width width, std::span<const Register> inputs);
    /// Room in the register file.
    uint32_t reserve(uint64_t bytes);

    Label newLabel();
    /// Gives a function's registers their places, and appends its steps.
    void add(std::vector<Draft> drafts);
    void finish(Label start);

private:
    uint32_t bytesOf(const RegisterInfo& info) const;
    Operand operandAt(uint32_t offset, const RegisterInfo& info) const;
    void append(const Draft& draft);

    Program& program_;
    std::vector<RegisterInfo> registers_;
    std::array<Map<uint64_t, Register>, 3> constants_;
    std::vector<uint32_t> labelPositions_;
    std::vector<std::pair<uint32_t, Label>> jumps_;
    Strand scratch_;
};

/// The steps of one function.
class Assembler {
public:
    explicit Assembler(Linker& linker) : linker_(linker), levels_(1), scopes_(1) {}

    Linker& linker() const { return linker_; }
    Spread spreadOf(Register value) const { return linker_[value].spread; }
    std::optional<uint64_t> constantOf(Register value) const;
    /// The spread of what is computed from these.
    Spread spreadOf(std::span<const Register> inputs) const;

    /// A function of its inputs alone.
    Register compute(Operation operation, Width width, std::vector<Register> inputs);
    /// A step that must stay where it is, and its result.
    Register produce(Draft draft, Width width, Spread spread);
    void emit(Draft draft) { levels_.back().drafts.push_back(std::move(draft)); }
    void place(Label label) { emit({.role = Draft::Role::Label, .label = label}); }

    /// Starts as zero.
    Register variable(Width width, Spread spread);
    Register read(Register variable);
    void assign(Register variable, Register value);

    /// What is computed in a scope is not known outside it.
    void beginScope() { scopes_.emplace_back(); }
    void endScope();
    void beginLoop();
    void endLoop();

    void finish() { linker_.add(std::move(levels_[0].drafts)); }

private:
    struct Computation {
        Handler run;
        std::array<Register, 4> inputs;
        bool operator==(const Computation&) const = default;
    };
    struct Hash {
        uint64_t operator()(const Computation& computation) const {
            return std::hash<std::string_view>()({reinterpret_cast<const char*>(&computation), sizeof computation});
        }
    };
    /// The steps of the function's body, or of an open loop.
    struct Level {
        std::vector<Draft> drafts;
        /// The scope that holds the loop which is open inside this level.
        size_t scope = 0;
    };

    Linker& linker_;
    std::vector<Level> levels_;
    Map<Computation, Register, Hash> known_;
    std::vector<std::vector<Computation>> scopes_;
};

} // namespace slanglens::cpu
