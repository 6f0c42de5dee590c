#include "base/text.h"
#include "syntax/builder.h"
#include "syntax/literal.h"
#include "syntax/words.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

bool definesType(Node node) { return node.is(Rule::struct_declaration) || node.is(Rule::enum_declaration); }

/// Whether a keyword stands in `node` before `child`.
bool hasWordBefore(Node node, Node child, std::string_view word) {
    return std::any_of(&node.first(), &child.first(), [&](const Slot& slot) { return slot.standIn == word; });
}

std::string joinNames(Node node, std::string_view separator) {
    std::string joined;
    for (const Node part : node)
        if (part.is(Rule::identifier))
            append(joined, joined.empty() ? "" : separator, part.first().name);
    return joined;
}

Modifiers visibilityOf(Modifiers modifiers) {
    Modifiers visibility;
    for (const Modifier kept : {Modifier::Public, Modifier::Internal, Modifier::Private})
        if (modifiers.has(kept))
            visibility.add(kept);
    return visibility;
}

} // namespace

List<Decl> Builder::declarations(Context context, uint32_t begin, uint32_t end) {
    Decls out;
    forEachPiece(context, begin, end, [&](const Piece& piece) {
        if (!piece.shape)
            return salvageNames(piece, DeclKind::Error, out);
        for (Node node : Node(piece)) {
            const Decorations decorations = context == Context::Declarations ? undecorate(node) : decorationsIn(node);
            declaration(node, decorations, out);
        }
    });
    return list(out);
}

List<Decl> Builder::members(Node group, Context context) {
    const Level level(*this, group, Level::ofBraces);
    return level.isTooDeep() ? List<Decl>() : declarations(context, group.first().token + 1, group.last().token);
}

Builder::Decorations Builder::undecorate(Node& node) {
    Decorations decorations{.firstToken = node.first().token};
    for (; node.is(Rule::decorated); node = node.begin().next())
        addDecoration(node.begin(), decorations);
    return decorations;
}

Builder::Decorations Builder::decorationsIn(Node parent) {
    Decorations decorations{.firstToken = parent.first().token};
    for (const Node child : parent)
        addDecoration(child, decorations);
    return decorations;
}

void Builder::addDecoration(Node node, Decorations& decorations) {
    if (node.is(Rule::attribute_list)) {
        for (const Node item : node)
            decorations.attributes.push_back(attribute(item));
    } else if (node.is(Rule::generic_prefix)) {
        decorations.genericParameters = node.begin();
    } else if (node.is(Rule::modifier) || node.is(Rule::modifier_call)) {
        const Word& word = *findWord(node.first().name);
        const bool mayRepeat = word.modifiers.has(Modifier::NoDiff) || word.modifiers.has(Modifier::Graphics);
        if (word.modifiers.bits && !mayRepeat && std::ranges::count(decorations.words, &word))
            report(Code::SyntaxError, node.first().token, concat('\'', word.text, "' is written twice"));
        else if (word.modifiers.has(Modifier::Out) && decorations.modifiers.has(Modifier::Out))
            report(Code::SyntaxError, node.first().token, "write 'out' or 'inout', not both");
        decorations.words.push_back(&word);
        decorations.modifiers.bits |= word.modifiers.bits;
        if (word.role == WordRole::PackKeyword)
            decorations.packWords.insert(decorations.packWords.begin(), node);
        else if (word.role == WordRole::CallModifier && word.modifiers.bits == 0)
            decorations.attributes.push_back(attribute(node));
    }
}

const Attribute* Builder::attribute(Node node) {
    const bool isQualified = node.slots().size() > 1 && node.slots()[1].is(TokenKind::Scope);
    const Name name = isQualified ? Name(joinNames(node, "_")) : node.first().name;
    return fragment_.arena.make<Attribute>(name, spanOf(node), values(node[Rule::arguments]));
}

