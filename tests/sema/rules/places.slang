// Which declarations take which modifiers and attributes.

static const int fine = 1;
out float result() { return 1; } // error: invalid-declaration
uniform void shaded() {} // error: invalid-declaration
static struct Fixed {}; // error: invalid-declaration
inline int counter; // error: invalid-declaration
static uniform int both; // error: invalid-declaration
extern static int open; // error: invalid-declaration
void twoWays(out __ref int value) { value = 1; } // error: invalid-declaration
uniform globallycoherent int* cells; // error: invalid-declaration

struct Row
{
    [Differentiable] property float first { get { return 0; } } // error: invalid-attribute
    property float second { [Differentiable] get { return 0; } }
    [numthreads(1, 1, 1)] __init() {} // error: invalid-attribute
    [nonmutating] void look() {} // error: invalid-attribute
};

void marked([ForceInline] int count) {} // error: invalid-attribute
[shader(compute)] void unquoted() {} // error: invalid-attribute
