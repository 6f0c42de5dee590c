#pragma once

// Checks expressions, types and statements in one scope. Its methods are grouped by the file that defines them.

#include "sema/declarations.h"
#include "sema/local_stack.h"
#include "sema/types.h"

#include <map>

namespace slanglens::sema {

using Exprs = std::span<Expr* const>;
using ExprList = std::vector<Expr*>;
using NameFilter = std::function<bool(std::string_view)>;

/// One meaning of a name.
struct Candidate {
    /// With the arguments of its parent.
    DeclRef reference;
    /// The object that it is a member of, if one was written.
    Expr* receiver = nullptr;
    /// The type that it was found in, if any.
    const Type* self = nullptr;
    /// Nearer scopes and facets have smaller ones.
    uint32_t distance = 0;
    /// It was named without `this.`.
    bool isImplicitMember = false;
};

/// What a piece of syntax stands for, which need not be a value.
struct Operand {
    enum class Kind : uint8_t { Value, Type, Namespaces, Functions, GenericType };

    Kind kind = Kind::Value;
    Expr* value = nullptr;
    const Type* type = nullptr;
    /// For `value.Assoc`, the value of interface type that says which type is meant.
    Expr* opened = nullptr;
    std::vector<Candidate> candidates;
    std::optional<TypeList> genericArguments;
    std::vector<Derivative> derivatives;
    Span span;
    Span nameSpan;

    bool isError() const { return kind == Kind::Value ? value->type->is(TypeKind::Error) : type && type->hasError; }
};

struct Conversion {
    enum class Kind : uint8_t {
        Impossible,
        Identity,
        Convert,
        List,
        Box,
        ToBase,
        ToOptional,
        Zero,
        Unwrap,
        Constructor,
        Callable,
        Reoptional
    };
    Kind kind = Kind::Impossible;
    int cost = 0;
    explicit operator bool() const { return kind != Kind::Impossible; }
};

/// How well a candidate takes a call's arguments.
struct Fit {
    /// How far the attempt got, which picks the candidate that an error speaks of.
    enum class Progress : uint8_t { WrongCount, WrongGenerics, WrongTypes, NotVisible, Applicable };

    const Candidate* candidate = nullptr;
    Progress progress = Progress::WrongCount;
    DeclRef target;
    Signature signature;
    /// 1 if `this` comes from the receiver and not from the arguments.
    size_t firstParameter = 0;
    /// The arguments, and how many of them each parameter takes.
    ExprList arguments;
    std::vector<size_t> counts;
    int cost = 0;
    std::function<std::string()> explain;
    Expr* wrongArgument = nullptr;
    const Type* wantedType = nullptr;
};

class Checker {
public:
    struct KeepAssumptions {};
    /// For a signature, an initializer or an attribute of `scope`.
    Checker(Program& program, Decl* scope);
    /// For a question asked on behalf of other code, whose assumptions stay in force.
    Checker(Program& program, Decl* scope, KeepAssumptions);
    /// For the body of `function`.
    Checker(Program& program, Decl* function, CheckedBody& body);
    Checker(const Checker&) = delete;
    ~Checker();

    /// While it lives, what the checker reports is kept aside.
    class Probe {
    public:
        explicit Probe(Checker& checker);
        Probe(const Probe&) = delete;
        ~Probe();
        bool failed() const { return sink.failures != 0; }
        /// Passes on what was kept aside.
        void commit();
        Sink sink;

    private:
        Checker& checker_;
        Sink* saved_;
    };

