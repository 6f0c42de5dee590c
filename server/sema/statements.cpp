#include "sema/checker.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {

using Written = syntax::StmtKind;

namespace {

/// A call of a [NoDiscard] function whose result goes nowhere when `value` is thrown away, or null.
const Expr* unusedResult(const Expr* value) {
    if (value->kind == ExprKind::Call && value->target.decl->kind == DeclKind::Function &&
        !value->type->is(TypeKind::Void))
        return value->target.decl->attribute(NAME("NoDiscard")) ? value : nullptr;
    const bool isChoice = value->kind == ExprKind::Conditional || value->kind == ExprKind::ShortCircuit;
    const bool isVoidCast =
        value->kind == ExprKind::Sequence && !value->operands.empty() && value->operands.back()->kind == ExprKind::Zero;
    if (isChoice || (value->kind == ExprKind::Sequence && !isVoidCast))
        for (const Expr* operand : value->operands.subspan(isChoice))
            if (const Expr* call = unusedResult(operand))
                return call;
    return nullptr;
}

/// Whether a differentiable function would return a value that has a derivative as a result that has none.
bool dropsDerivativeSilently(Program& program, Decl* function, const Expr& returned) {
    if (!function->syntax || function->module->isLibrary)
        return false;
    const NumberKind wanted = numberKind(program, function->type);
    const bool isFromNoDiff = returned.kind == ExprKind::Call && returned.target.decl->has(Modifier::NoDiff);
    if (!(function->has(Modifier::NoDiff) || wanted == NumberKind::Integer || wanted == NumberKind::Bool) ||
        isFromNoDiff)
        return false;
    const DerivativeInfo& info = derivativeInfoOf(program, function);
    return info.isForward && !info.forward && !info.backward && differentialOf(program, returned.type);
}

bool isDeclaration(const syntax::Stmt* statement) { return statement && statement->kind == Written::Declaration; }

/// The operand that the text of an expression starts with, or null.
const syntax::Expr* leadingOperand(const syntax::Expr& expr) {
    using enum syntax::ExprKind;
    if (expr.kind == Conditional)
        return expr.arguments[0];
    constexpr syntax::ExprKind kinds[] = {Binary, Member, Index, Call, Postfix};
    return std::ranges::count(kinds, expr.kind) ? expr.left : nullptr;
}

/// Whether it is a name, followed only by parts of these kinds.
bool isNameWith(const syntax::Expr& expr, std::initializer_list<syntax::ExprKind> parts) {
    return expr.kind == syntax::ExprKind::Name ||
           (std::ranges::count(parts, expr.kind) && isNameWith(*expr.left, parts));
}

/// slangc takes a statement that starts with `a * b`, `a & 1` or `a < ` for a declaration, whatever `a` is.
bool startsLikeDeclaration(const syntax::Expr& whole, const std::map<const syntax::Expr*, bool>& readings) {
    using enum syntax::ExprKind;
    for (const syntax::Expr* expr = &whole; expr; expr = leadingOperand(*expr)) {
        if (const auto isGeneric = expr->kind == Ambiguous ? readings.find(expr->arguments[0]) : readings.end();
            isGeneric != readings.end())
            expr = isGeneric->second ? expr->left : expr->right;
        if (expr->kind == Binary && expr->op == Operator::Less && isNameWith(*expr->left, {Member}))
            return true;
        if (expr->kind == Binary && expr->op == Operator::BitAnd && isNameWith(*expr->left, {Member, Index}))
            return !isNameWith(*expr->right, {Member, Index, Call, Postfix});
        if (expr->kind == Binary && expr->op == Operator::Multiply && isNameWith(*expr->left, {Member, Index}))
            return isNameWith(*expr->right, {Member, Index, Call, Postfix});
    }
    return false;
}

} // namespace

