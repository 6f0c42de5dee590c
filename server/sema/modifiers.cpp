// Which declarations take which modifiers.

#include "sema/checker.h"
#include "sema/places.h"

namespace slanglens::sema {
namespace {

struct ModifierRule {
    Modifier modifier;
    std::string_view word;
    Places places;
};

constexpr Places parameter{place::parameter, "a parameter"};
// A global is `in` or `out` in graphics code.
constexpr Places stageVariable{place::parameter | place::global, "a parameter"};
constexpr Places function{place::callable | place::subscript, "a function"};
constexpr Places variable{place::variable, "a variable"};
constexpr Places variableOrFunction{place::variable | function.bits, "a variable or a function"};

constexpr ModifierRule rules[] = {
    {Modifier::Static, "'static'", variableOrFunction},
    {Modifier::Const, "'const'", variableOrFunction},
    {Modifier::Constexpr, "'constexpr'", variableOrFunction},
    {Modifier::Precise, "'precise'", variableOrFunction},
    {Modifier::Uniform, "'uniform'", {place::variable & ~place::local, "a global, a field or a parameter"}},
    {Modifier::GroupShared, "'groupshared'", variable},
    {Modifier::Volatile, "'volatile'", {place::global, "a global"}},
    {Modifier::RowMajor, "'row_major'", variable},
    {Modifier::ColumnMajor, "'column_major'", variable},
    {Modifier::Global, "'__global'", variable},
    {Modifier::Out, "'out' or 'inout'", stageVariable},
    {Modifier::In, "'in'", stageVariable},
    {Modifier::Ref, "'__ref'", parameter},
    {Modifier::ConstRef, "'__constref'", parameter},
    {Modifier::Inline, "'inline'", function},
    {Modifier::Prefix, "'__prefix'", function},
    {Modifier::Postfix, "'__postfix'", function},
    {Modifier::Dyn, "'dyn'", {place::variable | place::interface, "a variable or an interface"}},
};

std::string_view conflictIn(const Decl& decl) {
    if (decl.has(Modifier::Static) && decl.has(Modifier::Uniform))
        return "a variable cannot be both 'static' and 'uniform'";
    if (decl.has(Modifier::Out) + decl.has(Modifier::Ref) + decl.has(Modifier::ConstRef) > 1)
        return "a parameter is passed in only one way: 'out', 'inout', '__ref' or '__constref'";
    if (decl.has(Modifier::Override) && decl.parent->kind == DeclKind::Namespace)
        return "'override' goes only on a member of a type";
    if (placeOf(decl) == place::global && (decl.has(Modifier::Extern) || decl.has(Modifier::Export)) &&
        decl.has(Modifier::Static) != decl.has(Modifier::Const))
        return "an 'extern' or 'export' variable is both 'static' and 'const', or neither";
    return {};
}

} // namespace

bool validateModifiers(Checker& checker, const Decl* decl) {
    if (decl->module->isLibrary || decl->modifiers.bits == 0)
        return true;
    for (const ModifierRule& rule : rules)
        if (decl->has(rule.modifier) && !(rule.places.bits & placeOf(*decl))) {
            const std::string message = concat(rule.word, " goes only on ", rule.places.name);
            // slangc does not look at the modifiers that several variables share.
            if (decl->syntax->isOneOfSeveral)
                checker.sink().warn(Code::InvalidDeclaration, decl->span, message);
            else
                checker.error(Code::InvalidDeclaration, decl->span, message);
            return decl->syntax->isOneOfSeveral;
        }
    const std::string_view conflict = conflictIn(*decl);
    if (!conflict.empty())
        checker.error(Code::InvalidDeclaration, decl->span, conflict);
    return conflict.empty();
}

} // namespace slanglens::sema
