// `T(arguments)`, initializer lists and default values.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>
#include <ranges>

namespace slanglens::sema {
namespace {

bool hasOwnConstructors(Program& program, const Type* type) {
    return !membersNamed(program, type->decl, NAME("__init")).empty();
}

/// Whether a list may fill it member by member, as in C.
bool isPlainStruct(Program& program, const Type* type) {
    const auto takesArguments = [](const Decl* constructor) { return !constructor->parameters.empty(); };
    if (std::ranges::any_of(membersNamed(program, type->decl, NAME("__init")), takesArguments))
        return false;
    const auto fields = fieldsOf(program, type->decl);
    return std::ranges::all_of(
        fields, [&](Decl* field) { return !field->syntax || visibilityOf(field) == visibilityOf(type->decl); });
}

bool hasFieldInitializers(Program& program, const Type* type) {
    const DepthGuard guard(program);
    if (type->is(TypeKind::Array))
        return hasFieldInitializers(program, type->element());
    return isStruct(type) && !guard.isExceeded() &&
           std::ranges::any_of(fieldsOf(program, type->decl), [&](Decl* field) {
               return field->syntax ? field->syntax->value != nullptr
                                    : field->name == NAME("$base") &&
                                          hasFieldInitializers(program, fieldType(program, type, field));
           });
}

bool isSingle(const Type* type) {
    return !isShaped(type) && !isStruct(type) && !type->is(TypeKind::Array) && !type->is(TypeKind::Tuple);
}

bool needsValue(const Type* type) {
    return isLibraryType(type, NAME("TensorView")) || isLibraryType(type, NAME("DiffTensorView")) ||
           isLibraryType(type, NAME("TorchTensor")) || isLibraryType(type, NAME("DifferentialPair"));
}

/// A field of the struct, from position `first` on, that a list cannot leave out; or null.
const Decl* requiredField(Program& program, const Type* type, size_t first, Set<const Type*>& seen) {
    const DepthGuard guard(program);
    if (!isStruct(type) || isLibraryStruct(type) || hasOwnConstructors(program, type) || guard.isExceeded() ||
        !seen.insert(type).second)
        return nullptr;
    for (Decl* field : fieldsOf(program, type->decl) | std::views::drop(first)) {
        const Type* part = fieldType(program, type, field);
        while (part->is(TypeKind::Array))
            part = part->element();
        // A field of a generic type is judged as it was declared.
        if (field->syntax && !field->syntax->value && !isAbstract(field->type) &&
            (needsValue(part) || requiredField(program, part, 0, seen)))
            return field;
    }
    return nullptr;
}

} // namespace

Operand Checker::constructorsOf(const Type* type, Span span) {
    std::vector<Candidate> candidates = memberCandidates(type, nullptr, NAME("__init"));
    // A concrete type meets its interfaces' constructors with its own.
    if (!isAbstract(type))
        std::erase_if(candidates, [](const Candidate& candidate) { return candidate.reference.decl->isRequirement(); });
    return {.kind = Operand::Kind::Functions, .type = type, .candidates = std::move(candidates), .span = span};
}

Expr* Checker::implicitValue(const Type* type, Span span) {
    if (!isStruct(type))
        return nullptr;
    const Operand constructors = constructorsOf(type, span);
    const bool isInside =
        scope_->kind == DeclKind::Constructor && scope_->parameters.empty() && scope_->thisType == type;
    if (!constructors.candidates.empty() && !isInside)
        if (const Fit fit = chooseOverload(constructors, {}); fit.progress == Fit::Progress::Applicable)
            return finishCall(fit, constructors, span);
    return hasFieldInitializers(program_, type) ? make(ExprKind::Default, type, span) : nullptr;
}

Expr* Checker::defaultValue(const Type* type, Span span) {
    const DepthGuard guard(program_);
    const Nesting nesting = nestingOf(program_, type);
    if (guard.isExceeded() || nesting.kind != Nesting::Kind::Finite)
        return nesting.kind == Nesting::Kind::Cyclic
                   ? error(Code::RecursiveDefinition, span, quoted(type), " cannot be filled, since it has no end")
                   : failed(span);
    Exprs nothing;
    if (Expr* made = implicitValue(type, span); made && made->kind == ExprKind::Call)
        return made;
    if (isInterface(type) && scope_->module->languageVersion >= 2026)
        return error(Code::TypeMismatch, span, "the interface ", quoted(type), " has no default value");
    if (type->is(TypeKind::Array) && isInterface(type->element()) &&
        defaultValue(type->element(), span)->type->hasError)
        return failed(span);
    if (isStruct(type) && !isLibraryStruct(type))
        return nesting.fields > limit::filledElements ? tooMuchToFill(span) : readStruct(type, nothing, span);
    return make(isShaped(type) || type->is(TypeKind::Scalar) ? ExprKind::Zero : ExprKind::Default, type, span);
}

Expr* Checker::readValue(const Type* type, Exprs& items, Span span) {
    if (items.empty())
        return defaultValue(type, span);
    Expr* item = items[0];
    const bool isWhole = isList(item) || item->type->hasError || isSingle(type) ||
                         (isStruct(type) && (isLibraryStruct(type) || !isPlainStruct(program_, type))) ||
                         (!(isShaped(type) && item->type->is(TypeKind::Scalar)) && classify(item, type));
    if (!isWhole)
        return readAggregate(type, items, span);
    items = items.subspan(1);
    const bool needsConstructor =
        isStruct(type) && !isList(item) && !classify(item, type) && hasOwnConstructors(program_, type);
    return needsConstructor ? construct(type, {&item, 1}, item->span) : convert(item, type);
}

Expr* Checker::readStruct(const Type* type, Exprs& items, Span span) {
    if (nestingOf(program_, type).kind != Nesting::Kind::Finite) {
        items = {};
        return defaultValue(type, span);
    }
    ExprList members;
    for (Decl* field : fieldsOf(program_, type->decl)) {
        const Type* member = fieldType(program_, type, field);
        const bool hasInitializer = field->hasWrittenValue();
        const bool isFixed =
            hasInitializer && (field->has(Modifier::Const) || visibilityOf(field) < visibilityOf(type->decl));
        if (hasInitializer && (items.empty() || isFixed)) {
            members.push_back(make(ExprKind::Initializer, member, span));
            members.back()->target = {field, type->arguments};
        } else {
            members.push_back(readValue(member, items, span));
        }
    }
    return make(ExprKind::Aggregate, type, span, members);
}

Expr* Checker::readAggregate(const Type* type, Exprs& items, Span span) {
    const DepthGuard guard(program_);
    if (guard.isExceeded())
        return failed(span);
    if (isStruct(type))
        return readStruct(type, items, span);
    ExprList members;
    if (type->is(TypeKind::Tuple)) {
        for (const Type* element : elementsOf(program_, type))
            members.push_back(readValue(element, items, span));
        return make(ExprKind::Aggregate, type, span, members);
    }
    const Type* element = type->is(TypeKind::Matrix) ? rowType(program_, type) : type->element();
    const bool isUnsized = type->arguments.size() == 1;
    const auto count = isUnsized ? std::optional(INT64_MAX) : knownInteger(type->arguments[1]);
    if (!count)
        return items.empty() ? defaultValue(type, span)
                             : error(Code::TypeMismatch, span, "a list cannot fill ", quoted(type),
                                     ", whose size is not known here");
    while (!items.empty() && static_cast<int64_t>(members.size()) < *count) {
        const size_t before = items.size();
        members.push_back(readValue(element, items, span));
        if (items.size() == before)
            break;
    }
    if (isUnsized)
        return make(
            ExprKind::Aggregate,
            makeType(program_, TypeKind::Array, {element, integerType(program_, static_cast<int64_t>(members.size()))}),
            span, members);
    if (*count * (isStruct(element) ? nestingOf(program_, element).fields : 1) > limit::filledElements)
        return tooMuchToFill(span);
    if (static_cast<int64_t>(members.size()) < *count)
        members.resize(*count, defaultValue(element, span));
    return make(ExprKind::Aggregate, type, span, members);
}

Expr* Checker::untypedList(const Expr* list) {
    return error(Code::TypeMismatch, list->span, "a list in braces has no type here; write one, as in float2(1, 2)");
}

Expr* Checker::tooMuchToFill(Span span) {
    return error(Code::LimitExceeded, span, "an initializer list can fill at most ", limit::filledElements,
                 " elements");
}

Expr* Checker::tooManyValues(const Type* type, const Expr* extra) {
    return error(Code::WrongArguments, extra->span, "too many values for ", quoted(type),
                 isStruct(type) ? concat(", which has ", counted(fieldsOf(program_, type->decl).size(), "field")) : "");
}

Expr* Checker::constructShaped(const Type* type, Exprs arguments, Span span) {
    const Type* element = type->element();
    const auto wanted = componentCount(type);
    const bool isMatrix = type->is(TypeKind::Matrix);
    ExprList parts;
    int64_t given = 0;
    for (Expr* argument : arguments) {
        argument = enumAsTag(argument);
        const Type* part = withElement(program_, argument->type, element);
        if (isList(argument) && isMatrix)
            part = rowType(program_, type);
        if (!componentCount(part) || !classify(argument, part, true) || (part->is(TypeKind::Matrix) && !isMatrix))
            return nullptr;
        if (isMatrix && part->is(TypeKind::Vector) && componentCount(part) > 1 &&
            part->arguments[1] != type->arguments[2])
            return nullptr;
        // A generic element takes no other number unless that is its only argument.
        if (isAbstract(element) && !isShaped(part) && argument->type != element && !scope_->module->isLibrary)
            return nullptr;
        parts.push_back(convert(argument, part, true));
        given += *componentCount(part);
    }
    if (isMatrix && wanted && given != *wanted &&
        knownInteger(type->arguments[1]) == static_cast<int64_t>(parts.size())) {
        // One argument for each row, where a scalar fills its row.
        const Type* row = rowType(program_, type);
        if (std::ranges::all_of(parts, [&](Expr* part) { return static_cast<bool>(classify(part, row)); })) {
            for (Expr*& part : parts)
                part = convert(part, row);
            given = *wanted;
        }
    }
    const auto useTwice = [&](Expr*& single) {
        single = convert(single, vectorType(program_, element, 2));
        const std::string message =
            concat(quoted(type), " is given only ", given++, " elements, so this one is used twice");
        sink_->add(Code::Deprecated, single->span, message).slangNumber = 31200;
    };
    // Before Slang 2026, the scalar of float4(float2, float) fills two elements.
    if (!isMatrix && wanted == 4 && given == 3 && parts.size() == 2 && scope_->module->languageVersion < 2026)
        useTwice(parts[isShaped(parts[0]->type) && componentCount(parts[0]->type) == 2]);
    // slangc reads uint3(x, 1), where all arguments but one are literals of another type, as uint3(x, x, 1).
    if (!isMatrix && wanted == given + 1 && wanted <= 4 && std::ssize(parts) == given &&
        numberKind(program_, element) == NumberKind::Integer) {
        const auto isConvertedLiteral = [&](const Expr* argument) {
            return argument->kind == ExprKind::Integer && argument->type != element &&
                   !argument->type->is(Scalar::Bool);
        };
        if (given > 1 && std::ranges::count_if(arguments, isConvertedLiteral) == given - 1)
            useTwice(parts[std::ranges::find_if_not(arguments, isConvertedLiteral) - arguments.begin()]);
    }
    return given == wanted ? make(ExprKind::Compose, type, span, parts) : nullptr;
}

Expr* Checker::constructStruct(const Type* type, Exprs arguments, Span span) {
    const Operand constructors = constructorsOf(type, span);
    if (!constructors.candidates.empty()) {
        const Fit fit = chooseOverload(constructors, arguments);
        // The constructor that the language makes wins over an extension's with the same parameters.
        const bool isHidden =
            !hasOwnConstructors(program_, type) &&
            (fit.target.decl == scope_ ||
             (!arguments.empty() && std::ranges::equal(arguments, fieldsOf(program_, type->decl), {}, &Expr::type,
                                                       [&](Decl* field) { return fieldType(program_, type, field); })));
        if ((fit.progress == Fit::Progress::Applicable && !isHidden) || hasOwnConstructors(program_, type))
            return makeCall(constructors, arguments, span);
    }
    if (const Type* base = baseStruct(program_, type); base && hasOwnConstructors(program_, base))
        return error(Code::WrongArguments, span, quoted(type), " needs a constructor of its own, since its base ",
                     quoted(base), " has one");
    if (type->decl->attribute(NAME("__builtin_type")) && !arguments.empty())
        return error(Code::WrongArguments, span, quoted(type), " cannot be made from ", quoted(arguments[0]->type));
    Exprs items = arguments;
    const auto fields = fieldsOf(program_, type->decl);
    if (nestingOf(program_, type).fields > limit::filledElements && arguments.size() < fields.size())
        return tooMuchToFill(span);
    Set<const Type*> seen;
    if (const Decl* field = requiredField(program_, type, arguments.size(), seen))
        return error(Code::WrongArguments, span, quoted(type), " needs a value for '", field->name,
                     "', which has no default");
    if (isLibraryType(type, NAME("DifferentialPair")) && arguments.size() != 2)
        return error(Code::WrongArguments, span, quoted(type),
                     " takes a value and its derivative; for a zero derivative, use diffPair(value)");
    // With one argument for each field, a scalar fills a whole vector.
    const bool isMemberwise = arguments.size() <= fields.size() && std::ranges::all_of(fields, [&](Decl* field) {
                                  return field->index < arguments.size()
                                             ? (isList(arguments[field->index]) ||
                                                classify(arguments[field->index], fieldType(program_, type, field))) &&
                                                   !field->has(Modifier::Const) &&
                                                   visibilityOf(field) >= visibilityOf(type->decl)
                                             : field->hasWrittenValue();
                              });
    ExprList converted;
    if (isMemberwise) {
        for (Expr* argument : arguments)
            converted.push_back(convert(argument, fieldType(program_, type, fields[converted.size()])));
        items = converted;
    }
    Expr* made = readStruct(type, items, span);
    if (!items.empty())
        return tooManyValues(type, items[0]);
    for (Decl* field : fields)
        if (!isLibraryStruct(type) && field->syntax && !field->syntax->value &&
            visibilityOf(field) < visibilityOf(type->decl) && field->index < arguments.size() &&
            !requireVisible(field, span))
            return failed(span);
    return made;
}

Expr* Checker::fromList(const Type* type, Exprs items, Span span) {
    type = canonical(program_, type);
    if (type->hasError)
        return failed(span);
    if (items.size() == 1 && items[0]->type == type)
        return items[0];
    if (isLibraryType(type, NAME("Optional")) && items.size() == 1)
        return convert(items[0], type);
    if (isStruct(type))
        return items.empty() && isLibraryStruct(type) && !isLibraryType(type, NAME("DifferentialPair"))
                   ? defaultValue(type, span)
                   : constructStruct(type, items, span);
    if (items.empty() && !type->isUnsizedArray()) {
        if (isAbstract(type) && numberKind(program_, type) == NumberKind::NotNumber)
            if (const Operand constructors = constructorsOf(type, span); !constructors.candidates.empty())
                if (const Fit fit = chooseOverload(constructors, {}); fit.progress == Fit::Progress::Applicable)
                    return finishCall(fit, constructors, span);
        return defaultValue(type, span);
    }
    if (type->is(TypeKind::Matrix) && items.size() == 1 && items[0]->type->is(TypeKind::Scalar))
        return convert(items[0], type, true);
    if (isShaped(type) && items.size() == 1 && !isList(items[0]) && classify(items[0], type))
        return convert(items[0], type);
    // A list that fits a constructor means that constructor, so a float2x2 of {1, 2} has the rows (1, 1) and (2, 2).
    if (isShaped(type)) {
        Probe probe(*this);
        if (Expr* composed = constructShaped(type, items, span)) {
            probe.commit();
            return composed;
        }
    }
    if (isAbstract(type) && numberKind(program_, type) == NumberKind::NotNumber)
        return construct(type, items, span);
    Expr* made = isSingle(type) ? readValue(type, items, span) : readAggregate(type, items, span);
    return items.empty() ? made : tooManyValues(type, items[0]);
}

Expr* Checker::construct(const Type* type, Exprs arguments, Span span) {
    type = canonical(program_, type);
    if (type->hasError || anyError(arguments))
        return failed(span);
    if (type->is(TypeKind::Void) && arguments.size() <= 1) {
        Expr* nothing = make(ExprKind::Zero, type, span);
        return arguments.empty() ? nothing : make(ExprKind::Sequence, type, span, {arguments[0], nothing});
    }
    const Operand constructors = constructorsOf(type, span);
    const Fit fit = constructors.candidates.empty() ? Fit{} : chooseOverload(constructors, arguments);
    const bool hasConstructor = fit.progress == Fit::Progress::Applicable;
    if (arguments.size() == 1) {
        Expr* only = arguments[0];
        if (isShaped(type) && isList(only) && only->operands.size() > 1)
            return error(Code::WrongArguments, only->span, quoted(type), " takes its elements without the braces");
        const Conversion conversion = classify(only, type, true);
        const bool prefersConstructor =
            hasConstructor && conversion.kind != Conversion::Kind::Convert && only->type != type;
        if (conversion && !prefersConstructor) {
            Expr* converted = convert(only, type, true);
            // `int(1)` is no longer a literal, so it does not convert as freely as one.
            return converted == only && only->kind == ExprKind::Integer ? make(ExprKind::Convert, type, span, {only})
                                                                        : converted;
        }
        if (!hasConstructor && only->kind == ExprKind::Integer && only->integer == 0 &&
            (isStruct(type) || type->is(TypeKind::Array)))
            return defaultValue(type, span);
    }
    // Only a list in braces spreads its values over the parts of fields.
    if (isStruct(type) && constructors.candidates.empty() && !baseStruct(program_, type) && !isLibraryStruct(type))
        if (const size_t count = fieldsOf(program_, type->decl).size(); arguments.size() > count)
            return tooManyValues(type, arguments[count]);
    if (isStruct(type))
        return constructStruct(type, arguments, span);
    if (isShaped(type) && arguments.size() > 1)
        if (Expr* composed = constructShaped(type, arguments, span))
            return composed;
    if (hasConstructor)
        return finishCall(fit, constructors, span);
    if (type->is(TypeKind::Tuple) &&
        std::ranges::any_of(arguments, [](const Expr* argument) { return isPack(argument->type); }))
        return make(ExprKind::Aggregate, type, span, arguments);
    // One row alone reads as a list, so the other rows are zero.
    const bool isFirstRow = type->is(TypeKind::Matrix) && arguments.size() == 1 &&
                            arguments[0]->type->is(TypeKind::Vector) &&
                            arguments[0]->type->arguments[1] == type->arguments[2];
    if (type->is(TypeKind::Array) || type->is(TypeKind::Tuple) || isFirstRow)
        return fromList(type, arguments, span);
    const bool needsArgument =
        numberKind(program_, type) != NumberKind::NotNumber || isEnum(type) || !constructors.candidates.empty();
    if (arguments.empty() && !isShaped(type) && (!needsArgument || scope_->module->isLibrary))
        return fromList(type, {}, span);
    const std::string given = arguments.empty()
                                  ? "nothing"
                                  : join(arguments, ", ", [](const Expr* argument) { return quoted(argument->type); });
    return error(arguments.size() == 1 ? Code::TypeMismatch : Code::WrongArguments, span, quoted(type),
                 " cannot be made from ", given);
}

const Type* Checker::checkInitializer(const syntax::Decl& variable, const Type* declared, Expr*& value) {
    if (declared && value && declared->isUnsizedArray() && value->type->is(TypeKind::Array) &&
        value->type->element() == declared->element())
        return value->type;
    if (declared && value) {
        value = convert(value, declared);
        return declared->isUnsizedArray() && value->type->is(TypeKind::Array) ? value->type : declared;
    }
    if (declared)
        return declared;
    const bool hasType = value && !isList(value) && !value->type->is(TypeKind::None);
    if (hasType)
        return value->type;
    value = error(Code::InvalidDeclaration, variable.nameSpan, "'", variable.name,
                  "' needs a type, or a value that has one");
    return program_.error;
}

} // namespace slanglens::sema
