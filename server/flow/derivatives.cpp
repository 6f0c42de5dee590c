// Follows derivatives through a [Differentiable] function. What slangc rejects is an error. Where it drops a derivative
// without a word, because the value went through memory, that is a warning.

#include "base/text.h"
#include "flow/checks.h"
#include "flow/dataflow.h"

#include <algorithm>

namespace slanglens::flow {
namespace {

class Derivatives final : Dataflow {
public:
    Derivatives(const Function& checked, Findings& findings)
        : Dataflow(checked), program_(checked.program), findings_(findings),
          needsBackward_(!checked.decl.attribute(NAME("ForwardDifferentiable")) ||
                         checked.decl.attribute(NAME("Differentiable")) ||
                         checked.decl.attribute(NAME("BackwardDifferentiable"))) {}

    void reportFlow() {
        findVariablesInMemory();
        const Decl& decl = function.decl;
        for (const Decl* parameter : decl.parameters) {
            const bool hasDerivative = parameter->direction != Direction::Out && !parameter->has(Modifier::NoDiff);
            set(parameter, varies | (hasDerivative ? carries : 0));
        }
        set(&decl, varies | (decl.kind != DeclKind::Constructor && !isThisConstant(decl) ? carries : 0));
        run();
        reportCalls();
    }

    /// After reportFlow().
    void reportLoops() {
        Set<const Stmt*> counted;
        forEachStmt(function.body, [&](const Stmt& stmt) {
            for (size_t i = 1; i < stmt.statements.size(); i++)
                if (stmt.statements[i]->kind == StmtKind::Loop &&
                    isCountedLoop(program_, *stmt.statements[i - 1], *stmt.statements[i]))
                    counted.insert(stmt.statements[i]);
            if (stmt.kind == StmtKind::Loop && repeats(stmt) && !stmt.maxIterations && !stmt.forcesUnroll &&
                !counted.contains(&stmt))
                findings_.push_back({Code::UnboundedLoop,
                                     keywordOf(stmt),
                                     "a loop in a differentiable function needs a bound: give it '[MaxIters(n)]' or "
                                     "'[ForceUnroll]'",
                                     {},
                                     {},
                                     isEndless(program_, stmt),
                                     true});
        });
    }

private:
    /// The value has a derivative that may not be zero.
    static constexpr Bits carries = 1;
    /// It is more than a scalar made from literals.
    static constexpr Bits varies = 2;
    /// Two bits for each of the first calls that have no derivative: its result flows here, directly or through memory.
    static constexpr size_t mostSuspects = 31;
    static constexpr Bits directly(size_t suspect) { return Bits{4} << suspect; }
    static constexpr Bits allDirectly = ((Bits{1} << mostSuspects) - 1) << 2;
    static constexpr Bits throughMemory(Bits bits) {
        return (bits & ~allDirectly) | (bits & allDirectly) << mostSuspects;
    }

    struct Suspect {
        const Expr* call = nullptr;
        Decl* callee = nullptr;
        bool dropsDerivative = false;
    };

    static bool isThisConstant(const Decl& method) { return method.attribute(NAME("NoDiffThis")) != nullptr; }

    /// slangc then finds no derivative.
    static bool isMarkedBothWays(const Decl& callee) {
        return callee.attribute(NAME("TreatAsDifferentiable")) && hasDifferentiableAttribute(callee) &&
               !isLibrary(callee);
    }

    bool isDifferentiable(const Type* type) {
        const auto [known, isNew] = differentiable_.try_emplace(type, false);
        if (isNew)
            known->second = sema::differentialOf(program_, type) != nullptr;
        return known->second;
    }

    bool isDifferentiable(Decl& callee) {
        if (!callee.syntax || callee.name == NAME("dadd") || callee.attribute(NAME("MaybeDifferentiable")))
            return true;
        if (isMarkedBothWays(callee))
            return false;
        const sema::DerivativeInfo& info = sema::derivativeInfoOf(program_, &callee);
        return info.isBackward || info.isAssumed || info.primalSubstitute || (info.isForward && !needsBackward_);
    }

