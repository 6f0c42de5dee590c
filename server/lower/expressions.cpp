#include "lower/body.h"

#include <algorithm>
#include <utility>

namespace slanglens::lower {
namespace {

using sema::ExprKind;
using sema::Operator;
using sema::TypeKind;

Op instructionFor(Operator op) {
    switch (op) {
    case Operator::Add: return Op::Add;
    case Operator::Subtract: return Op::Subtract;
    case Operator::Multiply: return Op::Multiply;
    case Operator::Divide: return Op::Divide;
    case Operator::Remainder: return Op::Remainder;
    case Operator::ShiftLeft: return Op::ShiftLeft;
    case Operator::ShiftRight: return Op::ShiftRight;
    case Operator::BitAnd:
    case Operator::And: return Op::And;
    case Operator::BitOr:
    case Operator::Or: return Op::Or;
    case Operator::BitXor: return Op::Xor;
    case Operator::Less:
    case Operator::Greater: return Op::Less;
    case Operator::LessEqual:
    case Operator::GreaterEqual: return Op::LessEqual;
    case Operator::Equal: return Op::Equal;
    case Operator::NotEqual: return Op::NotEqual;
    default: unsupported("the operator '", syntax::spelling(op), "' is not supported here");
    }
}

bool isPairOf(SemaType pair, SemaType primal) { return isPair(pair) && pair->arguments[0] == primal; }

/// It cannot fail or be the cause of a finding, so it shares the origin of what uses it.
bool isQuiet(const sema::Expr& expr) {
    switch (expr.kind) {
    case ExprKind::Integer:
    case ExprKind::Float:
    case ExprKind::Zero:
    case ExprKind::This: return true;
    case ExprKind::Variable: return expr.target.decl->storage == sema::Storage::Local;
    case ExprKind::Convert:
        return expr.operands[0]->kind == ExprKind::Integer || expr.operands[0]->kind == ExprKind::Float;
    default: return false;
    }
}

} // namespace

SemaType BodyLowering::concrete(SemaType type) {
    return type->isGeneric ? sema::substitute(program_, type, context_, packIndex_) : type;
}

DeclRef BodyLowering::concrete(DeclRef reference) {
    const bool isGeneric = std::ranges::any_of(reference.arguments, &sema::Type::isGeneric);
    return isGeneric ? sema::substitute(program_, reference, context_, packIndex_) : reference;
}

int64_t BodyLowering::compileTimeInteger(SemaType value) {
    const SemaType known = concrete(value);
    if (!known->is(TypeKind::Integer))
        unsupported("'", sema::show(known), "' is not a constant that can be worked out");
    return known->value;
}

ValueId BodyLowering::value(const Expr& expr) {
    if (isQuiet(expr))
        return evaluate(expr);
    const Location outer = moveTo(expr.span);
    const ValueId result = evaluate(expr);
    restore(outer);
    return result && typeOf(result) != voidType ? result : ValueId{};
}

ValueId BodyLowering::evaluate(const Expr& expr) {
    switch (expr.kind) {
    case ExprKind::Error: unsupported("this expression has an error, and cannot run");
    case ExprKind::Unsupported: unsupported(expr.text, " is not supported in a run");
    case ExprKind::Integer: return literal(expr, expr.integer);
    case ExprKind::Float: return literal(expr, 0);
    case ExprKind::CompileTime: return literal(expr, compileTimeInteger(expr.subject));
    case ExprKind::String: return string(expr.text.text());
    case ExprKind::Zero: return zero(loweredType(expr));
    case ExprKind::Default: return defaultValue(concrete(expr.type));
    case ExprKind::Initializer: return initializer(concrete(expr.target));
    case ExprKind::Variable:
    case ExprKind::This:
    case ExprKind::Field:
    case ExprKind::Swizzle:
    case ExprKind::Index:
    case ExprKind::Storage:
    case ExprKind::Dereference:
    case ExprKind::Sequence:
    case ExprKind::Pack:
    case ExprKind::Expand:
    case ExprKind::Each:
    case ExprKind::PackQuery: return read(locatePlace(expr, Access::Read));
    case ExprKind::Call: return callExpression(expr);
    case ExprKind::CallValue: return callValue(expr);
    case ExprKind::FunctionValue:
        return zero(lowering_.functionValueType(lowering_.calleeOf(concrete(expr.target), expr.derivatives)));
    case ExprKind::Dispatch: return dispatchKernel(expr);
    case ExprKind::Unary: return unary(expr);
    case ExprKind::Binary: return binaryOperator(expr);
    case ExprKind::ShortCircuit:
    case ExprKind::Conditional: return conditional(expr);
    case ExprKind::Assign: return assign(expr);
    case ExprKind::Current: return oldValue_ = read(assigned_);
    case ExprKind::Convert:
    case ExprKind::Box:
        return convertValue(value(*expr.operands[0]), concrete(expr.operands[0]->type), concrete(expr.type));
    case ExprKind::Compose: return compose(expr);
    case ExprKind::Aggregate: return aggregate(expr);
    case ExprKind::AddressOf: return cast(addressOf(*expr.operands[0]), loweredType(expr));
    case ExprKind::Is:
    case ExprKind::As: return testType(expr);
    case ExprKind::Try: return value(*expr.operands[0]);
    // On a call, `no_diff` only permits a function without a derivative. slangc still differentiates one that has it.
    case ExprKind::NoDiff: return detachIf(expr.operands[0]->kind == ExprKind::Index, value(*expr.operands[0]));
    }
    return {};
}

ValueId BodyLowering::literal(const Expr& expr, int64_t whole) {
    const TypeId type = loweredType(expr);
    const bool isReal = expr.kind == ExprKind::Float;
    const ir::Type& shape = module()[type];
    if (shape.kind != ir::TypeKind::Scalar || isFloat(shape.scalar) != isReal)
        return cast(isReal ? real(Scalar::F64, expr.real) : integer(Scalar::I64, whole), type);
    return isReal ? real(shape.scalar, expr.real) : integer(shape.scalar, whole);
}

ValueId BodyLowering::unary(const Expr& expr) {
    const TypeId type = loweredType(expr);
    const ValueId operand = cast(value(*expr.operands[0]), type);
    return elementwise(expr.op == Operator::Negate ? Op::Negate : Op::Not, type, {operand});
}

ValueId BodyLowering::binaryOperator(const Expr& expr) {
    // `a += b` is a call in Slang, so it reads `a` after `b` has run.
    const bool isCompound = expr.operands[0]->kind == ExprKind::Current;
    ValueId right = isCompound ? value(*expr.operands[1]) : ValueId{};
    ValueId left = value(*expr.operands[0]);
    right = isCompound ? right : value(*expr.operands[1]);

    const Op op = instructionFor(expr.op);
    if (expr.op == Operator::Greater || expr.op == Operator::GreaterEqual)
        std::swap(left, right);
    if (shapeOf(left).kind == ir::TypeKind::Pointer && (op == Op::Add || op == Op::Subtract)) {
        right = cast(right, ir::Module::scalarType(Scalar::I64));
        return emit(Op::Offset, typeOf(left),
                    {left, op == Op::Add ? right : elementwise(Op::Negate, typeOf(right), {right})});
    }
    if (shapeOf(left).kind == ir::TypeKind::Pointer) {
        const TypeId common =
            op == Op::Equal || op == Op::NotEqual ? typeOf(left) : ir::Module::scalarType(Scalar::U64);
        left = cast(left, common);
        right = cast(right, common);
    }
    return elementwise(op, loweredType(expr), {left, right});
}

/// The value of one side or the other, evaluating that side alone.
ValueId BodyLowering::choose(ValueId condition, TypeId type, const std::function<ValueId(bool)>& side) {
    if (const auto known = bitsOf(condition))
        return side(*known != 0);
    const ValueId result = type == voidType ? ValueId{} : variable(type);
    open(Op::If, {condition});
    for (const bool holds : {true, false}) {
        const ValueId chosen = side(holds);
        if (result)
            store(result, expect(chosen, type));
        if (holds)
            otherwise();
    }
    close();
    return result ? load(result) : ValueId{};
}

ValueId BodyLowering::conditional(const Expr& expr) {
    const ValueId condition = value(*expr.operands[0]);
    const TypeId type = loweredType(expr);
    const auto side = [&](bool holds) {
        if (expr.kind == ExprKind::Conditional)
            return value(*expr.operands[holds ? 1 : 2]);
        return holds == (expr.op == Operator::And) ? value(*expr.operands[1]) : boolean(holds);
    };
    const bool isCheap =
        type != voidType && module()[type].size <= 16 && !bitsOf(condition) &&
        std::ranges::all_of(expr.operands.subspan(1), [](const Expr* operand) { return isQuiet(*operand); });
    if (typeOf(condition) == boolType && !isCheap)
        return choose(condition, type, side);
    return elementwise(Op::Select, type, {condition, expect(side(true), type), expect(side(false), type)});
}

ValueId BodyLowering::assign(const Expr& expr) {
    const Place* target = place(*expr.operands[0], Access::Write);
    const Place* outerTarget = assigned_;
    const ValueId outerValue = oldValue_;
    if (expr.readsTarget)
        assigned_ = target;
    const ValueId assigned = value(*expr.operands[1]);
    const ValueId result = expr.givesOldValue ? oldValue_ : assigned;
    if (expr.readsTarget) {
        assigned_ = outerTarget;
        oldValue_ = outerValue;
    }
    const Expr& left = *expr.operands[0];
    write(target, detachIf(left.kind == ExprKind::Variable && left.target.decl->has(sema::Modifier::NoDiff), assigned));
    lastAssigned_ = assigned;
    return result;
}

/// Also between types that differ only in having an interface where the other has one of its conformers, and
/// between a differential pair and its primal.
ValueId BodyLowering::convertValue(ValueId value, SemaType from, SemaType to, Arm arm) {
    if (to->is(TypeKind::Void))
        return {};
    if (from == to || to->isUnsizedArray() || (isTransparent(from) && from->arguments[0] == to))
        return value;
    if (isPairOf(from, to))
        return member(value, 0);
    if (isPairOf(to, from))
        return construct(types_.lower(to), {value});
    if (isUnion(from) || isUnion(to))
        return convertUnion(value, from, to, arm);
    if (to->is(TypeKind::Function))
        return becomesStruct(from) ? zero(lowering_.functionValueType(lowering_.callOperatorOf(from))) : value;
    const TypeId type = types_.lower(to);
    if (!value || typeOf(value) == type)
        return expect(value, type);
    const bool isArray = from->is(TypeKind::Array) && to->is(TypeKind::Array);
    if (!isArray && module()[type].kind != ir::TypeKind::Struct && shapeOf(value).kind != ir::TypeKind::Struct)
        return cast(value, type);
    if (from->kind != to->kind || from->decl != to->decl ||
        module().memberCount(typeOf(value)) != module().memberCount(type))
        unsupported("a '", sema::show(from), "' cannot become a '", sema::show(to), "' when the program runs");
    if (isArray) {
        Values elements(module().memberCount(type));
        for (uint32_t index = 0; index < elements.size(); ++index)
            elements[index] = convertValue(member(value, index), from->element(), to->element(), arm);
        return construct(type, std::move(elements));
    }
    const Place* source = valuePlace(from, value);
    return buildStruct(to, [&](uint32_t field, const Values&) {
        return read(converted(fieldPlace(source, field), types_.membersOf(to)[field], arm));
    });
}

ValueId BodyLowering::compose(const Expr& expr) {
    Values leaves;
    for (const Expr* operand : expr.operands)
        flatten(value(*operand), leaves);
    return assemble(loweredType(expr), leaves);
}

ValueId BodyLowering::aggregate(const Expr& expr) {
    const SemaType type = concrete(expr.type);
    if (isTransparent(type) && !expr.operands.empty())
        return value(*expr.operands[0]);
    if (becomesStruct(type))
        return buildStruct(type, [&](uint32_t field, const Values& earlier) {
            if (field >= expr.operands.size())
                return ValueId{};
            const Expr& operand = *expr.operands[field];
            return operand.kind == ExprKind::Initializer ? initializer(concrete(operand.target), type, earlier)
                                                         : value(operand);
        });
    Values members;
    for (const Expr* operand : expr.operands) {
        if (!concrete(operand->type)->is(TypeKind::Pack)) {
            members.push_back(value(*operand));
            continue;
        }
        Places parts;
        splice(place(*operand, Access::Read), parts);
        for (const Place* part : parts)
            members.push_back(read(part));
    }
    return construct(types_.lower(type), std::move(members));
}

/// A struct, tuple or pack. `field` is given a field's number and the IR members so far, and may give no value for
/// zero.
ValueId BodyLowering::buildStruct(SemaType type, const std::function<ValueId(uint32_t, const Values&)>& field) {
    const TypeId lowered = types_.lower(type);
    const std::vector<SemaType>& fields = types_.membersOf(type);
    Values members(module().memberCount(lowered));
    for (uint32_t index = 0; index < fields.size(); ++index) {
        const FieldSlot slot = types_.slotOf(type, index);
        const ValueId next = field(index, members);
        if (!slot.isBitField)
            members[slot.member] = next;
        else if (next && slot.width != 0)
            members[slot.member] =
                insertBits(expect(members[slot.member], module().memberType(lowered, slot.member)), slot, next);
    }
    return construct(lowered, std::move(members));
}

/// A parameter's default, or a field's initializer, which may read the `earlier` members of its struct, `owner`.
ValueId BodyLowering::initializer(DeclRef variable, SemaType owner, const Values& earlier) {
    const Expr* expr = sema::initializerOf(program_, variable.decl);
    constexpr uint32_t maxDepth = 1000;
    if (++defaultDepth_ > maxDepth)
        pastLimit("the default of '", variable.decl->name, "' depends on itself, or on more than ", maxDepth,
                  " others");
    const DeclRef context = std::exchange(context_, variable);
    const int packIndex = std::exchange(packIndex_, -1);
    const Place* self = self_;
    if (expr && owner && mentionsThis(*expr))
        self_ = valuePlace(owner, construct(types_.lower(owner), earlier));
    const ValueId result = expr ? value(*expr) : defaultValue(concrete(variable.decl->type));
    context_ = context;
    packIndex_ = packIndex;
    self_ = self;
    --defaultDepth_;
    return result;
}

ValueId BodyLowering::defaultValue(SemaType type) {
    const TypeId lowered = types_.lower(type);
    if (!types_.hasInitializers(type))
        return zero(lowered);
    if (type->is(TypeKind::Array))
        return construct(lowered, Values(module()[lowered].count, defaultValue(type->element())));
    return buildStruct(type, [&](uint32_t field, const Values& earlier) {
        if (!becomesStruct(type))
            return defaultValue(types_.membersOf(type)[field]);
        return initializer({sema::fieldsOf(program_, type->decl)[field], type->arguments}, type, earlier);
    });
}

ValueId BodyLowering::addressOf(const Expr& operand) {
    const Place* target = place(operand, Access::Address);
    if (target->kind == PlaceKind::Value)
        return spill(readStored(target));
    if (target->kind != PlaceKind::Memory)
        unsupported("this has no address: it is reached through a swizzle, a bit field or a property without 'ref'");
    return target->value;
}

} // namespace slanglens::lower
