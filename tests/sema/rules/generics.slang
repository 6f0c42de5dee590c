// Generic bodies are checked against their constraints, and uses against the arguments.

interface IShape
{
    associatedtype Measure : IArithmetic;
    static const int sides;
    Measure area();
}

struct Square<let Scale : int> : IShape
{
    typealias Measure = float;
    static const int sides = 4;
    float side;
    float area() { return side * side * Scale; }
};

S.Measure doubled<S : IShape>(S shape) { return shape.area() + shape.area(); }
float asFloat<S : IShape>(S shape) where S.Measure == float { return shape.area() * 2; }
T first<T, let N : int>(T values[N]) { return values[0]; }
T made<T>() { return T(); }
int count<each T>(expand each T values) { return countof(T); }
Array<int, N + 1> longer<let N : int>(Array<int, N> values) { Array<int, 1 + N> result = {}; return result; }

T unconstrained<T>(T value) { return value + value; } // error: invalid-operands
T scaled<T : __BuiltinFloatingPointType>(T value) { return value * T(2); }
T unconverted<T : __BuiltinFloatingPointType>(T value) { return 2; } // error: type-mismatch
struct Packed<each T, U> {}; // error: invalid-declaration
struct ByReal<let R : float> {}; // error: invalid-declaration

void uses(Square<2> square, int size)
{
    float area = doubled(square) + asFloat(square);
    int values[3] = { 1, 2, 3 };
    int grown[4] = longer(values);
    int sum = first(values) + made<int>() + count(1, 2.0, true);
    doubled(area); // error: generic-arguments
    made(); // error: generic-arguments
    Square<1, 2> crowded; // error: generic-arguments
    Square<size> unknown; // error: not-constant
}
