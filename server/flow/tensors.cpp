#include "flow/tensors.h"

#include "base/text.h"

namespace slanglens::flow {
namespace {

bool isTensorMember(const Expr& expr) {
    return (expr.kind == ExprKind::Call || expr.kind == ExprKind::Storage) && expr.hasReceiver &&
           expr.derivatives.empty() && isLibrary(*expr.target.decl) && isTensor(expr.operands[0]->type);
}

/// It gives another view of the tensor that is its first operand.
bool isView(const Expr& expr) {
    if (expr.kind == ExprKind::Field)
        return isLibrary(*expr.target.decl);
    return expr.kind == ExprKind::Call && isLibrary(*expr.target.decl) && isTensor(expr.type) &&
           !expr.operands.empty() && isTensor(expr.operands[0]->type) &&
           (expr.hasReceiver || expr.target.decl->kind == DeclKind::Constructor);
}

} // namespace

std::string show(const Path& path) {
    std::string text = path.root ? concat(path.root->name) : "";
    for (const Decl* field : path.fields)
        append(text, text.empty() ? "" : ".", field->name);
    return text;
}

bool isTensor(const Type* type) {
    return sema::isLibraryType(type, NAME("TensorView")) || sema::isLibraryType(type, NAME("DiffTensorView")) ||
           sema::isLibraryType(type, NAME("TorchTensor"));
}

Locals::Locals(const Function& function) : written_(writtenVariables(function.program, function.body)) {
    forEachStmt(function.body, [&](const Stmt& stmt) {
        if (stmt.kind != StmtKind::Declare || !stmt.value || written_.contains(stmt.variable))
            return;
        const Expr& initial = follow(*stmt.value);
        if (initial.kind != ExprKind::Variable || !written_.contains(initial.target.decl))
            values_[stmt.variable] = &initial;
    });
}

const Expr& Locals::follow(const Expr& expr) const {
    const Expr& inner = withoutConversions(expr);
    const auto value = inner.kind == ExprKind::Variable ? values_.find(inner.target.decl) : values_.end();
    return value == values_.end() ? inner : *value->second;
}

std::optional<Path> Locals::pathOf(const Expr& expr) const {
    if (expr.kind == ExprKind::This)
        return Path{};
    if (expr.kind == ExprKind::Variable) {
        if (isTensor(expr.type) && written_.contains(expr.target.decl))
            return std::nullopt;
        const Expr& value = follow(expr);
        const bool isEarlier = value.span.last < expr.span.first;
        const auto aliased = &value != &expr && isEarlier ? pathOf(value) : std::nullopt;
        return aliased ? aliased : Path{expr.target.decl};
    }
    if (isView(expr))
        return pathOf(*expr.operands[0]);
    auto path = expr.kind == ExprKind::Field ? pathOf(*expr.operands[0]) : std::nullopt;
    if (path)
        path->fields.push_back(expr.target.decl);
    return path;
}

std::optional<ElementAccess> elementAccessOf(const Expr& expr, Direction use) {
    if (!isTensorMember(expr))
        return std::nullopt;
    const std::string_view name = expr.target.decl->name.text();
    ElementAccess access{expr.operands[0], expr.operands.subspan(1)};
    if (expr.kind == ExprKind::Storage) {
        access.reads = use != Direction::Out;
        access.writes = mayWrite(use);
    } else if (name.starts_with("load")) {
        access.reads = true;
    } else if (name.starts_with("store") || name.starts_with("fill")) {
        access.writes = true;
        access.indices = access.indices.first(name.starts_with("fill") ? 0 : access.indices.size() - 1);
    } else if (name.starts_with("Interlocked") || name.starts_with("data_ptr")) {
        access.reads = access.writes = true;
        access.indices = access.indices.first(name == "data_ptr" ? 0 : 1);
    } else {
        return std::nullopt;
    }
    const bool isVector = access.indices.size() == 1 && access.indices[0]->type->is(TypeKind::Vector);
    const Type* count = isVector ? access.indices[0]->type->arguments[1] : nullptr;
    access.rank = static_cast<uint32_t>(count ? sema::knownInteger(count).value_or(0) : access.indices.size());
    return access;
}

bool isTensorCall(const Expr& expr, Name member) { return isTensorMember(expr) && expr.target.decl->name == member; }

} // namespace slanglens::flow