void Builder::declaration(Node node, const Decorations& decorations, Decls& out) {
    const auto add = [&](DeclKind kind) {
        Decl* decl = declare(kind, node, decorations);
        out.push_back(decl);
        return decl;
    };
    const Name keyword = node.first().name;
    switch (node.rule()) {
    case Rule::empty: return;
    case Rule::variable_declaration: return declarators(DeclKind::Variable, node, decorations, out);
    case Rule::typedef_declaration: return declarators(DeclKind::TypeAlias, node, decorations, out);
    case Rule::function_declaration: return function(node, decorations, out);
    case Rule::module_declaration: return out.push_back(moduleDeclaration(node, decorations));
    case Rule::namespace_declaration: return out.push_back(namespaceDeclaration(node, decorations));
    case Rule::struct_declaration:
    case Rule::enum_declaration: return out.push_back(typeDefinition(node, decorations));
    case Rule::interface_declaration: add(DeclKind::Interface); break;
    case Rule::extension_declaration: add(DeclKind::Extension); break;
    case Rule::buffer_declaration: add(DeclKind::ConstantBuffer); break;
    case Rule::using_declaration: add(DeclKind::Using); break;
    case Rule::enum_case: add(DeclKind::EnumCase); break;
    case Rule::associated_type_declaration: add(DeclKind::AssociatedType); break;
    case Rule::typealias_declaration: add(DeclKind::TypeAlias); break;
    case Rule::property_declaration: return out.push_back(property(node, decorations));
    case Rule::function_extension:
        report(Code::IgnoredText, node.first().token, "'__func_extension' is experimental, and has no effect");
        return out.push_back(make(DeclKind::Other, node, decorations));
    case Rule::accessor: return out.push_back(accessor(node, decorations));
    case Rule::let_declaration:
        add(DeclKind::Variable)->modifiers.add(keyword == NAME("let") ? Modifier::Let : Modifier::Var);
        break;
    case Rule::global_parameter_declaration:
        add(keyword == NAME("type_param") ? DeclKind::TypeParameter : DeclKind::ValueParameter);
        break;
    case Rule::constraint_declaration: {
        Decl* decl = make(DeclKind::Constraint, node, decorations);
        std::vector<const Constraint*> constraints;
        addConstraints(node, constraints);
        decl->constraints = list(constraints);
        return out.push_back(decl);
    }
    case Rule::static_assertion: add(DeclKind::StaticAssert)->value = reread({&node.first(), &node.last()}); break;
    default: out.push_back(make(DeclKind::Other, node, decorations));
    }
}

/// With its name and decorations alone.
Decl* Builder::make(DeclKind kind, Node node, const Decorations& decorations) {
    Decl* decl = fragment_.arena.make<Decl>();
    const Node name = node[Field::name];
    decl->kind = name && name.first().isMissing ? DeclKind::Error : kind;
    decl->isBroken = node.piece().isRepaired;
    decl->name = name ? name.first().name : Name();
    decl->modifiers = decorations.modifiers;
    decl->attributes = list(decorations.attributes);
    decl->span = {&fragment_, decorations.firstToken, node.last().token};
    decl->nameSpan = spanOf(name ? name.first() : node.first());
    return decl;
}

/// With every part that the grammar names the same way in all declarations.
Decl* Builder::declare(DeclKind kind, Node node, const Decorations& decorations) {
    Decl* decl = make(kind, node, decorations);
    const uint32_t errorsBefore = errors_;
    std::vector<const Constraint*> constraints;
    decl->genericParameters = genericParameters(decorations.genericParameters);
    for (const Node part : node) {
        switch (part.field()) {
        case Field::type: decl->type = definesType(part) ? nullptr : expression(part); break;
        case Field::value: decl->value = value(part); break;
        case Field::error: decl->errorType = expression(part); break;
        case Field::bound: decl->bases = listOf(expression(part)); break;
        case Field::body: decl->body = body(part); break;
        default: addPart(part, *decl, constraints);
        }
    }
    decl->constraints = list(constraints);
    decl->isBroken |= errors_ > errorsBefore;
    return decl;
}

