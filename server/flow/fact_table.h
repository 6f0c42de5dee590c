#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace slanglens::flow {

/// One word of facts for each numbered slot, all zero at first. Copies share what they have in common, so a branch
/// costs as much as it changes, however many variables the function has.
class FactTable {
public:
    using Bits = uint64_t;

    Bits get(uint32_t slot) const;
    void set(uint32_t slot, Bits bits);
    /// Adds the facts of `other`, and says whether any may be new. It passes over what `other` shares with `absorbed`,
    /// a table that was added before.
    bool join(const FactTable& other, const FactTable& absorbed = {});

private:
    static constexpr uint32_t slotsPerNode = 16;
    static constexpr uint32_t fanOut = 4;

    struct Node;
    using Link = std::shared_ptr<Node>;
    struct Node {
        std::array<Bits, slotsPerNode> slots{};
        std::array<Link, fanOut> children;
        bool operator==(const Node&) const = default;
    };

    static Link joined(const Link& mine, const Link& theirs, const Node* absorbed, bool& hasGrown);

    Link root_;
};

} // namespace slanglens::flow
