#include "lower/types.h"

#include "ir/evaluate.h"
#include "lower/failure.h"

#include <algorithm>
#include <utility>

namespace slanglens::lower {
namespace {

using sema::TypeKind;

constexpr uint32_t maxTypeDepth = 64;
constexpr uint64_t maxTypeBytes = uint64_t{1} << 30;

ir::StructRole roleOf(SemaType type) {
    if (isPair(type))
        return ir::StructRole::Pair;
    return sema::isLibraryType(type, NAME("DiffTensorView")) ? ir::StructRole::DiffTensor : ir::StructRole::Plain;
}

} // namespace

Name builtinKindOf(SemaType type) {
    const syntax::Attribute* attribute =
        type->is(TypeKind::Nominal) ? type->decl->attribute(NAME("__builtin_type")) : nullptr;
    return attribute && !attribute->arguments.empty() ? attribute->arguments[0]->name : Name();
}

bool isLaidOutAsStruct(SemaType type) {
    return becomesStruct(type) || isUnion(type) || type->is(TypeKind::Tuple) || type->is(TypeKind::Pack);
}

std::string nameOf(SemaType type) {
    // A deep type may take exponential room to spell.
    constexpr uint32_t maxShownDepth = 8;
    if (type->depth <= maxShownDepth)
        return sema::show(type);
    return type->decl ? std::string(type->decl->name.text()) : "Tuple";
}

bool isUnion(SemaType type) { return type->is(TypeKind::Associated) || sema::isInterface(type); }

bool isTransparent(SemaType type) {
    return type->is(TypeKind::Nominal) && type->decl->attribute(NAME("__transparent"));
}

bool becomesStruct(SemaType type) {
    if (!sema::isStruct(type) || isTransparent(type))
        return false;
    const Name builtin = builtinKindOf(type);
    return builtin != NAME("tensor") && builtin != NAME("buffer") && !sema::isLibraryType(type, NAME("String")) &&
           !sema::isLibraryType(type, NAME("NativeString"));
}

bool isPair(SemaType type) {
    return sema::isLibraryType(type, NAME("DifferentialPair")) ||
           sema::isLibraryType(type, NAME("DifferentialPtrPair"));
}

std::vector<SemaType> withArgument(sema::Types arguments, size_t position, SemaType argument) {
    std::vector<SemaType> replaced(arguments.begin(), arguments.end());
    replaced[position] = argument;
    return replaced;
}

size_t conformerPosition(const sema::Decl& member) {
    const sema::Decl* owner = member.parent;
    while (owner->kind != sema::DeclKind::Interface)
        owner = owner->parent;
    return owner->generics.size() - 1;
}

TypeTable::Record& TypeTable::recordOf(SemaType type) {
    Record*& known = byType_[type];
    if (!known)
        known = &records_.emplace_back(Record{.type = type});
    return *known;
}

TypeTable::Record& TypeTable::finished(SemaType type) {
    Record& record = recordOf(type);
    if (record.progress == Progress::Done)
        return record;
    if (record.progress == Progress::Started)
        unsupported("'", nameOf(type), "' would contain itself; hold it through a pointer instead");
    if (type->hasError)
        unsupported("a type here cannot be worked out for these generic arguments: a size in it has no value, "
                    "or it is nested without end");
    if (type->depth > maxTypeDepth || nesting_ > 4 * maxTypeDepth)
        pastLimit("a type here is nested more than ", maxTypeDepth, " deep",
                  type->arguments.empty() ? "" : "; a generic may be instantiating itself without end");
    record.progress = Progress::Started;
    ++nesting_;
    try {
        if (isLaidOutAsStruct(type))
            layOut(record);
        else
            record.id = translate(type);
    } catch (const Failure&) {
        record.progress = Progress::Named;
        --nesting_;
        throw;
    }
    record.progress = Progress::Done;
    --nesting_;
    while (nesting_ == 0 && !postponed_.empty()) {
        const SemaType pointee = postponed_.back();
        postponed_.pop_back();
        finished(pointee);
    }
    return record;
}

TypeId TypeTable::lower(SemaType type) {
    return type->is(TypeKind::Scalar) ? ir::Module::scalarType(type->scalar) : finished(type).id;
}

TypeId TypeTable::stored(SemaType type) {
    if (!type->is(TypeKind::Void) && !type->is(TypeKind::None) && !type->is(TypeKind::Function))
        return lower(type);
    if (!unit_)
        unit_ = module_.structType("Empty", {});
    return unit_;
}

const std::vector<SemaType>& TypeTable::membersOf(SemaType type) { return finished(type).members; }

FieldSlot TypeTable::slotOf(SemaType owner, uint32_t field) {
    const Record& record = finished(owner);
    if (becomesStruct(owner) ? field >= record.slots.size() : field >= record.members.size())
        unsupported("the fields of '", nameOf(owner), "' cannot be used in a run");
    return becomesStruct(owner) ? record.slots[field] : FieldSlot{field};
}

bool TypeTable::hasInitializers(SemaType type) {
    if (type->is(TypeKind::Array))
        return hasInitializers(type->element());
    if (!isLaidOutAsStruct(type))
        return false;
    Record& record = finished(type);
    if (!record.hasInitializers) {
        bool found = std::ranges::any_of(record.members, [&](SemaType member) { return hasInitializers(member); });
        for (size_t index = 0; index < record.slots.size(); ++index)
            found = found || sema::initializerOf(program_, sema::fieldsOf(program_, type->decl)[index]);
        record.hasInitializers = found;
    }
    return *record.hasInitializers;
}

TypeId TypeTable::translate(SemaType type) {
    switch (type->kind) {
    case TypeKind::Void: return voidType;
    case TypeKind::Scalar: return lower(type);
    case TypeKind::Vector: return sequence(ir::TypeKind::Vector, lower(type->element()), type->arguments[1]);
    case TypeKind::Matrix:
        return sequence(ir::TypeKind::Array, sequence(ir::TypeKind::Vector, lower(type->element()), type->arguments[2]),
                        type->arguments[1]);
    case TypeKind::Array:
        if (type->isUnsizedArray())
            return module_.derivedType(ir::TypeKind::Array, stored(type->element()), 0);
        return sequence(ir::TypeKind::Array, stored(type->element()), type->arguments[1]);
    case TypeKind::Pointer: return module_.pointerTo(referTo(type->element()));
    case TypeKind::NullPointer: return module_.pointerTo(ir::Module::scalarType(Scalar::U8));
    case TypeKind::Nominal: return translateNominal(type);
    case TypeKind::None:
    case TypeKind::Function: return stored(type);
    default: unsupported("the type '", nameOf(type), "' is not known well enough to run");
    }
}

TypeId TypeTable::sequence(ir::TypeKind kind, TypeId element, SemaType count) {
    if (!count->is(TypeKind::Integer))
        unsupported("the size '", nameOf(count), "' is not a known constant");
    if (kind == ir::TypeKind::Vector && (count->value < 1 || count->value > 4))
        unsupported("a vector of ", count->value, " elements is not supported; it must have 1 to 4");
    if (kind == ir::TypeKind::Vector && module_[element].kind != ir::TypeKind::Scalar)
        unsupported("the elements of a vector or matrix must be numbers");
    if (count->value < 0)
        unsupported("an array cannot have ", count->value, " elements");
    if (static_cast<uint64_t>(count->value) > maxTypeBytes / std::max(module_[element].size, 1U))
        pastLimit("an array of ", count->value, " elements would take more than 1 GiB");
    return module_.derivedType(kind, element, static_cast<uint32_t>(count->value));
}

/// A struct's fields can wait, which lets it point to itself.
TypeId TypeTable::referTo(SemaType pointee) {
    if (pointee->is(TypeKind::Void))
        return ir::Module::scalarType(Scalar::U8);
    if (!isLaidOutAsStruct(pointee))
        return stored(pointee);
    postponed_.push_back(pointee);
    return declareStruct(pointee);
}

TypeId TypeTable::translateNominal(SemaType type) {
    if (type->decl->kind == sema::DeclKind::Enum)
        return lower(
            sema::substitute(program_, sema::resolve(program_, type->decl)->type, {type->decl, type->arguments}));
    if (isTransparent(type))
        return stored(type->arguments[0]);
    const Name builtin = builtinKindOf(type);
    if (builtin != NAME("tensor") && builtin != NAME("buffer"))
        return ir::Module::stringType();
    const ir::TypeKind kind = builtin == NAME("tensor") ? ir::TypeKind::Tensor : ir::TypeKind::Buffer;
    if (type->arguments.empty())
        return module_.derivedType(kind, ir::Module::scalarType(Scalar::U8));
    return module_.derivedType(kind, referTo(type->arguments[0]));
}

TypeId TypeTable::declareStruct(SemaType type) {
    Record& record = recordOf(type);
    if (!record.id) {
        record.id = module_.structType(nameOf(type), {});
        module_[record.id].role = roleOf(type);
    }
    return record.id;
}

void TypeTable::layOut(Record& record) {
    const SemaType type = record.type;
    declareStruct(type);
    std::vector<ir::Field> fields;
    if (isUnion(type)) {
        fields = unionFields(record);
    } else if (becomesStruct(type)) {
        fields = structFields(record);
    } else {
        const sema::Types elements = type->is(TypeKind::Tuple) ? type->arguments[0]->arguments : type->arguments;
        record.members.assign(elements.begin(), elements.end());
        for (const SemaType element : elements)
            fields.push_back({concat('_', fields.size()), stored(element)});
    }
    uint64_t bytes = 0;
    for (const ir::Field& field : fields)
        bytes += module_[field.type].size;
    if (bytes > maxTypeBytes)
        pastLimit("a value of type '", nameOf(type), "' would take more than 1 GiB");
    module_.setFields(record.id, std::move(fields));
}

/// Neighbouring bit fields share one integer, as wide as the widest of their types, for as long as they fit.
std::vector<ir::Field> TypeTable::structFields(Record& record) {
    record.members.clear();
    record.slots.clear();
    std::vector<ir::Field> fields;
    if (builtinKindOf(record.type) == NAME("opaque"))
        return fields;
    uint32_t usedBits = 0;
    uint32_t unitBits = 0;
    for (sema::Decl* field : sema::fieldsOf(program_, record.type->decl)) {
        const SemaType type = sema::fieldType(program_, record.type, field);
        record.members.push_back(type);
        const TypeId id = stored(type);
        if (field->bitWidth == 0 && !(field->syntax && field->syntax->bitWidth)) {
            record.slots.push_back({static_cast<uint32_t>(fields.size())});
            fields.push_back({std::string(field->name.text()), id});
            unitBits = 0;
            continue;
        }
        if (field->bitWidth == 0) {
            record.slots.push_back({.isBitField = true});
            unitBits = 0;
            continue;
        }
        const uint32_t typeBits = 8 * module_[id].size;
        if (unitBits == 0 || usedBits + field->bitWidth > std::max(unitBits, typeBits)) {
            fields.push_back({concat("bits", fields.size())});
            usedBits = unitBits = 0;
        }
        unitBits = std::max(unitBits, typeBits);
        fields.back().type = ir::Module::scalarType(ir::unsignedOfSize(unitBits / 8));
        record.slots.push_back(
            {static_cast<uint32_t>(fields.size() - 1), true, static_cast<uint8_t>(usedBits), field->bitWidth});
        usedBits += field->bitWidth;
    }
    return fields;
}

} // namespace slanglens::lower