void Builder::addPart(Node part, Decl& decl, std::vector<const Constraint*>& constraints) {
    switch (part.rule()) {
    case Rule::generic_parameters: decl.genericParameters = genericParameters(part); break;
    case Rule::parameters: decl.parameters = parameters(part); break;
    case Rule::bases: decl.bases = expressions(part.begin(), part.end()); break;
    case Rule::where_clause: addConstraints(part, constraints); break;
    case Rule::semantic: addSemantic(part.begin(), decl); break;
    case Rule::members: decl.members = members(part); break;
    case Rule::accessors: decl.members = members(part, Context::Accessors); break;
    case Rule::enum_cases: decl.members = members(part, Context::EnumCases); break;
    default: break;
    }
}

void Builder::addSemantic(Node node, Decl& decl) {
    if (node.is(Rule::number))
        decl.bitWidth = expression(node);
    else if (!decl.semantic && node.first().name != NAME("register") && node.first().name != NAME("packoffset"))
        decl.semantic = node.first().name;
}

const Body* Builder::body(Node node) {
    if (isInBody_)
        return innerBody(node);
    Body* made = fragment_.arena.make<Body>(makeBodyFragment(fragment_), node.first().token, node.last().token);
    made->fragment->tokens = fragment_.tokens.subspan(made->open, made->close - made->open + 1);
    fragment_.bodies.push_back(made);
    return made;
}

/// Of a lambda or of a local type's method. `node` is a block, or the value to return.
const Body* Builder::innerBody(Node node) {
    const uint32_t errorsBefore = errors_;
    const bool wasInBody = std::exchange(isInBody_, true);
    Body* made = fragment_.arena.make<Body>();
    if (node.is(Rule::block)) {
        made->innerBlock = statement(node);
    } else {
        Stmt* result = make(StmtKind::Return, spanOf(node));
        result->value = value(node);
        Stmt* whole = make(StmtKind::Block, spanOf(node));
        whole->statements = listOf<Stmt>(result);
        made->innerBlock = whole;
    }
    isInBody_ = wasInBody;
    made->isInnerBroken = errors_ > errorsBefore;
    return made;
}

Decl* Builder::moduleDeclaration(Node node, const Decorations& decorations) {
    const Name keyword = node.first().name;
    Decl* decl = make(keyword == NAME("module")         ? DeclKind::Module
                      : keyword == NAME("implementing") ? DeclKind::Implementing
                      : keyword == NAME("__include")    ? DeclKind::Include
                                                        : DeclKind::Import,
                      node, decorations);
    if (node.begin() == node.end())
        return decl;
    const Slot& last = *(&node.last() - 1);
    decl->isQuoted = node.begin().is(Rule::string);
    decl->name = Name(decl->isQuoted ? readString(last.name.text()).text : joinNames(node, "."));
    decl->nameSpan = {&fragment_, node.begin().first().token, last.token};
    if (last.isMissing)
        decl->kind = DeclKind::Error;
    return decl;
}

Decl* Builder::namespaceDeclaration(Node node, const Decorations& decorations) {
    Decl* outermost = nullptr;
    Decl* inner = nullptr;
    uint32_t names = 0;
    for (const Node part : node) {
        if (part.is(Rule::members)) {
            const Level level(*this, part, names - 1);
            inner->members = members(part);
        } else if (++names <= limit::nesting) {
            Decl* decl = make(DeclKind::Namespace, node, decorations);
            decl->name = part.first().name;
            decl->nameSpan = spanOf(part);
            if (inner)
                inner->members = listOf<Decl>(decl);
            inner = decl;
            outermost = outermost ? outermost : decl;
        } else {
            reportDepth(part.first().token);
        }
    }
    return outermost;
}

