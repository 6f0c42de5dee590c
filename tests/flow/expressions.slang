// Expressions that are suspect wherever they stand.

#define MARGIN 0

bool negative(uint i) { return i < 0; } // warning: unsigned-comparison
bool notNegative(uint3 at) { return 0 <= at.x; } // warning: unsigned-comparison
bool sensible(uint i, int j) { return i > 0 && j < 0 && int(i) < 0 && i >= MARGIN; }

float3 vectorMeant(float x) { return (x, 1.0, 2.0); } // warning: comma-expression
float indexMeant(TensorView<float> t, uint i) { return t[(i, 1)]; } // warning: comma-expression
void twoSteps() { for (int i = 0, j = 9; i < j; i++, j--) {} }

struct Holder
{
    float stored[2];
    property values : float[2] { get { return stored; } set { stored = newValue; } }
};

void assign(out float x) { x = 1; }
void partOfProperty(inout Holder h) { h.values[0] = 1; } // error: unwritable-part
void partOfSwizzle(inout float4 v, uint i) { assign(v.yx[i]); } // error: unwritable-part
void knownPart(inout float4 v) { assign(v.yx[0]); }

static const int spare = 0;

int divisions(int count)
{
    if (spare != 0)
        return count / 0;
    count = count / spare;
    return count % (1 - 1); // error: division-by-zero
}

void assertions<let N : int>()
{
    static_assert(N > 0, "checked where it is used");
    if (sizeof(float) != 4)
        static_assert(false, "not reached");
    static_assert(sizeof(float) == 8, "too narrow"); // warning: static-assertion
}