Stmt* Checker::checkBlock(const syntax::Stmt& syntax) {
    const LocalScope scope(*this);
    std::vector<Stmt*> statements;
    openBlocks_.push_back(&syntax);
    for (const syntax::Stmt* statement : syntax.statements)
        checkInto(*statement, statements);
    openBlocks_.pop_back();
    return makeBlock(syntax.span, statements);
}

Stmt* Checker::checkScoped(const syntax::Stmt* syntax) {
    if (!syntax)
        return nullptr;
    if (syntax->kind == Written::Block)
        return checkBlock(*syntax);
    const LocalScope scope(*this);
    std::vector<Stmt*> statements;
    checkInto(*syntax, statements);
    return makeBlock(syntax->span, statements);
}

Stmt* Checker::checkInside(Stmt* statement, Name label, const syntax::Stmt* body) {
    function_.enclosing.push_back({statement, label});
    statement->body = checkScoped(body);
    function_.enclosing.pop_back();
    return statement;
}

/// Without braces, a branch's variables belong to the enclosing block, and only their initializers to the branch.
Stmt* Checker::checkUnbraced(const syntax::Stmt* branch, std::vector<Stmt*>& enclosing) {
    if (!isDeclaration(branch))
        return checkScoped(branch);
    const size_t first = enclosing.size();
    checkDeclarations(branch->declarations, enclosing);
    std::vector<Stmt*> assignments;
    for (Stmt* declared : std::span(enclosing).subspan(first))
        if (declared->variable && declared->variable->storage == Storage::Local && declared->value) {
            Expr* variable = makeVariable({declared->variable}, declared->span);
            Expr* assign = make(ExprKind::Assign, variable->type, declared->span,
                                {variable, std::exchange(declared->value, nullptr)});
            variable->isAssignable = true;
            assignments.push_back(makeStmt(StmtKind::Expression, declared->span, assign));
        }
    sink_->add(Code::MaybeUninitialized, branch->span,
               "this declaration is a whole branch of the 'if', so it has no value where the other is taken");
    return makeBlock(branch->span, assignments);
}

void Checker::checkInto(const syntax::Stmt& syntax, std::vector<Stmt*>& out) {
    if (syntax.kind == Written::Ambiguous)
        return checkInto(namesTypeOrGeneric(*syntax.value) ? *syntax.body : *syntax.other, out);
    if (syntax.kind == Written::Declaration)
        return checkDeclarations(syntax.declarations, out);
    if (syntax.kind == Written::If && syntax.declarations.empty() &&
        (isDeclaration(syntax.body) || isDeclaration(syntax.other))) {
        Stmt* branch = makeStmt(StmtKind::If, syntax.span, checkCondition(*syntax.value));
        branch->body = checkUnbraced(syntax.body, out);
        branch->other = checkUnbraced(syntax.other, out);
        out.push_back(branch);
    } else if (syntax.kind == Written::Error) {
        ++sink_->failures;
        for (const syntax::Decl* declared : syntax.declarations)
            if (lookup(declared->name).empty())
                declareLocal(*declared, program_.error, *arena_);
    } else if (Stmt* statement = checkStmt(syntax)) {
        out.push_back(statement);
    }
}

Expr* Checker::checkCondition(const syntax::Expr& syntax) {
    Expr* value = checkExpr(syntax);
    if (syntax.kind == syntax::ExprKind::Assign && syntax.op == Operator::None && !value->type->hasError)
        return error(Code::InvalidStatement, syntax.anchorSpan(),
                     "this condition assigns; write '==' to compare, or put the assignment in parentheses");
    return convert(value, scalarType(program_, Scalar::Bool));
}

Expr* Checker::checkDiscarded(const syntax::Expr& syntax) {
    discarded_ = syntax.span;
    const Operand operand = checkOperand(syntax);
    // A lone type name does nothing, and slangc allows it.
    if (operand.kind == Operand::Kind::Type)
        return make(ExprKind::Zero, program_.voidType, syntax.span);
    Expr* value = valueOf(operand);
    if (const Expr* call = unusedResult(value))
        error(Code::InvalidStatement, call->span, "the result of '", call->target.decl->name,
              "' must be used, since it is [NoDiscard]");
    return isList(value) ? make(ExprKind::Sequence, program_.voidType, syntax.span) : value;
}

