// `a.b`, `a::b`, `a->b` and `a[i]`.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

using Elements = std::vector<uint16_t>;

/// `xyz`, `rgb`
Elements vectorElements(std::string_view text, int64_t count) {
    Elements elements;
    for (const char letter : text) {
        const size_t position = std::string_view("xyzwrgba").find(letter);
        if (position == std::string_view::npos || static_cast<int64_t>(position % 4) >= count || text.size() > 4)
            return {};
        elements.push_back(position % 4);
    }
    return elements;
}

/// `_m00_m11`, `_11_22`
Elements matrixElements(std::string_view text, int64_t rows, int64_t columns) {
    Elements elements;
    while (!text.empty()) {
        const bool isZeroBased = text.starts_with("_m");
        const size_t length = isZeroBased ? 4 : 3;
        if (text[0] != '_' || text.size() < length || elements.size() == 4)
            return {};
        const int row = text[length - 2] - (isZeroBased ? '0' : '1');
        const int column = text[length - 1] - (isZeroBased ? '0' : '1');
        if (row < 0 || row >= rows || column < 0 || column >= columns)
            return {};
        elements.push_back(4 * row + column);
        text.remove_prefix(length);
    }
    return elements;
}

/// `_0_2`
Elements tupleElements(std::string_view text, Types members) {
    Elements elements;
    const auto known = static_cast<size_t>(std::ranges::find_if(members, isPack) - members.begin());
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
        if (text[0] != '_' || end == 1 || end > 6)
            return {};
        const size_t index = std::stoul(std::string(text.substr(1, end - 1)));
        if (index >= known)
            return {};
        elements.push_back(index);
        text.remove_prefix(end);
    }
    return elements;
}

bool hasRepeats(Elements elements) {
    std::ranges::sort(elements);
    return std::ranges::adjacent_find(elements) != elements.end();
}

bool isBroken(Program& program, const Type* type) {
    return type->hasError ||
           std::ranges::any_of(facetsOf(program, type),
                               [&](const Facet& facet) {
                                   Decl* decl = facet.container.decl;
                                   return (decl->syntax && decl->syntax->isBroken) ||
                                          std::ranges::any_of(basesOf(program, decl),
                                                              [](const Base& base) { return base.type->hasError; });
                               }) ||
           std::ranges::any_of(constraintsAbout(program, type),
                               [](const Constraint& stated) { return stated.bound && stated.bound->hasError; });
}

} // namespace

std::vector<Candidate> Checker::memberCandidates(const Type* type, Expr* receiver, Name name) {
    std::vector<Candidate> candidates;
    for (const Member& member : lookupMember(program_, type, name))
        if ((!admits || admits(member.reference.decl)) &&
            (seesEverything || scope_->state->requirement ||
             isInReach(member.reference.decl->parent, member.self, scope_->module)))
            candidates.push_back({member.reference, receiver, member.self, member.distance});
    return candidates;
}

Expr* Checker::makeField(Expr* object, Decl* field, Span span) {
    if (!isStruct(object->type) || object->type->decl != field->parent)
        return failed(span);
    Expr* expr = make(ExprKind::Field, fieldType(program_, object->type, field), span, {object});
    expr->target = {field, object->type->arguments};
    const bool isConstructing = scope_->kind == DeclKind::Constructor && object->kind == ExprKind::This;
    const bool isConst = field->isReadOnly() && !isConstructing;
    const bool isSealed = isLibraryType(object->type, NAME("Optional")) && !scope_->module->isLibrary;
    expr->isAssignable = !isConst && !isSealed && (object->isAssignable || field->parent->has(Modifier::Class));
    fieldsOf(program_, field->parent);
    return expr;
}

Expr* Checker::toBase(Expr* object, const Type* base) {
    while (base && object->type != base && baseStruct(program_, object->type)) {
        object = makeField(object, fieldsOf(program_, object->type->decl)[0], object->span);
        object->isImplicit = true;
    }
    return object;
}

Expr* Checker::makeStorage(DeclRef storage, Expr* receiver, Exprs indices, Span span) {
    ExprList operands(indices.begin(), indices.end());
    if (receiver)
        operands.insert(operands.begin(), receiver);
    Expr* expr =
        make(ExprKind::Storage, substitute(program_, resolve(program_, storage.decl)->type, storage), span, operands);
    expr->target = storage;
    expr->hasReceiver = receiver != nullptr;
    for (Decl* accessor : storage.decl->members) {
        const bool needsMutable = resolve(program_, accessor)->direction != Direction::In && receiver;
        expr->isAssignable |= accessor->name != NAME("get") && (!needsMutable || receiver->isAssignable);
    }
    sink_->calls.push_back(expr);
    return expr;
}

