// What is written as a call but is part of the language: sizeof, fwd_diff, __dispatch_kernel.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool isCallOf(const syntax::Expr& syntax, Name name) {
    return syntax.kind == syntax::ExprKind::Call && syntax.left->kind == syntax::ExprKind::Name &&
           syntax.left->name == name;
}

std::optional<TypeQuery> queryNamed(Name name) {
    const auto* found = std::ranges::find(typeQueryNames, name.text());
    return found == std::end(typeQueryNames) ? std::nullopt
                                             : std::optional(static_cast<TypeQuery>(found - typeQueryNames));
}

} // namespace

Operand Checker::checkDerivativeOf(const syntax::Expr& syntax, Derivative derivative) {
    Operand function = checkOperand(*syntax.arguments[0]);
    if (function.isError())
        return function;
    if (function.kind == Operand::Kind::Value)
        function = {.kind = Operand::Kind::Functions,
                    .candidates = memberCandidates(function.value->type, function.value, NAME("operator()"))};
    if (function.kind != Operand::Kind::Functions || function.candidates.empty())
        return asOperand(
            error(Code::NotDifferentiable, syntax.arguments[0]->span, "'", syntax.left->name, "' takes a function"));
    function.derivatives.push_back(derivative);
    function.span = syntax.span;
    return function;
}

Operand Checker::checkQuery(const syntax::Expr& syntax, TypeQuery query) {
    const Operand operand = checkOperand(*syntax.arguments[0]);
    if (operand.isError())
        return operand;
    Expr* value = operand.kind == Operand::Kind::Value ? operand.value : nullptr;
    const bool isConstants = value && value->kind == ExprKind::CompileTime && isPack(value->subject);
    const Type* subject = isConstants ? value->subject : value ? value->type : typeOf(operand);
    const bool isSequence = isPack(subject) || subject->is(TypeKind::Tuple);
    const bool isCountable = isSequence || subject->is(TypeKind::Array) || subject->is(TypeKind::Vector);
    if (!subject->hasError && query >= TypeQuery::CountOf && !(query == TypeQuery::CountOf ? isCountable : isSequence))
        return asOperand(error(Code::InvalidOperands, syntax.span, "'", syntax.left->name,
                               "' takes a pack or a tuple, not ", quoted(subject)));
    const bool isTuple = subject->is(TypeKind::Tuple) && query > TypeQuery::CountOf;
    const Type* inner = isTuple ? subject->element() : subject;
    if ((query == TypeQuery::First || query == TypeQuery::Last) && elementsOf(program_, inner).empty())
        return asOperand(error(Code::InvalidOperands, syntax.span, "the pack is empty"));
    TypeList parts{inner};
    if (syntax.arguments.size() == 2 &&
        !conformsToLibrary(program_, parts.emplace_back(checkType(*syntax.arguments[1])), NAME("IBufferDataLayout")))
        return asOperand(parts[1]->hasError ? failed(syntax.span)
                                            : error(Code::TypeMismatch, syntax.arguments[1]->span, quoted(parts[1]),
                                                    " is not a data layout"));
    const Type* answer =
        simplify(program_, {.kind = TypeKind::Query, .value = static_cast<int64_t>(query), .arguments = parts});
    if (isTuple && query >= TypeQuery::TrimFirst)
        answer = makeType(program_, TypeKind::Tuple, {answer});
    if (query > TypeQuery::CountOf && !value)
        return asOperand(answer, syntax.span);
    if (query > TypeQuery::CountOf && !isConstants) {
        Expr* part = make(ExprKind::PackQuery, answer, syntax.span, {value});
        part->integer = static_cast<int64_t>(query);
        return asOperand(part);
    }
    Expr* constant = make(ExprKind::CompileTime,
                          query > TypeQuery::CountOf ? value->type : scalarType(program_, Scalar::I32), syntax.span);
    constant->subject = answer;
    return asOperand(constant);
}

const Type* Checker::checkPackBranch(const syntax::Expr& syntax) {
    const Type* pack = checkGenericArgument(*syntax.arguments[0]);
    if (!isPack(pack) && !pack->is(TypeKind::Tuple))
        return pack->hasError
                   ? pack
                   : error(Code::InvalidOperands, syntax.span, "'__packBranch' takes a pack, not ", quoted(pack))->type;
    pack = packType(program_, elementsOf(program_, pack));
    const Type* ifEmpty = checkType(*syntax.arguments[1]);
    program_.assumptions.push_back({.kind = ConstraintKind::NonEmpty, .subject = pack});
    const Type* otherwise = checkType(*syntax.arguments[2]);
    program_.assumptions.pop_back();
    return makeType(program_, TypeKind::Branch, {pack, ifEmpty, otherwise});
}

