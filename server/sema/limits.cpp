#include "sema/limits.h"

#include "sema/types.h"

#include <algorithm>
#include <utility>

namespace slanglens::sema {
namespace {

std::string describe(Limit passed) {
    constexpr std::string_view hint = "; does it contain a larger form of itself?";
    switch (passed) {
    case Limit::TypeDepth: return concat("a type here nests more than ", limit::typeDepth, " deep", hint);
    case Limit::TypeSize: return concat("a type here is made of more than ", limit::typeSize, " types");
    case Limit::Steps: return concat("a type or constant here takes more than ", limit::steps, " steps to work out");
    default: return concat("a definition here depends on others more than ", limit::definitionDepth, " deep", hint);
    }
}

} // namespace

bool reportPassedLimit(Program& program, Sink& sink, Span span) {
    if (program.depth > 0 || program.passedLimit == Limit::None)
        return false;
    sink.add(Code::LimitExceeded, span, describe(std::exchange(program.passedLimit, Limit::None)));
    return true;
}

Nesting nestingOf(Program& program, const Type* type) {
    while (type->is(TypeKind::Array))
        type = type->element();
    if (!isStruct(type) || type->decl->has(Modifier::Class))
        return {};
    // To meet it again before it is done is to have found a cycle.
    if (const auto [known, isNew] = program.nestings.try_emplace(type, Nesting{.kind = Nesting::Kind::Cyclic}); !isNew)
        return known->second;
    const DepthGuard guard(program);
    const uint32_t partialBefore = program.partialAnswers;
    Nesting nesting;
    if (!guard.isSpent())
        for (Decl* field : fieldsOf(program, type->decl)) {
            const Type* part = fieldType(program, type, field);
            const Nesting inner = nestingOf(program, part);
            nesting.kind = std::max(nesting.kind, inner.kind);
            nesting.depth = std::max(nesting.depth, inner.depth + 1);
            nesting.fields = std::min(nesting.fields + (isStruct(part) ? inner.fields : 1), limit::filledElements + 1);
        }
    nesting.fields = std::max<int64_t>(nesting.fields, 1);
    if (nesting.kind == Nesting::Kind::Finite && nesting.depth > limit::definitionDepth)
        notePassed(program, Limit::DefinitionDepth);
    if (program.passedLimit != Limit::None)
        nesting.kind = Nesting::Kind::Refused;
    if (program.partialAnswers == partialBefore || nesting.kind != Nesting::Kind::Finite)
        program.nestings[type] = nesting;
    else
        program.nestings.erase(type);
    return nesting;
}

} // namespace slanglens::sema
