#include "autodiff/gradcheck.h"
#include "ir/analysis.h"
#include "ir/rewriter.h"

#include <cstring>
#include <utility>

namespace slanglens::autodiff {
namespace {

using namespace ir;

/// The wide twin of each type. The narrow types stay in the module, for bit casts.
class WideTypes {
public:
    explicit WideTypes(Module& module) : module_(module), twins_(module.types.size()) {}

    TypeId operator()(TypeId id) {
        if (!id || twins_[id.index])
            return id ? twins_[id.index] : id;
        const Type type = module_[id];
        if (type.kind == TypeKind::Struct)
            return widenStruct(id, type);
        if (type.element)
            return twins_[id.index] = module_.derivedType(type.kind, (*this)(type.element), type.count);
        return module_[id].holdsFloat ? Module::scalarType(Scalar::F64) : id;
    }

    void widenBytes(TypeId type, const std::byte* from, std::byte* to) {
        const TypeId wide = (*this)(type);
        if (isAggregate(module_[type])) {
            for (uint32_t member = 0; member < module_.memberCount(type); ++member)
                widenBytes(module_.memberType(type, member), from + module_.memberOffset(type, member),
                           to + module_.memberOffset(wide, member));
        } else if (module_[type].holdsFloat) {
            uint64_t bits = 0;
            std::memcpy(&bits, from, module_[type].size);
            const double value = decodeFloat(module_[type].scalar, bits);
            std::memcpy(to, &value, sizeof value);
        } else {
            std::memcpy(to, from, module_[type].size);
        }
    }

private:
    TypeId widenStruct(TypeId id, Type type) {
        const TypeId twin = twins_[id.index] = module_.structType(type.name, {});
        for (Field& field : type.fields)
            field.type = (*this)(field.type);
        module_[twin] = type;
        module_.setFields(twin, std::move(type.fields));
        return twin;
    }

    Module& module_;
    std::vector<TypeId> twins_;
};

class Widener : public Rewriter {
public:
    Widener(Builder& out, const Function& source, WideTypes& wide, Diagnostics& diagnostics)
        : Rewriter(out, source), wide_(wide), diagnostics_(diagnostics) {}

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (reinterpretsFloats(instruction))
            diagnostics_.emplace_back(Code::Unsupported, module.userRange(instruction.origin),
                                      "gradients cannot be checked through floats that are reached as raw memory");
        if (instruction.op == Op::Constant && module[instruction.type].holdsFloat)
            return out.real(Scalar::F64, decodeFloat(module[instruction.type].scalar, instruction.immediate));
        if (instruction.op == Op::BitCast && module[instruction.type].kind == TypeKind::Scalar) {
            const ValueId operand = instruction.operands[0];
            const ValueId narrow = out.convert(mapped(operand), module[source[operand].type].scalar);
            return out.convert(out.emit(Op::BitCast, instruction.type, {narrow}),
                               module[wide_(instruction.type)].scalar);
        }
        const ValueId result = copy(value);
        out.function()[result].type = wide_(instruction.type);
        return result;
    }

    bool reinterpretsFloats(const Instruction& instruction) {
        if ((instruction.op != Op::BitCast && instruction.op != Op::BufferAddress) ||
            module[instruction.type].kind != TypeKind::Pointer)
            return false;
        const TypeId from = module[source[instruction.operands[0]].type].element;
        const TypeId to = module[instruction.type].element;
        return innermost(from) != innermost(to) && (grows(from) || grows(to));
    }

    /// An array of floats may be read as vectors of them.
    TypeId innermost(TypeId type) const {
        const bool repeats = module[type].kind == TypeKind::Vector || module[type].kind == TypeKind::Array;
        return repeats ? innermost(module[type].element) : type;
    }

    bool grows(TypeId type) {
        const TypeId wide = wide_(type);
        return module[wide].size != module[type].size;
    }

    WideTypes& wide_;
    Diagnostics& diagnostics_;
};

} // namespace

Diagnostics widenToDouble(Module& module) {
    Diagnostics diagnostics;
    WideTypes wide(module);
    for (uint32_t index = 0, count = static_cast<uint32_t>(module.types.size()); index < count; ++index)
        if (const TypeId differential = wide(module.types[index].differential))
            module[wide({index})].differential = differential;
    for (Global& global : module.globals) {
        const TypeId narrow = std::exchange(global.type, wide(global.type));
        if (global.bytes.empty())
            continue;
        std::vector<std::byte> bytes(module[global.type].size);
        wide.widenBytes(narrow, global.bytes.data(), bytes.data());
        global.bytes = std::move(bytes);
    }
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
        Function& function = module.functions[index];
        function.result = wide(function.result);
        for (Parameter& parameter : function.parameters)
            parameter.type = wide(parameter.type);
        if (!function.body.empty())
            rewriteFunction<Widener>(module, {index}, wide, diagnostics);
    }
    sortDiagnostics(diagnostics);
    return diagnostics;
}

} // namespace slanglens::autodiff
