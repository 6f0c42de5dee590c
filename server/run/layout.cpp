#include "run/layout.h"

#include "base/text.h"

#include <algorithm>

namespace slanglens::run {

using ir::TypeKind;

namespace {

bool isSequence(const ir::Type& type) { return type.kind == TypeKind::Vector || type.kind == TypeKind::Array; }

void collectLeaves(const ir::Module& module, ir::TypeId id, Leaf leaf, std::vector<Leaf>& leaves) {
    const ir::Type& type = module[unwrapped(module, id)];
    if (type.kind == TypeKind::Scalar) {
        leaf.scalar = type.scalar;
        leaves.push_back(std::move(leaf));
    } else if (isSequence(type)) {
        leaf.shape.push_back(type.count);
        leaf.strides.push_back(module[type.element].size);
        collectLeaves(module, type.element, std::move(leaf), leaves);
    } else {
        for (const ir::Field& field : type.fields) {
            Leaf inner = leaf;
            inner.offset += field.offset;
            if (type.role == ir::StructRole::Pair && &field != &type.fields[0]) {
                inner.path += inner.isGradient ? gradientSuffix : "";
                inner.isGradient = true;
            } else if (type.role != ir::StructRole::Pair) {
                append(inner.path, '.', field.name);
            }
            collectLeaves(module, field.type, std::move(inner), leaves);
        }
    }
}

} // namespace

std::vector<Argument> argumentsOf(const ir::Module& module, uint32_t entry) {
    std::vector<Argument> arguments;
    for (const ir::Parameter& parameter : module[module.entries[entry].function].parameters) {
        const bool isIn = parameter.direction == ir::Direction::In;
        arguments.push_back(
            {parameter.name, isIn ? parameter.type : module[parameter.type].element, parameter.direction});
    }
    for (uint32_t i = 0; i < module.globals.size(); ++i)
        if (const ir::Global& global = module.globals[i]; global.storage == ir::Storage::Uniform) {
            const bool isHidden = std::ranges::find(arguments, global.name, &Argument::name) != arguments.end();
            arguments.push_back(
                {.name = (isHidden ? "global." : "") + global.name, .type = global.type, .global = {i}});
        }
    return arguments;
}

ir::TypeId unwrapped(const ir::Module& module, ir::TypeId type) {
    const std::vector<ir::Field>& fields = module[type].fields;
    return fields.size() == 1 && fields[0].name.starts_with("__") ? unwrapped(module, fields[0].type) : type;
}

bool isContainer(const ir::Type& type) {
    return type.kind == TypeKind::Tensor || type.kind == TypeKind::Buffer || type.kind == TypeKind::Pointer;
}

bool isPlainData(const ir::Module& module, ir::TypeId id) {
    const ir::Type& type = module[unwrapped(module, id)];
    if (isSequence(type))
        return isPlainData(module, type.element);
    return !isContainer(type) &&
           std::ranges::all_of(type.fields, [&](const ir::Field& field) { return isPlainData(module, field.type); });
}

bool isNumeric(const ir::Module& module, ir::TypeId id) {
    const ir::Type& type = module[unwrapped(module, id)];
    return isSequence(type) ? isNumeric(module, type.element) : type.kind == TypeKind::Scalar;
}

View Leaf::within(const View& outer) const {
    View view{scalar, outer.shape, outer.strides, outer.data ? outer.data + offset : nullptr};
    view.shape.insert(view.shape.end(), shape.begin(), shape.end());
    view.strides.insert(view.strides.end(), strides.begin(), strides.end());
    return view;
}

std::vector<Leaf> leavesOf(const ir::Module& module, ir::TypeId type) {
    std::vector<Leaf> leaves;
    collectLeaves(module, type, {}, leaves);
    return leaves;
}

std::pair<uint32_t, ir::TypeId> diffTensorPart(const ir::Module& module, ir::TypeId diffTensor, uint32_t part) {
    const ir::Field* field = &module[diffTensor].fields[part];
    uint32_t offset = field->offset;
    while (module[field->type].kind == TypeKind::Struct) {
        field = &module[field->type].fields[0];
        offset += field->offset;
    }
    return {offset, field->type};
}

} // namespace slanglens::run
