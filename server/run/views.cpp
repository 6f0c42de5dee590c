// Reads a binding back, as the kernel would see it.

#include "base/text.h"
#include "run/bind.h"

#include <algorithm>
#include <cstring>

namespace slanglens::run {

using ir::TypeKind;

namespace {

template <class Record>
Record readRecord(const std::byte* source) {
    Record record;
    std::memcpy(&record, source, sizeof record);
    return record;
}

class ViewFinder {
public:
    ViewFinder(const ir::Module& module, Binding& binding) : module_(module), binding_(binding) {}

    void argument(const Argument& argument, ir::Bytes& bytes) {
        NamedView place{.name = argument.name, .argument = argument.name, .view = {.data = bytes.data()}};
        if (argument.direction == ir::Direction::In || follow(place, readRecord<uint64_t>(bytes.data())))
            visit(argument.type, place);
    }

    std::vector<NamedView> views;

private:
    /// Moves the place to a portable address. Gives the bytes from there to the end of the allocation, if it is in one.
    std::optional<uint64_t> follow(NamedView& place, uint64_t address) const {
        const uint64_t allocation = (address >> ir::allocationShift) - 1;
        if (allocation >= binding_.memory.size() || binding_.unmentioned.contains(allocation))
            return std::nullopt;
        ir::Bytes& bytes = binding_.memory[allocation].bytes;
        const uint64_t offset = address - ir::portableAddress(allocation, 0);
        if (offset > bytes.size())
            return std::nullopt;
        place.allocation = allocation;
        place.view.data = bytes.data() + offset;
        return bytes.size() - offset;
    }

    void addLeaves(ir::TypeId type, const NamedView& place) {
        for (const Leaf& leaf : leavesOf(module_, type)) {
            const bool isGradient = place.isGradient || leaf.isGradient;
            views.push_back({concat(place.name, leaf.path, isGradient ? gradientSuffix : ""), place.argument,
                             leaf.within(place.view), place.allocation, isGradient});
        }
    }

    void visit(ir::TypeId id, const NamedView& place) {
        id = unwrapped(module_, id);
        const ir::Type& type = module_[id];
        if (isPlainData(module_, id))
            return addLeaves(id, place);
        if (type.kind == TypeKind::Tensor)
            return visitTensor(type, place);
        if (isContainer(type))
            return visitBuffer(type, place);
        for (uint32_t i = 0; i < module_.memberCount(id); ++i) {
            NamedView member = place;
            const auto [offset, memberType] = type.role == ir::StructRole::DiffTensor
                                                  ? diffTensorPart(module_, id, i)
                                                  : std::pair(module_.memberOffset(id, i), module_.memberType(id, i));
            member.view.data += offset;
            if (type.role == ir::StructRole::Plain)
                append(member.name, '.', type.kind == TypeKind::Struct ? type.fields[i].name : concat(i));
            else
                member.isGradient |= i == 1;
            visit(memberType, member);
        }
    }

    void visitTensor(const ir::Type& type, NamedView place) {
        const auto record = readRecord<ir::TensorRecord>(place.view.data);
        if (!follow(place, record.data))
            return;
        place.view.shape.assign(record.sizes, record.sizes + std::min(record.rank, ir::maxTensorRank));
        place.view.strides.assign(record.strides, record.strides + place.view.shape.size());
        const ir::Type& element = module_[type.element];
        addLeaves(element.kind == TypeKind::Vector ? element.element : type.element, place);
    }

    void visitBuffer(const ir::Type& type, NamedView place) {
        const std::optional<uint64_t> bytes = follow(place, readRecord<uint64_t>(place.view.data));
        const uint32_t size = module_[type.element].size;
        if (!bytes || size == 0)
            return;
        const auto form = binding_.givenForms.find(*place.allocation);
        if (form == binding_.givenForms.end() || *bytes != binding_.memory[*place.allocation].bytes.size()) {
            place.view.shape = {*bytes / size};
            place.view.strides = {size};
            return addLeaves(type.element, place);
        }
        place.view.scalar = form->second.first;
        place.view.setShape(form->second.second);
        addLeaves(ir::Module::scalarType(place.view.scalar), place);
    }

    const ir::Module& module_;
    Binding& binding_;
};

} // namespace

std::vector<NamedView> viewsOf(const ir::Module& module, Binding& binding) {
    ViewFinder finder(module, binding);
    size_t parameter = 0;
    for (const Argument& argument : argumentsOf(module, binding.launch.entry))
        finder.argument(argument, argument.global ? binding.launch.uniforms[argument.global.index]
                                                  : binding.launch.arguments[parameter++]);
    return std::move(finder.views);
}

const NamedView* findView(std::span<const NamedView> views, std::string_view name) {
    const auto found = std::ranges::find(views, name, &NamedView::name);
    return found == views.end() ? nullptr : &*found;
}

} // namespace slanglens::run
