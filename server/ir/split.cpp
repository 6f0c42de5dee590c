#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "ir/rewriter.h"
#include "ir/simplify.h"

namespace slanglens::ir {
namespace {

/// A longer array stays in memory, since each copy of it would cost an instruction for every element.
constexpr uint64_t maxArrayLeaves = 64;
constexpr uint64_t maxStructLeaves = 1 << 16;
constexpr uint32_t none = UINT32_MAX;

/// A variable, or a member of one at a constant path.
struct Part {
    TypeId type;
    bool isSplit = false;
    uint32_t firstMember = none;
    ValueId variable;
};

/// Which variables can be split, and how far.
struct Layout {
    Layout(const Module& module, const Function& function, Stage stage)
        : module(module), stage(stage), partOf(function.instructions.size(), none) {
        const std::vector<ValueId> locals = localVariables(function);
        forEachInstruction(function, function.body, [&](ValueId value, const Instruction& instruction) {
            if (instruction.op == Op::Variable && locals[value.index])
                addVariable(value, module[instruction.type].element);
            else if (narrowsAddress(instruction.op) && partOf[instruction.operands[0].index] != none)
                addAddress(function, value);
        });
    }

    void addVariable(ValueId value, TypeId type) {
        if (!isAggregate(module[type]))
            return;
        partOf[value.index] = static_cast<uint32_t>(parts.size());
        variables.push_back(partOf[value.index]);
        parts.push_back({type});
        addMembers(partOf[value.index]);
    }

    bool maySplit(const Type& type) const {
        return isAggregate(type) &&
               type.leafCount <= (type.kind == TypeKind::Array ? maxArrayLeaves : maxStructLeaves) &&
               (stage == Stage::Final || !type.dadd);
    }

    void addMembers(uint32_t part) {
        const TypeId type = parts[part].type;
        if (!maySplit(module[type]))
            return;
        const auto first = static_cast<uint32_t>(parts.size());
        parts[part].isSplit = true;
        parts[part].firstMember = first;
        for (uint32_t member = 0; member < module.memberCount(type); ++member)
            parts.push_back({module.memberType(type, member)});
        for (uint32_t member = 0; member < module.memberCount(type); ++member)
            addMembers(first + member);
    }

    void addAddress(const Function& function, ValueId value) {
        const Instruction& address = function[value];
        Part& whole = parts[partOf[address.operands[0].index]];
        std::optional<int64_t> member;
        if (address.op == Op::MemberAddress)
            member = address.immediate;
        else if (address.op == Op::ElementAddress)
            member = integerValue(module, function[address.operands[1]]);
        if (whole.isSplit && member && *member >= 0 && *member < module.memberCount(whole.type))
            partOf[value.index] = whole.firstMember + static_cast<uint32_t>(*member);
        else
            whole.isSplit = false;
    }

    const Module& module;
    Stage stage;
    std::vector<Part> parts;
    std::vector<uint32_t> variables;
    std::vector<uint32_t> partOf;
};

class Splitter : public Rewriter {
public:
    Splitter(Builder& out, const Function& source, Layout& layout)
        : Rewriter(out, source), parts_(layout.parts), partOf_(layout.partOf) {}

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op == Op::Variable && partOf_[value.index] != none) {
            declare(parts_[partOf_[value.index]], instruction.immediate);
            return parts_[partOf_[value.index]].variable;
        }
        const uint32_t whole = instruction.operands.empty() ? none : partOf_[instruction.operands[0].index];
        if (whole == none || !parts_[whole].isSplit || mapped(instruction.operands[0]))
            return copy(value);
        if (instruction.op == Op::Load)
            return load(parts_[whole]);
        if (instruction.op != Op::Store)
            return parts_[partOf_[value.index]].variable;
        store(parts_[whole], mapped(instruction.operands[1]));
        return {};
    }

    std::span<Part> members(const Part& part) {
        return std::span(parts_).subspan(part.firstMember, module.memberCount(part.type));
    }

    void declare(Part& part, uint64_t immediate) {
        if (!part.isSplit) {
            part.variable = out.emit(Op::Variable, module.pointerTo(part.type), {}, immediate);
            return;
        }
        for (Part& member : members(part))
            declare(member, immediate);
    }

    ValueId load(const Part& part) {
        if (!part.isSplit)
            return out.load(part.variable);
        std::vector<ValueId> values;
        for (const Part& member : members(part))
            values.push_back(load(member));
        return out.emit(Op::Construct, part.type, std::move(values));
    }

    void store(const Part& part, ValueId value) {
        if (!part.isSplit)
            return out.store(part.variable, value);
        uint32_t index = 0;
        for (const Part& member : members(part))
            store(member, out.extract(value, index++));
    }

    std::vector<Part>& parts_;
    const std::vector<uint32_t>& partOf_;
};

} // namespace

void splitVariables(Module& module, FunctionId function, Stage stage) {
    Layout layout(module, module[function], stage);
    for (const uint32_t variable : layout.variables)
        if (layout.parts[variable].isSplit)
            return rewriteFunction<Splitter>(module, function, layout);
}

} // namespace slanglens::ir
