// The layout of interface values, and which types each can hold.

#include "lower/failure.h"
#include "lower/reinterpret.h"
#include "lower/types.h"

#include <algorithm>
#include <utility>

namespace slanglens::lower {

using sema::TypeKind;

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

} // namespace slanglens::lower