Stmt* Checker::checkIfLet(const syntax::Stmt& syntax) {
    const syntax::Decl& written = *syntax.declarations[0];
    Expr* optional = checkExpr(*written.value);
    if (!optional->type->hasError && !isLibraryType(optional->type, NAME("Optional")))
        optional = error(Code::TypeMismatch, optional->span, "'if (let ...)' takes an Optional, but this is ",
                         quoted(optional->type));
    Stmt* holder = makeStmt(StmtKind::Declare, written.span, optional);
    holder->variable = synthesize(*arena_, DeclKind::Variable, NAME("$optional"), scope_, written.nameSpan);
    holder->variable->type = optional->type;
    const auto part = [&](size_t field) {
        if (optional->type->hasError)
            return failed(written.span);
        return makeField(makeVariable({holder->variable}, written.span),
                         fieldsOf(program_, optional->type->decl)[field], written.span);
    };
    Stmt* branch = makeStmt(StmtKind::If, syntax.span, part(0));
    {
        const LocalScope scope(*this);
        Stmt* binding = makeStmt(StmtKind::Declare, written.span, part(1));
        binding->variable = declareLocal(written, binding->value->type, *arena_);
        branch->body = makeBlock(syntax.span, {binding, checkScoped(syntax.body)});
    }
    branch->other = checkScoped(syntax.other);
    return makeBlock(syntax.span, {holder, branch});
}

Stmt* Checker::checkIf(const syntax::Stmt& syntax) {
    if (!syntax.declarations.empty())
        return checkIfLet(syntax);
    Stmt* statement = makeStmt(StmtKind::If, syntax.span, checkCondition(*syntax.value));
    // Under `if (T is I)`, T is known to be an I.
    const size_t assumed = program_.assumptions.size();
    for (ExprList tests{statement->value}; !tests.empty();) {
        const Expr* test = tests.back();
        tests.pop_back();
        if (test->kind == ExprKind::ShortCircuit && test->op == Operator::And)
            tests.insert(tests.end(), test->operands.begin(), test->operands.end());
        if (test->kind == ExprKind::Is)
            for (Constraint optional : optionalConstraints(program_, scope_))
                if (optional.subject == test->target.arguments[0] && optional.bound == test->subject) {
                    optional.isOptional = false;
                    program_.assumptions.push_back(optional);
                }
    }
    statement->body = checkScoped(syntax.body);
    program_.assumptions.resize(assumed);
    statement->other = checkScoped(syntax.other);
    return statement;
}

Stmt* Checker::checkLoop(const syntax::Stmt& syntax, Name label) {
    const LocalScope scope(*this);
    std::vector<Stmt*> statements;
    if (syntax.kind == Written::For && syntax.other)
        checkInto(*syntax.other, statements);
    Stmt* loop = makeStmt(StmtKind::Loop, syntax.span, syntax.value ? checkCondition(*syntax.value) : nullptr);
    loop->step = syntax.step ? checkDiscarded(*syntax.step) : nullptr;
    loop->testsAfter = syntax.kind == Written::DoWhile;
    for (const syntax::Attribute* attribute : syntax.attributes) {
        loop->forcesUnroll |= attribute->name == NAME("ForceUnroll");
        loop->prefersUnroll |= attribute->name == NAME("unroll");
        if (attribute->name == NAME("MaxIters") && attribute->arguments.size() == 1)
            loop->maxIterations = checkConstant(*attribute->arguments[0]);
        else if (attribute->name == NAME("ForceUnroll") && attribute->arguments.size() == 1)
            checkConstant(*attribute->arguments[0]);
    }
    statements.push_back(checkInside(loop, label, syntax.body));
    return statements.size() == 1 ? loop : makeBlock(syntax.span, statements);
}