    void findVariablesInMemory() {
        forEachExpr(function.body, [&](const Expr& expr) {
            for (size_t i = 0; i < expr.operands.size(); i++) {
                const Expr& place = *expr.operands[i];
                const bool isWhole = expr.kind == ExprKind::Assign && place.kind == ExprKind::Variable;
                const bool isIndexed =
                    expr.kind == ExprKind::Index && i == 0 && !knownValue(program_, *expr.operands[1]);
                if (isIndexed || (!isWhole && mayWrite(directionOf(program_, expr, i))))
                    inMemory_.insert(rootOf(place).target.decl);
            }
        });
    }

    Bits evaluate(const Expr& expr) override {
        const Bits bits =
            factsOf(expr) | (expr.type->is(TypeKind::Scalar) || expr.type->is(TypeKind::Pack) ? 0 : varies);
        return (bits & ~varies) == 0 || isDifferentiable(expr.type) ? bits : bits & varies;
    }

    Bits factsOf(const Expr& expr) {
        switch (expr.kind) {
        case ExprKind::Variable: {
            const Decl& variable = *expr.target.decl;
            const bool isOutput = variable.direction == Direction::Out && !variable.has(Modifier::NoDiff);
            // slangc takes whatever it loads from a variable in memory to have a derivative.
            const bool isLoaded = variable.kind == DeclKind::Variable && inMemory_.contains(&variable);
            return isOwn(variable) ? get(&variable) | (isOutput || isLoaded ? carries : 0) : varies;
        }
        case ExprKind::This: return get(&function.decl);
        case ExprKind::Current: return current_;
        case ExprKind::Field:
            return evaluate(*expr.operands[0]) & (expr.target.decl->has(Modifier::NoDiff) ? varies : ~Bits{0});
        case ExprKind::Assign: return assign(expr);
        case ExprKind::NoDiff: {
            const Expr* outer = std::exchange(excused_, &withoutConversions(*expr.operands[0]));
            evaluate(*expr.operands[0]);
            excused_ = outer;
            return varies;
        }
        case ExprKind::Call:
            if (expr.derivatives.empty())
                return call(expr, *expr.target.decl);
            if (std::ranges::count(expr.derivatives, sema::Derivative::Backward) > 0)
                reportOnce(expr, {Code::NonDifferentiableCall, expr.span,
                                  "what 'bwd_diff' gives has no derivative, so a differentiable function cannot call "
                                  "it; use 'fwd_diff' here"});
            break;
        case ExprKind::Storage:
            if (Decl* getter = sema::accessorOf(program_, expr.target.decl, NAME("get")))
                return call(expr, *getter);
            break;
        case ExprKind::CallValue:
        case ExprKind::Dereference: break;
        default: return combined(expr);
        }
        combined(expr);
        return varies;
    }

    Bits combined(const Expr& expr) {
        Bits bits = 0;
        for (const Expr* operand : expr.operands)
            bits = (expr.kind == ExprKind::Sequence ? 0 : bits) | evaluate(*operand);
        return bits;
    }

    static bool isOwn(const Decl& variable) {
        return variable.kind == DeclKind::Parameter || variable.storage == sema::Storage::Local;
    }

    /// Whether the operand goes to a parameter that would take its derivative.
    bool takesDerivative(const Expr& call, const Decl& callee, size_t operand) {
        if (!isDifferentiable(call.operands[operand]->type))
            return false;
        if (call.hasReceiver && operand == 0)
            return !isThisConstant(callee);
        const size_t position = operand - (call.hasReceiver ? 1 : 0);
        return position < callee.parameters.size() && !callee.parameters[position]->has(Modifier::NoDiff);
    }

