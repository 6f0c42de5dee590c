// Which values convert to which types, and at what cost.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

using Kind = Conversion::Kind;

Conversion convertAt(int conversionCost) {
    return conversionCost < cost::impossible ? Conversion{Kind::Convert, conversionCost} : Conversion{};
}

bool isString(const Type* type) {
    return isLibraryType(type, NAME("String")) || isLibraryType(type, NAME("NativeString"));
}

/// What users may do where the elements differ and one of them is generic. The library may also write `x * 2` for a
/// generic x, and `float(x)`.
bool allowsGenericElement(Program& program, const Type* from, const Type* to, bool isExplicit) {
    if (from->is(TypeKind::Vector) && to->is(TypeKind::Vector))
        return isExplicit || numberKind(program, from) == numberKind(program, to);
    if (isAbstract(elementOrSelf(from)))
        return false;
    return isExplicit;
}

Conversion classifyPointer(const Type* from, const Type* to, bool isExplicit) {
    if (from->is(TypeKind::NullPointer))
        return to->is(TypeKind::Pointer) ? Conversion{Kind::Zero, 1} : Conversion{};
    if (from->is(TypeKind::Pointer) && to->is(TypeKind::Pointer)) {
        const bool isSameSpace = addressSpaceOf(from) == addressSpaceOf(to) || addressSpaceOf(from) == anySpace ||
                                 addressSpaceOf(to) == anySpace;
        const bool isSafe =
            from->element() == to->element() && isSameSpace && isReadOnlyPointer(from) <= isReadOnlyPointer(to);
        return convertAt(isSafe ? cost::unwrap : isExplicit ? cost::general : cost::impossible);
    }
    if (to->is(Scalar::Bool))
        return convertAt(cost::signedToUnsigned);
    return convertAt(isExplicit && (from->isIntegerScalar() || to->isIntegerScalar()) ? cost::general
                                                                                      : cost::impossible);
}

} // namespace

Conversion Checker::classifyBuiltin(Expr* value, const Type* to, bool isExplicit) {
    const Type* from = value->type;
    if (from->is(TypeKind::Pointer) || from->is(TypeKind::NullPointer) || to->is(TypeKind::Pointer))
        return classifyPointer(from, to, isExplicit);
    if (from->is(TypeKind::Array) && to->is(TypeKind::Array))
        return convertAt(from->element() == to->element() && to->arguments.size() == 1 ? cost::toUnsized
                                                                                       : cost::impossible);
    if (!isExplicit &&
        (isEnum(to) || (isEnum(from) && !to->is(Scalar::Bool) && elementOrSelf(to) != tagType(program_, from))))
        return {};
    const Type* have = elementOrSelf(from);
    const Type* want = elementOrSelf(to);
    // A scalar fills a matrix only if it has the matrix's element type, or is a plain number for one of reals.
    const bool fillsMatrix = to->is(TypeKind::Matrix) && from->is(TypeKind::Scalar);
    if (fillsMatrix && !isExplicit && have != want && !scope_->module->isLibrary &&
        !(numberKind(program_, to) == NumberKind::Float && (from->is(Scalar::F32) || from->is(Scalar::I32))))
        return {};
    if (have != want && !fillsMatrix && (isAbstract(have) || isAbstract(want)) && !scope_->module->isLibrary) {
        if (!allowsGenericElement(program_, from, to, isExplicit))
            return {};
        isExplicit |= isAbstract(have) && from->kind == to->kind;
    }
    const bool isEnumerated = isEnum(from) || isEnum(to);
    const bool isLiteral = value->kind == ExprKind::Integer && !isEnumerated;
    const int direct =
        numericCost(program_, isEnum(from) ? tagType(program_, from) : from, isEnum(to) ? tagType(program_, to) : to,
                    isLiteral ? std::optional(value->integer) : std::nullopt, isExplicit);
    return convertAt(direct + (isEnumerated ? cost::widen : 0));
}

