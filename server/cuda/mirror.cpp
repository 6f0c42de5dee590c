#include "cuda/mirror.h"

#include "base/text.h"
#include "cuda/execute.h"

#include <algorithm>
#include <cstring>

namespace slanglens::cuda {
namespace {

bool startsWithAddress(const ir::Type& type) {
    return type.kind == ir::TypeKind::Pointer || type.kind == ir::TypeKind::Tensor || type.kind == ir::TypeKind::Buffer;
}

} // namespace

Mirror::~Mirror() {
    if (!needsNewProcess())
        for (const size_t index : reached_)
            driver().free(copies_[index].start);
}

bool Mirror::hasAddresses(ir::TypeId id) const {
    const ir::Type& type = module_[id];
    return startsWithAddress(type) ||
           (type.kind == ir::TypeKind::Array && type.count > 0 && hasAddresses(type.element)) ||
           std::ranges::any_of(type.fields, [&](const ir::Field& field) { return hasAddresses(field.type); });
}

void Mirror::changeAddresses(std::span<std::byte> values, ir::TypeId id, const Translation& change) const {
    if (!id || !hasAddresses(id))
        return;
    const ir::Type& type = module_[id];
    for (; values.size() >= type.size; values = values.subspan(type.size)) {
        if (startsWithAddress(type)) {
            uint64_t address = 0;
            std::memcpy(&address, values.data(), sizeof address);
            address = change(address, type.element);
            std::memcpy(values.data(), &address, sizeof address);
        } else if (type.kind == ir::TypeKind::Array) {
            changeAddresses(values.first(type.size), type.element, change);
        }
        for (const ir::Field& field : type.fields)
            changeAddresses(values.subspan(field.offset, module_[field.type].size), field.type, change);
    }
}

uint64_t Mirror::toDevice(uint64_t address, ir::TypeId pointee) {
    const uint64_t index = (address >> ir::allocationShift) - 1;
    if (index >= copies_.size())
        return address;
    Copy& copy = copies_[index];
    if (copy.start == 0) {
        // An atomic on a narrow type works on the whole word around it, and CUDA allocates nothing of size zero.
        const size_t size = (memory_[index].bytes.size() / 8 + 1) * 8;
        check(driver().allocate(&copy.start, size),
              concat("allocate ", size, " bytes for '", memory_[index].name, "'"));
        reached_.push_back(index);
    }
    if (!copy.elementWithAddresses && hasAddresses(pointee))
        copy.elementWithAddresses = pointee;
    return copy.start + (address - ir::portableAddress(index, 0));
}

uint64_t Mirror::toPortable(uint64_t address) const {
    for (const size_t index : reached_)
        if (address - copies_[index].start <= memory_[index].bytes.size())
            return ir::portableAddress(index, address - copies_[index].start);
    return address;
}

ir::Bytes Mirror::translate(ir::Bytes value, ir::TypeId type) {
    changeAddresses(value, type, [&](uint64_t address, ir::TypeId pointee) { return toDevice(address, pointee); });
    return value;
}

void Mirror::upload() {
    // Translating one allocation may reach more.
    for (size_t next = 0; next < reached_.size(); ++next) {
        const ir::Allocation& allocation = memory_[reached_[next]];
        const Copy copy = copies_[reached_[next]];
        const ir::Bytes translated =
            copy.elementWithAddresses ? translate(allocation.bytes, copy.elementWithAddresses) : ir::Bytes{};
        const ir::Bytes& bytes = copy.elementWithAddresses ? translated : allocation.bytes;
        if (!bytes.empty())
            check(driver().copyToDevice(copy.start, bytes.data(), bytes.size()),
                  concat("copy '", allocation.name, "' to the GPU"));
    }
}

void Mirror::download() {
    for (const size_t index : reached_) {
        ir::Allocation& allocation = memory_[index];
        if (!allocation.bytes.empty())
            check(driver().copyToHost(allocation.bytes.data(), copies_[index].start, allocation.bytes.size()),
                  concat("copy '", allocation.name, "' from the GPU"));
        changeAddresses(allocation.bytes, copies_[index].elementWithAddresses,
                        [&](uint64_t address, ir::TypeId) { return toPortable(address); });
        // A GPU does not tell which bytes it wrote.
        allocation.startsUnwritten = false;
        allocation.written.clear();
    }
}

} // namespace slanglens::cuda
