// Every kind of member through a value of interface type, and such values inside other types.

enum Problem { Empty }

interface IStore
{
    static const int capacity;
    associatedtype Item : __BuiltinArithmeticType;
    property int size { get; set; }
    __subscript(int i) -> int { get; set; }
    Item first();
    Item[2] both();
    This doubled();
    T scaled<T : __BuiltinArithmeticType>(T x);
    void describe(out int kind, inout int visits);
    int take() throws Problem;
    int plusOne() { return size + 1; }
}

struct Pair : IStore
{
    int items[2];
    static const int capacity = 2;
    typealias Item = int;
    property int size { get { return items[1]; } set { items[1] = newValue; } }
    __subscript(int i) -> int { get { return items[i]; } set { items[i] = newValue; } }
    int first() { return items[0]; }
    int[2] both() { return items; }
    Pair doubled() { return { { 2 * items[0], 2 * items[1] } }; }
    T scaled<T : __BuiltinArithmeticType>(T x) { return x * T(items[0]); }
    void describe(out int kind, inout int visits) { kind = 1; visits += 1; }
    int take() throws Problem { return items[0]; }
}

extension float : IStore
{
    static const int capacity = 1;
    typealias Item = float;
    property int size { get { return int(this); } set { this = newValue; } }
    __subscript(int i) -> int { get { return int(this) + i; } set { this = newValue - i; } }
    float first() { return this; }
    float[2] both() { return { this, -this }; }
    float doubled() { return 2 * this; }
    T scaled<T : __BuiltinArithmeticType>(T x) { return x + x; }
    void describe(out int kind, inout int visits) { kind = 2; visits += 10; }
    int take() throws Problem { throw Problem.Empty; }
}

IStore make(int kind)
{
    if (kind == 0)
        return Pair({ 3, 4 });
    return 5.0f;
}

// @run accessors(kind = 0)
// @expect return = [4, 14, 15, 2]
// @run accessors(kind = 1)
// @expect return = [16, 16, 17, 1]
int4 accessors(int kind)
{
    IStore store = make(kind);
    store.size += 10;
    store[0]++;
    return int4(store[0], store.size, store.plusOne(), store.capacity);
}

// @run methods(kind = 0)
// @expect return = [6, 21, 1, 101]
// @run methods(kind = 1)
// @expect return = [10, 14, 2, 110]
int4 methods(int kind)
{
    let store = make(kind);
    int seen;
    int visits = 100;
    store.describe(seen, visits);
    return int4(store.doubled()[0], store.scaled(7), seen, visits);
}

float sum<T : __BuiltinArithmeticType>(T values[2]) { return __arithmetic_cast<float>(values[0] + values[1]); }

// @run associated(kind = 0)
// @expect return = [3, 7]
// @run associated(kind = 1)
// @expect return = [5, 0]
float2 associated(int kind)
{
    let store = make(kind);
    return float2(__arithmetic_cast<float>(store.first()), sum(store.both()));
}

// @run throwing(kind = 0)
// @expect return = 3
// @run throwing(kind = 1)
// @expect return = -1
int throwing(int kind)
{
    do
    {
        return try make(kind).take();
    }
    catch
    {
        return -1;
    }
}

interface ICodec<T> { static int code(T value); }
struct Whole : ICodec<int> { static int code(int value) { return value; } }
struct Tenths : ICodec<float> { static int code(float value) { return int(10 * value); } }

interface ISource
{
    associatedtype Value;
    associatedtype Codec : ICodec<Value>;
    Value read();
}

struct Dice : ISource
{
    typealias Value = int;
    typealias Codec = Whole;
    int read() { return 6; }
}

struct Gauge : ISource
{
    typealias Value = float;
    typealias Codec = Tenths;
    float read() { return 2.5; }
}

ISource source(int kind)
{
    if (kind == 0)
        return Dice();
    return Gauge();
}

// @run dependent(kind = 0)
// @expect return = 6
// @run dependent(kind = 1)
// @expect return = 25
int dependent(int kind)
{
    let from = source(kind);
    return from.Codec::code(from.read());
}

struct Holder<T : IStore>
{
    T held;
    int limit() { return T.capacity; }
}

Holder<T> hold<T : IStore>(T store) { return { store }; }
void replace(out IStore store, int kind) { store = make(kind); }
static IStore current = make(1);

// @run nested(kind = 0)
// @expect return = [5, 4, 2, 5]
// @run nested(kind = 1)
// @expect return = [6, -1, 1, 5]
int4 nested(int kind)
{
    Tuple<IStore, int> tuple;
    replace(tuple._0, kind);
    tuple._0.size++;
    Optional<IStore> maybe = none;
    if (kind == 0)
        maybe = make(kind);
    return int4(tuple._0.size, maybe.hasValue ? maybe.value.size : -1, hold(make(kind)).limit(), current.size);
}