/// `user` is the name that a declarator of this type declares.
Decl* Builder::typeDefinition(Node node, const Decorations& decorations, Name user) {
    Decorations all = decorations;
    for (const Node part : node)
        addDecoration(part, all);
    const bool isEnum = node.is(Rule::enum_declaration);
    Decl* decl = declare(isEnum ? DeclKind::Enum : DeclKind::Struct, node, all);
    decl->isForward = !isEnum && !node[Rule::members] && !decl->type;
    if (node.slots()[isEnum].standIn == "class")
        decl->modifiers.add(Modifier::Class);
    if (!decl->name)
        decl->name = Name(concat('$', user ? user : decl->members.empty() ? Name() : decl->members[0]->name));
    return decl;
}

/// The type that `parent` starts with. One that it defines there is added to `out`.
const Expr* Builder::declaredType(Node parent, const Decorations& decorations, Decls& out) {
    const Node type = parent[Field::type];
    if (!definesType(type))
        return expression(type);
    const Decl* defined = typeDefinition(
        type, {.modifiers = visibilityOf(decorations.modifiers), .firstToken = type.first().token}, type.after().name);
    out.push_back(defined);
    Expr* name = make(ExprKind::Name, defined->nameSpan, defined->nameSpan.first);
    name->name = defined->name;
    return name;
}

void Builder::function(Node node, const Decorations& decorations, Decls& out) {
    const Node result = node[Field::type];
    const Expr* definedResult = result && definesType(result) ? declaredType(node, decorations, out) : nullptr;
    const Name keyword = node[Field::name] ? Name() : node.first().name;
    Decl* decl = declare(!keyword                    ? DeclKind::Function
                         : keyword == NAME("__init") ? DeclKind::Constructor
                                                     : DeclKind::Subscript,
                         node, decorations);
    if (keyword)
        decl->name = keyword;
    // In `f(int x) {}`, what is missing is more likely the result's type than the name.
    if (decl->kind == DeclKind::Error && result && result.is(Rule::identifier) && result.first().name != NAME("void") &&
        !isBuiltinTypeName(result.first().name.text())) {
        decl->name = result.first().name;
        decl->nameSpan = spanOf(result);
    }
    if (definedResult)
        decl->type = definedResult;
    out.push_back(decl);
}

Decl* Builder::property(Node node, Decorations decorations) {
    for (const Node part : node)
        addDecoration(part, decorations);
    Decl* decl = declare(DeclKind::Property, node, decorations);
    decl->type = withArraySizes(decl->type, node.begin(), node.end());
    return decl;
}

Decl* Builder::accessor(Node node, const Decorations& decorations) {
    Decl* decl = declare(DeclKind::Accessor, node, decorations);
    // In `set(v)`, the one word is the parameter's name and not its type.
    if (const Node only = node[Rule::parameters].begin(); decl->parameters.size() == 1 && only.slots().size() == 1) {
        Decl* named = make(DeclKind::Parameter, only, {.firstToken = only.first().token});
        named->name = only.first().name;
        decl->parameters = listOf<Decl>(named);
    }
    if (decl->name && decl->name != NAME("get") && decl->name != NAME("set") && decl->name != NAME("ref")) {
        report(Code::SyntaxError, decl->nameSpan.first,
               concat("expected 'get', 'set' or 'ref', not '", decl->name, '\''));
        decl->kind = DeclKind::Error;
    }
    return decl;
}

void Builder::declarators(DeclKind kind, Node node, const Decorations& decorations, Decls& out) {
    const Expr* type = declaredType(node, decorations, out);
    Decl* previous = nullptr;
    for (const Node part : node) {
        if (part.is(Rule::modifier)) {
            type = modifiedType(part, type);
        } else if (part.is(Rule::declarator) || part.is(Rule::pointer_declarator)) {
            Decl* decl = declarator(kind, part, type, decorations);
            if (previous)
                previous->isOneOfSeveral = decl->isOneOfSeveral = true;
            out.push_back(previous = decl);
        }
    }
}