    // checker.cpp
    template <class... Pieces>
    Expr* error(Code code, Span span, const Pieces&... pieces) {
        sink_->add(code, span, concat(pieces...));
        return failed(span);
    }
    /// Stands for what an error that is already reported left unknown.
    Expr* failed(Span span);
    Expr* make(ExprKind kind, const Type* type, Span span, Exprs operands = {});
    Expr* make(ExprKind kind, const Type* type, Span span, std::initializer_list<Expr*> operands) {
        return make(kind, type, span, Exprs(operands));
    }
    Expr* makeInteger(const Type* type, int64_t value, Span span);
    Stmt* makeStmt(StmtKind kind, Span span, Expr* value = nullptr);
    Stmt* makeBlock(Span span, const std::vector<Stmt*>& statements);
    void record(Span span, DeclRef target, const Type* type, bool isDeclaration = false);
    Sink& sink() const { return *sink_; }

    // names.cpp
    Operand checkOperand(const syntax::Expr& syntax);
    std::vector<Candidate> lookup(Name name);
    Operand operandOf(std::vector<Candidate> candidates, Span span, Span nameSpan);
    Expr* makeThis(Span span);
    Expr* makeVariable(DeclRef variable, Span span);

    // members.cpp
    Operand memberOf(Operand base, Name name, Span span, Span nameSpan);
    std::vector<Candidate> memberCandidates(const Type* type, Expr* receiver, Name name);
    Expr* makeField(Expr* object, Decl* field, Span span);
    Expr* makeIndex(Expr* base, Exprs indices, Span span);

    // type_expressions.cpp
    const Type* checkType(const syntax::Expr& syntax);
    /// A type or a compile-time integer.
    const Type* checkGenericArgument(const syntax::Expr& syntax);
    const Type* checkConstant(const syntax::Expr& syntax);
    const Type* requireConstant(Expr* value);

    // expressions.cpp
    Expr* checkExpr(const syntax::Expr& syntax);
    Expr* valueOf(const Operand& operand);
    static Operand asOperand(Expr* value) { return {.value = value, .span = value->span}; }
    static Operand asOperand(const Type* type, Span span) {
        return {.kind = Operand::Kind::Type, .type = type, .span = span};
    }

    // operators.cpp
    Expr* makeAssign(Expr* target, Expr* value, Span span);

    // pointers.cpp
    Expr* makeAddress(Expr* target, Span span);

    // conversions.cpp
    Expr* convert(Expr* value, const Type* to, bool isExplicit = false);
    bool isConvertible(const Type* from, const Type* to, bool isExplicit);

    // construction.cpp
    Expr* construct(const Type* type, Exprs arguments, Span span);
    /// The type of a variable, from what was written and its initializer, which is converted.
    const Type* checkInitializer(const syntax::Decl& variable, const Type* declared, Expr*& value);

    /// What a variable without an initializer starts as; null if it is left uninitialized.
    Expr* implicitValue(const Type* type, Span span);

    // bodies.cpp
    Stmt* checkFunctionBody();
    ExprList parameterValues();

    // witnesses.cpp
    Expr* makeForwardingTry(const Operand& callee, Span span);

    // calls.cpp
    Expr* makeCall(const Operand& callee, Exprs arguments, Span span);

    // statements.cpp
    Stmt* checkBlock(const syntax::Stmt& syntax);
    Stmt* makeReturn(Expr* value, Span span);

    /// Whether a candidate may be used. Finding a requirement's witness rules out the requirement.
    std::function<bool(const Decl*)> admits;
    /// A custom derivative need not be visible from its original.
    bool seesEverything = false;

private:
    struct Lambda {
        Decl* closure;
        Decl* call;
        /// Locals below this position are captured.
        size_t firstLocal;
        /// What each field of the closure holds; null for `this`.
        std::vector<Decl*> captures;
    };
    /// A statement that break, continue, return or throw must know of.
    struct Enclosing {
        Stmt* statement;
        Name label;
    };
    struct FunctionContext {
        const Type* result = nullptr;
        const Type* errorType = nullptr;
        std::vector<Enclosing> enclosing;
    };
    class LocalScope;

