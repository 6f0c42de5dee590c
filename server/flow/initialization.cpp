// Like slangc, this speaks where no path at all has assigned a variable. Only of one that is filled in part by part, or
// by a call, does it also speak where some path has not.

#include "base/text.h"
#include "flow/checks.h"
#include "flow/dataflow.h"

#include <algorithm>

namespace slanglens::flow {
namespace {

/// Whether a variable of the type has bits that could be left unset.
bool holdsData(Program& program, const Type* type, Set<const Decl*>& seen) {
    switch (type->kind) {
    case TypeKind::Scalar:
    case TypeKind::Vector:
    case TypeKind::Matrix:
    case TypeKind::Pointer: return true;
    case TypeKind::Array:
        return type->arguments.size() == 2 && type->arguments[1]->value > 0 &&
               holdsData(program, type->element(), seen);
    case TypeKind::Nominal: break;
    default: return false;
    }
    if (type->decl->kind != DeclKind::Struct)
        return type->decl->kind == DeclKind::Enum;
    if (isLibrary(*type->decl))
        return sema::isLibraryType(type, NAME("TensorView")) || sema::isLibraryType(type, NAME("DifferentialPair"));
    return seen.insert(type->decl).second && std::ranges::any_of(sema::fieldsOf(program, type->decl), [&](Decl* field) {
               return holdsData(program, sema::resolve(program, field)->type, seen);
           });
}

bool holdsData(Program& program, const Type* type) {
    Set<const Decl*> seen;
    return holdsData(program, type, seen);
}

class Initialization final : Dataflow {
public:
    explicit Initialization(const Function& checked) : Dataflow(checked) {
        for (Decl* parameter : function.decl.parameters)
            if (parameter->direction == Direction::Out && holdsData(function.program, parameter->type))
                outputs_.push_back(parameter);
        const Decl* owner = function.decl.parent;
        if (function.decl.kind == DeclKind::Constructor && owner->kind == DeclKind::Struct)
            for (Decl* field : sema::fieldsOf(function.program, function.decl.parent))
                if (field->syntax && !field->syntax->value &&
                    holdsData(function.program, sema::resolve(function.program, field)->type))
                    outputs_.push_back(field);
        watched_.insert(outputs_.begin(), outputs_.end());
    }

    void report(Findings& findings) {
        const Decl& decl = function.decl;
        if (run() && decl.kind != DeclKind::Constructor && !decl.type->is(TypeKind::Void))
            findings.push_back({Code::MissingReturn, decl.span,
                                concat('\'', displayName(decl), "' can reach its end without returning a value")});
        Set<const Decl*> reported;
        for (const auto& [use, paths] : reads_) {
            const Decl* variable = use->target.decl;
            const bool isNever = !(paths & assigned);
            if ((isNever || ((paths & unassigned) && filledIn_.contains(variable))) && reported.insert(variable).second)
                findings.push_back({isNever ? Code::UninitializedUse : Code::MaybeUninitialized,
                                    use->span,
                                    concat('\'', variable->name, "' is read before anything is assigned to it",
                                           isNever ? "" : ", on some paths"),
                                    {{variable->span, "it is declared here, without a value"}}});
        }
        for (const auto& [exit, isAssigned] : exits_)
            if (const auto [stmt, output] = exit; !isAssigned && reported.insert(output).second)
                findings.push_back({Code::UnassignedOutput, stmt ? stmt->span : decl.span,
                                    concat('\'', displayName(decl), "' returns without assigning the ",
                                           output->kind == DeclKind::Parameter ? "'out' parameter '" : "field '",
                                           output->name, '\'')});
    }

private:
    static constexpr Bits assigned = 1;
    static constexpr Bits unassigned = 2;

    /// Each condition gets a bit, so that control() tells which of them stand before a read.
    Bits test(const Expr& condition) override {
        evaluate(condition);
        const size_t number = conditions_.try_emplace(&condition, conditions_.size()).first->second;
        return condition.type->is(Scalar::Bool) && !watched_.empty() ? Bits{1} << number % 64 : 0;
    }

    /// Such a test may hold only on the paths that assigned the variable.
    bool isTestedSinceDeclared(const Decl* variable) const { return (control() & ~get(variable, variable)) != 0; }

    Bits evaluate(const Expr& expr) override {
        if (expr.kind == ExprKind::Variable && watched_.contains(expr.target.decl))
            reads_[&expr] |= get(expr.target.decl) & (isTestedSinceDeclared(expr.target.decl) ? assigned : ~Bits{0});
        if (expr.kind == ExprKind::Assign) {
            evaluate(*expr.operands[1]);
            if (expr.readsTarget && rootOf(*expr.operands[0]).kind != ExprKind::This)
                evaluate(*expr.operands[0]);
            else
                write(*expr.operands[0], false);
            return 0;
        }
        if (expr.kind == ExprKind::Call && expr.target.decl->name == NAME("getCount") && isLibrary(*expr.target.decl))
            return 0;
        for (size_t i = 0; i < expr.operands.size(); i++) {
            if (mayWrite(directionOf(function.program, expr, i)))
                write(*expr.operands[i], true);
            else
                evaluate(*expr.operands[i]);
        }
        return 0;
    }

    void write(const Expr& place, bool fillsIn) {
        const bool isOwnField = place.kind == ExprKind::Field && place.operands[0]->kind == ExprKind::This;
        if (place.kind == ExprKind::Variable || isOwnField) {
            if (watched_.contains(place.target.decl))
                set(place.target.decl, assigned);
            if (fillsIn)
                filledIn_.insert(place.target.decl);
        } else if (place.kind == ExprKind::This) {
            for (const Decl* output : outputs_)
                if (output->kind != DeclKind::Parameter)
                    set(output, assigned);
        } else if (isPartOfOperand(place)) {
            for (const Expr* index : place.operands.subspan(1))
                evaluate(*index);
            write(*place.operands[0], true);
        } else {
            evaluate(place);
        }
    }

    void declare(Decl& variable, const Expr* value) override {
        if (value) {
            evaluate(*value);
        } else if (holdsData(function.program, variable.type)) {
            watched_.insert(&variable);
            set(&variable, unassigned);
            set(&variable, control(), &variable);
        }
    }

    /// A loop that assigns a variable is taken to run.
    void enterLoop(const Stmt& loop) override {
        if (!watched_.empty())
            for (const Decl* variable : writtenVariables(function.program, loop))
                set(variable, get(variable) & ~unassigned);
    }

    void leave(const Stmt* stmt) override {
        if (stmt && stmt->value)
            evaluate(*stmt->value);
        for (const Decl* output : outputs_)
            exits_[{stmt, output}] |= get(output) != 0;
    }

    std::vector<const Decl*> outputs_;
    Set<const Decl*> watched_;
    Set<const Decl*> filledIn_;
    Map<const Expr*, size_t> conditions_;
    /// What the paths have done with the variable by then.
    Map<const Expr*, Bits> reads_;
    Map<std::pair<const Stmt*, const Decl*>, bool> exits_;
};

} // namespace

void checkInitialization(const Function& function, Findings& findings) { Initialization(function).report(findings); }

} // namespace slanglens::flow
