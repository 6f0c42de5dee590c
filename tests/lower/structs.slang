// Constructors, field initializers, inheritance and enums.

struct Settings
{
    int width = 4;
    int height = 3;
    float2 scale = float2(0.5);
}

struct Scene
{
    Settings views[2];
    int id;

    __init(int id) {
        views[0].width = id;
        this.id = id + views[1].width;
    }
}

// @run initializers(width = 7)
// @expect return = [7, 3, 11, 3]
int4 initializers(int width)
{
    Settings partial = { width };
    Scene scene = Scene(width);
    return int4(partial.width, partial.height, scene.id, scene.views[0].height);
}

struct Base
{
    int a;
    [mutating] void add(int x) { a += x; }
}

struct Derived : Base { int b; }

// @run inherits(x = 2)
// @expect return = [3, 5]
int2 inherits(int x)
{
    Derived derived;
    derived.a = 1;
    derived.b = 5;
    derived.add(x);
    return int2(derived.a, derived.b);
}

enum Color : uint8_t { Red = 1, Green, Blue = 200 }

// @run enums(tag = 2)
// @expect return = [1, 200, 1]
int3 enums(int tag) { return int3(Color(tag) == Color.Green, int(Color.Blue), sizeof(Color)); }