Expr* Checker::checkLaunchSize(const syntax::Expr& syntax) {
    Expr* size = checkExpr(syntax);
    const Type* type = size->type;
    if (type->hasError)
        return size;
    if (!type->is(TypeKind::Vector) || componentCount(type) != 3 || !type->element()->isIntegerScalar())
        return error(Code::TypeMismatch, size->span, "the size of a grid or block is a 'uint3', but this is ",
                     quoted(type));
    if (const Type* from = size->kind == ExprKind::Convert ? size->operands[0]->type : type;
        from->is(TypeKind::Scalar) && from != type->element())
        return error(Code::TypeMismatch, size->span, "slangc does not make a launch's ", quoted(type), " from one ",
                     quoted(from), " here; write all three sizes, or use a variable");
    return size;
}

Expr* Checker::checkDispatch(const syntax::Expr& dispatch, Exprs arguments, Span span) {
    if (dispatch.arguments.size() != 3)
        return error(Code::WrongArguments, dispatch.span,
                     "'__dispatch_kernel' takes a kernel, a grid size and a block size");
    const Operand kernel = checkOperand(*dispatch.arguments[0]);
    ExprList operands{checkLaunchSize(*dispatch.arguments[1]), checkLaunchSize(*dispatch.arguments[2])};
    const Expr* call = makeCall(kernel, arguments, span);
    if (call->type->hasError)
        return failed(span);
    constexpr std::string_view rule = "only a [CUDAKernel] function can be dispatched";
    if (call->kind != ExprKind::Call || call->target.decl->kind != DeclKind::Function)
        return error(Code::WrongArguments, kernel.span, rule);
    if (!isCudaKernel(*call->target.decl))
        sink_->warn(Code::KernelSignature, kernel.span,
                    concat(rule, "; slangc accepts this, but its binding will not build"));
    operands.insert(operands.end(), call->operands.begin(), call->operands.end());
    Expr* launch = make(ExprKind::Dispatch, program_.voidType, span, operands);
    launch->target = call->target;
    launch->derivatives = call->derivatives;
    std::ranges::replace(sink_->calls, call, launch);
    return launch;
}

void Checker::checkStaticAssert(const Expr* call) {
    const Expr* message = call->operands.back();
    while (message->kind == ExprKind::Convert)
        message = message->operands[0];
    // In generic code, an assertion counts only where that code is used.
    if (knownInteger(constantOf(program_, *call->operands[0])) == 0 && scope_->generics.empty() && !isBody_)
        error(Code::StaticAssertion, call->operands[0]->span, "static assertion failed: ", message->text);
}

std::optional<Operand> Checker::checkIntrinsic(const syntax::Expr& syntax) {
    if (isCallOf(*syntax.left, NAME("__dispatch_kernel")))
        return asOperand(checkDispatch(*syntax.left, checkAll(syntax.arguments), syntax.span));
    if (syntax.left->kind != syntax::ExprKind::Name)
        return std::nullopt;
    const Name name = syntax.left->name;
    // Its arguments name capabilities, which only graphics targets differ in.
    if (name == NAME("__requireCapability"))
        return asOperand(make(ExprKind::Zero, program_.voidType, syntax.span));
    if (name == NAME("__packBranch") && syntax.arguments.size() == 3)
        return asOperand(checkPackBranch(syntax), syntax.span);
    const bool isForward = name == NAME("fwd_diff") || name == NAME("__fwd_diff");
    const bool isBackward = name == NAME("bwd_diff") || name == NAME("__bwd_diff");
    const auto query = queryNamed(name);
    if (!isForward && !isBackward && !query && name != NAME("__getAddress"))
        return std::nullopt;
    if (query >= TypeQuery::ShapePermute)
        return asOperand(checkShapeOperation(syntax, *query));
    const bool takesLayout = query && *query <= TypeQuery::AlignOf && syntax.arguments.size() == 2;
    if (syntax.arguments.size() != 1 && !takesLayout)
        return asOperand(
            error(Code::WrongArguments, syntax.span, "'", name, "' takes 1 argument, not ", syntax.arguments.size()));
    if (query)
        return checkQuery(syntax, *query);
    if (isForward || isBackward)
        return checkDerivativeOf(syntax, isForward ? Derivative::Forward : Derivative::Backward);
    return asOperand(makeAddressInSpace(checkExpr(*syntax.arguments[0]), syntax.span));
}

} // namespace slanglens::sema
