#include "cpu/layout.h"

#include <cstddef>
#include <cstring>

namespace slanglens::cpu {
namespace {

using ir::TypeKind;

void appendRun(std::vector<Leaf>& leaves, size_t offset, Scalar scalar, uint32_t count = 1) {
    for (uint32_t index = 0; index < count; ++index)
        leaves.push_back({static_cast<uint32_t>(offset) + index * byteSize(scalar), scalar});
}

void appendLeaves(std::vector<Leaf>& leaves, const ir::Module& module, ir::TypeId type, uint32_t offset) {
    switch (module[type].kind) {
    case TypeKind::Scalar:
    case TypeKind::Pointer:
    case TypeKind::String: appendRun(leaves, offset, scalarOf(module, type)); break;
    case TypeKind::Buffer: appendRun(leaves, offset, Scalar::U64, 2); break;
    case TypeKind::Tensor:
        appendRun(leaves, offset, Scalar::U64, 1 + ir::maxTensorRank);
        appendRun(leaves, offset + offsetof(ir::TensorRecord, sizes), Scalar::U32, ir::maxTensorRank + 1);
        break;
    default:
        for (uint32_t member = 0; member < module.memberCount(type); ++member)
            appendLeaves(leaves, module, module.memberType(type, member), offset + module.memberOffset(type, member));
    }
}

uint64_t leavesBefore(const ir::Module& module, ir::TypeId aggregate, uint32_t member) {
    const ir::Type& type = module[aggregate];
    if (type.kind != TypeKind::Struct)
        return member * registerCount(module, type.element);
    uint64_t count = 0;
    for (uint32_t field = 0; field < member; ++field)
        count += registerCount(module, type.fields[field].type);
    return count;
}

} // namespace

Scalar scalarOf(const ir::Module& module, ir::TypeId type) {
    if (module[type].kind == TypeKind::Scalar)
        return module[type].scalar;
    return module[type].kind == TypeKind::Pointer ? Scalar::U64 : Scalar::U32;
}

uint64_t registerCount(const ir::Module& module, ir::TypeId type) {
    switch (module[type].kind) {
    case TypeKind::Void: return 0;
    case TypeKind::Buffer: return countLeaf + 1;
    case TypeKind::Tensor: return rankLeaf + 1;
    case TypeKind::Vector:
    case TypeKind::Array:
    case TypeKind::Struct: return leavesBefore(module, type, module.memberCount(type));
    default: return 1;
    }
}

uint32_t firstLeafOf(const ir::Module& module, ir::TypeId aggregate, uint32_t member) {
    return static_cast<uint32_t>(leavesBefore(module, aggregate, member));
}

std::vector<Leaf> leavesOf(const ir::Module& module, ir::TypeId type) {
    std::vector<Leaf> leaves;
    appendLeaves(leaves, module, type, 0);
    return leaves;
}

uint64_t loadBits(const std::byte* at, Scalar scalar) {
    uint64_t bits = 0;
    std::memcpy(&bits, at, byteSize(scalar));
    return bits;
}

} // namespace slanglens::cpu
