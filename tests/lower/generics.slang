// Instantiation, compile-time values and function values.

interface IShape
{
    static const int corners;
    associatedtype Size : __BuiltinArithmeticType;
    Size size();
    int twice() { return 2 * corners; }
}

struct Square : IShape
{
    static const int corners = 4;
    typealias Size = float;
    float size() { return 1.5; }
}

S.Size measure<S : IShape>(S shape) { return shape.size() + S.Size(S.corners + shape.twice()); }

// @run requirements()
// @expect return = 13.5
float requirements() { return measure(Square()); }

int width<T>()
{
    if (T is double)
        return -1;
    static_assert(sizeof(T) <= 16, "too wide");
    return sizeof(T);
}

// @run byType()
// @expect return = [12, -1]
int2 byType() { return int2(width<float3>(), width<double>()); }

func increment(x : int) -> int { return x + 1; }
func twice(f : functype(int) -> int, x : int) -> int { return f(f(x)); }
func fourTimes(x : int) -> int { return twice(increment, twice(increment, x)); }

// @run functionValues(x = 1)
// @expect return = 9
int functionValues(int x) { return twice(fourTimes, x); }

int apply<F : IFunc<int, int>>(F f, int x) { return f(x); }

// @run lambdas(step = 3)
// @expect return = 7
int lambdas(int step) { return apply((int x) => x + step, 4); }
