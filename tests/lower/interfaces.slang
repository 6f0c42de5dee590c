// Values of interface type.

interface INamed { int id(); }

interface IShape : INamed
{
    associatedtype Part : INamed;
    float area();
    [mutating] void grow(float factor);
    Part part();
    static int sides();
}

struct Tag<let N : int> : INamed { int id() { return N; } }

struct Square : IShape
{
    float side;
    typealias Part = Tag<40>;
    int id() { return 1; }
    float area() { return side * side; }
    [mutating] void grow(float factor) { side *= factor; }
    Part part() { return {}; }
    static int sides() { return 4; }
}

struct Triangle<let Id : int> : IShape
{
    float2 legs;
    typealias Part = Tag<30>;
    int id() { return Id; }
    float area() { return legs.x * legs.y / 2; }
    [mutating] void grow(float factor) { legs *= factor; }
    Part part() { return {}; }
    static int sides() { return 3; }
}

IShape make(int kind)
{
    if (kind == 0)
        return Square(2);
    return Triangle<2>(float2(3, 4));
}

int sidesOf<S : IShape>(S shape) { return S.sides(); }

// @run dispatches(kind = 0)
// @expect return = [16, 1, 40, 4]
// @run dispatches(kind = 1)
// @expect return = [24, 2, 30, 3]
float4 dispatches(int kind)
{
    IShape shapes[2] = { make(0), make(1) };
    shapes[kind].grow(2);
    IShape shape = shapes[kind];
    INamed named = shape;
    return float4(shape.area(), named.id(), shape.part().id(), sidesOf(shape));
}

// @run casts(kind = 0)
// @expect return = [1, 2]
// @run casts(kind = 1)
// @expect return = [0, -1]
float2 casts(int kind)
{
    let shape = make(kind);
    let square = shape as Square;
    return float2(shape is Square, square.hasValue ? square.value.side : -1);
}

int idOf(INamed named) { return named.id(); }

// Its call through the interface can only reach a Tag, so it is not recursive.
struct Alias : INamed { int id() { return idOf(Tag<7>()) + 1; } }

// @run notRecursive(isAlias = true)
// @expect return = 8
int notRecursive(bool isAlias)
{
    INamed named = Tag<1>();
    if (isAlias)
        named = Alias();
    return idOf(named);
}
