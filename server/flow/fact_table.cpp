#include "flow/fact_table.h"

namespace slanglens::flow {

// Node 0 is the root, and the digits of any other node's number spell the way to it.

FactTable::Bits FactTable::get(uint32_t slot) const {
    const Node* node = root_.get();
    for (uint32_t way = slot / slotsPerNode; node && way > 0; way = (way - 1) / fanOut)
        node = node->children[(way - 1) % fanOut].get();
    return node ? node->slots[slot % slotsPerNode] : 0;
}

void FactTable::set(uint32_t slot, Bits bits) {
    const auto own = [](Link& link) {
        if (link.use_count() != 1)
            link = link ? std::make_shared<Node>(*link) : std::make_shared<Node>();
        return link.get();
    };
    Node* node = own(root_);
    for (uint32_t way = slot / slotsPerNode; way > 0; way = (way - 1) / fanOut)
        node = own(node->children[(way - 1) % fanOut]);
    node->slots[slot % slotsPerNode] = bits;
}

FactTable::Link FactTable::joined(const Link& mine, const Link& theirs, const Node* absorbed, bool& hasGrown) {
    if (!theirs || theirs == mine || theirs.get() == absorbed)
        return mine;
    if (!mine) {
        hasGrown = true;
        return theirs;
    }
    Node both;
    for (size_t i = 0; i < slotsPerNode; i++)
        both.slots[i] = mine->slots[i] | theirs->slots[i];
    hasGrown |= both.slots != mine->slots;
    for (size_t i = 0; i < fanOut; i++)
        both.children[i] =
            joined(mine->children[i], theirs->children[i], absorbed ? absorbed->children[i].get() : nullptr, hasGrown);
    return both == *theirs ? theirs : both == *mine ? mine : std::make_shared<Node>(std::move(both));
}

bool FactTable::join(const FactTable& other, const FactTable& absorbed) {
    bool hasGrown = false;
    root_ = joined(root_, other.root_, absorbed.root_.get(), hasGrown);
    return hasGrown;
}

} // namespace slanglens::flow
