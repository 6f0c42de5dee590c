// What a number of a generic type or size allows.

void real<T : __BuiltinFloatingPointType>(T value, vector<T, 3> point, matrix<T, 2, 2> grid)
{
    value = T(0.5);
    point = point * 2.0;
    grid = 2.0;
    float3 plain = float3(point);
    float single = float(value); // error: type-mismatch
    value = value * 2.0; // error: type-mismatch
    point = vector<T, 3>(1.0, 2.0, 3.0); // error: wrong-arguments
    value = value.x; // error: no-member
}

U across<T : __BuiltinIntegerType, U : __BuiltinIntegerType>(T value) { return U(value); } // error: type-mismatch
float first<let N : int>(vector<float, N> values) { return values[0]; }
float named<let N : int>(vector<float, N> values) { return values.x; } // error: no-member
