#pragma once

#include "cuda/driver.h"
#include "ir/launch.h"

namespace slanglens::cuda {

/// The device's copy of the memory that a launch can reach. Its methods throw DriverError.
class Mirror {
public:
    Mirror(const ir::Module& module, ir::Memory& memory) : module_(module), memory_(memory), copies_(memory.size()) {}
    Mirror(const Mirror&) = delete;
    Mirror& operator=(const Mirror&) = delete;
    ~Mirror();

    /// A value with the device's addresses in place of portable ones. Makes room for all that it reaches.
    ir::Bytes translate(ir::Bytes value, ir::TypeId type);
    void upload();
    /// Addresses that the kernel stored become portable again.
    void download();

private:
    struct Copy {
        DevicePointer start = 0;
        /// The type of its elements, if there are addresses in them.
        ir::TypeId elementWithAddresses;
    };
    using Translation = std::function<uint64_t(uint64_t address, ir::TypeId pointee)>;

    bool hasAddresses(ir::TypeId type) const;
    /// Changes each address in as many values of that type as there are.
    void changeAddresses(std::span<std::byte> values, ir::TypeId type, const Translation& change) const;
    uint64_t toDevice(uint64_t address, ir::TypeId pointee);
    uint64_t toPortable(uint64_t address) const;

    const ir::Module& module_;
    ir::Memory& memory_;
    std::vector<Copy> copies_;
    /// The allocations that have a copy.
    std::vector<size_t> reached_;
};

} // namespace slanglens::cuda
