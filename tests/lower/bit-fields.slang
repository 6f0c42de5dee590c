// Bit fields share an integer, wrap, and keep their sign.

struct Packed
{
    int low : 4;
    uint middle : 8;
    int gap : 0;
    uint next : 3;
}

// @run wraps(x = 511)
// @expect return = [-1, 0, 7, 8]
int4 wraps(int x)
{
    Packed packed;
    packed.low = x;
    packed.middle = x;
    packed.next = x;
    packed.middle++;
    return int4(packed.low, packed.middle, packed.next, sizeof(Packed));
}

struct Nibbles
{
    uint a : 4;
    uint b : 4;
    uint rest : 24;
}

// @run layout(a = 1, b = 2)
// @expect return = 33
uint layout(uint a, uint b)
{
    Nibbles nibbles = {};
    nibbles.a = a;
    nibbles.b = b;
    return reinterpret<uint>(nibbles);
}