    // names.cpp
    Operand checkName(const syntax::Expr& syntax);
    Operand undefinedName(Name name, Span span);
    void lookupInScope(Decl* scope, Name name, uint32_t distance, std::vector<Candidate>& found);
    const std::vector<Decl*>& namespacesOf(Decl* space);
    bool namesTypeOrGeneric(const syntax::Expr& syntax);
    /// The use of a static member, after the value of interface type that it was named through.
    Expr* throughValue(Expr* object, Expr* use);
    Expr* receiverOf(const Candidate& candidate, Span span);
    bool requireVisible(Decl* decl, Span span);
    void warnIfDeprecated(const Decl* decl, Span span);

    // members.cpp
    Operand checkMember(const syntax::Expr& syntax);
    Operand namespaceMember(const Operand& base, Name name, Span span, Span nameSpan);
    Expr* makeSwizzle(Expr* base, Name name, Span span);
    Expr* makeStorage(DeclRef storage, Expr* receiver, Exprs indices, Span span);
    Expr* unwrap(Expr* value);
    Expr* toBase(Expr* object, const Type* base);
    Operand checkIndex(const syntax::Expr& syntax);
    Expr* indexValue(Expr* index);

    // suggestions.cpp
    /// The names that could stand after `base` and a dot; if it is null, those of addScopeNames().
    std::vector<Completion> namesIn(const Operand* base, const NameFilter& isWanted);
    /// Those of the body, and of the functions and types around it.
    void addScopeNames(const NameFilter& isWanted, std::vector<Completion>& names);
    void addValueNames(Expr* value, const NameFilter& isWanted, std::vector<Completion>& names);
    void addMemberNames(const Type* type, bool wantsInstance, bool wantsStatic, const NameFilter& isWanted,
                        std::vector<Completion>& names);
    void addNamespaceNames(Decl* space, const NameFilter& isWanted, std::vector<Completion>& names);
    /// The name in the namespace that is nearest to this one, or the empty text.
    const std::string& nearestIn(Decl* space, Name name);
    Operand complete(const Operand* base, Span span);
    Operand reportUnknown(const Operand* base, Name name, Span span, std::string message);

    // type_expressions.cpp
    const Type* typeOf(const Operand& operand);
    Operand checkGeneric(const syntax::Expr& syntax);
    const Type* specialize(const Operand& generic, Types arguments, Span span);
    const Type* inferTypeFromArguments(const Operand& generic, Exprs arguments);
    const Type* arrayOf(const Type* element, const syntax::Expr& syntax);
    Operand checkTypeForm(const syntax::Expr& syntax);

    // expressions.cpp
    Expr* checkLiteral(const syntax::Expr& syntax);
    ExprList checkAll(syntax::List<syntax::Expr> list);
    /// Appends the value, or the elements of a pack whose length is known.
    void splice(Expr* value, ExprList& out);
    Expr* makeElement(Expr* whole, size_t index);
    Operand checkTuple(const syntax::Expr& syntax);
    Expr* checkConditional(const syntax::Expr& syntax);
    Expr* checkTypeTest(const syntax::Expr& syntax);
    Expr* checkTry(const syntax::Expr& syntax);
    Operand checkNoDiff(const syntax::Expr& syntax);
    Operand checkExpand(const syntax::Expr& syntax);
    Operand checkEach(const syntax::Expr& syntax);

    // operators.cpp
    Operand checkBinary(const syntax::Expr& syntax);
    Expr* checkUnary(const syntax::Expr& syntax);
    Expr* checkAssign(const syntax::Expr& syntax);
    Expr* makeOperator(Operator op, Exprs operands, Span span, Span operatorSpan);
    Expr* overloadedOperator(Name name, Exprs operands, Span span, bool exactOnly, std::optional<Modifier> fixity = {});
    Expr* builtinBinary(Operator op, Expr* left, Expr* right, Span span);
    Expr* builtinUnary(Operator op, Expr* operand, Span span);
    Expr* makeUpdate(Operator op, Expr* target, Expr* value, Span span, Span operatorSpan);
    Expr* enumAsTag(Expr* value);
    bool requireAssignable(const Expr* target, std::string_view use);

