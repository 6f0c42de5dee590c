#pragma once

// Recognizes tensors, and what an expression does with one.

#include "flow/queries.h"

namespace slanglens::flow {

/// A variable, or null for `this`, and the fields that lead from it to a value.
struct Path {
    Decl* root = nullptr;
    std::vector<Decl*> fields;
    bool operator==(const Path&) const = default;
};

std::string show(const Path& path);

/// A TensorView, DiffTensorView or TorchTensor.
bool isTensor(const Type* type);

/// What the locals of one body stand for.
class Locals {
public:
    explicit Locals(const Function& function);

    /// The expression, or the initial value of the local that it names if that local never changes.
    const Expr& follow(const Expr& expr) const;
    bool mayChange(const Decl* variable) const { return written_.contains(variable); }
    /// Nothing if the value is not a variable or a field of one, or if the variable may be given another value.
    std::optional<Path> pathOf(const Expr& expr) const;

private:
    Set<const Decl*> written_;
    Map<const Decl*, const Expr*> values_;
};

/// A load, store, subscript or atomic on a tensor.
struct ElementAccess {
    const Expr* tensor = nullptr;
    /// One for each dimension, or one vector.
    std::span<Expr* const> indices;
    /// 0 if it depends on a generic parameter.
    uint32_t rank = 0;
    bool reads = false;
    bool writes = false;
};

/// `use` is how the expression itself is passed.
std::optional<ElementAccess> elementAccessOf(const Expr& expr, Direction use);

/// Whether it calls this member, such as `size`, of a tensor.
bool isTensorCall(const Expr& expr, Name member);

} // namespace slanglens::flow
