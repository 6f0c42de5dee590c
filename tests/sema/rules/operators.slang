// Operators, and what can be assigned to.

struct Money { int cents; };
Money operator+(Money a, Money b) { return { a.cents + b.cents }; }

uniform float gain;
static const int limit = 4;

void change(inout int value) { value++; }

void operands(float real, int whole, uint bits, float3 point, float2 flat, float3x3 rotation, Money price)
{
    float3 mixed = point * whole + 1;
    bool3 compared = point > real;
    price = price + price;
    price += price; // error: invalid-operands
    real = real | 1; // error: invalid-operands
    point = point + flat; // error: invalid-operands
    point = rotation * point; // error: invalid-operands
    price = price - price; // error: invalid-operands
    if (point > 0) {} // error: type-mismatch
    compared += 1; // error: invalid-operands
    whole = whole[0]; // error: invalid-operands
}

void targets(uint bits, float real, float3 point, const int fixed)
{
    change(bits);
    point.zx = float2(1, 2);
    point.xx = float2(1, 2); // error: not-assignable
    gain = 2; // error: not-assignable
    limit = 2; // error: not-assignable
    fixed++; // error: not-assignable
    change(3); // error: not-assignable
}
