// Vectors and matrices: operators, conversions and swizzles.

// @run arithmetic(a = [1, 2, 3], s = 2)
// @expect return = [1, 4, 9]
float3 arithmetic(float3 a, float s) { return (a * s - a) * a; }

// @run picks(a = [1, 5, 3])
// @expect return = [-1, 5, 3]
int3 picks(int3 a) { return select(a > 2, a, -a); }

// @run swizzles(v = [1, 2, 3, 4])
// @expect return = [2, 1, 14, 5]
int4 swizzles(int4 v)
{
    v.xy = v.yx;
    v.wz += int2(1, 10).xy;
    v.zw.x++;
    return v;
}

// @run matrixParts(m = [[1, 2], [3, 4]], i = 1)
// @expect return = [[4, 2], [30, 1]]
float2x2 matrixParts(float2x2 m, int i)
{
    m._m00_m11 = m._m11_m00;
    m[i][i - 1] *= 10;
    return m;
}

// @run reshapes(m = [[1, 2, 3], [4, 5, 6], [7, 8, 9]])
// @expect return = [1, 2, 4, 5]
int4 reshapes(float3x3 m) { return int4(float4((float2x2)m)); }

// @run indexesAValue(i = 2)
// @expect return = 30
int indexesAValue(int i) { return (int3(1, 2, 3) * 10)[i]; }

// @run shifts(x = -16, count = 2)
// @expect return = [-4, -64]
int64_t2 shifts(int64_t x, uint count) { return int64_t2(x >> count, x << count); }

// @run shiftsConstants()
// @expect return = [0, -1]
int2 shiftsConstants() { return int2(7 << 33, -8 >> 33); }
