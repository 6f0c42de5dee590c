// Variadic packs, tuples and Optional.

void add<T : __BuiltinArithmeticType>(inout float total, T x) { total = 10 * total + __arithmetic_cast<float>(x); }

float digits<each T : __BuiltinArithmeticType>(expand each T values)
{
    float total = 0;
    expand add(total, each values);
    return total + 1000 * countof(T);
}

// @run inOrder(one = 1)
// @expect return = [3123, 0]
float2 inOrder(int one) { return float2(digits(one, 2.0, 3u), digits()); }

// @run tuples(x = 1)
// @expect return = [2, 1, 7]
int3 tuples(int x)
{
    var t = concat(makeTuple(x, 2), makeTuple(3.5));
    t._0_1 = t._1_0;
    return int3(t._0, t._1, int(2 * t._2));
}

Optional<int> halved(int x)
{
    if (x % 2 != 0)
        return none;
    return x / 2;
}

// @run optionals(x = 6)
// @expect return = [3, -1]
int2 optionals(int x)
{
    int2 result = -1;
    if (let even = halved(x))
        result.x = even;
    if (let odd = halved(x + 1))
        result.y = odd;
    return result;
}
