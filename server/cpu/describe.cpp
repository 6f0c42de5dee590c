#include "cpu/describe.h"

#include "base/text.h"
#include "cpu/gang.h"
#include "cpu/layout.h"

#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>

namespace slanglens::cpu {
namespace {

using ir::TypeKind;

/// A tensor, buffer or pointer that the launch was given.
struct View {
    ir::TypeId type;
    const std::byte* record;
};

std::optional<View> findView(const ir::Module& module, ir::TypeId type, const std::byte* value, RegionId region) {
    const TypeKind kind = module[type].kind;
    if (kind == TypeKind::Tensor || kind == TypeKind::Buffer || kind == TypeKind::Pointer)
        return regionOf(loadBits(value, Scalar::U64)) == region ? std::optional(View{type, value}) : std::nullopt;
    for (uint32_t member = 0; member < module.memberCount(type); ++member)
        if (auto view =
                findView(module, module.memberType(type, member), value + module.memberOffset(type, member), region))
            return view;
    return std::nullopt;
}

std::optional<View> findView(const Job& job, RegionId region) {
    std::optional<View> view;
    const auto consider = [&](ir::TypeId type, const ir::Bytes& value) {
        if (!view && value.size() >= job.module[type].size)
            view = findView(job.module, type, value.data(), region);
    };
    const ir::Function& entry = job.module[job.module.entries[job.launch.entry].function];
    for (size_t index = 0; index < entry.parameters.size(); ++index)
        consider(entry.parameters[index].type, job.launch.arguments[index]);
    for (size_t index = 0; index < job.launch.uniforms.size(); ++index)
        consider(job.module.globals[index].type, job.launch.uniforms[index]);
    return view;
}

/// The way from a value to its scalar at `offset`: "[2].position.x".
std::string pathInto(const ir::Module& module, ir::TypeId id, uint64_t offset) {
    const ir::Type& type = module[id];
    if (type.kind == TypeKind::Struct) {
        for (const ir::Field& field : type.fields)
            if (offset - field.offset < module[field.type].size)
                return concat('.', field.name, pathInto(module, field.type, offset - field.offset));
    } else if ((type.kind == TypeKind::Array || type.kind == TypeKind::Vector) && offset < type.size) {
        const uint32_t stride = module[type.element].size;
        if (type.kind == TypeKind::Vector)
            return concat('.', "xyzw"[offset / stride]);
        return concat('[', offset / stride, ']', pathInto(module, type.element, offset % stride));
    }
    return {};
}

std::string pathIntoTensor(const View& view, uint64_t address) {
    ir::TensorRecord tensor;
    std::memcpy(&tensor, view.record, sizeof tensor);
    std::vector<size_t> axes(std::min(tensor.rank, ir::maxTensorRank));
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater(), [&](size_t axis) { return tensor.strides[axis]; });
    std::vector<uint64_t> indices(axes.size());
    uint64_t rest = address - tensor.data;
    for (const size_t axis : axes) {
        if (tensor.strides[axis] > 0 && tensor.sizes[axis] > 1) {
            indices[axis] = rest / static_cast<uint64_t>(tensor.strides[axis]);
            rest %= static_cast<uint64_t>(tensor.strides[axis]);
        }
    }
    return concat('[', join(indices, ", ", [](uint64_t index) { return index; }), ']');
}

std::string pathIntoView(const ir::Module& module, const View& view, const Region& region, uint64_t offset) {
    const ir::Type& type = module[view.type];
    if (type.kind == TypeKind::Tensor)
        return pathIntoTensor(view, addressOf(region.id) + offset);
    const uint32_t stride = std::max(module[type.element].size, 1U);
    const std::string inner = pathInto(module, type.element, offset % stride);
    return type.kind == TypeKind::Pointer && region.size == stride ? inner : concat('[', offset / stride, ']', inner);
}

std::string_view nameOf(const Job& job, const Region& region) {
    return region.isAllocation() ? job.memory[region.id - 1].name
                                 : job.program.locals[region.id - firstLocalRegion].name;
}

} // namespace

std::string describeRegion(const Job& job, const Region& region) {
    const std::string_view name = nameOf(job, region);
    if (name.empty())
        return region.isAllocation() ? "a tensor" : "a local variable";
    return concat('\'', name, '\'');
}

std::string describeElement(const Job& job, const Region& region, uint64_t offset) {
    std::string path;
    if (!region.isAllocation())
        path = pathInto(job.module, job.program.locals[region.id - firstLocalRegion].type, offset);
    else if (const std::optional<View> view = findView(job, region.id))
        path = pathIntoView(job.module, *view, region, offset);
    else
        return concat("byte ", offset, " of ", describeRegion(job, region));
    const std::string_view name = nameOf(job, region);
    return name.empty() ? concat("element ", path, " of ", describeRegion(job, region))
                        : concat('\'', name, path, '\'');
}

std::string describeValue(Scalar scalar, uint64_t bits) {
    if (scalar == Scalar::Bool)
        return bits ? "true" : "false";
    if (isInteger(scalar))
        return scalar == Scalar::U64 ? concat(bits) : concat(wrapInteger(scalar, static_cast<int64_t>(bits)));
    const double value = decodeFloat(scalar, bits);
    if (std::isnan(value))
        return "NaN";
    std::array<char, 32> text{};
    return {text.data(), scalar == Scalar::F64
                             ? std::to_chars(text.begin(), text.end(), value).ptr
                             : std::to_chars(text.begin(), text.end(), static_cast<float>(value)).ptr};
}

} // namespace slanglens::cpu