Decl* Builder::declarator(DeclKind kind, Node node, const Expr* type, const Decorations& decorations) {
    const Level level(*this, node);
    if (node.is(Rule::pointer_declarator) && !level.isTooDeep())
        return declarator(kind, node.begin(), wrap(ExprKind::PointerType, type, node.first(), node.first()),
                          decorations);
    Decl* decl = declare(kind, node, decorations);
    decl->type = withArraySizes(type, node.begin(), node.end());
    return decl;
}

/// The first size is the outermost.
const Expr* Builder::withArraySizes(const Expr* type, Node first, Node end) {
    while (first != end && !first.is(Rule::array_size))
        ++first;
    if (first == end)
        return type;
    const Level level(*this, first);
    if (level.isTooDeep())
        return type;
    Expr* array = wrap(ExprKind::Index, withArraySizes(type, first.next(), end), first);
    array->arguments = values(first);
    return array;
}

Decl* Builder::parameter(Node node) {
    const Decorations decorations = decorationsIn(node);
    const Node named = node[Rule::declarator];
    if (!named && decorations.packWords.empty()) {
        Decl* decl = declare(DeclKind::Parameter, node, decorations);
        decl->kind = DeclKind::Parameter;
        return decl;
    }
    const Expr* type = expression(node[Field::type]);
    for (const Node word : decorations.packWords)
        type = modifiedType(word, type);
    Decl* decl = declarator(DeclKind::Parameter, named ? named : node, type, decorations);
    decl->kind = DeclKind::Parameter;
    return decl;
}

List<Decl> Builder::parameters(Node node) {
    // `f(void)` has none.
    if (node.slots().size() == 3 && node.slots()[1].name == NAME("void"))
        return {};
    Decls out;
    for (const Node child : node)
        out.push_back(parameter(child));
    return list(out);
}

List<Decl> Builder::genericParameters(Node node) {
    Decls out;
    for (const Node child : node) {
        const bool isType = child.is(Rule::type_parameter);
        Decl* decl = declare(isType ? DeclKind::TypeParameter : DeclKind::ValueParameter, child,
                             {.firstToken = child.first().token});
        if (isType)
            decl->type = std::exchange(decl->value, nullptr);
        if (hasWordBefore(child, child[Field::name], "each"))
            decl->modifiers.add(Modifier::Pack);
        out.push_back(decl);
    }
    return list(out);
}

void Builder::addConstraints(Node node, std::vector<const Constraint*>& out) {
    const Expr* subject = expression(node[Field::type]);
    const auto add = [&](ConstraintKind kind, const Expr* left, const Expr* right) {
        out.push_back(fragment_.arena.make<Constraint>(kind, hasWordBefore(node, node.begin(), "optional"),
                                                       node.last().standIn == "implicit", left, right));
    };
    const auto isPredicate = [](const Expr* callee) {
        return callee->name == NAME("nonempty") || callee->name == NAME("countof") ||
               callee->name == NAME("__hasDiffTypeInfo");
    };
    if (const Node bases = node[Rule::bases]) {
        for (const Node base : bases)
            add(ConstraintKind::Conforms, subject, expression(base));
    } else if (subject->kind == ExprKind::Binary && subject->op == Operator::Equal) {
        add(ConstraintKind::Equals, subject->left, subject->right);
    } else if (subject->kind == ExprKind::Call && subject->arguments.size() == 1 && !isPredicate(subject->left)) {
        add(ConstraintKind::Converts, subject->left, subject->arguments[0]);
    } else if (subject->kind == ExprKind::Call) {
        add(ConstraintKind::Predicate, subject, nullptr);
    } else if (!node.piece().isRepaired) {
        report(Code::SyntaxError, subject->span.last, "expected a constraint, such as 'T : IFloat' or 'T == float'");
    }
}

} // namespace slanglens::syntax