Conversion Checker::classifyOptional(Expr* value, const Type* to) {
    if (value->type->is(TypeKind::None))
        return {Kind::Zero, 1};
    if (const Conversion inner = classify(value, to->element()))
        return {Kind::ToOptional, inner.cost + cost::toOptional};
    if (isLibraryType(value->type, NAME("Optional")))
        if (const Conversion inner = classify(make(ExprKind::Zero, value->type->element(), value->span), to->element()))
            return {Kind::Reoptional, inner.cost + 1};
    return {};
}

Operand Checker::implicitConstructors(const Type* type, Span span) {
    Operand constructors = constructorsOf(type, span);
    std::erase_if(constructors.candidates, [](const Candidate& candidate) {
        return !candidate.reference.decl->attribute(NAME("__implicit_conversion"));
    });
    return constructors;
}

Conversion Checker::classify(Expr* value, const Type* to, bool isExplicit) {
    const Type* from = value->type;
    if (to->isGeneric)
        to = canonical(program_, to);
    if (from == to || from->hasError || to->hasError)
        return {Kind::Identity, cost::exact};
    if (from->is(TypeKind::InitializerList)) {
        const auto [fits, isNew] = listFits_.try_emplace({value, to, isConverting_});
        if (isNew) {
            const Probe probe(*this);
            fromList(to, value->operands, value->span);
            fits->second = !probe.failed();
        }
        return fits->second ? Conversion{Kind::List, cost::exact} : Conversion{};
    }
    if (const Conversion builtin = classifyBuiltin(value, to, isExplicit))
        return builtin;
    if (isShaped(to) || to->is(TypeKind::Scalar))
        if (isShaped(from) || from->is(TypeKind::Scalar))
            return {};
    if (isString(from) && isString(to))
        return convertAt(1);
    if (isInterface(to) && conformsTo(program_, from, to))
        return {Kind::Box, cost::toBase};
    if (isInterface(to) && value->kind == ExprKind::FunctionValue &&
        conformsTo(program_, wrapFunction(value)->type, to))
        return {Kind::Callable, cost::toOptional};
    if (isStruct(to) && isStruct(from) && conformsTo(program_, from, to))
        return {Kind::ToBase, cost::toBase};
    if (to->is(TypeKind::Function) && from->is(TypeKind::Nominal) && lambdaFunction(value, to))
        return {Kind::Callable, cost::unwrap};
    if (isLibraryType(to, NAME("Optional")))
        if (const Conversion optional = classifyOptional(value, to))
            return optional;
    if (Expr* inner = unwrap(value))
        if (const Conversion unwrapped = classify(inner, to, isExplicit))
            return {Kind::Unwrap, unwrapped.cost + cost::unwrap};
    for (const Constraint& stated : constraintsAbout(program_, to->is(TypeKind::Parameter) ? to : from))
        if (stated.kind == ConstraintKind::Converts && stated.subject == to && stated.bound == from &&
            (isExplicit || stated.isImplicit))
            return convertAt(cost::integerToFloat);
    // One conversion may call one constructor, and no more.
    if (isConverting_)
        return {};
    const Operand constructors = implicitConstructors(to, value->span);
    if (constructors.candidates.empty())
        return {};
    isConverting_ = true;
    const Fit fit = chooseOverload(constructors, {&value, 1});
    isConverting_ = false;
    if (fit.progress != Fit::Progress::Applicable)
        return {};
    const auto stated = fit.target.decl->attribute(NAME("__implicit_conversion"))->arguments;
    const bool hasCost = !stated.empty() && stated[0]->kind == syntax::ExprKind::Integer;
    return {Kind::Constructor,
            fit.cost + (hasCost ? static_cast<int>(stated[0]->integer % cost::impossible) : cost::lossy)};
}

