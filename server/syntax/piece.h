#pragma once

#include "syntax/shape.h"

namespace slanglens::syntax {

/// Slots and their tree.
struct Piece {
    std::vector<Slot> slots;
    /// Null if they do not parse.
    Shape shape;
    bool hasDoubts = false;
    bool isRepaired = false;
};

/// A node of a piece's tree, or none. It is also the range of its children.
class Node {
public:
    Node() = default;
    explicit Node(const Piece& piece) : piece_(&piece), node_(piece.shape->data()) {}

    explicit operator bool() const { return node_ != nullptr; }
    bool operator==(const Node& other) const { return node_ == other.node_; }
    const Piece& piece() const { return *piece_; }
    Rule rule() const { return node_->rule; }
    Field field() const { return node_->field; }
    bool is(Rule rule) const { return node_->rule == rule; }

    std::span<const Slot> slots() const {
        return std::span(piece_->slots).subspan(node_->first, node_->last - node_->first + 1);
    }
    const Slot& first() const { return piece_->slots[node_->first]; }
    const Slot& last() const { return piece_->slots[node_->last]; }
    const Slot& before() const { return piece_->slots[node_->first - 1]; }
    const Slot& after() const { return piece_->slots[node_->last + 1]; }

    Node begin() const { return node_ ? Node(piece_, node_ + 1) : Node(); }
    Node end() const { return node_ ? next() : Node(); }
    Node operator*() const { return *this; }
    void operator++() { *this = next(); }
    /// The sibling after it, which must exist, or its parent's end.
    Node next() const { return {piece_, node_ + node_->size}; }

    /// The first child of this kind, or none.
    Node operator[](Field field) const {
        for (const Node child : *this)
            if (child.node_->field == field)
                return child;
        return {};
    }
    Node operator[](Rule rule) const {
        for (const Node child : *this)
            if (child.is(rule))
                return child;
        return {};
    }

private:
    Node(const Piece* piece, const ShapeNode* node) : piece_(piece), node_(node) {}

    const Piece* piece_ = nullptr;
    const ShapeNode* node_ = nullptr;
};

} // namespace slanglens::syntax
