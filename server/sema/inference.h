#pragma once

#include "sema/state.h"

namespace slanglens::sema {

/// Works out the generic arguments of one declaration.
class Inference {
public:
    /// `partial` has the arguments of the declaration's parent.
    Inference(Program& program, DeclRef partial);

    /// Takes the arguments that were written. False if they do not fit the parameters.
    bool give(Types arguments);
    /// Learns from an argument, which may still be converted.
    void match(const Type* pattern, const Type* actual) { unify(pattern, actual, true); }
    void matchExactly(const Type* pattern, const Type* actual) { unify(pattern, actual, false); }
    /// Fills in defaults and, unless told not to, checks the constraints. Empty on failure.
    DeclRef solve(bool checksConstraints = true);
    /// Why give() or solve() failed.
    const std::function<std::string()>& explanation() const { return explain_; }

private:
    enum class Binding : uint8_t { Open, Guessed, Convertible, Exact, Given };

    bool isOwn(const Type* type) const;
    void unify(const Type* pattern, const Type* actual, bool mayConvert);
    void unifyShapes(const Type* pattern, const Type* actual, bool mayConvert);
    void unifyExpansion(const Type* pattern, const Type* actual);
    void bind(const Type* parameter, const Type* actual, Binding strength);
    void learnFromConstraints();
    void widenToConform(const Constraint& constraint);
    bool fillDefaults();

    Program& program_;
    Decl* decl_;
    size_t firstOwn_;
    TypeList arguments_;
    std::vector<Binding> bindings_;
    /// Most failures are never shown, so their text is made on request.
    std::function<std::string()> explain_;
};

/// The first constraint of the declaration that its arguments break, with them applied.
std::optional<Constraint> brokenConstraint(Program& program, DeclRef reference);
std::string describeBroken(const Constraint& constraint);

} // namespace slanglens::sema
