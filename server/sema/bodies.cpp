// Checks bodies and initializers on demand, and keeps the results.

#include "sema/checker.h"

namespace slanglens::sema {
namespace {

void finish(Program& program, CheckedBody& checked) {
    checked.body.hasErrors = checked.sink.failures != 0;
    checked.body.revision = ++program.revisions;
    checked.body.references = std::move(checked.sink.references);
    checked.body.calls = std::move(checked.sink.calls);
}

} // namespace

const Body* bodyOf(Program& program, Decl* function) {
    if (function->state->body)
        return &function->state->body->body;
    if (!function->syntax || !function->syntax->body)
        return nullptr;
    auto checked = std::make_unique<CheckedBody>();
    const size_t sizeBefore = program.arena.size();
    checked->body.root = Checker(program, function, *checked).checkFunctionBody();
    checked->sharedBytes = program.arena.size() - sizeBefore;
    checked->sink.failures += syntax::isBroken(*function->syntax->body);
    reportPassedLimit(program, checked->sink, function->span);
    finish(program, *checked);
    program.checkedBodies += !function->module->isLibrary;
    function->state->body = std::move(checked);
    return &function->state->body->body;
}

void synthesizeBody(Program& program, Decl* function, const std::function<Expr*(Checker&)>& build) {
    CheckedBody& checked = *(function->state->body = std::make_unique<CheckedBody>());
    Checker checker(program, function, checked);
    Expr* value = build(checker);
    const bool isIgnored = function->type->is(TypeKind::Void);
    Stmt* only = isIgnored ? checker.makeStmt(StmtKind::Expression, function->span, value)
                           : checker.makeReturn(value, function->span);
    checked.body.root = checker.makeBlock(function->span, {only});
    finish(program, checked);
}

Stmt* Checker::checkFunctionBody() {
    const Type* base = scope_->kind == DeclKind::Constructor ? baseStruct(program_, scope_->thisType) : nullptr;
    Expr* baseValue = base ? implicitValue(base, scope_->span) : nullptr;
    Stmt* body = checkBlock(syntax::statementsOf(*scope_->syntax->body));
    if (!baseValue || baseValue->kind != ExprKind::Call)
        return body;
    // A constructor starts by running that of its base.
    Expr* start = makeAssign(toBase(makeThis(scope_->span), base), baseValue, scope_->span);
    return makeBlock(body->span, {makeStmt(StmtKind::Expression, scope_->span, start), body});
}

ExprList Checker::parameterValues() {
    ExprList values;
    for (Decl* parameter : scope_->parameters)
        splice(makeVariable({parameter}, scope_->span), values);
    return values;
}

void forgetBody(Program& program, const syntax::Body& body) {
    program.completions.clear();
    Decl* owner = ownerOf(program, body);
    if (!owner || !owner->state->body)
        return;
    program.wastedBytes += owner->state->body->sharedBytes;
    owner->state->body.reset();
    stateOf(owner->module).isSettled[owner->index] = false;
    program.forgotten.insert(owner);
}

std::vector<Decl*> takeForgotten(Program& program) { return std::exchange(program.forgotten, {}).extract(); }

bool isWasteful(const Program& program) {
    constexpr size_t tolerated = size_t{2} << 20;
    return program.wastedBytes > tolerated + program.arena.size() / 2;
}

uint64_t checkedBodyCount(const Program& program) { return program.checkedBodies; }

const Expr* initializerOf(Program& program, Decl* variable) {
    DeclState& state = *resolve(program, variable)->state;
    if (state.valueStage == Stage::Working && !state.initializer && variable->generics.empty())
        sinkFor(variable).add(Code::RecursiveDefinition, variable->span,
                              concat("the value of '", variable->name, "' depends on itself"));
    if (state.valueStage != Stage::Pending || !variable->syntax)
        return state.initializer;
    state.valueStage = Stage::Working;
    Checker checker(program, variable);
    if (variable->syntax->value)
        state.initializer = checker.convert(checker.checkExpr(*variable->syntax->value), variable->type);
    else if (variable->storage == Storage::Static)
        state.initializer = checker.implicitValue(variable->type, variable->span);
    state.valueStage = Stage::Done;
    return state.initializer;
}

} // namespace slanglens::sema
