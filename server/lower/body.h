#pragma once

#include "lower/module.h"

namespace slanglens::lower {

/// One arm of a switch on an interface value's tag.
struct Arm {
    /// Null outside any.
    SemaType root = nullptr;
    uint32_t tag = 0;
};

/// A part of an aggregate: a fixed member, an element at a variable index, or a swizzle.
struct Projection {
    uint32_t member = 0;
    ValueId index;
    std::span<const uint16_t> swizzle;
};

enum class PlaceKind : uint8_t {
    Value,      ///< value; what is written to it is lost
    Memory,     ///< value, a pointer
    Projection, ///< projection of base, which is neither a value nor memory
    Parts,      ///< parts, one for each member
    BitField,   ///< slot of base
    Accessors,  ///< storage, through `get` and `set`, with parts as the receiver and indices
    Converted,  ///< base as another type, in arm
};

/// An expression whose operands are evaluated, and which can now be read and written.
struct Place {
    PlaceKind kind = PlaceKind::Value;
    SemaType type = nullptr;
    ValueId value;
    const Place* base = nullptr;
    std::vector<const Place*> parts;
    Projection projection;
    FieldSlot slot;
    DeclRef storage;
    Arm arm;
};
using Places = std::vector<const Place*>;

/// What a place is wanted for, which decides among a property's accessors.
enum class Access : uint8_t { Read, Write, Address };

/// Lowers one function's body, or one initializer.
class BodyLowering : public Emitter {
public:
    BodyLowering(ModuleLowering& lowering, FunctionId function, DeclRef context)
        : Emitter(lowering.module, function), lowering_(lowering), program_(lowering.program), types_(lowering.types),
          context_(context) {}

    void lowerFunction(const Callee& callee, std::span<const Refinement> refinements);
    /// Hands the arguments of `wanted` on to `actual`, converted. Either of the two may lack the other's `this`.
    void lowerAdapter(const Callee& wanted, const Callee& actual);
    /// Returns the value from the function, and gives it.
    ValueId lowerInitializer(const sema::Expr& initializer);

private:
    using Expr = sema::Expr;
    using Stmt = sema::Stmt;

    /// Where a jump goes, and how many deferred statements stay pending there.
    struct Exit {
        ValueId block;
        size_t deferred = 0;
    };
    struct Handler {
        Exit exit;
        /// Null if it catches every error.
        const Place* variable = nullptr;
    };
    struct Location {
        OriginId origin;
        OriginId site;
    };
    /// The IR operands of a call, and the copies to write back after it.
    struct Passing {
        Values operands;
        std::vector<Refinement> refinements;
        std::vector<std::pair<const Place*, ValueId>> copies;
    };

    // statements.cpp
    /// Moves to the span and returns the place to restore. A Failure skips that, and so is reported where it arose.
    Location moveTo(syntax::Span span);
    void restore(Location location);
    void bindParameters(const Callee& callee, std::span<const Refinement> refinements);
    void bind(const sema::Decl* variable, const Place* place);
    const Place* holder(const sema::Decl* variable, SemaType type, ValueId value);
    void statement(const Stmt* statement);
    void scoped(const std::function<void()>& contents);
    void block(const Stmt& block);
    void declare(const Stmt& declaration);
    void declareStatic(const Stmt& declaration);
    void branch(const Stmt& statement);
    void loop(const Stmt& loop);
    void leaveUnless(const Expr* condition, ValueId loop);
    void switchOn(const Stmt& statement);
    Values matchCases(const Stmt& statement);
    void unroll(const Stmt& loop);
    void runDeferred(size_t remaining);
    void jump(Exit exit);
    /// Null at the end of a function.
    void returnFrom(const Stmt* statement);
    void raise(ValueId error, SemaType type);
    void tryCatch(const Stmt& statement);

    // probes.cpp
    bool isProbed(const Stmt& statement) const;
    /// `source` has the value's type, and names it if it is assigned to.
    void probe(const Stmt& statement, ir::ProbeKind kind = ir::ProbeKind::Statement, ValueId value = {},
               const Expr* source = nullptr);
    void expressionStatement(const Stmt& statement);
    void probeIteration(const Stmt& loop);
    void addUnreachedSites(const Stmt* statement);

    // inline_cuda.cpp
    void inlineCuda(std::string_view text, std::span<Expr* const> arguments);
    std::string expandMacros(std::string_view text, Values& operands);
    bool lowerTargetIntrinsic(const sema::Decl& function);

    // expressions.cpp
    SemaType concrete(SemaType type);
    DeclRef concrete(DeclRef reference);
    TypeId loweredType(const Expr& expr) { return types_.lower(concrete(expr.type)); }
    int64_t compileTimeInteger(SemaType value);
    /// No value for a void expression.
    ValueId value(const Expr& expr);
    ValueId evaluate(const Expr& expr);
    ValueId literal(const Expr& expr, int64_t whole);
    ValueId unary(const Expr& expr);
    ValueId binaryOperator(const Expr& expr);
    ValueId choose(ValueId condition, TypeId type, const std::function<ValueId(bool)>& side);
    ValueId conditional(const Expr& expr);
    ValueId assign(const Expr& expr);
    ValueId convertValue(ValueId value, SemaType from, SemaType to, Arm arm = {});
    ValueId compose(const Expr& expr);
    ValueId aggregate(const Expr& expr);
    ValueId buildStruct(SemaType type, const std::function<ValueId(uint32_t, const Values&)>& field);
    ValueId initializer(DeclRef variable, SemaType owner = nullptr, const Values& earlier = {});
    ValueId defaultValue(SemaType type);
    ValueId addressOf(const Expr& operand);