Expr* Checker::unwrap(Expr* value) {
    if (!isLibraryStruct(value->type) || !value->type->decl->attribute(NAME("__transparent")))
        return nullptr;
    const auto inner = lookupMember(program_, value->type, NAME("__value"));
    return inner.empty() ? nullptr : makeStorage(inner[0].reference, value, {}, value->span);
}

Expr* Checker::makeSwizzle(Expr* base, Name name, Span span) {
    const Type* type = base->type;
    // Only the library may swizzle what has a generic type or size.
    const bool isLibrary = scope_->module->isLibrary;
    const auto extent = [&](size_t axis) { return knownInteger(type->arguments[axis]).value_or(isLibrary ? 4 : 0); };
    Elements elements;
    if (type->is(TypeKind::Tuple))
        elements = tupleElements(name.text(), elementsOf(program_, type));
    else if (type->is(TypeKind::Matrix))
        elements = matrixElements(name.text(), extent(1), extent(2));
    else if (type->is(TypeKind::Vector) || type->is(TypeKind::Scalar) ||
             (isLibrary && numberKind(program_, type) != NumberKind::NotNumber))
        elements = vectorElements(name.text(), isShaped(type) ? extent(1) : 1);
    if (elements.empty())
        return nullptr;
    TypeList picked;
    for (const uint16_t element : elements)
        picked.push_back(type->is(TypeKind::Tuple) ? elementsOf(program_, type)[element] : elementOrSelf(type));
    const Type* result = picked.size() == 1 ? picked[0]
                         : type->is(TypeKind::Tuple)
                             ? tupleType(program_, picked)
                             : vectorType(program_, picked[0], static_cast<int64_t>(picked.size()));
    Expr* expr = make(ExprKind::Swizzle, result, span, {base});
    expr->elements = arena_->copy(elements);
    expr->isAssignable = base->isAssignable && (elements.size() == 1 || !hasRepeats(elements));
    return expr;
}

Operand Checker::namespaceMember(const Operand& base, Name name, Span span, Span nameSpan) {
    std::vector<Candidate> found;
    for (const Candidate& space : base.candidates)
        lookupInScope(space.reference.decl, name, 0, found);
    if (!found.empty())
        return operandOf(std::move(found), span, nameSpan);
    if (stateOf(scope_->module).hasMissingImport)
        return asOperand(failed(span));
    const std::string message =
        concat("the namespace '", base.candidates[0].reference.decl->name, "' has no '", name, "'");
    return reportUnknown(&base, name, nameSpan, message);
}

Operand Checker::memberOf(Operand base, Name name, Span span, Span nameSpan) {
    if (base.kind == Operand::Kind::Functions && (name == NAME("fwd_diff") || name == NAME("bwd_diff"))) {
        base.derivatives.push_back(name == NAME("fwd_diff") ? Derivative::Forward : Derivative::Backward);
        return base;
    }
    if (base.kind == Operand::Kind::GenericType || (base.kind == Operand::Kind::Functions && base.type))
        base = asOperand(typeOf(base), base.span);
    else if (base.kind == Operand::Kind::Functions)
        base = asOperand(valueOf(base));
    if (base.isError())
        return asOperand(failed(span));
    if (name == syntax::completionMarker)
        return complete(&base, span);
    if (base.kind == Operand::Kind::Namespaces)
        return namespaceMember(base, name, span, nameSpan);

    Expr* object = base.value;
    const Type* type = object ? object->type : canonical(program_, base.type);
    if (name == NAME("This"))
        return asOperand(type, span);
    if (Expr* swizzle = object ? makeSwizzle(object, name, span) : nullptr) {
        record(nameSpan, {}, swizzle->type);
        return asOperand(swizzle);
    }
    // A wrapper shows its value's members first, since its own are not for users.
    if (Expr* inner = !object || name == NAME("__value") || scope_->module->isLibrary ? nullptr : unwrap(object)) {
        Probe probe(*this);
        const Operand found = memberOf(asOperand(inner), name, span, nameSpan);
        if (!probe.failed() || lookupMember(program_, type, name).empty()) {
            probe.commit();
            return found;
        }
    }
    if (std::vector<Candidate> found = memberCandidates(type, object ? object : base.opened, name); !found.empty())
        return operandOf(std::move(found), span, nameSpan);
    if (object && type->is(TypeKind::Pointer))
        return memberOf(asOperand(makeDereference(object, base.span)), name, span, nameSpan);
    if (isBroken(program_, type))
        return asOperand(failed(span));
    return reportUnknown(&base, name, nameSpan, concat(quoted(type), " has no member '", name, "'"));
}