Stmt* Checker::checkSwitch(const syntax::Stmt& syntax, Name label) {
    Expr* value = checkExpr(*syntax.value);
    const NumberKind kind =
        isEnum(value->type) || value->type->hasError ? NumberKind::Integer : numberKind(program_, value->type);
    if (isShaped(value->type) || (kind != NumberKind::Integer && kind != NumberKind::Bool))
        value =
            error(Code::TypeMismatch, value->span, "'switch' takes an integer or an enum, not ", quoted(value->type));
    Stmt* statement = makeStmt(StmtKind::Switch, syntax.span, value);
    const LocalScope scope(*this);
    function_.enclosing.push_back({statement, label});
    std::vector<Stmt*> statements;
    Set<const Type*> seen;
    for (const syntax::Stmt* inner : syntax.statements) {
        if (inner->kind != Written::Case && inner->kind != Written::Default) {
            checkInto(*inner, statements);
            continue;
        }
        Expr* written = inner->value ? checkExpr(*inner->value) : nullptr;
        Stmt* entry = makeStmt(StmtKind::Case, inner->span,
                               written ? convert(written, value->type, !isEnum(value->type)) : nullptr);
        const Type* constant = written ? requireConstant(entry->value) : program_.voidType;
        if (!constant->hasError && !seen.insert(constant).second)
            error(Code::InvalidStatement, inner->span, "this 'switch' already has ",
                  written ? concat("a case for ", show(constant)) : "a 'default'");
        statements.push_back(entry);
    }
    function_.enclosing.pop_back();
    statement->statements = arena_->copy(statements);
    return statement;
}

Stmt* Checker::checkTargetSwitch(const syntax::Stmt& syntax) {
    // Each run of labels starts a case, and cases do not fall through.
    Stmt* chosen = nullptr;
    Stmt* fallback = nullptr;
    Stmt* whole = makeStmt(StmtKind::Block, syntax.span);
    function_.enclosing.push_back({whole, Name()});
    const auto isLabel = [](const syntax::Stmt* inner) {
        return inner->kind == Written::Case || inner->kind == Written::Default;
    };
    for (auto next = syntax.statements.begin(); next != syntax.statements.end();) {
        bool isChosen = false;
        bool isFallback = false;
        for (; next != syntax.statements.end() && isLabel(*next); ++next) {
            isFallback |= !(*next)->value;
            isChosen |= (*next)->value &&
                        (*next)->value->name == (syntax.kind == Written::TargetSwitch ? NAME("cuda") : NAME("compute"));
        }
        const LocalScope scope(*this);
        std::vector<Stmt*> statements;
        for (; next != syntax.statements.end() && !isLabel(*next); ++next)
            checkInto(**next, statements);
        chosen = isChosen ? makeBlock(syntax.span, statements) : chosen;
        fallback = isFallback ? makeBlock(syntax.span, statements) : fallback;
    }
    function_.enclosing.pop_back();
    if (chosen)
        for (Stmt* inner : chosen->statements)
            if (inner->kind == StmtKind::InlineCuda)
                inner->other = fallback;
    if (!chosen && !fallback) {
        Expr* missing = make(ExprKind::Unsupported, program_.voidType, syntax.span);
        missing->text = NAME("a '__target_switch' with no case for CUDA");
        fallback = makeStmt(StmtKind::Throw, syntax.span, missing);
    }
    whole->statements = arena_->copy(std::vector{chosen ? chosen : fallback});
    return whole;
}