bool Checker::isConvertible(const Type* from, const Type* to, bool isExplicit) {
    const Probe probe(*this);
    Expr* value = make(ExprKind::Zero, from, {});
    if (classify(value, to, isExplicit))
        return true;
    return isExplicit && chooseOverload(constructorsOf(to, {}), {&value, 1}).progress == Fit::Progress::Applicable;
}

void Checker::warnIfLossy(const Expr* value, const Type* to, int conversionCost) {
    const Type* element = elementOrSelf(to);
    if (conversionCost < cost::lossy || scope_->module->isLibrary || element->is(Scalar::Bool) ||
        !element->is(TypeKind::Scalar))
        return;
    if (isFloat(element->scalar) && (value->kind == ExprKind::Float || value->kind == ExprKind::Integer))
        return;
    if (const auto constant = isInteger(element->scalar) ? knownInteger(constantOf(program_, *value)) : std::nullopt)
        if (wrapInteger(element->scalar, *constant) == *constant)
            return;
    const std::string message = concat(quoted(value->type), " is converted to ", quoted(to), " implicitly; write ",
                                       show(to), "(...) if that is meant");
    sink_->add(Code::ImplicitConversion, value->span, message).slangNumber = 30081;
}

Expr* Checker::convert(Expr* value, const Type* to, bool isExplicit) {
    const Span span = value->span;
    // Classifying a list builds it, so doing both at each level of nesting would take exponential time.
    const Conversion conversion = isList(value) ? Conversion{Kind::List} : classify(value, to, isExplicit);
    Expr* converted = nullptr;
    switch (conversion.kind) {
    case Kind::Identity: return value;
    case Kind::Impossible:
        return error(Code::TypeMismatch, span, "expected ", quoted(to), ", but this is ", quoted(value->type),
                     !isExplicit && classify(value, to, true) ? "; convert it explicitly" : "");
    case Kind::List: return fromList(to, value->operands, span);
    case Kind::ToBase: return toBase(value, to);
    case Kind::Unwrap: return convert(unwrap(value), to, isExplicit);
    case Kind::Callable: return isInterface(to) ? convert(wrapFunction(value), to) : lambdaFunction(value, to);
    case Kind::Constructor: return makeCall(implicitConstructors(to, span), {&value, 1}, span);
    case Kind::Zero: converted = make(ExprKind::Zero, to, span); break;
    case Kind::Box:
        requireConformanceInReach(value->type, to, span);
        converted = make(ExprKind::Box, to, span, {value});
        break;
    case Kind::Reoptional: converted = convertOptional(value, to); break;
    case Kind::ToOptional:
        converted = make(ExprKind::Aggregate, to, span,
                         {makeInteger(scalarType(program_, Scalar::Bool), 1, span), convert(value, to->element())});
        break;
    case Kind::Convert:
        if (!isExplicit)
            warnIfLossy(value, to, conversion.cost);
        converted = make(ExprKind::Convert, to, span, {value});
        break;
    }
    converted->isImplicit = !isExplicit;
    return converted;
}

Expr* Checker::convertOptional(Expr* value, const Type* to) {
    // The value is needed twice, so a helper takes it as a parameter.
    Decl* helper = synthesize(program_.arena, DeclKind::Function, NAME("$convert"), scope_, value->span);
    Decl* parameter = addParameter(program_, helper, NAME("optional"), value->type);
    helper->type = to;
    synthesizeBody(program_, helper, [&](Checker& inner) {
        const auto fields = fieldsOf(program_, value->type->decl);
        Expr* source = inner.makeVariable({parameter}, value->span);
        Expr* present = inner.convert(inner.makeField(source, fields[1], value->span), to);
        return inner.make(
            ExprKind::Conditional, to, value->span,
            {inner.makeField(source, fields[0], value->span), present, inner.make(ExprKind::Zero, to, value->span)});
    });
    Expr* call = make(ExprKind::Call, to, value->span, {value});
    call->target = identityRef(program_, helper);
    return call;
}

} // namespace slanglens::sema
