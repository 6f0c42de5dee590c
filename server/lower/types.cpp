#include "lower/types.h"

#include "lower/failure.h"
#include "lower/reinterpret.h"

#include <algorithm>
#include <utility>

namespace slanglens::lower {
namespace {

using sema::TypeKind;

constexpr uint32_t maxTypeDepth = 64;
constexpr uint64_t maxTypeBytes = uint64_t{1} << 30;

/// "tensor", "buffer" or "opaque" for the library's special structs.
Name builtinKindOf(SemaType type) {
    const syntax::Attribute* attribute =
        type->is(TypeKind::Nominal) ? type->decl->attribute(NAME("__builtin_type")) : nullptr;
    return attribute && !attribute->arguments.empty() ? attribute->arguments[0]->name : Name();
}

bool isLaidOutAsStruct(SemaType type) {
    return isStruct(type) || isUnion(type) || type->is(TypeKind::Tuple) || type->is(TypeKind::Pack);
}

/// A deep type may take exponential room to spell.
std::string nameOf(SemaType type) {
    constexpr uint32_t maxShownDepth = 8;
    if (type->depth <= maxShownDepth)
        return sema::show(type);
    return type->decl ? std::string(type->decl->name.text()) : "Tuple";
}

ir::StructRole roleOf(SemaType type) {
    if (isPair(type))
        return ir::StructRole::Pair;
    return sema::isLibraryType(type, NAME("DiffTensorView")) ? ir::StructRole::DiffTensor : ir::StructRole::Plain;
}

TypeId unsignedOfBits(uint32_t bits) {
    return ir::Module::scalarType(bits <= 8    ? Scalar::U8
                                  : bits <= 16 ? Scalar::U16
                                  : bits <= 32 ? Scalar::U32
                                               : Scalar::U64);
}

} // namespace

bool isUnion(SemaType type) { return type->is(TypeKind::Associated) || sema::isInterface(type); }

bool isUnsizedArray(SemaType type) { return type->is(TypeKind::Array) && type->arguments.size() == 1; }

bool isTransparent(SemaType type) {
    return type->is(TypeKind::Nominal) && type->decl->attribute(NAME("__transparent"));
}

bool isStruct(SemaType type) {
    if (!type->is(TypeKind::Nominal) || type->decl->kind != sema::DeclKind::Struct || isTransparent(type))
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
    if (isStruct(owner) ? field >= record.slots.size() : field >= record.members.size())
        unsupported("the fields of '", nameOf(owner), "' cannot be used in a run");
    return isStruct(owner) ? record.slots[field] : FieldSlot{field};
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
        if (isUnsizedArray(type))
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
    } else if (isStruct(type)) {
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
        const SemaType type = sema::substitute(program_, sema::resolve(program_, field)->type,
                                               {record.type->decl, record.type->arguments});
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
        fields.back().type = unsignedOfBits(unitBits);
        record.slots.push_back(
            {static_cast<uint32_t>(fields.size() - 1), true, static_cast<uint8_t>(usedBits), field->bitWidth});
        usedBits += field->bitWidth;
    }
    return fields;
}

// Unions

SemaType TypeTable::associatedTypeOf(SemaType associated, SemaType conformer) {
    const size_t position = conformerPosition(*associated->decl);
    const SemaType self = sema::intern(
        program_, {.kind = TypeKind::Parameter, .isGeneric = true, .decl = associated->decl->generics[position]});
    const std::vector<SemaType> generic = withArgument(associated->arguments, position, self);
    const std::vector<SemaType> concrete = withArgument(associated->arguments, position, conformer);
    const SemaType pattern = sema::intern(
        program_, {.kind = TypeKind::Associated, .isGeneric = true, .decl = associated->decl, .arguments = generic});
    return sema::substitute(program_, pattern, {associated->decl, concrete});
}

std::vector<ir::Field> TypeTable::unionFields(Record& record) {
    const SemaType type = record.type;
    if (type->is(TypeKind::Associated)) {
        const SemaType owner = type->arguments[conformerPosition(*type->decl)];
        if (!isUnion(owner))
            unsupported("the type '", nameOf(type), "' is not known well enough to run");
        const Union& conformers = unionOf(owner);
        record.alternatives = {conformers.root};
        for (const SemaType conformer : conformers.members)
            record.alternatives.members.push_back(associatedTypeOf(type, conformer));
    } else {
        const Conformers& conformers = conformers_[type];
        record.alternatives = {type, conformers.types, conformers.isPacked};
    }
    if (record.alternatives.isPacked)
        return packedFields(record);
    std::vector<ir::Field> fields{{"tag", uintType}};
    for (const SemaType member : record.alternatives.members) {
        const std::string name = member->decl ? std::string(member->decl->name.text()) : "value";
        const bool isTaken = std::ranges::any_of(fields, [&](const ir::Field& field) { return field.name == name; });
        fields.push_back({isTaken ? concat(name, '_', fields.size()) : name, stored(member)});
    }
    return fields;
}