Stmt* Checker::checkJump(const syntax::Stmt& syntax) {
    const bool isBreak = syntax.kind == Written::Break;
    for (size_t index = function_.enclosing.size(); index-- > 0;) {
        const Enclosing& outer = function_.enclosing[index];
        const StmtKind kind = outer.statement->kind;
        if (kind == StmtKind::Defer)
            break;
        const bool isTarget =
            syntax.label ? outer.label == syntax.label
                         : kind == StmtKind::Loop ||
                               (isBreak && (kind == StmtKind::Switch || (kind == StmtKind::Block && !outer.label)));
        if (!isTarget)
            continue;
        Stmt* jump = makeStmt(isBreak ? StmtKind::Break : StmtKind::Continue, syntax.span);
        jump->target = outer.statement;
        return jump;
    }
    if (syntax.label)
        error(Code::InvalidStatement, syntax.span, "no enclosing statement is labelled '", syntax.label, "'");
    else
        error(Code::InvalidStatement, syntax.span,
              isBreak ? "'break' must be inside a loop or a switch" : "'continue' must be inside a loop");
    return nullptr;
}

Stmt* Checker::makeReturn(Expr* value, Span span) {
    if (std::ranges::any_of(function_.enclosing,
                            [](const Enclosing& outer) { return outer.statement->kind == StmtKind::Defer; }))
        error(Code::InvalidStatement, span, "'return' cannot leave a 'defer'");
    const bool isOwn = lambdas_.empty();
    if (!function_.result)
        function_.result = value ? value->type : program_.voidType;
    const Type* result = function_.result;
    if (isOwn && scope_->kind == DeclKind::Constructor) {
        Stmt* leave = makeStmt(StmtKind::Return, span);
        return value ? makeBlock(span,
                                 {makeStmt(StmtKind::Expression, span, makeAssign(makeThis(span), value, span)), leave})
                     : leave;
    }
    if (isOwn && value && scope_->kind == DeclKind::Accessor && scope_->name == NAME("ref")) {
        if (value->type == result)
            value = makeAddress(value, value->span);
        result = intern(program_, {.kind = TypeKind::Pointer,
                                   .value = value->type->is(TypeKind::Pointer) ? value->type->value : 0,
                                   .arguments = {&function_.result, 1}});
    }
    if (!value && !result->is(TypeKind::Void) && !result->hasError)
        value = error(Code::TypeMismatch, span, "'return' needs a value of type ", quoted(result));
    if (isOwn && value && dropsDerivativeSilently(program_, scope_, *value))
        value =
            scope_->has(Modifier::NoDiff)
                ? error(Code::TypeMismatch, value->span, "slangc does not let a differentiable function return a ",
                        quoted(value->type), " as 'no_diff'; leave 'no_diff' out, and return 'detach' of it")
                : error(Code::TypeMismatch, value->span, "a differentiable function does not convert its result from ",
                        quoted(value->type), " to ", quoted(result), "; convert it explicitly");
    if (value && result->is(TypeKind::Void) && value->type->is(TypeKind::Void))
        return makeBlock(span, {makeStmt(StmtKind::Expression, span, value), makeStmt(StmtKind::Return, span)});
    return makeStmt(StmtKind::Return, span, value ? convert(value, result) : nullptr);
}

void Checker::requireHandler(const Type* errorType, Span span) {
    for (size_t index = function_.enclosing.size(); index-- > 0;) {
        const Stmt* outer = function_.enclosing[index].statement;
        if (outer->kind == StmtKind::Catch && (!outer->variable || outer->variable->type == errorType))
            return;
        if (outer->kind == StmtKind::Defer) {
            error(Code::InvalidStatement, span, "an error cannot leave a 'defer'; catch it there");
            return;
        }
    }
    if (!function_.errorType)
        error(Code::InvalidStatement, span, "nothing catches this ", quoted(errorType),
              ", and the function is not declared 'throws'");
    else if (function_.errorType != errorType && !errorType->hasError && !function_.errorType->hasError)
        error(Code::TypeMismatch, span, "this throws ", quoted(errorType), ", but the function throws ",
              quoted(function_.errorType));
}

Stmt* Checker::checkThrow(const syntax::Stmt& syntax) {
    Expr* value = checkExpr(*syntax.value);
    if (!value->type->hasError)
        requireHandler(value->type, syntax.span);
    return makeStmt(StmtKind::Throw, syntax.span, value);
}