Operand Checker::checkMember(const syntax::Expr& syntax) {
    Operand base = checkOperand(*syntax.left);
    if (syntax.kind == syntax::ExprKind::Arrow)
        base = asOperand(makeDereference(valueOf(base), base.span));
    if (!syntax.name)
        return asOperand(failed(syntax.span));
    return memberOf(std::move(base), syntax.name, syntax.span, syntax.anchorSpan());
}

Expr* Checker::indexValue(Expr* index) {
    index = enumAsTag(index);
    const bool isReady = index->type->isIntegerScalar();
    const bool isGenericInteger = !isShaped(index->type) && numberKind(program_, index->type) == NumberKind::Integer;
    return isReady || isGenericInteger ? index : convert(index, scalarType(program_, Scalar::I32));
}

Expr* Checker::makeIndex(Expr* base, Exprs indices, Span span) {
    const Type* type = base->type;
    if (type->hasError)
        return failed(span);
    const bool isBuiltin = isShaped(type) || type->is(TypeKind::Array) || type->is(TypeKind::Pointer);
    const bool takesNumber =
        indices.size() == 1 && (indices[0]->type->hasError || isEnum(indices[0]->type) ||
                                isConvertible(indices[0]->type, scalarType(program_, Scalar::I32), false) ||
                                numberKind(program_, indices[0]->type) == NumberKind::Integer);
    const bool isRealOffset =
        type->is(TypeKind::Pointer) && takesNumber && numberKind(program_, indices[0]->type) == NumberKind::Float;
    if (isBuiltin && takesNumber && !isRealOffset) {
        Expr* index = indexValue(indices[0]);
        if (type->is(TypeKind::Pointer))
            return makeDereference(pointerBinary(Operator::Add, base, index, span), span);
        const Type* element = type->is(TypeKind::Matrix) ? rowType(program_, type) : type->element();
        Expr* expr = make(ExprKind::Index, element, span, {base, index});
        expr->isAssignable = base->isAssignable;
        return expr;
    }
    if (type->is(TypeKind::Tuple) && takesNumber)
        if (const auto position = knownInteger(constantOf(program_, *indices[0])))
            if (Expr* element = makeSwizzle(base, Name(concat('_', *position)), span))
                return element;
    std::vector<Candidate> subscripts = memberCandidates(type, base, NAME("__subscript"));
    // The library's subscripts take a number or a vector, and a list could be either.
    if (subscripts.size() > 1 && isLibraryStruct(type) && indices.size() == 1 && isList(indices[0]))
        return untypedList(indices[0]);
    if (!subscripts.empty() && !isBuiltin)
        return makeCall({.kind = Operand::Kind::Functions, .candidates = std::move(subscripts), .span = span}, indices,
                        span);
    ExprList operands{base};
    operands.insert(operands.end(), indices.begin(), indices.end());
    if (Expr* call = overloadedOperator(NAME("operator[]"), operands, span, false))
        return call;
    if (Expr* inner = unwrap(base))
        return makeIndex(inner, indices, span);
    if (isBuiltin && indices.size() == 1)
        return error(Code::TypeMismatch, indices[0]->span, "an index must be an integer, not ",
                     quoted(indices[0]->type));
    if (isBroken(program_, type))
        return failed(span);
    return error(Code::InvalidOperands, span, quoted(type), isBuiltin ? " takes one index" : " cannot be indexed");
}

Operand Checker::checkIndex(const syntax::Expr& syntax) {
    const Operand base = checkOperand(*syntax.left);
    if (base.kind == Operand::Kind::Type || base.kind == Operand::Kind::GenericType)
        return asOperand(arrayOf(typeOf(base), syntax), syntax.span);
    Expr* object = valueOf(base);
    return asOperand(makeIndex(object, checkAll(syntax.arguments), syntax.span));
}

} // namespace slanglens::sema