std::vector<ir::Field> TypeTable::packedFields(const Record& record) {
    uint32_t bytes = 0;
    sema::Decl* interface = record.type->decl;
    if (const syntax::Attribute* limit = interface ? interface->attribute(NAME("anyValueSize")) : nullptr)
        if (const SemaType size = sema::attributeInteger(program_, interface, *limit, 0))
            bytes = static_cast<uint32_t>(std::clamp<int64_t>(size->value, 0, 1 << 16));
    for (const SemaType member : record.alternatives.members)
        bytes = std::max(bytes, naturalSize(module_, stored(member)));
    const auto words = [&](uint32_t count) { return module_.derivedType(ir::TypeKind::Array, uintType, count); };
    return {{"header", words(4)}, {"payload", words((bytes + 3) / 4)}};
}

const Union& TypeTable::unionOf(SemaType type) { return finished(type).alternatives; }

std::optional<uint32_t> TypeTable::admit(SemaType type, SemaType member) {
    const Union& alternatives = unionOf(type);
    if (const auto found = std::ranges::find(alternatives.members, member); found != alternatives.members.end())
        return static_cast<uint32_t>(found - alternatives.members.begin());
    if (alternatives.root != type)
        unsupported("a '", nameOf(member), "' cannot become a '", nameOf(type), "' when the program runs");
    std::vector<SemaType>& known = conformers_[type].types;
    if (std::ranges::find(known, member) == known.end())
        known.push_back(member);
    isStale_ = true;
    return std::nullopt;
}

void TypeTable::open(SemaType interface, bool isPacked) {
    Conformers& conformers = conformers_[interface];
    isStale_ = isStale_ || !conformers.isOpen || (isPacked && !conformers.isPacked);
    conformers.isPacked = conformers.isPacked || isPacked;
    if (std::exchange(conformers.isOpen, true))
        return;
    std::vector<SemaType> all = sema::conformersOf(program_, interface);
    for (const SemaType boxed : conformers.types)
        if (std::ranges::find(all, boxed) == all.end())
            all.push_back(boxed);
    conformers.types = std::move(all);
}

void TypeTable::receive(SemaType type, bool isInBuffer) {
    if (type->is(TypeKind::Scalar) || !received_[isInBuffer].insert(type).second)
        return;
    if (sema::isInterface(type)) {
        open(type, isInBuffer);
        for (const SemaType member : unionOf(type).members)
            receive(member, isInBuffer);
    } else if (isLaidOutAsStruct(type)) {
        for (const SemaType member : membersOf(type))
            receive(member, isInBuffer);
    } else if (type->is(TypeKind::Array) || isTransparent(type)) {
        receive(type->element(), isInBuffer);
    } else if (type->is(TypeKind::Pointer) || (builtinKindOf(type) == NAME("buffer") && !type->arguments.empty())) {
        receive(type->arguments[0], true);
    }
}

// Differentials

/// The IR field of the differential that goes with a member of the type, or -1.
int32_t TypeTable::differentialMember(const Record& record, SemaType differential, uint32_t member) {
    if (isStruct(record.type) && module_[record.id].role != ir::StructRole::Pair) {
        const sema::Decl* field =
            sema::differentialFieldOf(program_, sema::fieldsOf(program_, record.type->decl)[member]);
        return field ? static_cast<int32_t>(slotOf(differential, field->index).member) : -1;
    }
    return sema::differentialOf(program_, record.members[member]) ? static_cast<int32_t>(member) : -1;
}

void TypeTable::linkDifferential(const Record& record, SemaType differential) {
    if (record.alternatives.isPacked)
        unsupported("values of '", nameOf(record.type),
                    "' are kept in a buffer, so they cannot also be differentiated");
    const TypeId id = lower(differential);
    module_[record.id].differential = id;
    const SemaType pair = sema::pairOf(program_, record.type);
    module_[record.id].isDifferentiablePointer = pair && sema::isLibraryType(pair, NAME("DifferentialPtrPair"));
    // A tag, like an Optional's flag, is copied to the differential.
    if (isUnion(record.type) || sema::isLibraryType(record.type, NAME("Optional"))) {
        int32_t position = 0;
        for (ir::Field& field : module_[record.id].fields)
            field.differentialField = position++;
        return;
    }
    for (uint32_t member = 0; member < record.members.size(); ++member) {
        const FieldSlot slot = slotOf(record.type, member);
        const int32_t target = slot.isBitField ? -1 : differentialMember(record, differential, member);
        if (target >= 0)
            module_[record.id].fields[slot.member].differentialField = target;
    }
}

std::vector<SemaType> TypeTable::linkDifferentials() {
    std::vector<SemaType> linked;
    // Linking adds records, for the differentials themselves.
    for (size_t next = 0; next < records_.size(); ++next) {
        Record& record = records_[next];
        if (record.progress != Progress::Done || !isLaidOutAsStruct(record.type) ||
            std::exchange(record.isLinked, true))
            continue;
        if (const SemaType differential = sema::differentialOf(program_, record.type)) {
            linkDifferential(record, differential);
            linked.push_back(record.type);
        }
    }
    return linked;
}

} // namespace slanglens::lower