    Bits call(const Expr& expr, Decl& callee) {
        const bool hasDerivative = isDifferentiable(callee);
        const bool isExcused = &expr == excused_;
        Bits inputs = 0;
        for (size_t i = 0; i < expr.operands.size(); i++) {
            const Bits bits = evaluate(*expr.operands[i]);
            if (takesDerivative(expr, callee, i))
                inputs |= directionOf(program_, expr, i) == Direction::Out ? varies : bits;
        }
        if (!callee.syntax)
            return inputs;
        if (hasDerivative && !isExcused)
            wanted_ |= inputs;

        // A function of the user's may take a derivative from memory, as a DiffTensorView does.
        const bool isSource = !isLibrary(callee) || isLibraryMember(expr, NAME("DiffTensorView"));
        const bool gives = hasDerivative && !isExcused && callee.name != NAME("detach") &&
                           ((inputs & carries) || (isSource && !callee.attribute(NAME("__readNone"))));
        const Bits outputs = varies | (gives ? carries : 0);
        for (size_t i = 0; i < expr.operands.size(); i++)
            if (mayWrite(directionOf(program_, expr, i)))
                passOut(expr, callee, i, outputs);
        if (callee.has(Modifier::NoDiff) || isExcused || !isDifferentiable(expr.type))
            return varies;
        if (!isLibrary(callee) && sema::signatureOf(program_, {&callee, expr.target.arguments}).isResultNoDiff)
            return varies;
        return hasDerivative ? outputs : varies | suspect(expr, callee, inputs);
    }

    void passOut(const Expr& call, Decl& callee, size_t operand, Bits bits) {
        const Expr& place = *call.operands[operand];
        const bool isDerivative = isDifferentiable(callee) && takesDerivative(call, callee, operand);
        if (const std::string why = obstacleAt(place);
            isDerivative && !why.empty() && !(call.hasReceiver && operand == 0))
            reportOnce(place, {Code::LostDerivative, place.span,
                               concat("the derivative that '", displayName(callee), "' gives here is lost, since ", why,
                                      "; pass a local variable, and store 'detach' of it")});
        store(place, isDerivative ? bits : varies);
    }

    Bits suspect(const Expr& call, Decl& callee, Bits inputs) {
        if (!(inputs & varies) || (isLibrary(callee) && callee.isBitCast()))
            return 0;
        const auto known = std::ranges::find(suspects_, &call, &Suspect::call);
        const auto index = static_cast<size_t>(known - suspects_.begin());
        if (index == mostSuspects)
            return 0;
        if (known == suspects_.end())
            suspects_.push_back({&call, &callee});
        suspects_[index].dropsDerivative |= (inputs & carries) != 0;
        // Whoever wants this call's derivative wants its arguments' too.
        return directly(index) | (inputs & ~carries);
    }

    Bits assign(const Expr& expr) {
        const Expr& place = *expr.operands[0];
        const Expr& value = *expr.operands[1];
        const Bits old = expr.readsTarget ? evaluate(place) : 0;
        const Bits outer = std::exchange(current_, expr.readsTarget ? old : current_);
        const Bits bits = evaluate(value);
        current_ = outer;
        if (place.kind == ExprKind::Storage)
            if (Decl* setter = sema::accessorOf(program_, place.target.decl, NAME("set"));
                setter && isDifferentiable(*setter))
                wanted_ |= bits;
        if (bits & carries)
            if (const std::string why = obstacleAt(place); !why.empty())
                reportLoss(place, why, expr.readsTarget ? nullptr : &value);
        store(place, bits);
        return bits;
    }

    /// The fix goes around `value`, if there is one.
    void reportLoss(const Expr& place, const std::string& why, const Expr* value) {
        Finding finding{
            Code::LostDerivative, place.span,
            concat("the derivative of this value is lost, since ", why, "; store 'detach' of it if that is meant")};
        if (value)
            finding.fix = {"Drop the derivative with 'detach'", value->span, "detach(", ")"};
        reportOnce(place, std::move(finding));
    }

