// Marks each statement of the user's code with a Probe, when a run asks for the values of its lines.

#include "lower/body.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

using sema::ExprKind;
using sema::StmtKind;

/// Enough for a 4 x 4 matrix. The rest of a larger value is left out.
constexpr size_t maxScalars = 16;

/// Whether the checker made the name up, as for a base struct or the holder in an `if (let ...)`.
bool isHidden(std::string_view name) { return name.starts_with('$'); }

/// Takes a value apart into the scalars to record, and the pattern that shows them.
struct Dissection {
    void add(ValueId value) {
        const ir::Type type = out.shapeOf(value);
        if (type.kind == ir::TypeKind::Scalar) {
            site.pattern += ir::ProbeSite::placeholder;
            site.scalars.push_back(type.scalar);
            scalars.push_back(value);
        } else if (!ir::isAggregate(type)) {
            site.pattern += "...";
        } else if (type.fields.size() == 1 && type.fields[0].name.starts_with("__")) {
            add(out.member(value, 0));
        } else {
            addMembers(value, type);
        }
    }

    void addMembers(ValueId value, const ir::Type& type) {
        const std::string_view brackets = type.kind == ir::TypeKind::Vector  ? "()"
                                          : type.kind == ir::TypeKind::Array ? "[]"
                                                                             : "{}";
        site.pattern += brackets[0];
        for (uint32_t index = 0; index < out.module().memberCount(out.typeOf(value)); ++index) {
            site.pattern += index == 0 ? "" : ", ";
            if (scalars.size() == maxScalars || index == maxScalars) {
                site.pattern += "...";
                break;
            }
            if (type.kind == ir::TypeKind::Struct && !isHidden(type.fields[index].name))
                append(site.pattern, type.fields[index].name, " = ");
            add(out.member(value, index));
        }
        site.pattern += brackets[1];
    }

    Emitter& out;
    ir::ProbeSite& site;
    Values scalars;
};

/// A statement without the statements that it holds.
syntax::Span headOf(const sema::Stmt& statement) {
    syntax::Span head = statement.span;
    if (statement.kind != StmtKind::If && statement.kind != StmtKind::Loop && statement.kind != StmtKind::Switch)
        return head;
    if (statement.testsAfter && statement.value)
        return statement.value->span;
    if (statement.body && statement.body->span.fragment == head.fragment && statement.body->span.first > head.first)
        head.last = statement.body->span.first - 1;
    else if (statement.value && statement.value->span.fragment == head.fragment)
        head.last = std::clamp(statement.value->span.last + 1, head.first, head.last);
    return head;
}

/// The target, if the expression is an assignment whose value is perhaps thrown away.
const sema::Expr* targetOf(const sema::Expr* expr) {
    while (expr && expr->kind == ExprKind::Convert)
        expr = expr->operands[0];
    return expr && expr->kind == ExprKind::Assign ? expr->operands[0] : nullptr;
}

/// The others only hold or label statements.
bool doesSomething(const sema::Stmt& statement) {
    constexpr StmtKind idle[] = {StmtKind::Block, StmtKind::Case,   StmtKind::Defer,
                                 StmtKind::Catch, StmtKind::Unroll, StmtKind::InlineCuda};
    return std::ranges::find(idle, statement.kind) == std::end(idle) &&
           (statement.kind != StmtKind::Declare ||
            (statement.variable->storage == sema::Storage::Local && !isHidden(statement.variable->name.text())));
}

} // namespace

uint64_t ProbeTable::add(const sema::Stmt& statement, ir::ProbeSite site) {
    std::vector<uint64_t>& known = byStatement_[&statement];
    for (const uint64_t index : known)
        if (sites[index].kind == site.kind && sites[index].pattern == site.pattern &&
            sites[index].scalars == site.scalars)
            return index;
    site.range = syntax::locate(headOf(statement));
    sites.push_back(std::move(site));
    return known.emplace_back(sites.size() - 1);
}

/// What the checker made up has the place of its function's name.
bool BodyLowering::isProbed(const Stmt& statement) const {
    if (!lowering_.probes || !callee_ || callee_->decl->module->isLibrary || !statement.span)
        return false;
    const syntax::Span name = callee_->decl->span;
    return doesSomething(statement) && (statement.span.fragment != name.fragment || statement.span.first != name.first);
}

void BodyLowering::probe(const Stmt& statement, ir::ProbeKind kind, ValueId value, const Expr* source) {
    if (!isProbed(statement) || isTerminated())
        return;
    ir::ProbeSite site{kind};
    Dissection dissection{*this, site};
    // The layout of an interface value would mean nothing to the user.
    if (value && source && !isUnion(concrete(source->type)))
        dissection.add(value);
    if (site.scalars.empty())
        site = {kind == ir::ProbeKind::Loop ? kind : ir::ProbeKind::Statement};
    else if (statement.kind == StmtKind::Declare)
        site.name = statement.variable->name.text();
    else if (kind == ir::ProbeKind::Value || kind == ir::ProbeKind::Loop)
        site.name = syntax::spell(source->span);
    emit(Op::Probe, voidType, std::move(dissection.scalars), lowering_.probes->add(statement, std::move(site)));
}

void BodyLowering::expressionStatement(const Stmt& statement) {
    const Expr* target = targetOf(statement.value);
    if (!target)
        probe(statement);
    value(*statement.value);
    if (target)
        probe(statement, ir::ProbeKind::Value, lastAssigned_, target);
}

void BodyLowering::probeIteration(const Stmt& loop) {
    if (!isProbed(loop) || isTerminated())
        return;
    const Expr* counter =
        targetOf(loop.step && loop.step->kind == ExprKind::Sequence ? loop.step->operands[0] : loop.step);
    const bool isLocal =
        counter && counter->kind == ExprKind::Variable && counter->target.decl->storage == sema::Storage::Local;
    probe(loop, ir::ProbeKind::Loop, isLocal ? value(*counter) : ValueId{}, counter);
}

/// Code behind a constant condition or after a jump is never lowered, and must still show as skipped.
void BodyLowering::addUnreachedSites(const Stmt* statement) {
    if (!statement || !lowering_.probes)
        return;
    if (isProbed(*statement) && !lowering_.probes->has(*statement))
        lowering_.probes->add(*statement, {});
    addUnreachedSites(statement->body);
    addUnreachedSites(statement->other);
    for (const Stmt* inner : statement->statements)
        addUnreachedSites(inner);
}

} // namespace slanglens::lower