    // pointers.cpp
    Expr* makeDereference(Expr* pointer, Span span);
    /// `__getAddress`, which unlike `&` tells the address space.
    Expr* makeAddressInSpace(Expr* target, Span span);
    Expr* pointerBinary(Operator op, Expr* left, Expr* right, Span span);

    // interface_uses.cpp
    void requireConformanceInReach(const Type* type, const Type* interface, Span span);
    /// `part` is of an associated type of some interface value, which must be the one behind `owner`.
    void requireSameObject(const Expr* owner, const Expr* part);

    // conversions.cpp
    Conversion classify(Expr* value, const Type* to, bool isExplicit = false);
    Conversion classifyBuiltin(Expr* value, const Type* to, bool isExplicit);
    Conversion classifyOptional(Expr* value, const Type* to);
    Expr* convertOptional(Expr* value, const Type* to);
    Operand implicitConstructors(const Type* type, Span span);
    void warnIfLossy(const Expr* value, const Type* to, int conversionCost);

    // construction.cpp
    Expr* fromList(const Type* type, Exprs items, Span span);
    Expr* readValue(const Type* type, Exprs& items, Span span);
    Expr* readAggregate(const Type* type, Exprs& items, Span span);
    Expr* readStruct(const Type* type, Exprs& items, Span span);
    Expr* constructStruct(const Type* type, Exprs arguments, Span span);
    Expr* constructShaped(const Type* type, Exprs arguments, Span span);
    Expr* tooManyValues(const Type* type, const Expr* extra);
    Expr* untypedList(const Expr* list);
    Expr* tooMuchToFill(Span span);
    Expr* defaultValue(const Type* type, Span span);
    Operand constructorsOf(const Type* type, Span span);

    // overloads.cpp
    Fit tryCandidate(const Candidate& candidate, const Operand& callee, Exprs arguments);
    /// The best fit. `rival` is set if another is as good.
    Fit chooseOverload(const Operand& callee, Exprs arguments, const Candidate** rival = nullptr);
    /// The argument in the form from which generic arguments can be inferred.
    Expr* adaptToPattern(Expr* argument, const Type* pattern);
    int argumentCost(Expr* argument, const Type* type, Direction direction);

    // calls.cpp
    Operand checkCall(const syntax::Expr& syntax);
    Expr* callValue(Expr* callee, Exprs arguments, Span span);
    Expr* finishCall(const Fit& fit, const Operand& callee, Span span);
    Expr* passArgument(Expr* argument, const Type* type, Direction direction);
    Expr* passReceiver(Expr* receiver, const Fit& fit);
    Expr* reportMisfit(const Fit& fit, const Operand& callee, Exprs arguments, Span span);
    void checkCallRules(const Expr* call, Span nameSpan);

    // intrinsics.cpp
    std::optional<Operand> checkIntrinsic(const syntax::Expr& syntax);
    Operand checkDerivativeOf(const syntax::Expr& syntax, Derivative derivative);
    Operand checkQuery(const syntax::Expr& syntax, TypeQuery query);
    const Type* checkPackBranch(const syntax::Expr& syntax);
    Expr* checkLaunchSize(const syntax::Expr& syntax);
    Expr* checkDispatch(const syntax::Expr& dispatch, Exprs arguments, Span span);
    void checkStaticAssert(const Expr* call);

    // shapes.cpp
    Expr* checkShapeOperation(const syntax::Expr& syntax, TypeQuery query);

    // lambdas.cpp
    Expr* checkLambda(const syntax::Expr& syntax);
    /// A local, or `this` if null, as the innermost `depth` lambdas see it.
    Expr* capture(Decl* local, size_t depth, Span span);
    Decl* makeClosure(Span span);
    Expr* wrapFunction(Expr* function);
    /// A lambda that captures nothing, as a plain function of that type or of any; null if it is not one.
    Expr* lambdaFunction(Expr* lambda, const Type* wanted);