    void reportOnce(const Expr& expr, Finding finding) {
        if (reported_.insert(&expr).second)
            findings_.push_back(std::move(finding));
    }

    /// Why the place cannot keep a derivative; empty if it can, or if a setter decides.
    std::string obstacleAt(const Expr& place, bool isPart = false) {
        const Decl* decl = place.target.decl;
        switch (place.kind) {
        case ExprKind::Variable:
            if (!isOwn(*decl))
                return concat('\'', decl->name, "' is ", decl->storage == sema::Storage::Shared ? "shared" : "global",
                              " memory");
            return decl->kind == DeclKind::Parameter && decl->has(Modifier::NoDiff) && mayWrite(decl->direction)
                       ? concat('\'', decl->name, "' is 'no_diff'")
                       : "";
        case ExprKind::This: return isThisConstant(function.decl) ? "the method is '[NoDiffThis]'" : "";
        case ExprKind::Dereference: return "a pointer has none";
        case ExprKind::Storage:
            return isLibraryMember(place, NAME("RWStructuredBuffer")) ||
                           (isPart && isLibraryMember(place, NAME("TensorView")))
                       ? concat("a '", sema::show(place.operands[0]->type), "' holds none")
                       : "";
        case ExprKind::Field:
            if (rootOf(place).kind != ExprKind::Storage && decl->has(Modifier::NoDiff))
                return concat("the field '", decl->name, "' is 'no_diff'");
            if (rootOf(place).kind != ExprKind::Storage && !isDifferentiable(place.operands[0]->type))
                return concat('\'', sema::show(place.operands[0]->type), "' is not 'IDifferentiable'");
            [[fallthrough]];
        default: return isPartOfOperand(place) ? obstacleAt(*place.operands[0], true) : "";
        }
    }

    void store(const Expr& place, Bits bits) {
        const Expr& root = rootOf(place);
        if (root.kind != ExprKind::This && (root.kind != ExprKind::Variable || !isOwn(*root.target.decl)))
            return;
        const Decl* variable = root.kind == ExprKind::This ? &function.decl : root.target.decl;
        const bool isParameter = variable->kind == DeclKind::Parameter;
        if (!obstacleAt(place).empty() || (isParameter && variable->has(Modifier::NoDiff)))
            bits &= varies;
        if (root.kind == ExprKind::This || (isParameter && mayWrite(variable->direction))) {
            bits = throughMemory(bits);
            wanted_ |= bits;
        }
        keep(*variable, &root == &place ? bits : bits | get(variable));
    }

    void keep(const Decl& variable, Bits bits) {
        set(&variable, inMemory_.contains(&variable) ? throughMemory(bits) : bits);
    }

    void declare(Decl& variable, const Expr* value) override {
        const Bits bits = value ? evaluate(*value) : varies;
        if (value && (bits & carries) && !isOwn(variable))
            reportLoss(*value, concat('\'', variable.name, "' is 'static'"), value);
        keep(variable, bits);
    }

    /// slangc checks derivatives before it looks at the value of a `static const`.
    std::optional<int64_t> decide(const Expr& condition) override {
        bool namesConstant = false;
        forEachExpr(condition, [&](const Expr& part) {
            namesConstant |= part.kind == ExprKind::Variable && part.target.decl->storage == sema::Storage::Constant;
        });
        return namesConstant ? std::nullopt : Dataflow::decide(condition);
    }

    void enterLoop(const Stmt& loop) override {
        for (const Decl* variable : writtenVariables(program_, loop))
            set(variable, get(variable) | varies);
    }

    void leave(const Stmt* stmt) override {
        const Bits result = stmt && stmt->value ? evaluate(*stmt->value) : 0;
        wanted_ |= function.decl.has(Modifier::NoDiff) ? 0 : result;
    }