    // places.cpp
    const Place* keep(Place place) { return &places_.emplace_back(std::move(place)); }
    const Place* valuePlace(SemaType type, ValueId value) { return keep({PlaceKind::Value, type, value}); }
    const Place* memoryPlace(SemaType type, ValueId pointer) { return keep({PlaceKind::Memory, type, pointer}); }
    const Place* converted(const Place* base, SemaType type, Arm arm = {});
    const Place* place(const Expr& expr, Access access);
    const Place* locatePlace(const Expr& expr, Access access);
    const Place* variablePlace(const Expr& expr);
    const Place* globalPlace(DeclRef variable, SemaType type);
    const Place* storagePlace(const Expr& expr, Access access);
    const Place* packPlace(const Expr& expr, Access access);
    const Place* queryPack(const Expr& expr, Access access);
    void splice(const Place* pack, Places& parts);
    const Place* fieldPlace(const Place* base, uint32_t field);
    const Place* project(const Place* base, SemaType type, Projection projection);
    const Place* swizzle(const Place* base, SemaType type, std::span<const uint16_t> elements);
    const Place* element(const Place* base, SemaType type, ValueId index);
    ValueId read(const Place* place);
    /// Like read(), with an empty struct for void.
    ValueId readStored(const Place* place);
    void write(const Place* place, ValueId value);
    ValueId readBits(const Place& place);
    ValueId insertBits(ValueId unit, FieldSlot slot, ValueId value);
    const Callee& accessor(DeclRef storage, Name which);

    // calls.cpp
    Places argumentsOf(const Callee& callee, std::span<Expr* const> operands);
    ValueId callExpression(const Expr& expr);
    ValueId callValue(const Expr& expr);
    ValueId callWith(const Callee& callee, const Places& arguments);
    ValueId invoke(const Callee& callee, const Places& arguments);
    Passing pass(const Callee& callee, const Places& arguments);
    Refinement refine(SemaType declared, ValueId value);
    ValueId localRootOf(ValueId pointer) const;
    void copyBack(const Passing& passing);
    ValueId dispatchKernel(const Expr& expr);

    // primitives.cpp
    ValueId primitive(const Callee& callee, const Places& arguments);
    ValueId instruction(Op op, TypeId result, const Values& operands);
    ValueId atomicOnEach(Op op, TypeId result, const Values& operands);
    ValueId specialPrimitive(const Callee& callee, const Values& operands);
    std::string_view constantString(ValueId value, std::string_view what);

    // interfaces.cpp
    ValueId tagOf(ValueId value, SemaType type);
    ValueId box(ValueId value, SemaType type, uint32_t tag);
    ValueId unbox(ValueId value, SemaType type, uint32_t tag);
    ValueId switchOnTag(ValueId tag, SemaType type, TypeId result, const std::function<ValueId(Arm)>& arm);
    ValueId convertUnion(ValueId value, SemaType from, SemaType to, Arm arm);
    ValueId findTag(const Place* place, SemaType root);
    ValueId tagInScope(SemaType type, const sema::Decl& member);
    ValueId callDynamically(const Callee& callee, const Places& arguments);
    ValueId requiredConstant(DeclRef requirement, SemaType type);
    bool matches(SemaType type, SemaType wanted);
    ValueId testType(const Expr& expr);
    ValueId createDynamicObject(SemaType type, ValueId tag, ValueId payload);

    ModuleLowering& lowering_;
    sema::Program& program_;
    TypeTable& types_;
    /// Gives the generic parameters their arguments.
    DeclRef context_;
    int packIndex_ = -1;
    /// How many defaults are being lowered inside each other.
    uint32_t defaultDepth_ = 0;
    const Callee* callee_ = nullptr;
    const Usage* usage_ = nullptr;

    std::deque<Place> places_;
    Map<const sema::Decl*, const Place*> locals_;
    /// One for each parameter of the signature.
    Places parameters_;
    /// The locals and parameters now in scope.
    Places visible_;
    /// The earlier operands of the enclosing Sequences, through which a static member may be reached.
    Places witnesses_;
    const Place* self_ = nullptr;
    /// The target of the compound assignment being lowered, and its old value once that is read.
    const Place* assigned_ = nullptr;
    ValueId oldValue_;
    /// What the latest assignment wrote.
    ValueId lastAssigned_;

    std::vector<const Stmt*> deferred_;
    std::vector<Handler> handlers_;
    Map<const Stmt*, Exit> breaks_;
    Map<const Stmt*, Exit> continues_;
    /// Variables declared directly in a switch, which exist from its start.
    Set<const Stmt*> hoisted_;
};

/// How an argument for such a parameter is evaluated.
Access accessFor(sema::Direction direction);

} // namespace slanglens::lower