    // statements.cpp
    Stmt* checkStmt(const syntax::Stmt& syntax);
    Stmt* checkScoped(const syntax::Stmt* syntax);
    Stmt* checkUnbraced(const syntax::Stmt* branch, std::vector<Stmt*>& enclosing);
    void checkInto(const syntax::Stmt& syntax, std::vector<Stmt*>& out);
    Stmt* checkIf(const syntax::Stmt& syntax);
    Stmt* checkIfLet(const syntax::Stmt& syntax);
    Stmt* checkLoop(const syntax::Stmt& syntax, Name label);
    Stmt* checkSwitch(const syntax::Stmt& syntax, Name label);
    Stmt* checkTargetSwitch(const syntax::Stmt& syntax);
    Stmt* checkJump(const syntax::Stmt& syntax);
    Stmt* checkThrow(const syntax::Stmt& syntax);
    Stmt* checkCatch(const syntax::Stmt& syntax);
    Stmt* checkUnroll(const syntax::Stmt& syntax);
    Stmt* checkInside(Stmt* statement, Name label, const syntax::Stmt* body);
    Expr* checkCondition(const syntax::Expr& syntax);
    Expr* checkDiscarded(const syntax::Expr& syntax);
    void requireHandler(const Type* errorType, Span span);

    // locals.cpp
    void checkDeclarations(syntax::List<syntax::Decl> declarations, std::vector<Stmt*>& out);
    Stmt* checkLocalVariable(const syntax::Decl& syntax);
    void checkLocalDeclaration(const syntax::Decl& syntax);
    /// The value of a variable that is named above its declaration, where slangc allows that; or null.
    Expr* earlyUse(Name name, Span span);
    Decl* declareLocal(const syntax::Decl& syntax, const Type* type, Arena& arena);
    void addLocal(Decl* local);

    Program& program_;
    Decl* scope_;
    Arena* arena_;
    Sink* sink_;
    bool isBody_ = false;
    std::vector<Constraint> outerAssumptions_;
    LocalStack locals_;
    size_t firstInScope_ = 0;
    std::vector<const syntax::Stmt*> openBlocks_;
    std::vector<Lambda> lambdas_;
    FunctionContext function_;
    /// The call whose value is thrown away, and the call under `try`.
    Span discarded_;
    Span tried_;
    /// The pack that the innermost `expand` walks, once an `each` has named it.
    const Type** expanded_ = nullptr;
    /// Which element `each` stands for, while a known pack is unrolled.
    int expandRound_ = -1;
    bool isConverting_ = false;
    /// A declaration has lost its name, so an undefined name may be no new mistake.
    bool hasNamelessLocal_ = false;
    uint32_t localTypes_ = 0;
    /// Answers that take a trial to find. Repeating those at each level of nesting would take exponential time.
    std::map<const syntax::Expr*, bool> readings_;
    std::map<std::tuple<const Expr*, const Type*, bool>, bool> listFits_;
};

/// Ends the locals declared while it lives.
class Checker::LocalScope {
public:
    explicit LocalScope(Checker& checker)
        : checker_(checker), outerFirst_(std::exchange(checker.firstInScope_, checker.locals_.size())) {}
    LocalScope(const LocalScope&) = delete;
    ~LocalScope() {
        checker_.locals_.truncate(checker_.firstInScope_);
        checker_.firstInScope_ = outerFirst_;
    }

private:
    Checker& checker_;
    size_t outerFirst_;
};

inline bool isList(const Expr* value) { return value->type->is(TypeKind::InitializerList); }
bool anyError(Exprs values);
/// The pack of their types.
const Type* packOf(Program& program, Exprs values);
inline std::string quoted(const Type* type) { return concat('\'', show(type), '\''); }

} // namespace slanglens::sema