Stmt* Checker::checkCatch(const syntax::Stmt& syntax) {
    Stmt* statement = makeStmt(StmtKind::Catch, syntax.span);
    {
        const LocalScope scope(*this);
        if (!syntax.declarations.empty()) {
            const syntax::Decl& written = *syntax.declarations[0];
            statement->variable =
                declareLocal(written, written.type ? checkType(*written.type) : program_.error, *arena_);
            statement->variable->kind = DeclKind::Variable;
        }
        statement->other = checkScoped(syntax.other);
    }
    return checkInside(statement, Name(), syntax.body);
}

Stmt* Checker::checkUnroll(const syntax::Stmt& syntax) {
    const Type* integer = scalarType(program_, Scalar::I32);
    Stmt* statement =
        makeStmt(StmtKind::Unroll, syntax.span,
                 syntax.value ? convert(checkExpr(*syntax.value), integer) : makeInteger(integer, 0, syntax.span));
    statement->step = convert(checkExpr(*syntax.step), integer);
    requireConstant(statement->value);
    requireConstant(statement->step);
    const LocalScope scope(*this);
    statement->variable = declareLocal(*syntax.declarations[0], integer, *arena_);
    statement->body = checkScoped(syntax.body);
    return statement;
}

Stmt* Checker::checkStmt(const syntax::Stmt& syntax) {
    const syntax::Stmt& inner = syntax.kind == Written::Labeled ? *syntax.body : syntax;
    const Name label = syntax.kind == Written::Labeled ? syntax.label : Name();
    validateAttributes(*this, inner);
    if (inner.kind == Written::For || inner.kind == Written::While || inner.kind == Written::DoWhile)
        return checkLoop(inner, label);
    if (inner.kind == Written::Switch)
        return checkSwitch(inner, label);
    switch (syntax.kind) {
    case Written::Block: return checkBlock(syntax);
    case Written::Expression: {
        Expr* value = checkDiscarded(*syntax.value);
        if (!value->type->hasError && startsLikeDeclaration(*syntax.value, readings_))
            error(Code::InvalidStatement, syntax.span, "this value is not used; is an '=' missing?");
        return makeStmt(StmtKind::Expression, syntax.span, value);
    }
    case Written::If: return checkIf(syntax);
    case Written::Break:
    case Written::Continue: return checkJump(syntax);
    case Written::Return: return makeReturn(syntax.value ? checkExpr(*syntax.value) : nullptr, syntax.span);
    case Written::Discard: return makeStmt(StmtKind::Discard, syntax.span);
    case Written::Defer: return checkInside(makeStmt(StmtKind::Defer, syntax.span), Name(), syntax.body);
    case Written::Throw: return checkThrow(syntax);
    case Written::Catch: return checkCatch(syntax);
    case Written::TargetSwitch:
    case Written::StageSwitch: return checkTargetSwitch(syntax);
    case Written::CompileTimeFor: return checkUnroll(syntax);
    case Written::Labeled: {
        Stmt* block = checkInside(makeStmt(StmtKind::Block, syntax.span), label, syntax.body);
        block->statements = arena_->copy(std::vector{std::exchange(block->body, nullptr)});
        return block;
    }
    case Written::IntrinsicAsm: {
        Stmt* statement = makeStmt(StmtKind::InlineCuda, syntax.span);
        statement->text = syntax.value->name;
        ExprList arguments;
        for (const syntax::Expr* argument : syntax.arguments) {
            const Operand operand = checkOperand(*argument);
            arguments.push_back(operand.kind == Operand::Kind::Value
                                    ? operand.value
                                    : make(ExprKind::Zero, typeOf(operand), operand.span));
        }
        statement->arguments = arena_->copy(arguments);
        return statement;
    }
    case Written::Case:
    case Written::Default:
        error(Code::InvalidStatement, syntax.span, "a case label must be directly inside a 'switch'");
        return nullptr;
    default: return nullptr;
    }
}

} // namespace slanglens::sema
