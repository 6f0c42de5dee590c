// Tells automatic differentiation where each type keeps its derivatives, and how it sums them.

#include "lower/module.h"

#include <algorithm>
#include <utility>

namespace slanglens::lower {
namespace {

/// `dzero` or `dadd` of IDifferentiable, for that type.
DeclRef differentialMethod(sema::Program& program, Name name, const SemaType& type) {
    const sema::Decl* interface = sema::libraryDecl(program, NAME("IDifferentiable"));
    return {*std::ranges::find(interface->members, name, &sema::Decl::name), {&type, 1}};
}

bool hasHandWrittenSums(sema::Program& program, SemaType type) {
    return std::ranges::any_of(std::array{NAME("dzero"), NAME("dadd")}, [&](Name name) {
        return !sema::resolveRequirement(program, differentialMethod(program, name, type)).decl->module->isLibrary;
    });
}

/// Its Differential has floats that stand for none of its fields.
bool hasSpareDifferential(const ir::Module& module, const ir::Type& type) {
    const ir::Type& differential = module[type.differential];
    if (differential.kind != ir::TypeKind::Struct)
        return differential.holdsFloat;
    std::vector<bool> isSpare(differential.fields.size(), &differential != &type);
    for (const ir::Field& field : type.fields)
        if (field.differentialField >= 0)
            isSpare[field.differentialField] = false;
    for (size_t index = 0; index < isSpare.size(); ++index)
        if (isSpare[index] && module[differential.fields[index].type].holdsFloat)
            return true;
    return false;
}

void markHoldersOfOwnSums(ir::Module& module) {
    const auto holds = [&](const ir::Field& field) { return module[field.type].holdsOwnSums; };
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
        for (ir::Type& type : module.types)
            if (!type.holdsOwnSums && (type.dadd || std::ranges::any_of(type.fields, holds) ||
                                       (type.kind == ir::TypeKind::Array && module[type.element].holdsOwnSums)))
                hasChanged = type.holdsOwnSums = true;
}

} // namespace

/// The IR field of the differential that goes with a member of the type, or -1.
int32_t TypeTable::differentialMember(const Record& record, SemaType differential, uint32_t member) {
    if (becomesStruct(record.type) && module_[record.id].role != ir::StructRole::Pair) {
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

void ModuleLowering::linkSums(SemaType type) {
    ir::Type& lowered = module[types.lower(type)];
    const SemaType differential = sema::differentialOf(program, type);
    if (!becomesStruct(type) || type->decl->module->isLibrary || lowered.isDifferentiablePointer)
        return;
    const bool isNull = sema::isLibraryType(differential, NAME("NullDifferential"));
    if (!hasHandWrittenSums(program, type) && !hasHandWrittenSums(program, differential) &&
        (isNull || !hasSpareDifferential(module, lowered)))
        return;
    site = originOf(type->decl->span);
    depth_ = 0;
    const auto method = [&](Name name) {
        return instanceOf(implementationOf(calleeOf(differentialMethod(program, name, type))));
    };
    lowered.dzero = method(NAME("dzero"));
    lowered.dadd = method(NAME("dadd"));
}

void ModuleLowering::linkDifferentials() {
    for (const SemaType type : types.linkDifferentials())
        linkSums(type);
    markHoldersOfOwnSums(module);
}

} // namespace slanglens::lower
