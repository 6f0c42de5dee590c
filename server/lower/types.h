#pragma once

#include "base/map.h"
#include "lower/emitter.h"
#include "sema/program.h"

#include <deque>

namespace slanglens::lower {

using SemaType = const sema::Type*;

/// What values of one interface type can hold.
struct Conformers {
    std::vector<SemaType> types;
    /// Values come from outside the code, so `types` starts with every conformer that the user declared.
    bool isOpen = false;
    /// Values lie in a buffer, so they have Slang's layout: 16 bytes with the tag as the third word, then the payload.
    bool isPacked = false;
};
/// It only grows, and outlives each attempt at lowering.
using ConformerTable = Map<SemaType, Conformers>;

/// An interface type, or an associated type of one. Unless packed, it is a struct of a tag and one field per member.
struct Union {
    /// The interface whose conformers the tag numbers.
    SemaType root = nullptr;
    std::vector<SemaType> members;
    bool isPacked = false;
};

/// Where a field of a struct is stored.
struct FieldSlot {
    uint32_t member = 0;
    bool isBitField = false;
    uint8_t shift = 0;
    uint8_t width = 0;
};

bool isUnion(SemaType type);
/// `ConstantBuffer<T>` and its like, which are just a T in the IR.
bool isTransparent(SemaType type);
bool becomesStruct(SemaType type);
bool isPair(SemaType type);
bool isLaidOutAsStruct(SemaType type);
/// "tensor", "buffer" or "opaque" for the library's special structs.
Name builtinKindOf(SemaType type);
/// For messages and generated code.
std::string nameOf(SemaType type);
/// The generic arguments, with one replaced.
std::vector<SemaType> withArgument(sema::Types arguments, size_t position, SemaType argument);
/// Where the conforming type is among the generic arguments of an interface's member.
size_t conformerPosition(const sema::Decl& member);

/// Gives each of the checker's types, free of generic parameters, its IR type.
class TypeTable {
public:
    TypeTable(sema::Program& program, ir::Module& module, ConformerTable& conformers)
        : program_(program), module_(module), conformers_(conformers) {}

    /// An unsized array has no elements here, and a function type is an empty struct.
    TypeId lower(SemaType type);
    /// As a member, variable or parameter, where void is an empty struct.
    TypeId stored(SemaType type);
    /// The fields of a struct, or the elements of a tuple or pack.
    const std::vector<SemaType>& membersOf(SemaType type);
    FieldSlot slotOf(SemaType owner, uint32_t field);
    /// Whether its default value is more than zeros.
    bool hasInitializers(SemaType type);

    const Union& unionOf(SemaType type);
    /// The member's tag. A new member of an interface type has none yet, and makes the table stale.
    std::optional<uint32_t> admit(SemaType type, SemaType member);
    /// Notes that values of this type come from outside the code.
    void receive(SemaType type, bool isInBuffer = false);
    /// A union turned out to need another layout than it was given, so lowering must start again.
    bool isStale() const { return isStale_; }

    /// Links each struct to its Differential, field by field. Gives the types that were not yet linked.
    std::vector<SemaType> linkDifferentials();

private:
    enum class Progress : uint8_t { Named, Started, Done };
    struct Record {
        SemaType type = nullptr;
        TypeId id;
        Progress progress = Progress::Named;
        std::vector<SemaType> members;
        std::vector<FieldSlot> slots;
        Union alternatives;
        std::optional<bool> hasInitializers;
        bool isLinked = false;
    };

    Record& recordOf(SemaType type);
    Record& finished(SemaType type);
    TypeId translate(SemaType type);
    TypeId sequence(ir::TypeKind kind, TypeId element, SemaType count);
    TypeId referTo(SemaType pointee);
    TypeId translateNominal(SemaType type);
    TypeId declareStruct(SemaType type);
    void layOut(Record& record);
    std::vector<ir::Field> structFields(Record& record);
    std::vector<ir::Field> unionFields(Record& record);
    std::vector<ir::Field> packedFields(const Record& record);
    SemaType associatedTypeOf(SemaType associated, SemaType conformer);
    void open(SemaType interface, bool isPacked);
    int32_t differentialMember(const Record& record, SemaType differential, uint32_t member);
    void linkDifferential(const Record& record, SemaType differential);

    sema::Program& program_;
    ir::Module& module_;
    ConformerTable& conformers_;
    std::deque<Record> records_;
    Map<SemaType, Record*> byType_;
    /// Structs that so far are only pointed to.
    std::vector<SemaType> postponed_;
    Set<SemaType> received_[2];
    TypeId unit_;
    uint32_t nesting_ = 0;

    bool isStale_ = false;
};

} // namespace slanglens::lower