    void reportCalls() {
        for (size_t i = 0; i < suspects_.size(); i++) {
            const auto& [call, callee, dropsDerivative] = suspects_[i];
            const bool isRejected = (wanted_ & directly(i)) != 0;
            if (!isRejected && !(dropsDerivative && (wanted_ & throughMemory(directly(i)))))
                continue;
            const std::string why =
                isMarkedBothWays(*callee)
                    ? "both '[Differentiable]' and '[TreatAsDifferentiable]'; remove one, or "
                    : concat(sema::derivativeInfoOf(program_, callee).isForward ? "differentiable only forward"
                                                                                : "not differentiable",
                             "; ", isLibrary(*callee) ? "" : "mark it '[Differentiable]', or ");
            findings_.push_back({Code::NonDifferentiableCall,
                                 call->span,
                                 concat("no derivative flows through '", displayName(*callee), "', which is ", why,
                                        "write 'no_diff' before the call"),
                                 {},
                                 Finding::Edit{"Drop the derivative with 'no_diff'", call->span, "no_diff "},
                                 !isRejected});
        }
    }

    /// The `for`, `while` or `do`, after any attributes.
    static syntax::Span keywordOf(const Stmt& loop) {
        for (uint32_t token = loop.span.first; token <= loop.span.last; token++) {
            const syntax::Span span{loop.span.fragment, token, token};
            if (const std::string text = syntax::spell(span); text == "for" || text == "while" || text == "do")
                return span;
        }
        return loop.span;
    }

    Program& program_;
    Findings& findings_;
    const bool needsBackward_;
    Map<const Type*, bool> differentiable_;
    /// Variables that slangc keeps in memory, where it no longer follows what a call gave.
    Set<const Decl*> inMemory_;
    std::vector<Suspect> suspects_;
    Set<const Expr*> reported_;
    /// The facts of every value whose derivative is used.
    Bits wanted_ = 0;
    Bits current_ = 0;
    /// The call that `no_diff` stands before.
    const Expr* excused_ = nullptr;
};

int genericDepth(const Decl* decl) {
    return decl ? genericDepth(decl->parent) + (decl->syntax && !decl->syntax->genericParameters.empty() ? 1 : 0) : 0;
}

} // namespace

bool involvesDerivatives(Program& program, sema::Module& module) {
    const auto isDifferentiable = [&](const Type* type) { return type && sema::differentialOf(program, type); };
    const auto callsForDerivative = [&](const Expr* call) {
        return isLibraryMember(*call, NAME("DiffTensorView")) ||
               (isDifferentiable(call->type) && sema::derivativeInfoOf(program, call->target.decl).isForward);
    };
    const auto involves = [&](Decl* function) {
        const sema::Body* body = sema::bodyOf(program, sema::resolve(program, function));
        bool found = body && std::ranges::any_of(body->calls, callsForDerivative);
        if (body && hasDifferentiableAttribute(*function)) {
            found |= std::ranges::any_of(function->parameters, isDifferentiable, &Decl::type);
            forEachExpr(*body->root, [&](const Expr& expr) { found = found || isDifferentiable(expr.type); });
        }
        return found;
    };
    const auto isDifferentiableStruct = [&](Decl* decl) {
        return decl->kind == DeclKind::Struct &&
               isDifferentiable(sema::intern(program, {.kind = TypeKind::Nominal, .decl = decl}));
    };
    return std::ranges::any_of(sema::functionsOf(module), involves) ||
           std::ranges::any_of(module.root->members,
                               [&](Decl* decl) { return decl->generics.empty() && isDifferentiableStruct(decl); });
}

void checkDerivatives(const Function& function, Findings& findings) {
    if (!hasDifferentiableAttribute(function.decl))
        return;
    const size_t first = findings.size();
    Derivatives derivatives(function, findings);
    derivatives.reportFlow();
    // slangc checks nothing in a generic method of a generic type. Its loops may get their bounds from the arguments.
    if (genericDepth(&function.decl) < 2)
        derivatives.reportLoops();
    else
        for (Finding& finding : std::span(findings).subspan(first))
            finding.isMild = true;
}

} // namespace slanglens::flow
