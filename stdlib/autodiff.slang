// The types of automatic differentiation.

/// A value together with its derivative.
struct DifferentialPair<T : IDifferentiable> : IDifferentiable
{
    T __primal;
    T.Differential __differential;

    /// The pair of their derivatives.
    typealias Differential = DifferentialPair<T.Differential>;
    /// The type of the derivative.
    typealias DifferentialElementType = T.Differential;

    /// The value.
    property p : T { [Differentiable] get { return __primal; } }
    /// The value.
    property v : T { [Differentiable] get { return __primal; } }
    /// The derivative.
    property d : T.Differential { [Differentiable] get { return __differential; } }
    /// The value.
    [Differentiable] T getPrimal() { return __primal; }
    /// The derivative.
    [Differentiable] T.Differential getDifferential() { return __differential; }

    /// A pair of zero derivatives.
    [Differentiable] static Differential dzero() { return Differential(T.dzero(), T.Differential.dzero()); }

    /// The sum, part by part.
    [Differentiable]
    static Differential dadd(Differential a, Differential b)
    {
        return Differential(T.dadd(a.p, b.p), T.Differential.dadd(a.d, b.d));
    }
}

/// A reference together with the reference to its derivatives.
struct DifferentialPtrPair<T : IDifferentiablePtrType> : IDifferentiablePtrType
{
    T __primal;
    T.Differential __differential;

    /// The pair of their derivatives.
    typealias Differential = DifferentialPtrPair<T.Differential>;
    /// The type that refers to the derivatives.
    typealias DifferentialElementType = T.Differential;

    /// The reference to the values.
    property p : T { get { return __primal; } }
    /// The reference to the values.
    property v : T { get { return __primal; } }
    /// The reference to the derivatives.
    property d : T.Differential { get { return __differential; } }
}

/// The pair of a value and its derivative.
[Differentiable]
DifferentialPair<T> diffPair<T : IDifferentiable>(T primal, T.Differential diff)
{
    return DifferentialPair<T>(primal, diff);
}

/// The pair of a value and a zero derivative.
[Differentiable]
DifferentialPair<T> diffPair<T : IDifferentiable>(T primal) { return DifferentialPair<T>(primal, T.dzero()); }

/// Replaces the value of a pair.
[Differentiable]
void updatePrimal<T : IDifferentiable>(inout DifferentialPair<T> p, T newPrimal) { p.__primal = newPrimal; }

/// Replaces the derivative of a pair.
[Differentiable]
void updateDiff<T : IDifferentiable>(inout DifferentialPair<T> p, T.Differential newDiff) { p.__differential = newDiff; }

/// Replaces both parts of a pair.
[Differentiable]
void updatePair<T : IDifferentiable>(inout DifferentialPair<T> p, T newPrimal, T.Differential newDiff)
{
    p = diffPair(newPrimal, newDiff);
}

/// `x`, as a constant that no derivative flows through.
[Differentiable] [__primitive("detach")] T detach<T : IDifferentiable>(T x);

/// The derivative of a type that has nothing to differentiate.
struct NullDifferential : IDifferentiable
{
    /// Itself.
    typealias Differential = NullDifferential;
    /// Unused.
    float dummy;
    /// Its only value.
    [Differentiable] static NullDifferential dzero() { return { 0.0 }; }
    /// Its only value.
    [Differentiable] static NullDifferential dadd(NullDifferential a, NullDifferential b) { return dzero(); }
}

/// Whether `[PreferRecompute]` warns about a function with side effects.
enum SideEffectBehavior { Warn, Allow }
