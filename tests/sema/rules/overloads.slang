// Which overload a call takes. Each gives another type, so a wrong choice is an error.

struct AsInt {};
struct AsWide {};
struct AsFloat {};
struct AsVector {};
struct AsAny {};

AsInt pick(int value) { return {}; }
AsWide pick(int64_t value) { return {}; }
AsFloat pick(float value) { return {}; }
AsVector shape<T, let N : int>(vector<T, N> value) { return {}; }
AsAny shape<T>(T value) { return {}; }
void either(float value) {}
void either(double value) {}
void withDefault(int first, int second = 2) {}

[deprecated("use pick")] void old() {}
[NoDiscard] int mustUse() { return 1; }

void calls(bool flag, uint bits, half small, float3 point)
{
    AsInt fromBool = pick(flag);
    AsWide fromUnsigned = pick(bits);
    AsFloat fromHalf = pick(small);
    AsAny withFewerGenerics = shape(point);
    withDefault(1);
    either(1); // error: ambiguous
    withDefault(); // error: wrong-arguments
    withDefault(point); // error: type-mismatch
    pick(point); // error: wrong-arguments
    old(); // warning: deprecated
    mustUse(); // error: invalid-statement
    int notCalled = mustUse + 1; // error: invalid-operands
}
